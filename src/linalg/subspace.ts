import { range } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import type { Random } from "../random.js";
import { allocateDense, copyDense, crossProduct, type Dense, floatsOf, gramOf, multiply } from "./dense.js";
import { singularVectors } from "./eigen.js";
import { asColumns } from "./small.js";

/** Fills some columns with uniform noise of the given standard deviation. */
export function randomise(
  workspace: Workspace,
  matrix: Dense,
  columns: readonly number[],
  deviation: number,
  random: Random,
): Dense {
  const floats = floatsOf(workspace, matrix);
  for (let place = 0; place < floats.length; place += matrix.stride / 4) {
    for (const column of columns) floats[place + column] = (random.uniform() - 0.5) * Math.sqrt(12) * deviation;
  }
  return matrix;
}

export function randomDense(workspace: Workspace, rows: number, columns: number, random: Random): Dense {
  return randomise(workspace, allocateDense(workspace, rows, columns), range(columns), 1, random);
}

/** matrix = matrix · right, for a square `right`. */
export function multiplyInPlace(workspace: Workspace, matrix: Dense, right: readonly ArrayLike<number>[]): void {
  workspace.scoped(() => copyDense(workspace, multiply(workspace, matrix, right, matrix.columns), matrix));
}

/**
 * Replaces a matrix by its left singular vectors, strongest first, and returns the singular values.
 * Directions that float32 cannot tell from rounding error become zero columns with the value 0.
 */
export function orthonormalise(workspace: Workspace, matrix: Dense): number[] {
  const { values, vectors } = singularVectors(workspace, gramOf(workspace, matrix));
  const singular = values.map((value) => (value > 1e-6 * values[0] && value > 1e-30 ? Math.sqrt(value) : 0));
  const whitening = vectors.map((vector, k) => vector.map((entry) => (singular[k] ? entry / singular[k] : 0)));
  multiplyInPlace(workspace, matrix, asColumns(whitening, matrix.columns));
  return singular;
}

/** target += scale · source, for matrices of one shape. */
export function addScaled(workspace: Workspace, target: Dense, scale: number, source: Dense): void {
  workspace.kernels.addScaled(target.address, scale, source.address, target.rows * target.stride);
}

/** Removes from `matrix` its part in the span of the orthonormal `basis`. */
export function removeSpan(workspace: Workspace, matrix: Dense, basis: Dense): void {
  workspace.scoped(() =>
    addScaled(
      workspace,
      matrix,
      -1,
      multiply(workspace, basis, crossProduct(workspace, basis, matrix), matrix.columns),
    ),
  );
}
