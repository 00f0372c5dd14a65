import { PIECE } from "../arrays.js";
import { badInput, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { lengthened } from "./growing.js";

/** `1` and `"1"` are one id; `"01"` is another. */
export type Id = string | number;

export function isId(value: unknown): value is Id {
  return typeof value === "string" || (typeof value === "number" && Number.isFinite(value));
}

/** An id as it may be given. A BigInt becomes the same number, or its digits where a number could not hold it. */
export type GivenId = Id | bigint;

export function toId(value: unknown): Id | undefined {
  if (typeof value !== "bigint") return isId(value) ? value : undefined;
  return Number.isSafeInteger(Number(value)) ? Number(value) : String(value);
}

export function checkedId(value: unknown, place: () => string): Id {
  const id = toId(value);
  if (id !== undefined) return id;
  throw badInput(`${place()}: an id must be a string, a finite number or a BigInt; got ${show(value)}.`);
}

/**
 * The order of ids in a model, which makes it independent of the order of the input: shorter text
 * first, then by code unit. That puts 9 before 10, and d9 before d10.
 */
export function compareIds(a: Id, b: Id): number {
  if (typeof a === "number" && typeof b === "number" && a >>> 0 === a && b >>> 0 === b) return a - b;
  const left = String(a);
  const right = String(b);
  return left.length - right.length || (left < right ? -1 : left > right ? 1 : 0);
}

function firstNotBefore(ids: readonly Id[], id: Id): number {
  let low = 0;
  for (let high = ids.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (compareIds(ids[middle], id) < 0) low = middle + 1;
    else high = middle;
  }
  return low;
}

/** The place of `id` among sorted ids, or −1. A search needs no table, which keeps served models small. */
export function findId(ids: readonly Id[], id: Id): number {
  const place = firstNotBefore(ids, id);
  return place < ids.length && compareIds(ids[place], id) === 0 ? place : -1;
}

/** Sorts ids and merges equal ones. `places[n]` is where `given[n]` went. A number wins over its text. */
export function sortIds(given: ArrayLike<Id>): { ids: Id[]; places: Int32Array } {
  const order = Array.from(given, (_, index) => index).sort((a, b) => compareIds(given[a], given[b]));
  const ids: Id[] = [];
  const places = new Int32Array(given.length);
  for (const index of order) {
    const id = given[index];
    if (ids.length === 0 || compareIds(ids[ids.length - 1], id) !== 0) ids.push(id);
    else if (typeof id === "number") ids[ids.length - 1] = id;
    places[index] = ids.length - 1;
  }
  return { ids, places };
}

/** The sorted `ids` with any of the `more` that they lack. Without those it is the same array. */
export function unitedIds(ids: Id[], more: Id[]): Id[] {
  const added = sortIds(more.filter((id) => findId(ids, id) < 0)).ids;
  checkEntityCount(ids.length + added.length, "The update");
  if (added.length === 0) return ids;
  const united = ids.concat(added);
  // From the end, each run of old ids moves up by the number of new ones before it.
  for (let end = ids.length; added.length > 0; ) {
    const id = added.pop() as Id;
    for (const first = firstNotBefore(ids, id); end > first; end--) united[end + added.length] = ids[end - 1];
    united[end + added.length] = id;
  }
  return united;
}

/** The place of each of the sorted `ids` among the sorted `others`, or −1. */
export function placesAmong(ids: readonly Id[], others: readonly Id[]): Int32Array {
  const places = new Int32Array(ids.length);
  for (let place = 0, guess = 0; place < ids.length; place++) {
    places[place] = others[guess] === ids[place] ? guess : findId(others, ids[place]);
    if (places[place] >= 0) guess = places[place] + 1;
  }
  return places;
}

/** Copies rows of `width` numbers for the ids that both have. */
export function copyById<T extends Float32Array | Int32Array>(
  from: T,
  fromIds: Id[],
  to: T,
  toIds: Id[],
  width: number,
): T {
  const origins = placesAmong(toIds, fromIds);
  for (let first = 0, end = 1; first < origins.length; first = end++) {
    if (origins[first] < 0) continue;
    while (origins[end] === origins[first] + end - first) end++;
    to.set(from.subarray(origins[first] * width, (origins[first] + end - first) * width), first * width);
  }
  return to;
}

/** One id per cell, without an array of its own where possible: cell c has `ids[places[codes[c]]]`. */
export interface CodedIds {
  ids: Id[];
  places: Int32Array;
  codes: Int32Array;
}

export function checkEntityCount(count: number, place: string): void {
  withinLimit(`${place} has too many ids`, count, LIMITS.entities, "Leave out the entities with the fewest cells.");
}

function asCodes(wholeNumbers: ArrayLike<unknown>): Int32Array {
  return wholeNumbers instanceof Int32Array ? wholeNumbers : new Int32Array(wholeNumbers as ArrayLike<number>);
}

/** Marks values from `from` on, and returns the place of the first that is no place in `present`, or `to`. */
function markPresent(values: ArrayLike<unknown>, from: number, to: number, present: Int32Array): number {
  for (let cell = from; cell < to; cell++) {
    const value = values[cell];
    if (typeof value !== "number" || value >>> 0 !== value || value >= present.length) return cell;
    present[value] = 1;
  }
  return to;
}

/** Small whole numbers serve as their own codes. */
function codeWholeNumbers(values: ArrayLike<unknown>, place: string): CodedIds | undefined {
  const most = Math.min(4 * values.length + 1000, 4 * LIMITS.entities);
  let present = new Int32Array(1024);
  for (let cell = 0; cell < values.length; ) {
    const to = Math.min(cell + PIECE, values.length);
    cell = markPresent(values, cell, to, present);
    if (cell === to) continue;
    const value = values[cell];
    if (typeof value !== "number" || value >>> 0 !== value || value > most) return undefined;
    present = lengthened(present, 2 * value);
  }
  const ids: Id[] = [];
  for (let id = 0; id < present.length; id++) if (present[id]) present[id] = ids.push(id) - 1;
  checkEntityCount(ids.length, place);
  return { ids, places: present, codes: asCodes(values) };
}

export function codeIds(values: ArrayLike<unknown>, place: string): CodedIds {
  const direct = codeWholeNumbers(values, place);
  if (direct) return direct;
  const known = new Map<unknown, number>();
  const distinct: Id[] = [];
  const codes = new Int32Array(values.length);
  for (let cell = 0; cell < values.length; cell++) {
    let code = known.get(values[cell]);
    if (code === undefined) {
      code = distinct.push(checkedId(values[cell], () => `${place}, entry ${cell}`)) - 1;
      checkEntityCount(distinct.length, place);
      known.set(values[cell], code);
    }
    codes[cell] = code;
  }
  return { ...sortIds(distinct), codes };
}

/** Codes that are positions in the caller's own list of ids. */
export function codePositions(given: ArrayLike<unknown>, list: ArrayLike<unknown>, place: string): CodedIds {
  const positions = typeof given[0] === "bigint" ? Array.from(given, toId) : given;
  checkEntityCount(list.length, place);
  const sorted = sortIds(Array.from(list, (id, index) => checkedId(id, () => `${place}, id ${index}`)));
  for (let cell = 0; cell < positions.length; cell++) {
    const position = positions[cell];
    if (typeof position !== "number" || position >>> 0 !== position || position >= list.length) {
      const problem = `${show(position)} is no position in the list of ${list.length} ids`;
      throw badInput(`${place}, entry ${cell}: ${problem}. Count from 0.`);
    }
  }
  return { ...sorted, codes: asCodes(positions) };
}

/** Less of the smaller list in common than this is more likely an accident than a link. */
export const FEW = 0.1;

/** Of two sorted lists. */
export function countCommon(first: Id[], second: Id[]): number {
  const [shorter, longer] = first.length < second.length ? [first, second] : [second, first];
  return shorter.reduce<number>((count, id) => count + Number(findId(longer, id) >= 0), 0);
}

/** The share of the shorter list that the longer has too. */
export function overlap(first: Id[], second: Id[]): number {
  return countCommon(first, second) / Math.min(first.length, second.length);
}
