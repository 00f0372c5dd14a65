// Regresses each column of an implicit view on its companions: the few that it occurs with most. See model/companions.ts.
import { clamp, range, sum } from "../../arrays.js";
import { type Cells, countsIn, startsOf } from "../../data/cells.js";
import { solveDefinite } from "../../linalg/definite.js";
import { withRegressionScratch } from "../scratch.js";

const COMPANIONS = {
  /** More add little. Many columns get fewer, so that their Gram matrices stay within the floats. */
  most: 64,
  mostFloats: 2.5e7,
  /** Rows are sampled to stay within about this many pairs of cells. */
  mostWork: 2e8,
  /** Companions are chosen by their rows in common over √(their rows + this), so that rare ones do not win by chance. */
  softening: 10,
  /** In rows. From 30 to 300 do alike beside the factors. */
  ridge: 100,
} as const;

/** Gives `visit` the number of rows that have both this column and each other, and the others that any has. */
type Counter = (column: number, visit: (counts: Int32Array, others: Int32Array) => void) => void;

function counterOf({ starts, columns }: Cells, rowsOf: number[][]): Counter {
  const [counts, others] = [new Int32Array(rowsOf.length), new Int32Array(rowsOf.length)];
  return (column, visit) => {
    let found = 0;
    for (const row of rowsOf[column])
      for (let cell = starts[row]; cell < starts[row + 1]; cell++)
        if (counts[columns[cell]]++ === 0) others[found++] = columns[cell];
    visit(counts, others.subarray(0, found));
    while (found > 0) counts[others[--found]] = 0;
  };
}

/** The `most` others with the highest count · weight. */
function closest(counts: Int32Array, others: Int32Array, weights: number[], most: number): number[] {
  const kept: number[] = [];
  const trim = () => kept.sort((a, b) => counts[b] * weights[b] - counts[a] * weights[a]).splice(most);
  let least = 0;
  for (const other of others) {
    if (counts[other] * weights[other] <= least || kept.push(other) < 2 * most) continue;
    const [next] = trim();
    least = counts[next] * weights[next];
  }
  trim();
  return kept;
}

/** Too many rows are sampled: one in this many is used. */
export function companionStep(cells: Cells, width: number): number {
  const work = sum(Float64Array.from(countsIn(cells, width)[0], (count) => count * (count + 20)));
  return Math.ceil(work / COMPANIONS.mostWork) || 1;
}

/** One row of slopes for each column: what having it adds to the others' scores. */
export async function learnCompanions(cells: Cells, width: number, pause: () => Promise<void>): Promise<Cells> {
  const { starts, columns } = cells;
  const step = companionStep(cells, width);
  const ridge = Math.ceil(COMPANIONS.ridge / step);
  const rowsOf = range(width).map((): number[] => []);
  for (let row = 0; row + 1 < starts.length; row += step)
    for (let cell = starts[row]; cell < starts[row + 1]; cell++) rowsOf[columns[cell]].push(row);
  const used = range(width).filter((column) => rowsOf[column].length > 1);
  const most = Math.floor(clamp(Math.sqrt(COMPANIONS.mostFloats / used.length), 1, COMPANIONS.most));
  const weights = rowsOf.map(({ length }) => (length > 1 ? 1 / Math.sqrt(length + COMPANIONS.softening) : 0));
  const [count, uses] = [counterOf(cells, rowsOf), rowsOf.map((): number[] => [])];
  // Each system has a row for each companion, then the right-hand side.
  const systems: { target: number; companions: number[]; floats: Float32Array }[] = [];
  for (const target of used) {
    count(target, (counts, others) => {
      counts[target] = 0;
      const companions = closest(counts, others, weights, most);
      const floats = new Float32Array(companions.length * (companions.length + 1));
      floats.set(
        companions.map((other) => counts[other]),
        companions.length ** 2,
      );
      for (const other of companions) uses[other].push(systems.length);
      systems.push({ target, companions, floats });
    });
    await pause();
  }
  for (const source of used) {
    count(source, (counts) => {
      counts[source] += ridge;
      for (const { companions, floats } of uses[source].map((system) => systems[system]))
        for (let n = 0, at = companions.indexOf(source) * companions.length; n < companions.length; n++)
          floats[at + n] = counts[companions[n]];
    });
    await pause();
  }
  const firsts = startsOf(Int32Array.from(uses, ({ length }) => length));
  const next = firsts.slice();
  const [targets, values] = [new Int32Array(next[width]), new Float32Array(next[width])];
  for (const { target, companions, floats } of systems) {
    const lines = range(companions.length + 1).map((n) =>
      floats.subarray(n * companions.length, (n + 1) * companions.length),
    );
    const [solution] = withRegressionScratch((workspace) =>
      solveDefinite(workspace, lines.slice(0, -1), lines.slice(-1)),
    ).solutions;
    for (const [n, source] of companions.entries())
      [targets[next[source]], values[next[source]++]] = [target, solution[n]];
    await pause();
  }
  return { starts: firsts, columns: targets, values };
}
