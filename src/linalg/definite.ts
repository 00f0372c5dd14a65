import { sum } from "../arrays.js";
import type { Workspace } from "../engine/workspace.js";
import type { Small } from "./small.js";

export function invertDefinite(workspace: Workspace, matrix: Small): Small {
  const size = matrix.length;
  return workspace.scoped(() => {
    const address = workspace.allocate(8 * size * (size + 1));
    const rows = matrix.map((_, n) => workspace.doubles(address + 8 * n * size, size));
    for (const [n, row] of matrix.entries()) rows[n].set(row);
    workspace.kernels.invert(address, size, address + 8 * size * size);
    return rows.map((row) => row.slice());
  });
}

/** The solutions of a positive definite system, and its log determinant. */
export function solveDefinite(
  workspace: Workspace,
  matrix: ArrayLike<number>[],
  rightHands: ArrayLike<number>[],
): { solutions: Small; logDeterminant: number } {
  const size = matrix.length;
  return workspace.scoped(() => {
    const all = [...matrix, ...rightHands];
    const address = workspace.allocate(8 * size * all.length);
    const rows = all.map((_, n) => workspace.doubles(address + 8 * n * size, size));
    for (const [n, row] of all.entries()) rows[n].set(row);
    workspace.kernels.solveDefinite(address, size, address + 8 * size * size, rightHands.length);
    return {
      solutions: rows.slice(size).map((row) => row.slice()),
      logDeterminant: 2 * sum(matrix.map((_, n) => Math.log(rows[n][n]))),
    };
  });
}
