// What the settled cells of a row leave open for one of its gaps.
import type { Bounds } from "../bounds.js";
import type { RuleBook } from "./rules.js";

/** A row's value in a column: NaN for a blank that is an answer, and undefined for a gap that is still open. */
export type Settled = (column: number) => number | undefined;

export interface Allowance extends Bounds {
  /** The levels that would contradict a settled cell. */
  excluded: number[];
}

/** The value, or the blank, that a settled level demands of a column. */
export function demandedOf({ conditions }: RuleBook, column: number, settled: Settled): number | undefined {
  return conditions[column].find(
    ({ places, numbers }) => places[1] === column && numbers.includes(settled(places[0]) ?? Number.NaN),
  )?.number;
}

export function allowanceOf(book: RuleBook, column: number, settled: Settled): Allowance {
  const allowance: Allowance = { low: -Infinity, high: Infinity, excluded: [] };
  for (const { places, leastGap } of book.orders[column]) {
    const [lower, higher] = places;
    const other = settled(lower === column ? higher : lower) ?? Number.NaN;
    if (lower === column && other - leastGap < allowance.high) allowance.high = other - leastGap;
    if (higher === column && other + leastGap > allowance.low) allowance.low = other + leastGap;
  }
  for (const { places, numbers, number } of book.conditions[column]) {
    if (places[0] !== column) continue;
    const dependent = settled(places[1]) ?? demandedOf(book, places[1], settled) ?? Number.NaN;
    if (!Number.isNaN(dependent) && dependent !== number) allowance.excluded.push(...numbers);
  }
  return allowance;
}

/** A column's bounds, narrowed by what the rules allow. Where they clash, the rules hold. */
export function narrowed(bounds: Bounds, { low, high }: Bounds): Bounds {
  const both = { low: Math.max(bounds.low, low), high: Math.min(bounds.high, high) };
  if (both.low <= both.high) return both;
  const nearest = low > bounds.high ? low : high;
  return { low: nearest, high: nearest };
}
