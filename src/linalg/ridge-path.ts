// Ridge regression with an intercept, at any ridge from one decomposition. With the centred features Φ = U·Vᵀ,
// whose columns of U are orthogonal with the squared lengths e,
//
//   fitted = mean + U · diag(1 / (e + ridge)) · Uᵀ · Y        leverage[i] = 1/n + Σ_k U[i,k]² / (e[k] + ridge)
//
// and a row's residual over 1 − leverage is exactly its error when it is left out.
import { range, sum } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import { dotFrom } from "./cholesky.js";
import { crossProduct, type Dense, floatsOf, gramOf, multiply, scaleRows, sumRows } from "./dense.js";
import { eigenvectors } from "./eigen.js";
import { asColumns, leftMultiply, type Small } from "./small.js";
import { addScaled, multiplyInPlace } from "./subspace.js";

export interface RidgePath {
  /** Each row's errors when it is left out, in padded rows. */
  leftOutErrors(ridge: number): Float32Array;
  /** features × targets, and the intercepts. `mapped` is a linear map that each target's slopes are put through. */
  solve(ridge: number, mapped: (slopes: Float64Array) => Float64Array): { slopes: Small; intercepts: Float64Array };
}

/** Takes each column's mean off, and returns the means. */
function centreColumns(workspace: Workspace, matrix: Dense): Float64Array {
  const means = sumRows(workspace, matrix).map((total) => total / matrix.rows);
  const floats = floatsOf(workspace, matrix);
  for (let at = 0; at < floats.length; at += matrix.stride / 4)
    for (let k = 0; k < means.length; k++) floats[at + k] -= means[k];
  return means;
}

/**
 * Decomposes the features once, for any targets. Ridges are relative to the mean squared length of a row of features.
 * The matrices are overwritten, and used until the end.
 */
export function ridgePaths(workspace: Workspace, features: Dense): (targets: Dense) => RidgePath {
  const { rows, columns: size } = features;
  const featureMeans = centreColumns(workspace, features);
  const { values, vectors } = eigenvectors(workspace, gramOf(workspace, features), 1e-5);
  multiplyInPlace(workspace, features, asColumns(vectors, size));
  const unit = sum(values) / rows || 1;
  const inverses = (ridge: number) => values.map((value) => 1 / (value + ridge * unit));
  const shrunk = (ridge: number) => inverses(ridge).map((inverse, k) => vectors[k].map((value) => inverse * value));
  return (targets) => {
    const targetMeans = centreColumns(workspace, targets);
    const projections = crossProduct(workspace, features, targets);
    const leftOutErrors = (ridge: number) =>
      workspace.scoped(() => {
        const weights = inverses(ridge);
        const weighted = weights.map((weight, k) => projections[k].map((value) => weight * value));
        const errors = multiply(workspace, features, weighted, targets.columns);
        addScaled(workspace, errors, -1, targets);
        const u = floatsOf(workspace, features);
        const scales = range(rows).map((row) => {
          let leverage = 1 / rows;
          for (let k = 0, at = (row * features.stride) / 4; k < size; k++) leverage += u[at + k] ** 2 * weights[k];
          return -1 / Math.max(1 - leverage, Number.EPSILON);
        });
        return floatsOf(workspace, scaleRows(workspace, errors, scales)).slice();
      });
    const solve: RidgePath["solve"] = (ridge, mapped) => {
      const atMeans = shrunk(ridge).map((direction) => dotFrom(0, direction, featureMeans));
      const shifts = leftMultiply(atMeans, projections, targets.columns);
      return {
        slopes: crossProduct(workspace, multiply(workspace, features, shrunk(ridge).map(mapped), size), targets),
        intercepts: targetMeans.map((value, column) => value - shifts[column]),
      };
    };
    return { leftOutErrors, solve };
  };
}
