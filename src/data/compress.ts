import { sum } from "../arrays.js";
import { PcmfError, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import type { CodedIds, Id } from "./ids.js";
import { type Cells, startsOf, type Values } from "./matrix.js";
import { badCell, cellPlace, isUsable, toNumber } from "./values.js";

/** What to do with a cell that is given more than once. */
export type Duplicates = "error" | "sum" | "mean" | "last";

export const DUPLICATES: readonly Duplicates[] = ["error", "sum", "mean", "last"];

export class DuplicateCell extends PcmfError {
  constructor(
    view: string,
    readonly row: Id,
    readonly column: Id,
  ) {
    const wayOut = `Remove the repeat, or set duplicates to "sum", "mean" or "last".`;
    super("duplicate-cell", `${cellPlace(view, row, column)} is given more than once. ${wayOut}`);
  }
}

/** Cells in any order. Without `values`, every cell is a 1. */
export interface LooseCells {
  view: string;
  implicit: boolean;
  duplicates: Duplicates;
  rows: CodedIds;
  columns: CodedIds;
  values?: ArrayLike<unknown>;
  weights?: ArrayLike<unknown>;
  times?: ArrayLike<unknown>;
}

function placeOf({ view, rows, columns }: LooseCells, cell: number): string {
  return cellPlace(view, rows.ids[rows.places[rows.codes[cell]]], columns.ids[columns.places[columns.codes[cell]]]);
}

/** Float arrays are used as they are; anything else is converted, with NaN for missing. */
function asFloats(loose: LooseCells, given: ArrayLike<unknown>): Values {
  if (given instanceof Float32Array || given instanceof Float64Array) return given;
  const floats = new Float64Array(given.length);
  for (let cell = 0; cell < given.length; cell++) {
    const value = given[cell];
    const number = value instanceof Date ? value.getTime() : toNumber(value);
    if (!isUsable(number)) throw badCell(placeOf(loose, cell), value);
    floats[cell] = number;
  }
  return floats;
}

/** Counts each row's observed cells, and finds whether float32 holds every value exactly. */
function survey(loose: LooseCells, values: Values): { counts: Int32Array; narrow: boolean } {
  const { places, codes, ids } = loose.rows;
  const counts = new Int32Array(ids.length);
  let narrow = true;
  for (let cell = 0; cell < values.length; cell++) {
    const value = values[cell];
    if (!isObserved(value, loose.implicit)) continue;
    if (!isUsable(value)) throw badCell(placeOf(loose, cell), value);
    if (loose.implicit && value < 0) {
      const wayOut = "Leave the cell out, or fit the view as ratings.";
      throw new PcmfError("bad-input", `${placeOf(loose, cell)}: a count cannot be ${value}. ${wayOut}`);
    }
    narrow &&= Math.fround(value) === value;
    counts[places[codes[cell]]]++;
  }
  return { counts, narrow };
}

/** In an implicit view a count of 0 says no more than an absent cell. */
function isObserved(value: number, implicit: boolean): boolean {
  return !Number.isNaN(value) && !(implicit && value === 0);
}

/** Groups one array by row, keeping the input order within each row. Fills `columns` along the way. */
function scatter(loose: LooseCells, values: Values, source: Values, target: Values, cells: Cells): void {
  const next = cells.starts.slice();
  const { columns } = cells;
  const { places: rowPlaces, codes: rowCodes } = loose.rows;
  const { places: columnPlaces, codes: columnCodes } = loose.columns;
  for (let cell = 0; cell < values.length; cell++) {
    if (!isObserved(values[cell], loose.implicit)) continue;
    const place = next[rowPlaces[rowCodes[cell]]]++;
    columns[place] = columnPlaces[columnCodes[cell]];
    target[place] = source[cell];
  }
}

/** Sorted before they are added, so that the input order cannot change the rounding. */
function merge(repeats: number[], how: Duplicates): number {
  if (how === "last") return repeats[repeats.length - 1];
  const total = sum(repeats.sort((a, b) => a - b));
  return how === "sum" ? total : total / repeats.length;
}

/** Writes the marked columns in order from `at`, and clears the marks. */
function drainMarks(marks: Int32Array, columns: Int32Array, at: number): void {
  for (let word = 0, place = at; word < marks.length; word++) {
    for (let bits = marks[word]; bits !== 0; bits &= bits - 1)
      columns[place++] = 32 * word + 31 - Math.clz32(bits & -bits);
    marks[word] = 0;
  }
}

/**
 * Puts each row in column order and merges repeats, in place. A bit per column finds the repeats,
 * and reading those bits back is a sort in linear time unless the row is very sparse.
 */
function sortRows(loose: LooseCells, { starts, columns }: Cells, arrays: Values[]): void {
  const columnCount = loose.columns.ids.length;
  const marks = new Int32Array((columnCount + 31) >> 5);
  const byColumn = arrays.map(() => new Float64Array(columnCount));
  const [values, heldValues] = [arrays[0], byColumn[0]];
  let written = 0;
  for (let row = 0, from = 0; row + 1 < starts.length; row++) {
    const to = starts[row + 1];
    let repeats: Map<number, number[][]> | undefined;
    let end = written;
    for (let cell = from; cell < to; cell++) {
      const column = columns[cell];
      if (marks[column >> 5] & (1 << column)) {
        if (loose.duplicates === "error")
          throw new DuplicateCell(loose.view, loose.rows.ids[row], loose.columns.ids[column]);
        repeats ??= new Map();
        const lists = repeats.get(column) ?? byColumn.map((held) => [held[column]]);
        for (let n = 0; n < arrays.length; n++) lists[n].push(arrays[n][cell]);
        repeats.set(column, lists);
        continue;
      }
      marks[column >> 5] |= 1 << column;
      columns[end++] = column;
      heldValues[column] = values[cell];
      for (let n = 1; n < arrays.length; n++) byColumn[n][column] = arrays[n][cell];
    }
    for (const [column, lists] of repeats ?? []) {
      // Only values are summed: the weights and times of repeats are averaged.
      for (let n = 0; n < lists.length; n++) {
        byColumn[n][column] = merge(lists[n], n > 0 && loose.duplicates === "sum" ? "mean" : loose.duplicates);
      }
    }
    if (marks.length < 30 * (end - written)) drainMarks(marks, columns, written);
    else for (const column of columns.subarray(written, end).sort()) marks[column >> 5] = 0;
    for (let n = 0; n < arrays.length; n++) {
      const [array, held] = [arrays[n], byColumn[n]];
      for (let cell = written; cell < end; cell++) array[cell] = held[columns[cell]];
    }
    from = to;
    starts[row + 1] = written = end;
  }
}

function checkExtra(loose: LooseCells, values: Values, extra: Values, what: "weight" | "time"): void {
  for (let cell = 0; cell < values.length; cell++) {
    const valid = what === "time" ? Number.isFinite(extra[cell]) : extra[cell] >= 0 && extra[cell] <= 1e12;
    if (valid || !isObserved(values[cell], loose.implicit)) continue;
    const expected = what === "time" ? "a finite number or a Date" : "a number from 0 to 1e12";
    throw new PcmfError("bad-input", `${placeOf(loose, cell)}: its ${what} must be ${expected}; got ${extra[cell]}.`);
  }
}

export function checkCellCount(count: number, view: string): void {
  withinLimit(
    `View ${show(view)} has too many cells`,
    count,
    LIMITS.cells,
    "Fit a sample of the rows and fold in the rest.",
  );
}

/** Checks cells and builds compressed rows from them. The caller's arrays are only read. */
export function compress(loose: LooseCells): Cells {
  const given = loose.values ? asFloats(loose, loose.values) : new Float32Array(loose.rows.codes.length).fill(1);
  const { counts, narrow } = survey(loose, given);
  const starts = startsOf(counts);
  const count = starts[counts.length];
  const exact = narrow && (loose.duplicates === "error" || loose.duplicates === "last");
  const values = exact ? new Float32Array(count) : new Float64Array(count);
  const cells: Cells = { starts, columns: new Int32Array(count), values };
  scatter(loose, given, given, values, cells);
  const arrays: Values[] = [values];
  for (const [key, what] of [
    ["weights", "weight"],
    ["times", "time"],
  ] as const) {
    const source = loose[key] && asFloats(loose, loose[key]);
    if (!source) continue;
    checkExtra(loose, given, source, what);
    cells[key] = what === "time" ? new Float64Array(count) : new Float32Array(count);
    scatter(loose, given, source, cells[key], cells);
    arrays.push(cells[key]);
  }
  sortRows(loose, cells, arrays);
  const kept = starts[counts.length];
  if (kept === count) return cells;
  const [columns, merged] = [cells.columns.slice(0, kept), values.slice(0, kept)];
  return {
    starts,
    columns,
    values: merged,
    weights: cells.weights?.slice(0, kept),
    times: cells.times?.slice(0, kept),
  };
}
