import type { Dataset } from "../data/dataset.js";
import { countPerRow } from "../data/matrix.js";
import { standardise, type Units } from "../data/units.js";
import type { Runner } from "../engine/runner.js";
import type { Workspace } from "../engine/workspace.js";
import { transpose } from "./transpose.js";

/** The addresses of a view's cells, grouped by row or by column. */
export interface CellArrays {
  starts: number;
  neighbours: number;
  values: number;
  cellWeights: number;
}

/** A view as one of its two sets meets it: side 0 is its rows, side 1 its columns. */
export interface Side {
  view: number;
  side: number;
  set: number;
  neighbourSet: number;
  arrays: CellArrays;
  /** Cells per entity. */
  counts: Int32Array;
}

/** A dataset laid out in a runner's memory. */
export interface Problem {
  runner: Runner;
  workspace: Workspace;
  dataset: Dataset;
  units: Units[];
  /** By view: the standard deviation of the numbers that are fitted. */
  spreads: number[];
  /** By view: 1 / the mean squared error of predicting zero. */
  errorScales: number[];
  /** By view, then by side. */
  sides: Side[][];
  /** By set: the sides that meet it. */
  meeting: Side[][];
  /** By set: the number of cells, over all its views, that come before each entity. */
  cellsBefore: Float64Array[];
}

export async function layOut(
  runner: Runner,
  dataset: Dataset,
  { units, spreads, errorScales }: Pick<Problem, "units" | "spreads" | "errorScales">,
): Promise<Problem> {
  const { workspace } = runner;
  const sides: Side[][] = [];
  for (const [view, matrix] of dataset.views.entries()) {
    const cells = matrix.columns.length;
    const byRow = {
      starts: workspace.putIntegers(matrix.starts),
      neighbours: workspace.putIntegers(matrix.columns),
      values: workspace.allocate(4 * cells),
      cellWeights: matrix.weights && matrix.kind !== "implicit" ? workspace.putFloats(matrix.weights) : 0,
    };
    standardise(matrix.kind, units[view], matrix, workspace.floats(byRow.values, cells));
    const sizes = [matrix.rowIds.length, matrix.columnIds.length];
    sides[view] = [byRow, await transpose(runner, byRow, matrix)].map((arrays, side) => {
      const counts = countPerRow(workspace.integers(arrays.starts, sizes[side] + 1));
      return { view, side, set: matrix.sets[side], neighbourSet: matrix.sets[1 - side], arrays, counts };
    });
  }
  const meeting = dataset.sets.map((_, set) => sides.flat().filter((side) => side.set === set));
  const cellsBefore = dataset.sets.map(({ ids }, set) => {
    const before = new Float64Array(ids.length + 1);
    for (const { arrays } of meeting[set]) {
      const starts = workspace.integers(arrays.starts, before.length);
      for (let entity = 0; entity < before.length; entity++) before[entity] += starts[entity];
    }
    return before;
  });
  return { runner, workspace, dataset, units, spreads, errorScales, sides, meeting, cellsBefore };
}

/** About half a millisecond of multiply-adds. */
const CHUNK_WORK = 4e6;

/** Cuts a set into chunks of about equal work, in whole groups of four entities. */
export function chunkBounds(
  { cellsBefore }: Problem,
  set: number,
  workPerCell: number,
  workPerEntity: number,
): number[] {
  const before = cellsBefore[set];
  const count = before.length - 1;
  const bounds = [0];
  for (let entity = 4, from = 0; entity < count; entity += 4) {
    if ((before[entity] - before[from]) * workPerCell + (entity - from) * workPerEntity < CHUNK_WORK) continue;
    bounds.push(entity);
    from = entity;
  }
  return [...bounds, count];
}

export function cellCount({ dataset }: Pick<Problem, "dataset">): number {
  return dataset.views.reduce((total, view) => total + view.columns.length, 0);
}

/** Splits the sets in two so that, if the links have no odd cycle, every view joins one of each. The best-linked set gets 0. */
export function colourSets({ meeting }: Problem): number[] {
  const colours = meeting.map(() => -1);
  const paint = (set: number, colour: number) => {
    if (colours[set] >= 0) return;
    colours[set] = colour;
    for (const side of meeting[set]) paint(side.neighbourSet, 1 - colour);
  };
  for (const set of meeting.map((_, index) => index).sort((a, b) => meeting[b].length - meeting[a].length))
    paint(set, 0);
  return colours;
}
