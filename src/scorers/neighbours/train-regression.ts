// Regresses each column on its neighbours: the few that it occurs with most.
import { clamp, range, sum } from "../../arrays.js";
import { type Cells, countsIn, startsOf } from "../../data/cells.js";
import type { ViewKind } from "../../data/view.js";
import type { Pause } from "../../engine/pause.js";
import { withRegressionScratch } from "../../fit/scratch.js";
import { solveDefinite } from "../../linalg/definite.js";
import { BestList } from "../../model/many/best-list.js";
import { observationOf } from "../../observe/kinds.js";

export interface Effort {
  neighbours: number;
  /** Rows are sampled to stay within about this many pairs of cells. */
  pairs: number;
  /** Only so many of the most popular columns get links. */
  columns: number;
}

/** More neighbours add little. A fit of ratings is quick, and mostly for their predictions, so it spends less. */
export function effortFor(view: { kind: ViewKind }): Effort {
  return observationOf(view).isMeasured
    ? { neighbours: 32, pairs: 4e7, columns: 1000 }
    : { neighbours: 64, pairs: 2e8, columns: Infinity };
}

const NEIGHBOURS = {
  /** Many columns get fewer neighbours, so that their Gram matrices stay within this many floats. */
  mostFloats: 2.5e7,
  /** Neighbours are chosen by their rows in common over √(their rows + this), so that rare ones do not win by chance. */
  softening: 10,
  /** In rows. From 30 to 300 do alike beside the factors. */
  ridge: 100,
} as const;

/** Gives `visit` the number of rows that have both this column and each other, and the others that any has. */
type Counter = (column: number, visit: (counts: Int32Array, others: Int32Array) => void) => void;

function counterOf(rows: Int32Array[], rowsOf: number[][]): Counter {
  const [counts, others] = [new Int32Array(rowsOf.length), new Int32Array(rowsOf.length)];
  return (column, visit) => {
    let found = 0;
    for (const row of rowsOf[column]) {
      const columns = rows[row];
      for (let cell = 0; cell < columns.length; cell++)
        if (counts[columns[cell]]++ === 0) others[found++] = columns[cell];
    }
    visit(counts, others.subarray(0, found));
    while (found > 0) counts[others[--found]] = 0;
  };
}

/** The `most` others with the highest count · weight. */
function closest(counts: Int32Array, others: Int32Array, weights: number[], most: number): number[] {
  const best = new BestList(most);
  for (const other of others)
    if (counts[other] * weights[other] > Math.max(best.threshold, 0)) best.offer(other, counts[other] * weights[other]);
  return best.places;
}

/** Too many rows are sampled: one in this many is used. */
export function neighbourStep(
  cells: Pick<Cells, "starts" | "columns" | "census">,
  width: number,
  { pairs }: Effort,
): number {
  const work = sum(Float64Array.from(countsIn(cells, width)[0], (count) => count * (count + 20)));
  return Math.ceil(work / pairs) || 1;
}

/** One row of slopes for each column: what having it adds to the others' scores. */
export async function regressOnNeighbours(
  cells: Cells,
  popularity: Int32Array,
  effort: Effort,
  pause: Pause,
): Promise<Cells> {
  const { length: width } = popularity;
  const step = neighbourStep(cells, width, effort);
  const ridge = Math.ceil(NEIGHBOURS.ridge / step);
  const fewest = popularity.toSorted().at(-effort.columns - 1) ?? 0;
  const rowsOf = range(width).map((): number[] => []);
  const sample: Int32Array[] = [];
  for (let row = 0; row + 1 < cells.starts.length; row += step) {
    const columns = cells.columns
      .subarray(cells.starts[row], cells.starts[row + 1])
      .filter((column) => popularity[column] > fewest);
    for (const column of columns) rowsOf[column].push(sample.length);
    sample.push(columns);
  }
  const used = range(width).filter((column) => rowsOf[column].length > 1);
  const most = Math.floor(clamp(Math.sqrt(NEIGHBOURS.mostFloats / used.length), 1, effort.neighbours));
  const weights = rowsOf.map(({ length }) => (length > 1 ? 1 / Math.sqrt(length + NEIGHBOURS.softening) : 0));
  const [count, uses] = [counterOf(sample, rowsOf), rowsOf.map((): number[] => [])];
  // Each system has a row for each neighbour, then the right-hand side.
  const systems: { target: number; neighbours: number[]; floats: Float32Array }[] = [];
  for (const target of used) {
    count(target, (counts, others) => {
      counts[target] = 0;
      const neighbours = closest(counts, others, weights, most);
      const floats = new Float32Array(neighbours.length * (neighbours.length + 1));
      floats.set(
        neighbours.map((other) => counts[other]),
        neighbours.length ** 2,
      );
      for (const other of neighbours) uses[other].push(systems.length);
      systems.push({ target, neighbours, floats });
    });
    await pause();
  }
  for (const source of used) {
    count(source, (counts) => {
      counts[source] += ridge;
      for (const { neighbours, floats } of uses[source].map((system) => systems[system]))
        for (let n = 0, at = neighbours.indexOf(source) * neighbours.length; n < neighbours.length; n++)
          floats[at + n] = counts[neighbours[n]];
    });
    await pause();
  }
  const firsts = startsOf(Int32Array.from(uses, ({ length }) => length));
  const next = firsts.slice();
  const [targets, values] = [new Int32Array(next[width]), new Float32Array(next[width])];
  for (const { target, neighbours, floats } of systems) {
    const lines = range(neighbours.length + 1).map((n) =>
      floats.subarray(n * neighbours.length, (n + 1) * neighbours.length),
    );
    const [solution] = withRegressionScratch((workspace) =>
      solveDefinite(workspace, lines.slice(0, -1), lines.slice(-1)),
    ).solutions;
    for (const [n, source] of neighbours.entries())
      [targets[next[source]], values[next[source]++]] = [target, solution[n]];
    await pause();
  }
  return { starts: firsts, columns: targets, values };
}
