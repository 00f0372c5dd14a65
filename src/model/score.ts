import { padded } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import type { Fitted, FittedView } from "./fitted.js";
import { queryOf, type Subject } from "./subject.js";

/** The factors' prediction of one row's fitted numbers, for `count` columns whose vectors lie at `means`. */
export function scoreRow(
  workspace: Workspace,
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  means: number,
  count: number,
): Float64Array {
  const { query, constant } = queryOf(fitted, view, 0, row.mean);
  return workspace.scoped(() => {
    const [vector, out] = [workspace.putFloats(query), workspace.allocate(4 * padded(count))];
    workspace.kernels.dotRows(means, 4 * query.length, count, vector, 4 * query.length, out);
    const scores = new Float64Array(workspace.floats(out, count));
    for (let column = 0; column < count; column++) scores[column] += constant;
    return scores;
  });
}
