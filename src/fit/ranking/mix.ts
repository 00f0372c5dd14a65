// Hidden pairs choose how an implicit view's scores are weighed.
import { type Cells, filterCells } from "../../data/cells.js";
import type { Pause } from "../../engine/pause.js";
import { addCompanions, companionsOf, fadesOf } from "../../model/companions.js";
import type { Fitted, FittedView, HeldOutScores, Mix } from "../../model/fitted.js";
import { countsOf, rowCells } from "../../model/lines.js";
import { scoreColumns } from "../../model/score.js";
import { stackedMeans } from "../../model/stack.js";
import { trainedSubject } from "../../model/subject.js";
import { PREDICTORS } from "../../predictors/predictors.js";
import type { Setup } from "../job.js";
import type { Entrant, Validation } from "../stacking/entrants.js";
import type { Trial } from "../validation/hidden-rows.js";
import { hiddenCells } from "../validation/hide.js";
import { VALIDATION } from "../validation/plan.js";
import { learnCompanions } from "./companions.js";
import { byPopularity, chooseAmong, meanGains, type PairOutcome, placesOf, type Weighing } from "./pairs.js";

const FACTOR_SHARES = [0.02, 0.07, 0.17, 0.35, 0.6, 0.9];
const USUAL_GRID = { popularities: [0, 0.3, 1], decays: [0, 0.02, 0.07, 0.2, 0.5], loneShares: [0] };

/** `alone` is the share in the factors' score of the view's lone fit. */
type StackedMix = Mix & { alone: number };

const POPULARITY: StackedMix = { factors: 0, companions: 0, popularity: 1, decay: 0, alone: 0 };

/** Some candidates. Fits that hide the same cells can share it, and so learn the `slopes` once. */
export interface MixTrial {
  mixes: StackedMix[];
  slopes?: Cells;
}

/** The first is popularity alone. */
export function mixesFor({ times }: Cells, grid: Partial<typeof USUAL_GRID> = {}): StackedMix[] {
  const { decays, popularities, loneShares } = { ...USUAL_GRID, ...grid };
  const mixes = (times ? decays : [0]).flatMap((decay) =>
    FACTOR_SHARES.flatMap((factors) =>
      popularities.map((popularity) => ({
        factors,
        companions: 1 - factors,
        popularity: popularity * (1 - factors),
        decay,
      })),
    ),
  );
  return [POPULARITY, ...loneShares.flatMap((alone) => mixes.map((mix) => ({ ...mix, alone })))];
}

function rowFades({ starts, times }: Cells, row: number, decay: number): Float32Array {
  return fadesOf(times?.subarray(starts[row], starts[row + 1]) ?? new Float32Array(), decay);
}

/** `all` has the view's cells with their times, and `lone` is the state of its lone fit in this trial. */
export async function mixOutcomes(
  { fitted, hidden }: Trial,
  index: number,
  { all, lone, pause }: { all: Cells; lone?: unknown; pause: Pause },
  trial: MixTrial,
): Promise<PairOutcome[]> {
  const view = fitted.views[index];
  const isHidden = new Set(hiddenCells(hidden[index]));
  const shown = filterCells(all, (cell) => !isHidden.has(cell));
  const [{ length: height }, counts] = countsOf(view, fitted);
  trial.slopes ??= await learnCompanions(shown, counts.length, pause);
  const { mixes, slopes } = trial;
  const order = byPopularity(counts);
  const shares = Float64Array.from(counts, (count) => count / height);
  const [decays, loneShares] = (["decay", "alone"] as const).map((key) => [...new Set(mixes.map((mix) => mix[key]))]);
  const outcomes: PairOutcome[] = [];
  for (const [row, cells] of hidden[index]) {
    const subject = trainedSubject(fitted, view.placements[0].set, row);
    const line = { view, side: 0, ...rowCells(shown, row) };
    const scores = scoreColumns(fitted, view, subject);
    for (const seen of line.neighbours) scores[seen] = Number.NaN;
    const prediction = lone ? PREDICTORS.alone.predict(lone, { fitted, view, members: {} }, subject) : undefined;
    const byShare = loneShares.map((weight) =>
      stackedMeans(prediction && weight > 0 ? [{ member: "alone", weight, prediction }] : [], scores),
    );
    const byDecay = decays.map((decay) => {
      const shifts = new Float64Array(counts.length);
      addCompanions(shifts, companionsOf(fitted, slopes, { ...line, weights: rowFades(shown, row, decay) }));
      return shifts;
    });
    const candidates = mixes.map(
      ({ factors, companions, popularity, decay, alone }): Weighing => ({
        weights: [factors, companions, popularity],
        signals: [byShare[loneShares.indexOf(alone)], byDecay[decays.indexOf(decay)], shares],
      }),
    );
    for (const cell of cells) outcomes.push(placesOf(all.columns[cell], order, candidates));
    await pause();
  }
  return outcomes;
}

