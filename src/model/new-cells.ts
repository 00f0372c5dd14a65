import { badOption, isRecord } from "../checks.js";
import { netted } from "../data/events.js";
import { findId, type GivenId, type Id, toId } from "../data/ids.js";
import { summarise } from "../data/summary.js";
import { unitAt } from "../data/units.js";
import { badCell, type CellValue, isUsable, toNumber } from "../data/values.js";
import { badInput, PcmfError, show } from "../errors.js";
import { censoredIn, standIn } from "../observe/censored.js";
import { termsFor } from "../observe/content.js";
import { toTime } from "../observe/date.js";
import { observationOf } from "../observe/kinds.js";
import { unitFrom } from "../observe/measured.js";
import type { Fitted, FittedView } from "./fitted.js";
import { isEmptyVariable, type Line } from "./lines.js";
import { setOn, variablesOf } from "./lookup.js";

/** When a click happened. Only the order counts. */
type Time = number | string | Date;

/**
 * A new entity's cells in one view: values by id, `[id, value]` pairs, or bare ids that each count as 1. In an implicit view a
 * negative value is a dislike, and `[id, value, time]` gives the order. Cells without times are taken for one basket.
 */
export type NewCells =
  | Readonly<Record<string, CellValue | ArrayLike<Id>>>
  | Iterable<GivenId | readonly [GivenId, CellValue | ArrayLike<Id>, Time?]>;

type Pair = [id: Id, value: unknown, time?: unknown];

/** A copy, which can be read again. */
export function pairsOf(given: NewCells, view: FittedView, takesBareIds = observationOf(view).absentIsZero): Pair[] {
  if (isRecord(given) && !(Symbol.iterator in given)) return Object.entries(given);
  if (typeof given !== "object" || given === null)
    throw badOption(`The cells of view ${show(view.name)}`, "an object, a Map or an array", given);
  const longest = observationOf(view).absentIsZero ? 3 : 2;
  return Array.from(given as Iterable<unknown>, (entry) => {
    const isPair = Array.isArray(entry) && entry.length >= 2 && entry.length <= longest;
    const id = toId(isPair ? entry[0] : entry);
    if (id !== undefined && (isPair || takesBareIds)) return isPair ? ([id, ...entry.slice(1)] as Pair) : [id, 1];
    throw badInput(
      `View ${show(view.name)}: expected [id, value]; got ${show(entry)}. Only implicit views take bare ids, and times.`,
    );
  });
}

/** The terms of those of a row's values that are text. The other pairs are the `rest`. */
function textsIn({ name, contents = [] }: FittedView, pairs: Pair[]): { terms: Line["terms"]; rest: Pair[] } {
  const terms: Line["terms"] = new Map();
  const rest = pairs.filter(([id, value]) => {
    const content = contents.find(({ variable }) => String(variable) === String(id));
    if (content)
      terms.set(
        content,
        termsFor(content, value, () => `View ${show(name)}, column ${show(id)}`),
      );
    return !content;
  });
  return { terms, rest };
}

function timeOf(given: unknown, place: () => string): number {
  const time = toNumber(given) ?? toTime(given);
  if (Number.isFinite(time)) return time as number;
  throw badInput(
    `${place()}: its time must be a number, a Date or an ISO 8601 date; got ${show(given)}. Give every cell a time, or none.`,
  );
}

/** Replaces a variable's value by the cells of its columns. */
function encodePair(fitted: Fitted, view: FittedView, pair: Pair, ignore: (id: Id) => void): Pair[] {
  const [id, value] = pair;
  const variable = variablesOf(view, fitted).get(String(id));
  if (!variable?.places.length) return [pair];
  const { codec, type, places, law = unitAt(view.schema.units, places[0]) } = variable;
  const censored = type === "number" && censoredIn(variable, value);
  if (censored) return [[id, standIn(law, censored)]];
  for (const unknown of codec.unknown(value)) ignore(unknown);
  return codec.encode([value]).map(([number], part) => {
    if (number === undefined && codec.isNumber)
      throw badCell(`View ${show(view.name)}, column ${show(id)}`, value, undefined, type === "date");
    return [codec.columns[part], number];
  });
}

/**
 * Reads a new entity's cells as the view's were read. `ignore` is told the ids across them that the model cannot use.
 * Where the values do not matter, cells may be given `loosely`: as bare ids, and more than once.
 */
export function newLine(
  fitted: Fitted,
  view: FittedView,
  side: number,
  given: NewCells,
  ignore: (id: Id) => void,
  loosely = observationOf(view).absentIsZero,
): Line {
  const { ids } = setOn(fitted, view, 1 - side);
  const observation = observationOf(view);
  const all = pairsOf(given, view, loosely);
  const { terms, rest } = side === 0 ? textsIn(view, all) : { terms: undefined, rest: all };
  const pairs = side === 0 ? rest.flatMap((pair) => encodePair(fitted, view, pair, ignore)) : rest;
  const cells = new Map<number, number>();
  const latest = pairs.some(([, , time]) => time !== undefined) ? new Map<number, number>() : undefined;
  for (const [id, value, time] of pairs) {
    const place = findId(ids, id);
    if (place < 0) {
      ignore(id);
      continue;
    }
    const where = () => `View ${show(view.name)}, ${side === 0 ? "column" : "row"} ${show(id)}`;
    const number = toNumber(value);
    if (!isUsable(number)) throw badCell(where(), value);
    if (Number.isNaN(number)) continue;
    latest?.set(place, Math.max(latest.get(place) ?? -Infinity, timeOf(time, where)));
    // Where an absent cell is a zero the values are counts, and repeats add up.
    if (cells.has(place) && !loosely)
      throw new PcmfError("duplicate-cell", `${where()} is given more than once. Remove the repeat.`);
    if (side === 0 && isEmptyVariable(fitted, view, place)) ignore(id);
    else cells.set(place, netted(cells.get(place) ?? 0, number));
  }
  const neighbours = Int32Array.from(cells.keys())
    .filter((place) => !observation.absentIsZero || cells.get(place) !== 0)
    .sort();
  const values = Float64Array.from(neighbours, (place) => cells.get(place) as number);
  const times = latest && Float64Array.from(neighbours, (place) => latest.get(place) as number);
  if (side === 0 || !observation.hasVariables) return { view, side, neighbours, values, times, terms };
  const preparation = { offsets: fitted.settings.offsets, standardised: true, divisor: fitted.factorUnit ** 2 };
  return { view, side, neighbours, values, unit: unitFrom(summarise({ values }), preparation) };
}
