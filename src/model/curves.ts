// A covariance predicts along straight lines. A variable's curve adds Σ coefficient · closeness over some landmark rows.
import { withScratch } from "../engine/scratch.js";
import type { OtherPrediction } from "./blend.js";
import { type Conditional, conditionRows, firstColumnOf, numbersOf } from "./covariance.js";
import type { Covariance, Curve, Fitted, FittedView } from "./fitted.js";
import type { Subject } from "./subject.js";

/** The kernel takes landmarks this many at a time. */
export const LANDMARK_STEP = 16;

/**
 * Places a row that lacks the curve's variable. A gap is filled with its expected number, where a measured one could
 * lie too. So a last coordinate tells them apart: how far the other gaps leave the point in doubt.
 */
export function pointOf({ columns, weights }: Pick<Curve, "columns" | "weights">, row: Conditional): Float32Array {
  const point = new Float32Array(weights.length + 1);
  let doubt = 0;
  for (let column = 0; column < weights.length; column++) {
    point[column] = weights[column] * row.centred[column];
    if (row.variances[column] > 0 && !columns.includes(column)) doubt += weights[column] ** 2 * row.variances[column];
  }
  point[weights.length] = Math.sqrt(doubt);
  return point;
}

/** One for each of the curve's columns. */
function shiftsOf(curve: Curve, row: Conditional): Float32Array {
  const [{ columns, landmarks, coefficients }, point] = [curve, pointOf(curve, row)];
  const stride = (4 * landmarks.length) / point.length;
  return withScratch((workspace) => {
    const [own, others, slopes] = [point, landmarks, coefficients].map((floats) => workspace.putFloats(floats));
    const [closeness, out] = [stride, 4 * columns.length].map((bytes) => workspace.allocate(bytes));
    workspace.kernels.closeness(own, 1, point.length, others, stride, closeness);
    workspace.kernels.dotRows(slopes, stride, columns.length, closeness, stride, out);
    return workspace.floats(out, columns.length).slice();
  });
}

/** Predicts a row's gaps in a view. */
export function predictByCovariance(
  fitted: Fitted,
  view: FittedView,
  { covariance, curves = [] }: { covariance: Covariance; curves?: Curve[] },
  row: Subject,
): OtherPrediction {
  const given = numbersOf(fitted, covariance, row.lines());
  const [straight] = conditionRows(covariance, [given]);
  const first = firstColumnOf(fitted, covariance, fitted.views.indexOf(view));
  const corrections: OtherPrediction["corrections"] = new Map();
  for (const curve of curves.filter(({ columns }) => Number.isNaN(given[columns[0]])))
    for (const [n, shift] of shiftsOf(curve, straight).entries())
      corrections.set(curve.columns[n] - first, { shift, narrowing: curve.narrowing });
  const inGaps = (find: (place: number) => number) => (column: number) =>
    Number.isNaN(given[first + column]) ? find(first + column) : Number.NaN;
  return {
    numberAt: inGaps((place) => straight.centred[place] + covariance.means[place]),
    deviationAt: inGaps((place) => Math.sqrt(straight.variances[place])),
    corrections,
  };
}
