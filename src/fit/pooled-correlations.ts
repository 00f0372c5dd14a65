// A half-step adds up its neighbours' covariances, one for each cell, which is much of a fit's time when
// factors are many. A table's row can sum only its columns' variances, and give the sum their typical
// correlations. A column cannot: a row's covariance is narrow along each column that it has seen.
import { range } from "../arrays.js";
import { weightedSum } from "../engine/dense.js";
import type { Link } from "../engine/records.js";
import type { Problem, Side } from "./problem.js";
import { type State, triangleSize } from "./state.js";

/** What to change in a side's link, if anything. */
export function pooledCorrelations({ workspace, sides }: Problem, state: State, own: Side): Partial<Link> {
  const { covariances, means } = state.sets[own.neighbourSet];
  const { columnPrecisions } = state.views[own.view];
  if (!covariances || !columnPrecisions || !state.manyFactors || own.side !== 0) return {};
  const weights = columnPrecisions.map((precision, column) => precision * sides[own.view][1].counts[column]);
  const total = workspace.scoped(() => weightedSum(workspace, covariances, workspace.putFloats(weights)));
  const roots = range(means.columns).map((k) => Math.sqrt(total[triangleSize(k) + k]) || 1);
  for (let a = 0, entry = 0; a < roots.length; a++) for (let b = 0; b <= a; b++) total[entry++] /= roots[a] * roots[b];
  return { correlations: workspace.putFloats(total), covariances: 0, covarianceStride: 0 };
}
