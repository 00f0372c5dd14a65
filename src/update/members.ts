import { placesAmong } from "../data/ids.js";
import { show } from "../errors.js";
import type { Fitted, FittedView, Members, Stack } from "../model/fitted.js";
import type { Change } from "../predictors/predictor.js";
import { PREDICTORS } from "../predictors/predictors.js";

/** The stacks without a member. A row that has another to fall back on gets that, and otherwise the factors take the weight. */
export function stacksWithout(stacks: Stack[], member: string): Stack[] {
  return stacks.flatMap((stack, n) => {
    const { [member]: weight, ...weights } = stack.weights;
    if (weight === undefined) return stack;
    if (stacks[n + 1]?.situation === stack.situation) return [];
    if (!PREDICTORS[member].isCorrection) weights.factors = Math.min((weights.factors ?? 0) + weight, 1);
    return { ...stack, weights };
  });
}

/** Which entities a change has solved again, and where they all came from, if not from those of the same ids. */
interface Details {
  solvedIn?(view: number): Change["solved"];
  origins?: Int32Array[];
}

/** Gives the views of a `changed` model, which is still being made, their members. The remarks name any that are lost. */
export function changeMembers(earlier: Fitted, changed: Fitted, { solvedIn, origins = [] }: Details = {}): Fitted {
  const originsIn = ({ placements }: FittedView, side: number) => {
    const { set } = placements[side];
    origins[set] ??= placesAmong(changed.sets[set].ids, earlier.sets[set].ids);
    return origins[set];
  };
  for (const [index, before] of earlier.views.entries()) {
    if (!before.members) continue;
    const view = changed.views[index];
    const members: Members = {};
    const context = { fitted: earlier, view: before, members: before.members };
    const change = { fitted: changed, view, members, earlier: context, originsIn, solved: solvedIn?.(index) ?? [] };
    view.stacks = before.stacks;
    for (const [member, state] of Object.entries(before.members)) {
      const { afterChange } = PREDICTORS[member];
      const kept = afterChange ? afterChange(state, change) : state;
      if (kept !== undefined) members[member] = kept;
      else {
        view.stacks = stacksWithout(view.stacks ?? [], member);
        const text = `Until the next fit, view ${show(view.name)} is predicted without its member ${show(member)}, which may be less accurate.`;
        changed.remarks = [...changed.remarks, { text }];
      }
    }
    view.members = members;
  }
  return changed;
}
