import { padded } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn } from "./lookup.js";
import { residentOf } from "./resident.js";
import { queryOf, type Subject } from "./subject.js";

export function dot(query: Float32Array, vector: Float32Array): number {
  return query.reduce((total, value, k) => total + value * vector[k], 0);
}

/** The products of a vector with the `count` padded rows that lie at `matrix`. */
function productsAt(workspace: Workspace, matrix: number, count: number, vector: Float32Array): Float32Array {
  return workspace.scoped(() => {
    const [own, out] = [workspace.putFloats(vector), workspace.allocate(4 * padded(count))];
    workspace.kernels.dotRows(matrix, vector.byteLength, count, own, vector.byteLength, out);
    return workspace.floats(out, count).slice();
  });
}

/** matrix · vector, for a matrix that the model keeps. */
export function productsWith(fitted: Fitted, matrix: Float32Array, vector: Float32Array): Float32Array {
  const resident = residentOf(fitted);
  return productsAt(resident.workspace, resident.floats(matrix), matrix.length / vector.length, vector);
}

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
  const scores = new Float64Array(productsAt(workspace, means, count, query));
  for (let column = 0; column < count; column++) scores[column] += constant;
  return scores;
}

/** The same for every column of the view. */
export function scoreColumns(fitted: Fitted, view: FittedView, row: Subject): Float64Array {
  const [resident, { means, ids }] = [residentOf(fitted), setOn(fitted, view, 1)];
  return scoreRow(resident.workspace, fitted, view, row, resident.floats(means), ids.length);
}
