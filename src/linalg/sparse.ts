import type { Workspace } from "../engine/workspace.js";
import { allocateDense, type Dense } from "./dense.js";

/** Compressed rows. */
export interface Sparse {
  starts: Int32Array;
  columns: Int32Array;
  values: Float32Array | Float64Array;
}

/** The addresses of its arrays in a workspace. */
export type PlacedSparse = Record<keyof Sparse | "rows", number>;

export function putSparse(workspace: Workspace, { starts, columns, values }: Sparse): PlacedSparse {
  return {
    rows: starts.length - 1,
    starts: workspace.putIntegers(starts),
    columns: workspace.putIntegers(columns),
    values: workspace.putFloats(values),
  };
}

export function multiplySparse(workspace: Workspace, a: PlacedSparse, b: Dense): Dense {
  const out = allocateDense(workspace, a.rows, b.columns);
  workspace.kernels.multiplySparse(a.starts, a.columns, a.values, a.rows, b.address, b.stride, out.address);
  return out;
}

export function transposed({ starts, columns, values }: Sparse, width: number): Sparse {
  const firsts = new Int32Array(width + 1);
  for (let cell = 0; cell < columns.length; cell++) firsts[columns[cell] + 1]++;
  for (let column = 0; column < width; column++) firsts[column + 1] += firsts[column];
  const next = firsts.slice();
  const turned = { starts: firsts, columns: new Int32Array(columns.length), values: new Float32Array(columns.length) };
  for (let row = 0; row + 1 < starts.length; row++)
    for (let cell = starts[row]; cell < starts[row + 1]; cell++) {
      turned.columns[next[columns[cell]]] = row;
      turned.values[next[columns[cell]]++] = values[cell];
    }
  return turned;
}

/** The matrix of these rows. */
export function stacked(rows: readonly { columns: ArrayLike<number>; values: ArrayLike<number> }[]): Sparse {
  const starts = new Int32Array(rows.length + 1);
  for (const [row, { columns }] of rows.entries()) starts[row + 1] = starts[row] + columns.length;
  const columns = new Int32Array(starts[rows.length]);
  const values = new Float32Array(columns.length);
  for (const [row, entries] of rows.entries()) {
    columns.set(entries.columns, starts[row]);
    values.set(entries.values, starts[row]);
  }
  return { starts, columns, values };
}

/** The rows at some places. That of −1 is empty. */
export function pickedRows({ starts, columns, values }: Sparse, rows: ArrayLike<number>): Sparse {
  return stacked(
    Array.from(rows, (row) => {
      const [from, to] = row < 0 ? [0, 0] : starts.subarray(row, row + 2);
      return { columns: columns.subarray(from, to), values: values.subarray(from, to) };
    }),
  );
}
