// Rows that have been centred in groups are linearly dependent: each is minus the sum of its group.
import { range } from "../arrays.js";
import { addFrom, dotFrom } from "./cholesky.js";
import type { Small } from "./small.js";

/** A row depends on those before it if they leave this share of its square. Rounding to two decimals leaves less. */
const LEFT_OF_DEPENDENT = 1e-3;

/**
 * An orthonormal basis of the combinations of centred rows that come to 0, other than their sum, from their Gram matrix.
 * Even pairs give no more than half as many as rows. More show a matrix of low rank, and then none is given.
 */
export function dependenciesOf(gram: readonly ArrayLike<number>[]): Small {
  const size = gram.length;
  // Gaussian elimination on | gram | identity |. The right half says of which rows each remainder is a combination.
  const rows = range(size).map((row) => {
    const line = new Float64Array(2 * size);
    line.set(gram[row]);
    line[size + row] = 1;
    return line;
  });
  const basis: Small = [new Float64Array(size).fill(size ** -0.5)];
  let dependent = 0;
  for (const [pivot, line] of rows.entries()) {
    if (line[pivot] > LEFT_OF_DEPENDENT * gram[pivot][pivot]) {
      const used = line.subarray(0, size + pivot + 1);
      for (const later of rows.slice(pivot + 1))
        addFrom(pivot + 1, later.subarray(0, used.length), -later[pivot] / line[pivot], used);
      continue;
    }
    if (2 * ++dependent > size) return [];
    const combination = line.slice(size);
    const squares = dotFrom(0, combination, combination);
    for (const known of basis) addFrom(0, combination, -dotFrom(0, known, combination), known);
    const left = dotFrom(0, combination, combination);
    if (left > LEFT_OF_DEPENDENT * squares) basis.push(combination.map((entry) => entry / Math.sqrt(left)));
  }
  return basis.slice(1);
}

/** Adds `weight` times the projection on the span of an orthonormal basis to a matrix, in place. */
export function addProjection(matrix: Small, basis: Small, weight: number): Small {
  for (const vector of basis)
    for (const [row, line] of matrix.entries()) addFrom(0, line, weight * vector[row], vector);
  return matrix;
}
