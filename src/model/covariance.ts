// The columns of a narrow table, or of a few very narrow ones, as one multivariate normal: see assembly/normal.ts.
import { sum } from "../arrays.js";
import { withScratch } from "../engine/scratch.js";
import type { Covariance, Fitted } from "./fitted.js";
import type { Line } from "./lines.js";
import { setOn } from "./lookup.js";
import { denseNumbers } from "./similarity.js";

type Tables = Pick<Covariance, "tables">;

function widthsOf(fitted: Fitted, { tables }: Tables): number[] {
  return tables.map((table) => setOn(fitted, fitted.views[table], 1).ids.length);
}

export function widthOf(fitted: Fitted, covariance: Tables): number {
  return sum(widthsOf(fitted, covariance));
}

/** Where a table's columns start among all. */
export function firstColumnOf(fitted: Fitted, covariance: Tables, table: number): number {
  return sum(widthsOf(fitted, covariance).slice(0, covariance.tables.indexOf(table)));
}

/** A row's fitted numbers in the tables side by side, with NaN in its gaps. */
export function numbersOf(fitted: Fitted, covariance: Tables, lines: readonly Line[]): Float64Array {
  const numbers = new Float64Array(widthOf(fitted, covariance)).fill(Number.NaN);
  for (const line of lines) {
    const table = fitted.views.indexOf(line.view);
    if (line.side !== 0 || !covariance.tables.includes(table)) continue;
    const first = firstColumnOf(fitted, covariance, table);
    const dense = denseNumbers(line, setOn(fitted, line.view, 1).ids.length);
    for (const column of line.neighbours) numbers[first + column] = dense[column];
  }
  return numbers;
}

/** By column, for one row: each number less its mean, with the expected ones in the gaps, and the variances, which are 0 elsewhere. */
export interface Conditional {
  centred: Float64Array;
  variances: Float64Array;
}

/** The `rows` have NaN in their gaps. They are also taken to lack the `hidden` columns. */
export function conditionRows(
  { means, precision }: Pick<Covariance, "means" | "precision">,
  rows: readonly Float64Array[],
  hidden: readonly number[] = [],
): Conditional[] {
  const width = means.length;
  return withScratch((workspace) => {
    const { kernels } = workspace;
    const [matrix, centre] = [precision, means].map((own) => workspace.putDoubles(own));
    const [address, scratch] = [24 * width, kernels.conditionBytes(width)].map((bytes) => workspace.allocate(bytes));
    // | the row | centred | variances |
    const numbers = workspace.doubles(address, 3 * width);
    return rows.map((row) => {
      numbers.fill(0).set(row);
      for (const column of hidden) numbers[column] = Number.NaN;
      kernels.conditionRows(matrix, centre, width, address, 1, address + 8 * width, 0, address + 16 * width, scratch);
      const own = numbers.slice(width);
      return { centred: own.subarray(0, width), variances: own.subarray(width) };
    });
  });
}
