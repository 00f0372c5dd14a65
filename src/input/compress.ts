import { type Cells, filterCells, startsOf, type Values } from "../data/cells.js";
import { netted } from "../data/events.js";
import type { CodedIds, Id } from "../data/ids.js";
import { badCell, cellPlace, isUsable, toNumber } from "../data/values.js";
import type { ViewData } from "../data/view.js";
import { badInput, PcmfError, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { toTime } from "../observe/date.js";
import type { Observation } from "../observe/observation.js";
import { sortCells, survey } from "./sort-cells.js";

/** What to do with a cell that is given more than once. `net` is `sum`, where negative counts are returns that cancel purchases. */
export type Duplicates = "error" | "sum" | "net" | "mean" | "last";

export const DUPLICATES: readonly Duplicates[] = ["error", "sum", "net", "mean", "last"];

export const MERGING = `Remove the repeat, or set duplicates to "sum", "mean" or "last".`;

export class DuplicateCell extends PcmfError {
  constructor(
    view: string,
    readonly row: Id,
    readonly column: Id,
  ) {
    super("duplicate-cell", `${cellPlace(view, row, column)} is given more than once. ${MERGING}`);
  }
}

/** Cells in any order. Without `values`, every cell is a 1. */
export interface LooseCells {
  view: string;
  observation: Observation;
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
export function asFloats(loose: LooseCells, given: ArrayLike<unknown>, areTimes = false): Values {
  if (given instanceof Float32Array || given instanceof Float64Array) return given;
  const floats = new Float64Array(given.length);
  for (let cell = 0; cell < given.length; cell++) {
    const value = given[cell];
    const number =
      value instanceof Date ? value.getTime() : (toNumber(value) ?? (areTimes ? toTime(value) : undefined));
    if (!isUsable(number)) throw badCell(placeOf(loose, cell), value, undefined, areTimes);
    floats[cell] = number;
  }
  return floats;
}

/** Sorted before they are added, so that the input order cannot change the rounding. */
function merge(repeats: number[], how: Duplicates | "latest"): number {
  if (how === "last") return repeats[repeats.length - 1];
  repeats.sort((a, b) => b - a);
  if (how === "latest") return repeats[0];
  return how === "mean" ? repeats.reduce((total, value) => total + value) / repeats.length : repeats.reduce(netted);
}

/** Merges the repeats of sorted cells. Their weights are averaged, and their time is the latest. Counts that add up keep their events. */
function mergeRepeats(loose: LooseCells, { starts, columns, values, weights, times }: Cells): Cells {
  const { duplicates } = loose;
  const arrays = [values, weights, times];
  const ways = duplicates === "last" ? arrays.map(() => duplicates) : ([duplicates, "mean", "latest"] as const);
  const keepsEvents = times && loose.observation.absentIsZero && (duplicates === "sum" || duplicates === "net");
  const events = keepsEvents
    ? { starts: new Int32Array(columns.length + 1), times: new Float64Array(times), values: new Float64Array(values) }
    : undefined;
  let kept = 0;
  for (let row = 0, cell = 0; row + 1 < starts.length; row++) {
    for (let end = cell + 1; cell < starts[row + 1]; cell = end++, kept++) {
      while (end < starts[row + 1] && columns[end] === columns[cell]) end++;
      if (end > cell + 1 && duplicates === "error")
        throw new DuplicateCell(loose.view, loose.rows.ids[row], loose.columns.ids[columns[cell]]);
      columns[kept] = columns[cell];
      if (events) events.starts[kept + 1] = end;
      for (let n = 0; n < arrays.length; n++) {
        const array = arrays[n];
        if (array) array[kept] = end > cell + 1 ? merge([...array.subarray(cell, end)], ways[n]) : array[cell];
      }
    }
    starts[row + 1] = kept;
  }
  return {
    starts,
    columns: columns.slice(0, kept),
    values: values.slice(0, kept),
    weights: weights?.slice(0, kept),
    times: times?.slice(0, kept),
    events: events && { ...events, starts: events.starts.slice(0, kept + 1) },
  };
}

function checkExtra(loose: LooseCells, values: Values, extra: Values, what: "weight" | "time"): void {
  // In an implicit view, a negative weight is a dislike or a refund.
  const least = loose.observation.absentIsZero ? -1e12 : 0;
  for (let cell = 0; cell < values.length; cell++) {
    const valid = what === "time" ? Number.isFinite(extra[cell]) : extra[cell] >= least && extra[cell] <= 1e12;
    if (valid || Number.isNaN(values[cell])) continue;
    const expected =
      what === "time" ? "a finite number, a Date or an ISO 8601 date" : `a number from ${least && "-1e12"} to 1e12`;
    throw badInput(`${placeOf(loose, cell)}: its ${what} must be ${expected}; got ${extra[cell]}.`);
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

/** The values, with NaN for the cells that count for nothing. */
function observedValues(loose: LooseCells, weights?: Values): Values {
  const floats = loose.values ? asFloats(loose, loose.values) : new Float32Array(loose.rows.codes.length).fill(1);
  // Weights are kept in float32, where the smallest are 0 too.
  const isWeightless = (weight: number) => Math.fround(weight) === 0;
  const kept = weights?.some(isWeightless)
    ? floats.map((value, cell) => (isWeightless(weights[cell]) ? Number.NaN : value))
    : floats;
  return loose.values && loose.duplicates !== "net"
    ? loose.observation.admit(kept, (cell) => placeOf(loose, cell))
    : kept;
}

/** Checks cells and builds compressed rows from them. The caller's arrays are only read. */
export function compress(loose: LooseCells): Cells & Pick<ViewData, "returns"> {
  const weights = loose.weights && asFloats(loose, loose.weights);
  const given = observedValues(loose, weights);
  if (!loose.observation.absentIsZero) return sorted(loose, given, weights);
  if (weights) checkExtra(loose, given, weights, "weight");
  // A weighted count is that many times the count. A return has one minus sign, be it in its quantity or in its weight too.
  const weighted = (count: number, weight: number) => (weight < 0 ? Math.abs(count) : count) * weight;
  const counts = weights ? Float64Array.from(given, (count, cell) => weighted(count, weights[cell])) : given;
  const merged = sorted(loose, counts);
  if (merged.values.every((count) => count > 0)) return merged;
  const having = (isKept: (count: number) => boolean) => filterCells(merged, (cell) => isKept(merged.values[cell]));
  if (loose.duplicates !== "net" || weights?.some((weight) => weight < 0)) return having((count) => count !== 0);
  return { ...having((count) => count > 0), returns: having((count) => count < 0) };
}

function sorted(loose: LooseCells, given: Values, weights?: Values): Cells {
  const unsorted = { ...loose, values: given };
  const { counts, narrow, usable } = survey(unsorted);
  if (!usable) {
    const cell = given.findIndex((value) => !isUsable(value));
    throw badCell(placeOf(loose, cell), given[cell]);
  }
  const starts = startsOf(counts);
  const count = starts[counts.length];
  const exact = narrow && (loose.duplicates === "error" || loose.duplicates === "last");
  const values = exact ? new Float32Array(count) : new Float64Array(count);
  const cells: Cells = { starts, columns: new Int32Array(count), values };
  const arrays: [Values, Values][] = [[given, values]];
  for (const [key, what] of [
    ["weights", "weight"],
    ["times", "time"],
  ] as const) {
    const source = key === "weights" ? weights : loose.times && asFloats(loose, loose.times, true);
    if (!source) continue;
    checkExtra(loose, given, source, what);
    cells[key] = what === "time" ? new Float64Array(count) : new Float32Array(count);
    arrays.push([source, cells[key]]);
  }
  return sortCells(unsorted, cells, arrays) ? mergeRepeats(loose, cells) : cells;
}
