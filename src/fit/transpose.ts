import { clamp, range } from "../arrays.js";
import type { Matrix } from "../data/matrix.js";
import type { Runner } from "../engine/runner.js";
import type { CellArrays } from "./problem.js";

/** A part of the rows should have this many cells in each column, so that parts seldom write to one cache line. */
const CELLS_PER_CURSOR = 64;
const MOST_PARTS = 16;

/** The cells of `byRow`, grouped by column. */
export async function transpose(runner: Runner, byRow: CellArrays, matrix: Matrix): Promise<CellArrays> {
  const { workspace } = runner;
  const [cells, columns] = [matrix.columns.length, matrix.columnIds.length];
  const [starts, neighbours, values] = [columns + 1, cells, cells].map((count) => workspace.allocate(4 * count));
  const cellWeights = byRow.cellWeights && workspace.allocate(4 * cells);
  const parts = clamp(Math.floor(cells / (CELLS_PER_CURSOR * columns + 2 ** 16)), 1, MOST_PARTS);
  const firstRows = range(parts + 1).map((part) => matrix.starts.findIndex((start) => start * parts >= part * cells));
  const cursors = workspace.scoped(() => {
    const counts = workspace.allocate(4 * parts * columns);
    for (const part of range(parts)) {
      const [first, end] = [part, part + 1].map((own) => matrix.starts[firstRows[own]]);
      workspace.kernels.countColumns(byRow.neighbours, first, end, counts + 4 * part * columns);
    }
    return workspace.integers(counts, parts * columns).slice();
  });
  const ends = workspace.integers(starts + 4, columns);
  for (let column = 0, total = 0; column < columns; ends[column++] = total) {
    for (let at = column; at < cursors.length; at += columns) {
      const count = cursors[at];
      cursors[at] = total;
      total += count;
    }
  }
  for (const [from, to] of [
    [byRow.values, values],
    [byRow.cellWeights, cellWeights],
  ]) {
    if (!from) continue;
    const mark = workspace.mark();
    const lists = [workspace.putIntegers(firstRows), workspace.putIntegers(cursors)];
    const job = workspace.putIntegers([...lists, columns, byRow.starts, byRow.neighbours, from, neighbours, to]);
    await runner.runJob("transposeCells", job, range(parts + 1));
    workspace.release(mark);
  }
  return { starts, neighbours, values, cellWeights };
}
