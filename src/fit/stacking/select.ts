// Chooses one candidate of each kind for a view.
import type { Settings } from "../../model/fitted.js";
import type { Training } from "../../predictors/trainer.js";
import { TRAINERS } from "../../predictors/trainers.js";
import type { HiddenRow } from "../validation/hidden-rows.js";
import { type Entrant, enter, type Validation } from "./entrants.js";
import { trainingLoss } from "./stacker.js";

/** The share of a view's time. The rest goes to training on all cells. */
const CHOOSING = 0.6;

export function allows(settings: Settings, member: string): boolean {
  return settings.mode === "automatic" && (settings.members?.includes(member) ?? true);
}

/** Those of the entrants that can serve all of some rows, as far as any average can be made of them. */
export function serving(entrants: Entrant[], rows: HiddenRow[]): Entrant[] {
  const found = entrants.filter(({ guesses }) => rows.length > 0 && rows.every((row) => guesses.has(row)));
  return found.some(({ isCorrection }) => !isCorrection) ? found : [];
}

/** A list of entrants for each design. */
export async function selectMembers(validation: Validation, training: Training): Promise<Entrant[][]> {
  const { setup, rows, gauge } = validation;
  const present = rows.filter(({ situation }) => situation === "present");
  let options: Entrant[][] = [[]];
  const allowed = Object.entries(TRAINERS).filter(([name]) => allows(setup.settings, name));
  for (const [n, [member, trainer]] of allowed.entries()) {
    const entered = new Map<string, Entrant>();
    const extended: Entrant[][] = [];
    for (const chosen of options) {
      const best = new Map<string | undefined, { entrants: Entrant[]; loss: number }>();
      const candidates = await trainer.candidates(
        training,
        Object.fromEntries(chosen.map((each) => [each.member, each])),
      );
      for (const candidate of candidates) {
        const key = JSON.stringify(candidate.config);
        const entrant = entered.get(key) ?? (await enter(validation, member, candidate, chosen));
        entered.set(key, entrant);
        const entrants = [...chosen, entrant];
        const loss = candidates.length > 1 ? trainingLoss(present, serving(entrants, present)) : 0;
        const isBest = !(loss >= (best.get(candidate.design)?.loss ?? Infinity));
        if (isBest && entrant.states.some(Boolean)) best.set(candidate.design, { entrants, loss });
      }
      extended.push(...(best.size > 0 ? Array.from(best.values(), ({ entrants }) => entrants) : [chosen]));
    }
    options = extended;
    if (rows.length > 0) gauge.report("predictors", (CHOOSING * (n + 1)) / allowed.length);
  }
  return options;
}
