/** Noise variance stays above this share of a view's variance, within what float32 can solve. */
export const LEAST_NOISE = 5e-4;

/** A column's noise is pooled with this many cells' worth of its view's. */
const POOLED_CELLS = 10;

/** The noise precision of a table's column with `count` cells and the summed squared `error`. */
export function pooledPrecision(viewNoise: number, error: number, count: number): number {
  return 1 / Math.max((POOLED_CELLS * viewNoise + error) / (POOLED_CELLS + count), LEAST_NOISE);
}
