// How much each column counts when rows are compared for one variable's curve.
import { centred, clamp, range, sum } from "../../arrays.js";
import { dotFrom } from "../../linalg/cholesky.js";
import { asColumns } from "../../linalg/small.js";
import type { Conditional } from "../../model/covariance.js";
import { CURVES } from "../automatic/constants.js";

/** The examples of one variable. Its columns are `scales` times their fitted numbers, so that a rare level counts for less. */
export interface CurveExamples {
  columns: number[];
  scales: number[];
  /** The rows, filled as if they lacked the variable. */
  rows: Conditional[];
  /** By column and row: what that fill misses by. */
  residuals: Float64Array[];
}

function squaresOf(vectors: Float64Array[]): number {
  return sum(vectors.map((own) => dotFrom(0, own, own)));
}

/** Gives the share of the `targets`' squares that their means in bins of a column explain beyond chance. Unlike a correlation, it sees a U. */
function binnedShares(targets: Float64Array[]): (numbers: Float64Array) => number {
  const [whole, bins] = [squaresOf(targets), new Uint8Array(targets[0].length)];
  return (numbers) => {
    const counts = new Int32Array(CURVES.bins);
    for (let row = 0; row < bins.length; row++) {
      bins[row] = clamp(CURVES.bins * (0.5 + numbers[row] / 4), 0, CURVES.bins - 1);
      counts[bins[row]]++;
    }
    let between = 0;
    for (const target of targets) {
      const sums = new Float64Array(CURVES.bins);
      for (let row = 0; row < bins.length; row++) sums[bins[row]] += target[row];
      for (let bin = 0; bin < sums.length; bin++) between += (sums[bin] * sums[bin]) / (counts[bin] || 1);
    }
    // Chance gives a chi-squared sum, which seldom exceeds its mean by this.
    const freedom = sum(counts.map(Math.sign));
    return Math.max((between / whole || 0) - (freedom + 2 * Math.sqrt(freedom)) / bins.length, 0);
  };
}

/**
 * Another column counts by the variable's squared correlation with it, as much again in all by its squared slope, and by what
 * it shows of the residuals or of their size, as one in a product does. The weights give those columns a variance of 1 in all.
 */
export function metricOf(precision: Float64Array, { columns, scales, rows, residuals }: CurveExamples): Float32Array {
  const width = rows[0].centred.length;
  const numbers = asColumns(
    rows.map((row) => row.centred),
    width,
  ).map(centred);
  const variances = numbers.map((own) => squaresOf([own]) / rows.length);
  const targets = residuals.map((own, n) =>
    own.map((residual, row) => residual + scales[n] * numbers[columns[n]][row]),
  );
  const sizes = Float64Array.from(asColumns(residuals, rows.length), (own) => Math.sqrt(dotFrom(0, own, own)));
  const overOthers = (term: (column: number) => number) =>
    range(width).map((column) => (!columns.includes(column) && variances[column] > 0 ? term(column) : 0));
  const whole = squaresOf(targets) * rows.length;
  const correlations = overOthers(
    (column) => sum(targets.map((own) => dotFrom(0, own, numbers[column]) ** 2)) / (whole * variances[column]) || 0,
  );
  const slopes = overOthers((column) =>
    sum(columns.map((own, n) => ((scales[n] * precision[own * width + column]) / precision[own * (width + 1)]) ** 2)),
  );
  const [slopeUnit, bends] = [sum(correlations) / sum(slopes) || 0, [residuals, [centred(sizes)]].map(binnedShares)];
  const shares = overOthers((column) => {
    const bend = sum(bends.map((shareOf) => shareOf(numbers[column])));
    return correlations[column] + slopeUnit * slopes[column] + CURVES.bendWeight * bend + 1 / rows.length;
  });
  const others = sum(shares.map((share, column) => share * variances[column]));
  const weights = Float32Array.from(shares, (share) => Math.sqrt(share / others || 0));
  const own = sum(columns.map((column, n) => scales[n] ** 2 * variances[column])) + 1 / rows.length;
  for (const [n, column] of columns.entries()) weights[column] = scales[n] * Math.sqrt(CURVES.ownVariance / own);
  return weights;
}
