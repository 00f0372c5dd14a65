import { clamp, PIECE, range, sum } from "../arrays.js";
import { type Cells, countPerColumn, startsOf, type Values, type WeightedValues } from "./cells.js";

export interface Summary {
  count: number;
  /** The mean and the standard deviation are weighted, where cells have weights. */
  mean: number;
  deviation: number;
  /** The bounds that the values appear to have, which are infinite where they show none. */
  low: number;
  high: number;
}

/** An extreme is a bound if this many values would be expected just beyond it, where there are none. */
const MISSED_BEYOND = 10;

/** Values of one sign stay this share of the nearest one from 0, which leaves room to extrapolate and to take logarithms. */
const SIGN_MARGIN = 0.01;

/** A normal law has about three values within half a deviation of its largest, however many it has in all. */
const CROWD = { deviations: 0.5, values: 4, fewestValues: 20 };

/** Running sums about the first value, so that a large common part costs no digits, and the extremes with their ties. */
interface Tally {
  origin: number;
  total: number;
  squares: number;
  low: number;
  high: number;
  atLow: number;
  atHigh: number;
}

function tallied(before: Tally, values: Values): Tally {
  let { origin, total, squares, low, high, atLow, atHigh } = before;
  for (let cell = 0; cell < values.length; cell++) {
    const value = values[cell];
    total += value - origin;
    squares += (value - origin) * (value - origin);
    if (value <= low) {
      atLow = value < low ? 1 : atLow + 1;
      low = value;
    }
    if (value >= high) {
      atHigh = value > high ? 1 : atHigh + 1;
      high = value;
    }
  }
  return { origin, total, squares, low, high, atLow, atHigh };
}

function tally(values: Values): Tally {
  let running = { origin: values[0], total: 0, squares: 0, low: Infinity, high: -Infinity, atLow: 0, atHigh: 0 };
  for (let from = 0; from < values.length; from += PIECE)
    running = tallied(running, values.subarray(from, from + PIECE));
  return running;
}

/** The weighted mean and variance, of at least one value. */
export function momentsOf(
  { values, weights }: WeightedValues,
  { origin, total, squares } = tally(values),
): [mean: number, variance: number] {
  if (!weights) return [origin + total / values.length, squares / values.length - (total / values.length) ** 2];
  const average = (term: (value: number) => number) => {
    let weighted = 0;
    for (let cell = 0; cell < values.length; cell++) weighted += weights[cell] * term(values[cell]);
    return weighted / sum(weights);
  };
  const mean = origin + average((value) => value - origin);
  return [mean, average((value) => (value - mean) ** 2)];
}

/** How often the value next to an extreme occurs. */
function tiesNextTo(values: Values, extreme: number): number {
  let [gap, ties] = [Infinity, 0];
  for (let cell = 0; cell < values.length; cell++) {
    const distance = Math.abs(values[cell] - extreme);
    if (distance === 0 || distance > gap) continue;
    ties = distance < gap ? 1 : ties + 1;
    gap = distance;
  }
  return ties;
}

/** The two functions are asked only where it matters, since each takes a pass over the values. */
export function boundsOf(
  count: number,
  { low, high, atLow, atHigh }: Pick<Tally, "low" | "high" | "atLow" | "atHigh">,
  innerTies: (extreme: number) => number,
  isInHalves: () => boolean,
): Pick<Summary, "low" | "high"> {
  // Whole or half points from 0 to 10, with enough of them to have met the ends of their scale.
  const closed =
    low === high || (low >= 0 && high <= 10 && (high <= 1 || count >= 2 * (high - low + 1)) && isInHalves());
  // Rounded values tie by chance, at their extremes too. Were there no bound, the ties would go on past the extreme, thinning
  // out as they do from the next value inward to the extreme.
  const isBound = (extreme: number, ties: number) =>
    closed || (ties >= MISSED_BEYOND && ties * Math.min(1, ties / innerTies(extreme)) >= MISSED_BEYOND);
  const hasSign = count >= MISSED_BEYOND;
  return {
    low: isBound(low, atLow) ? low : hasSign && low >= 0 ? SIGN_MARGIN * low : -Infinity,
    high: isBound(high, atHigh) ? high : hasSign && high <= 0 ? SIGN_MARGIN * high : Infinity,
  };
}

/** 1 or 100, if shares or percentages crowd up to it. Were there no bound, they would thin out first. */
export function ceilingOf(values: Values): number {
  if (values.length < CROWD.fewestValues) return Infinity;
  const tallies = tally(values);
  const ceiling = tallies.high <= 1 ? 1 : 100;
  if (tallies.low < 0 || tallies.high > ceiling) return Infinity;
  const near = ceiling - CROWD.deviations * Math.sqrt(momentsOf({ values }, tallies)[1]);
  return values.filter((value) => value > near).length >= CROWD.values ? ceiling : Infinity;
}

/** The lower and the higher of a column's values, if it has just two. Few values are often two by chance, unless they are 0 and 1. */
export function twoValuesOf(values: Values): [number, number] | undefined {
  const second = values.find((value) => value !== values[0]);
  if (second === undefined || values.some((value) => value !== values[0] && value !== second)) return undefined;
  const [low, high] = [Math.min(values[0], second), Math.max(values[0], second)];
  return values.length >= MISSED_BEYOND || (low === 0 && high === 1) ? [low, high] : undefined;
}

export function summarise(cells: WeightedValues): Summary {
  const { values } = cells;
  const count = values.length;
  if (count === 0) return { count, mean: 0, deviation: 0, low: -Infinity, high: Infinity };
  const own = tally(values);
  const [mean, variance] = momentsOf(cells, own);
  const isInHalves = () => values.every((value) => Number.isInteger(2 * value));
  return {
    count,
    mean: clamp(mean, own.low, own.high),
    deviation: Math.sqrt(Math.max(variance, 0)),
    ...boundsOf(count, own, (extreme) => tiesNextTo(values, extreme), isInHalves),
  };
}

/** One array per cell, such as the values, split by column. */
export function valuesByColumn(
  { columns, values }: Pick<Cells, "columns" | "values">,
  columnCount: number,
): Float64Array[] {
  const starts = startsOf(countPerColumn(columns, columnCount));
  const [next, sorted] = [starts.slice(), new Float64Array(values.length)];
  for (let cell = 0; cell < values.length; cell++) sorted[next[columns[cell]]++] = values[cell];
  return range(columnCount).map((column) => sorted.subarray(starts[column], starts[column + 1]));
}

export function columnsOf({ columns, values, weights }: Cells, columnCount: number): WeightedValues[] {
  const byColumn = weights && valuesByColumn({ columns, values: weights }, columnCount);
  return valuesByColumn({ columns, values }, columnCount).map((own, column) => ({
    values: own,
    weights: byColumn?.[column],
  }));
}

export function summariseColumns(cells: Cells, columnCount: number): Summary[] {
  return columnsOf(cells, columnCount).map(summarise);
}
