// How much each column counts when rows are compared for one variable's curve.
import { centred, clamp, range, sum } from "../../arrays.js";
import { countOccupied } from "../../data/cells.js";
import { dotFrom } from "../../linalg/cholesky.js";
import { asColumns } from "../../linalg/small.js";
import type { Conditional } from "../gaussian/normal.js";

/** The bins of a column, across four standard deviations. */
const BINS = 8;

/** The weight of what those bins explain, beside a squared correlation. From 1 to 3 do alike. */
const BEND_WEIGHT = 3;

/** The variance that the straight prediction gets as a coordinate. From 0.08 to 0.25 do alike. */
const STRAIGHT_VARIANCE = 0.12;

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
  return sum(vectors.map((vector) => dotFrom(0, vector, vector)));
}

/** Gives the shares of each group of targets' squares that their means in bins of a column explain beyond chance, summed. Unlike a correlation, that sees a U. */
function binnedShares(groups: Float64Array[][]): (numbers: Float64Array) => number {
  const wholes = groups.map(squaresOf);
  const bins = new Uint8Array(groups[0][0].length);
  const counts = new Int32Array(BINS);
  const sums = new Float64Array(BINS);
  const between = (target: Float64Array) => {
    sums.fill(0);
    for (let row = 0; row < bins.length; row++) sums[bins[row]] += target[row];
    return sums.reduce((total, inBin, bin) => total + (inBin * inBin) / (counts[bin] || 1), 0);
  };
  return (numbers) => {
    counts.fill(0);
    for (let row = 0; row < bins.length; row++) {
      bins[row] = clamp(BINS * (0.5 + numbers[row] / 4), 0, BINS - 1);
      counts[bins[row]]++;
    }
    // Chance gives a chi-squared sum, which seldom exceeds its mean by this.
    const freedom = countOccupied(counts);
    const chance = (freedom + 2 * Math.sqrt(freedom)) / bins.length;
    return sum(groups.map((targets, n) => Math.max((sum(targets.map(between)) / wholes[n] || 0) - chance, 0)));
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
  const variances = numbers.map((vector) => squaresOf([vector]) / rows.length);
  const targets = residuals.map((vector, n) =>
    vector.map((residual, row) => residual + scales[n] * numbers[columns[n]][row]),
  );
  const sizes = residuals[0].map((_, row) =>
    Math.sqrt(residuals.reduce((total, column) => total + column[row] ** 2, 0)),
  );
  const overOthers = (term: (column: number) => number) =>
    range(width).map((column) => (!columns.includes(column) && variances[column] > 0 ? term(column) : 0));
  const whole = squaresOf(targets) * rows.length;
  const correlations = overOthers(
    (column) =>
      sum(targets.map((vector) => dotFrom(0, vector, numbers[column]) ** 2)) / (whole * variances[column]) || 0,
  );
  const slopes = overOthers((column) =>
    sum(
      columns.map(
        (target, n) => ((scales[n] * precision[target * width + column]) / precision[target * (width + 1)]) ** 2,
      ),
    ),
  );
  const slopeUnit = sum(correlations) / sum(slopes) || 0;
  const bendOf = binnedShares([residuals, [centred(sizes)]]);
  const shares = overOthers(
    (column) =>
      correlations[column] + slopeUnit * slopes[column] + BEND_WEIGHT * bendOf(numbers[column]) + 1 / rows.length,
  );
  const others = sum(shares.map((share, column) => share * variances[column]));
  const weights = Float32Array.from(shares, (share) => Math.sqrt(share / others || 0));
  const straight = sum(columns.map((column, n) => scales[n] ** 2 * variances[column])) + 1 / rows.length;
  for (const [n, column] of columns.entries()) weights[column] = scales[n] * Math.sqrt(STRAIGHT_VARIANCE / straight);
  return weights;
}