async function outcomesOver({ setup, index, trials }: Validation, entrants: Entrant[], mixes: StackedMix[]) {
  const states = entrants.find(({ member }) => member === "alone")?.states;
  const outcomes: PairOutcome[] = [];
  for (const [n, trial] of trials.entries()) {
    const given = { all: setup.data.dataset.views[index], lone: states?.[n], pause: setup.pause };
    outcomes.push(...(await mixOutcomes(trial, index, given, { mixes })));
  }
  return outcomes.length < VALIDATION.enoughToScore ? undefined : outcomes;
}

/** Gives a view its companions and the weights of its cells, from all of them. */
async function learnRanking({ data, pause }: Setup, view: FittedView, index: number, mix: Mix): Promise<void> {
  const cells = data.dataset.views[index];
  view.ranking = { ...mix, slopes: await learnCompanions(cells, cells.columnIds.length, pause) };
  if (!cells.times || mix.decay === 0) return;
  view.weights = new Float32Array(cells.times.length);
  for (const row of cells.rowIds.keys()) view.weights.set(rowFades(cells, row, mix.decay), cells.starts[row]);
}

type Scores = Pick<HeldOutScores, "ranking" | "linkingGain">;

/** Gives a view its ranking, and its stacks if the `entrants` have its lone fit. */
export async function chooseMix(validation: Validation, fitted: Fitted, entrants: Entrant[]): Promise<Scores> {
  const { setup, index } = validation;
  const view = fitted.views[index];
  const kinds = entrants.map(({ member }) => member);
  const loneShares = !kinds.includes("alone") ? [0] : kinds.includes("factors") ? [0, 0.5, 1] : [1];
  const mixes = mixesFor(setup.data.dataset.views[index], { loneShares });
  const outcomes = await outcomesOver(validation, entrants, mixes);
  if (!outcomes) return {};
  const { chosen, ndcg, first } = chooseAmong(mixes, outcomes);
  const isLone = (_: unknown, n: number) => n === 0 || mixes[n].alone === 1;
  const lone =
    loneShares.length > 1 &&
    chooseAmong(
      mixes.filter(isLone),
      outcomes.map((places) => places.filter(isLone)),
    ).ndcg;
  const scores = { ranking: { ndcg, popularity: first }, linkingGain: lone ? ndcg / lone - 1 : undefined };
  if (!chosen) {
    Object.assign(view, { isRankedByPopularity: true, claims: view.factors.map(() => null) });
    return scores;
  }
  const { alone: share, ...mix } = chosen;
  const alone = loneShares.length > 1 ? Math.round(10 * share) / 10 : loneShares[0];
  if (alone > 0) view.stacks = [{ situation: "present", weights: { ...(alone < 1 && { factors: 1 - alone }), alone } }];
  await learnRanking(setup, view, index, mix);
  return scores;
}

/** Gives a view the ranking of an earlier model's, and scores that. */
export async function inheritMix(
  validation: Validation,
  fitted: Fitted,
  old: FittedView,
  entrants: Entrant[],
): Promise<Scores> {
  const view = fitted.views[validation.index];
  view.isRankedByPopularity = old.isRankedByPopularity;
  if (!old.ranking) return {};
  await learnRanking(validation.setup, view, validation.index, old.ranking);
  const mix = { ...old.ranking, alone: old.stacks?.[0].weights.alone ?? 0 };
  const outcomes = await outcomesOver(validation, entrants, [POPULARITY, mix]);
  const [popularity, ndcg] = outcomes ? meanGains(outcomes) : [];
  return outcomes ? { ranking: { ndcg, popularity } } : {};
}
