import { range } from "../arrays.js";
import { type Random, shuffled } from "../random.js";

export interface Design {
  rows: number;
  columns: readonly number[];
  rank: number;
  factors: "identity" | "gaussian";
}

/**
 * Complete matrices, row after row, that share `shared` of their `rank` factors. Identity factors are
 * the paper's: the first view's private ones, then the shared ones, and the others' from the end.
 * Gaussian factors are scaled so that cells have unit variance. Loadings are standard normal.
 */
export function plantMatrices(
  { rows, columns, rank, factors }: Design,
  shared: number,
  random: Random,
): Float64Array[] {
  const own = rank - shared;
  const factor = (place: number) =>
    Float64Array.from(range(rows), (row) =>
      factors === "identity" ? Number(row === place) : random.normal() / Math.sqrt(rank),
    );
  const common = range(shared, own).map(factor);
  return columns.map((width, view) => {
    const matrix = new Float64Array(rows * width);
    for (const values of [...common, ...range(own, view === 0 ? 0 : rows - view * own).map(factor)]) {
      const loadings = Float64Array.from(range(width), random.normal);
      for (let row = 0; row < rows; row++)
        for (let column = 0; column < width; column++) matrix[row * width + column] += values[row] * loadings[column];
    }
    return matrix;
  });
}

/** A copy with exactly the given share of cells kept, chosen uniformly, and NaN elsewhere. */
export function sampleCells(matrix: Float64Array, observed: number, random: Random): Float64Array {
  const sample = new Float64Array(matrix.length).fill(Number.NaN);
  for (const cell of shuffled(matrix.length, random).subarray(0, Math.round(observed * matrix.length)))
    sample[cell] = matrix[cell];
  return sample;
}
