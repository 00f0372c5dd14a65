// (TᵀT + λ)⁻¹ without a matrix of features squared. Scaled by S to a unit diagonal, TᵀT + λ departs from the identity mostly in
// a few directions V, with eigenvalues e. So the inverse is about S (I − V diag(1 − 1 / e) Vᵀ) S.
import { padded, range } from "../../arrays.js";
import type { Pause } from "../../engine/pause.js";
import type { Workspace } from "../../engine/workspace.js";
import { withRegressionScratch } from "../../fit/scratch.js";
import { allocateDense, crossProduct, type Dense, floatsOf, multiply, scaleRows } from "../../linalg/dense.js";
import { multiplySparse, putSparse, type Sparse, transposed } from "../../linalg/sparse.js";
import { addScaled, orthonormalise, randomDense } from "../../linalg/subspace.js";
import { createRandom } from "../../random.js";
import type { GramInverse } from "./score.js";

const PASSES = 3;

/** Runs `work` on a matrix with padded rows, and returns the floats of its result. */
export function withMatrix(
  floats: Float32Array,
  columns: number,
  work: (workspace: Workspace, matrix: Dense) => Dense,
): Float32Array {
  return withRegressionScratch((workspace) => {
    const matrix = allocateDense(workspace, floats.length / padded(columns), columns);
    floatsOf(workspace, matrix).set(floats);
    return floatsOf(workspace, work(workspace, matrix)).slice();
  });
}

export async function invertGram(
  features: Sparse,
  width: number,
  { ridge, directions }: { ridge: number; directions: number },
  pause: Pause,
): Promise<GramInverse> {
  const turned = transposed(features, width);
  const diagonal = new Float32Array(width).fill(ridge);
  for (const [entry, feature] of features.columns.entries()) diagonal[feature] += features.values[entry] ** 2;
  const scales = diagonal.map((squares) => squares ** -0.5);
  const count = Math.min(directions, width);
  const random = createRandom(0, "features");
  let eigenvalues: number[] = [];
  let basis: Float32Array = withMatrix(new Float32Array(width * padded(count)), count, (workspace) => {
    const start = randomDense(workspace, width, count, random);
    orthonormalise(workspace, start);
    return start;
  });
  for (const _ of range(PASSES)) {
    await pause();
    basis = withMatrix(basis, count, (workspace, vectors) => {
      scaleRows(workspace, vectors, scales);
      const products = multiplySparse(workspace, putSparse(workspace, features), vectors);
      const next = multiplySparse(workspace, putSparse(workspace, turned), products);
      addScaled(workspace, next, ridge, vectors);
      eigenvalues = orthonormalise(workspace, scaleRows(workspace, next, scales));
      return next;
    });
  }
  return {
    diagonal: scales.map((scale) => scale * scale),
    directions: withMatrix(basis, count, (workspace, vectors) => scaleRows(workspace, vectors, scales)),
    eigenvalues: Float32Array.from(eigenvalues, (eigenvalue) => eigenvalue || 1),
  };
}

/** The inverse times a matrix with a row for each feature, which it overwrites. */
export function applyInverse(
  workspace: Workspace,
  { diagonal, directions, eigenvalues }: GramInverse,
  matrix: Dense,
): Dense {
  const basis = allocateDense(workspace, matrix.rows, eigenvalues.length);
  floatsOf(workspace, basis).set(directions);
  const along = crossProduct(workspace, basis, matrix).map((row, k) =>
    row.map((entry) => entry * (1 / eigenvalues[k] - 1)),
  );
  addScaled(workspace, scaleRows(workspace, matrix, diagonal), 1, multiply(workspace, basis, along, matrix.columns));
  return matrix;
}
