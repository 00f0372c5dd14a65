// What a user states about a table's numbers: their range, and that their gaps are low readings.
import { clamp, deviation } from "../arrays.js";
import { badOption, isRecord } from "../checks.js";
import type { Variable } from "../data/schema.js";
import { cellPlace, toNumber } from "../data/values.js";
import { badInput, PcmfError, show } from "../errors.js";
import { toTime } from "../observe/date.js";
import { noSuchField } from "./arrow.js";
import { OTHER_COLUMNS } from "./classify.js";
import type { Grid } from "./grid.js";
import { withCensored } from "./law.js";

/** A number, or a date for a column of dates. With `null`, that side's bound is found from the values. */
export type RangeEnd = number | string | Date | null;

export interface StatedOptions {
  /** By column, with `"*"` for all the other numbers: the least and the most that its values can be. */
  ranges?: Readonly<Record<string, readonly [low: RangeEnd, high: RangeEnd]>>;
  /** The same for columns whose gaps are readings below a detection limit: that limit, or `true` for just under the least value. */
  belowLimit?: Readonly<Record<string, number | true>>;
}

export const STATED_OPTIONS = ["ranges", "belowLimit"] as const;

export function checkStated(grid: Grid, options: StatedOptions, view: string): void {
  const known = new Set([OTHER_COLUMNS, ...grid.columnIds.map(String)]);
  for (const option of STATED_OPTIONS) {
    const { [option]: byColumn = {} } = options;
    if (!isRecord(byColumn)) throw badOption(option, "an object with an entry for each column", byColumn);
    const unknown = Object.keys(byColumn).find((column) => !known.has(column));
    if (unknown !== undefined) throw noSuchField(view, unknown, grid.columnIds, "column");
  }
}

function entryFor<Entry>({ id, type }: Variable, byColumn: Readonly<Record<string, Entry>> = {}): Entry | undefined {
  if (Object.hasOwn(byColumn, id)) return byColumn[id];
  return type === "number" ? byColumn[OTHER_COLUMNS] : undefined;
}

function rangeOf({ type }: Variable, given: readonly RangeEnd[], what: string): Variable["range"] {
  const read = (bound: RangeEnd) => {
    if (bound === null) return undefined;
    const number = type === "date" && typeof bound !== "number" ? toTime(bound) : bound;
    return typeof number === "number" ? clamp(number, -Number.MAX_VALUE, Number.MAX_VALUE) : Number.NaN;
  };
  const [low, high] = Array.isArray(given) && given.length === 2 ? given.map(read) : [Number.NaN];
  if ((low ?? -Infinity) <= (high ?? Infinity)) return { low, high };
  throw badOption(`The range of ${what}`, `two ${type}s, the lower first`, String(given));
}

/** It is rounded down, so that the model does not keep a copy of the least value. */
function limitBelow(values: readonly unknown[]): number | undefined {
  const exact = values.map(toNumber).filter(Number.isFinite) as number[];
  if (exact.length === 0) return undefined;
  const least = exact.reduce((found, value) => Math.min(found, value));
  const size = Math.min(Math.abs(least) || Infinity, deviation(exact) || Math.abs(least) || 1);
  const step = 10 ** (Math.floor(Math.log10(size)) - 1);
  return Math.min(least, Number((Math.floor(least / step + 1e-9) * step).toPrecision(12)));
}

/** A column's variable with what the options state of it. */
export function withStated(
  variable: Variable,
  values: readonly unknown[],
  options: StatedOptions,
  view: string,
): Variable {
  const given = entryFor(variable, options.ranges);
  const limit = entryFor(variable, options.belowLimit);
  if (given === undefined && limit === undefined) return variable;
  const what = `view ${show(view)}, column ${show(variable.id)}`;
  if (variable.type !== "number" && (variable.type !== "date" || limit !== undefined)) {
    const problem = `${limit === undefined ? "A range" : "A detection limit"} is given for ${what}, which has the type ${variable.type}.`;
    throw new PcmfError("bad-option", `${problem} Leave it out, or give the column the type number.`);
  }
  const ranged = given === undefined ? variable : { ...variable, range: rangeOf(variable, given, what) };
  if (limit === undefined) return ranged;
  if (limit !== true && !Number.isFinite(limit))
    throw badOption(`The detection limit of ${what}`, "a number or true", limit);
  const detectionLimit = limit === true ? (variable.detectionLimit ?? limitBelow(values)) : limit;
  const law = detectionLimit === variable.detectionLimit ? variable.law : undefined;
  return withCensored({ ...ranged, detectionLimit, law }, values);
}

export function checkInRange(
  { id, type, range }: Variable,
  values: readonly unknown[],
  grid: Grid,
  view: string,
): void {
  if (!range) return;
  const { low = -Infinity, high = Infinity } = range;
  const numbers = values.map((value) => (type === "date" ? toTime(value) : toNumber(value)) ?? Number.NaN);
  const row = numbers.findIndex((number) => number < low || number > high);
  if (row < 0) return;
  const problem = `${show(values[row])} is ${numbers[row] < low ? "below" : "above"} the range that was given.`;
  throw badInput(
    `${cellPlace(view, grid.rowIds[row], id)}: ${problem} Correct it, leave the cell empty, or fit with a wider range.`,
  );
}
