// The columns of some tables of one set, side by side.
import { sum } from "../../arrays.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { denseNumbers, type Line } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";

export function widthOf(fitted: Fitted, tables: readonly FittedView[]): number {
  return sum(tables.map((table) => setOn(fitted, table, 1).ids.length));
}

/** Where a table's columns start among all. */
export function firstColumnOf(fitted: Fitted, tables: readonly FittedView[], table: FittedView): number {
  return widthOf(fitted, tables.slice(0, tables.indexOf(table)));
}

/** A row's fitted numbers, with NaN in its gaps. */
export function numbersOf(fitted: Fitted, tables: readonly FittedView[], lines: readonly Line[]): Float64Array {
  const numbers = new Float64Array(widthOf(fitted, tables)).fill(Number.NaN);
  for (const line of lines) {
    if (line.side !== 0 || !tables.includes(line.view)) continue;
    const first = firstColumnOf(fitted, tables, line.view);
    const dense = denseNumbers(line, setOn(fitted, line.view, 1).ids.length);
    for (const column of line.neighbours) numbers[first + column] = dense[column];
  }
  return numbers;
}

export function picked(numbers: Float64Array, columns: readonly number[]): Float64Array {
  const some = new Float64Array(columns.length);
  for (let n = 0; n < some.length; n++) some[n] = numbers[columns[n]];
  return some;
}
