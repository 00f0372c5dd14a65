import { sum } from "../arrays.js";

/** A cell's noise variance is 1 / (precision · its column's precision). Both are 1 with fixed ranks. */
export interface Noise {
  precision: number;
  /** For a table. A constant column has 0, since it says nothing about the factors. */
  columnPrecisions?: Float32Array;
  /** The mean noise variance of a table's columns, toward which each one's is pooled. */
  pooledVariance?: number;
}

/**
 * A category's K standardised columns sum to a constant, so they are worth K − 1 numbers. A factor could learn that
 * by heart if each had a noise of its own. So they have one, of whose precision a level of frequency p gets the
 * share 1 − p, which makes their summed squared error the multinomial's Mahalanobis distance.
 */
export interface NoiseGroups {
  /** By column: the first of those that have one noise with it, and its share. */
  leaders: Int32Array;
  shares: Float64Array;
}

/** Noise variance stays above this share of a view's variance, within what float32 can solve. */
export const LEAST_NOISE = 5e-4;

/** A column's noise is pooled with this many cells' worth of its view's. */
const POOLED_CELLS = 10;

/** The noise precision of a table's column with `count` cells and the summed squared `error`. */
export function pooledPrecision(pooledVariance: number, error: number, count: number): number {
  return 1 / Math.max((POOLED_CELLS * pooledVariance + error) / (POOLED_CELLS + count), LEAST_NOISE);
}

/** Σ (cells · ln precision − precision · squared error) / 2 over the columns: the log-likelihood, constants aside. */
export function logLikelihood(
  { precision, columnPrecisions }: Noise,
  counts: Int32Array,
  errors: Float32Array,
  groups?: NoiseGroups,
): number {
  const term = (own: number, count: number, error: number) => (own > 0 ? (count * Math.log(own) - own * error) / 2 : 0);
  if (!columnPrecisions) return term(precision, sum(counts), sum(errors));
  const freedom = (column: number) => counts[column] * (groups?.shares[column] ?? 1);
  return sum(Array.from(columnPrecisions, (own, column) => term(precision * own, freedom(column), errors[column])));
}
