import type { Values } from "../data/cells.js";
import { countPerRow } from "../data/cells.js";
import type { Dataset } from "../data/dataset.js";
import type { ViewSide } from "../data/graph.js";
import type { Units } from "../data/units.js";
import { writeStep } from "../engine/records.js";
import type { Runner } from "../engine/runner.js";
import { observationOf } from "../observe/kinds.js";
import type { CellSample, Executor, Pass } from "./executor.js";
import { setAside } from "./set-aside.js";
import { putEncoded } from "./term.js";
import { type CellArrays, transpose } from "./transpose.js";

/** About half a millisecond of multiply-adds. */
const CHUNK_WORK = 4e6;

/** Cuts a set into chunks of about equal work, in whole groups of four entities. `starts` holds those of each term. */
export function chunkBounds(starts: ArrayLike<number>[], { perCell, perEntity }: Pass["work"]): number[] {
  const count = starts[0].length - 1;
  const bounds = [0];
  for (let entity = 4, done = 0; entity < count; entity += 4) {
    let work = entity * perEntity;
    for (const own of starts) work += own[entity] * perCell;
    if (work - done < CHUNK_WORK) continue;
    bounds.push(entity);
    done = work;
  }
  return [...bounds, count];
}

/** Evenly spaced cells of compressed rows. */
export function sampleCells(
  starts: Int32Array,
  columns: Int32Array,
  weights: Values | undefined,
  most: number,
): CellSample {
  const total = columns.length;
  const count = Math.min(most, total);
  const sample = { rows: new Int32Array(count), columns: new Int32Array(count), weights: new Float32Array(count) };
  for (let n = 0, row = 0; n < count; n++) {
    const cell = Math.floor((n * total) / count);
    while (starts[row + 1] <= cell) row++;
    sample.rows[n] = row;
    sample.columns[n] = columns[cell];
    sample.weights[n] = weights ? weights[cell] : 1;
  }
  return sample;
}

/** Puts every view's cells into the runner's memory, by row and by column, until the present scope ends. */
export async function memoryExecutor(runner: Runner, { views }: Dataset, units: Units[]): Promise<Executor> {
  const { workspace } = runner;
  const arrays: CellArrays[][] = [];
  for (const [index, view] of views.entries()) {
    const byRow = {
      starts: workspace.putIntegers(view.starts),
      neighbours: workspace.putIntegers(view.columns),
      ...putEncoded(workspace, observationOf(view), units[index], view),
    };
    arrays.push([byRow, await transpose(runner, byRow, view)]);
  }
  const startsAt = ({ view, side }: ViewSide) =>
    workspace.integers(arrays[view][side].starts, (side ? views[view].columnIds : views[view].rowIds).length + 1);
  const run = ({ kernel, step, terms, work }: Pass) =>
    workspace.scopedAsync(() => {
      const withCells = terms.map(({ at, term }) => Object.assign(term, arrays[at.view][at.side]));
      const { job, scratchBytes } = writeStep(workspace, Object.assign(step, { terms: withCells }), kernel);
      const starts = terms.map(({ at }) => startsAt(at));
      return runner.run(kernel, job, chunkBounds(starts, work), scratchBytes);
    });
  const hide = (cells: Int32Array, view: number) => {
    const [rowStarts, columnStarts] = [0, 1].map((side) => startsAt({ view, side }));
    const total = rowStarts[rowStarts.length - 1];
    const [columns, rows] = arrays[view].map(({ neighbours }) => workspace.integers(neighbours, total));
    let row = 0;
    const byColumn = cells.map((cell) => {
      while (rowStarts[row + 1] <= cell) row++;
      return rows.indexOf(row, columnStarts[columns[cell]]);
    });
    return [cells, byColumn.sort()].map((positions, side) =>
      setAside(workspace, arrays[view][side], { entities: startsAt({ view, side }).length - 1, total }, positions),
    );
  };
  const overPresentCells = (): Executor => ({
    workspace,
    counts: views.map((_, view) => [0, 1].map((side) => countPerRow(startsAt({ view, side })))),
    cellCounts: views.map(({ rowIds }, view) => startsAt({ view, side: 0 })[rowIds.length]),
    run,
    async without(hidden, work) {
      const restorers = hidden.flatMap(hide);
      await runner.pause();
      const result = await work(overPresentCells());
      await runner.pause();
      for (const restore of restorers) restore();
      return result;
    },
    sample: (view, count) => {
      const [{ neighbours, cellWeights }, starts] = [arrays[view][0], startsAt({ view, side: 0 })];
      const total = starts[starts.length - 1];
      const weights = cellWeights ? workspace.floats(cellWeights, total) : undefined;
      return sampleCells(starts, workspace.integers(neighbours, total), weights, count);
    },
  });
  return overPresentCells();
}
