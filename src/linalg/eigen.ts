import { mean, range } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import { cholesky } from "./cholesky.js";
import type { Small } from "./small.js";

/** Well above the rounding errors of a Gram matrix that was summed in float32, as a share of its diagonal. */
const GRAM_ROUNDING = 1e-3;

/**
 * The singular values of a small square matrix, largest first, with one left singular vector per row.
 * For a Gram matrix these are its eigenvalues and eigenvectors. The vectors are orthonormal at any `tolerance`.
 */
export function singularVectors(
  workspace: Workspace,
  matrix: Small,
  tolerance = 1e-9,
): { values: number[]; vectors: Small } {
  const size = matrix.length;
  // Each row is | the matrix's row | the identity's row |, in whole vectors of two values.
  const half = size + (size & 1);
  return workspace.scoped(() => {
    const [address, squares] = [workspace.allocate(16 * half * size), workspace.allocate(8 * size)];
    const rows = range(size).map((row) => workspace.doubles(address + 16 * half * row, 2 * half));
    rows.forEach((row, k) => {
      row.set(matrix[k]);
      row[half + k] = 1;
    });
    workspace.kernels.orthogonaliseRows(address, 16 * half, size, 8 * half, tolerance, squares);
    const values = workspace.doubles(squares, size).map(Math.sqrt);
    const order = range(size).sort((p, q) => values[q] - values[p]);
    return { values: order.map((k) => values[k]), vectors: order.map((k) => rows[k].slice(half, half + size)) };
  });
}

/**
 * The eigenvalues of a Gram matrix, which it overwrites, with one eigenvector per row. The rows of its Cholesky factor
 * become those vectors when they are made orthogonal, in a third of the time that `singularVectors` takes.
 */
export function eigenvectors(
  workspace: Workspace,
  gram: Small,
  tolerance: number,
): { values: number[]; vectors: Small } {
  const size = gram.length;
  const stride = 8 * (size + (size & 1));
  const jitter = GRAM_ROUNDING * mean(gram.map((row, k) => row[k])) || 1;
  const upper = cholesky(gram, () => jitter);
  return workspace.scoped(() => {
    const address = workspace.allocate(stride * size);
    const squares = workspace.allocate(8 * size);
    const rows = range(size).map((row) => workspace.doubles(address + stride * row, size));
    for (const [k, row] of rows.entries()) row.set(upper[k].subarray(k), k);
    workspace.kernels.orthogonaliseRows(address, stride, size, stride, tolerance, squares);
    const lengths = workspace.doubles(squares, size);
    return {
      values: Array.from(lengths, (square) => Math.max(square - jitter, 0)),
      vectors: rows.map((row, k) => row.map((entry) => entry / Math.sqrt(lengths[k]))),
    };
  });
}
