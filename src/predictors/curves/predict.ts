// A Gaussian predicts along straight lines. A variable's curve is a Gaussian process on what that misses: it adds
// Σ coefficient · kernel(row, landmark) over some landmark rows, with the kernel 1 / (1 + squared distance).
import { withScratch } from "../../engine/scratch.js";
import { areFloats, isIndex, isShare } from "../../model/soundness.js";
import type { Conditional } from "../gaussian/normal.js";
import { conditionedRow, type Gaussian } from "../gaussian/predict.js";
import type { Predictor } from "../predictor.js";

export interface Curve {
  /** The variable's columns, among the Gaussian's. */
  columns: number[];
  /** What each of the Gaussian's columns is multiplied by, to place a row as a point. */
  weights: Float32Array;
  /** The landmarks' points, with one row for each coordinate. Their number is a multiple of `LANDMARK_STEP`. */
  landmarks: Float32Array;
  /** One row of them for each of `columns`. */
  coefficients: Float32Array;
  /** The deviation that is left, over the Gaussian's. */
  narrowing: number;
}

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
  const { columns, landmarks, coefficients } = curve;
  const point = pointOf(curve, row);
  const stride = (4 * landmarks.length) / point.length;
  return withScratch((workspace) => {
    const [near, others, slopes] = [point, landmarks, coefficients].map((floats) => workspace.putFloats(floats));
    const kernel = workspace.allocate(stride);
    const out = workspace.allocate(4 * columns.length);
    workspace.kernels.closeness(near, 1, point.length, others, stride, kernel);
    workspace.kernels.dotRows(slopes, stride, columns.length, kernel, stride, out);
    return workspace.floats(out, columns.length).slice();
  });
}

function isValidCurve({ columns, weights, landmarks, coefficients, narrowing }: Curve, width: number): boolean {
  const count = landmarks.length / (width + 1);
  return (
    columns.every((column) => isIndex(column, width)) &&
    count % LANDMARK_STEP === 0 &&
    areFloats(weights, width) &&
    areFloats(landmarks, count * (width + 1)) &&
    areFloats(coefficients, count * columns.length) &&
    isShare(narrowing)
  );
}

export const curves: Predictor<Curve[]> = {
  isCorrection: true,

  predict(state, context, subject) {
    const row = conditionedRow(context.members.gaussian as Gaussian, context, subject);
    const shifts: number[] = [];
    const narrowings: number[] = [];
    for (const curve of state.filter(({ columns }) => row.variances[columns[0]] > 0))
      for (const [n, shift] of shiftsOf(curve, row).entries()) {
        shifts[curve.columns[n]] = shift;
        narrowings[curve.columns[n]] = curve.narrowing;
      }
    return {
      meanAt: (column) => shifts[row.gapAt(column)] ?? 0,
      deviationAt: (column) => narrowings[row.gapAt(column)] ?? 1,
    };
  },

  isValid(state, { members }) {
    const { columns, classes } = members.gaussian as Gaussian;
    return !classes && state.every((curve) => isValidCurve(curve, columns.length));
  },
};
