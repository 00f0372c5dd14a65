import { clamp, PIECE } from "../arrays.js";
import { type Cells, countPerColumn, type Matrix, startsOf, type Values, type ViewKind } from "./matrix.js";

/**
 * How a view's values relate to the numbers that are fitted: value = centre + scale · number, kept
 * within low … high. A table has one entry per column, and other views have a single one.
 * An implicit view is fitted as confidences instead: 1 + scale · ln(1 + count / centre).
 */
export interface Units {
  centres: Float64Array;
  scales: Float64Array;
  lows: Float64Array;
  highs: Float64Array;
}

export interface Summary {
  count: number;
  mean: number;
  deviation: number;
  rootMeanSquare: number;
  /** The bounds that the values appear to have, which are infinite where they show none. */
  low: number;
  high: number;
}

/** Values pile up at a real bound. An extreme that is met this often is taken for one. */
const PILE = 3;

/** Running sums about the first value, so that a large common part costs no digits, and the extremes with their counts. */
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
  let running = { origin: values[0] ?? 0, total: 0, squares: 0, low: Infinity, high: -Infinity, atLow: 0, atHigh: 0 };
  for (let from = 0; from < values.length; from += PIECE)
    running = tallied(running, values.subarray(from, from + PIECE));
  return running;
}

function summariseValues(values: Values): Summary {
  const count = values.length;
  const { origin, total, squares, low, high, atLow, atHigh } = tally(values);
  const mean = count ? clamp(origin + total / count, low, high) : 0;
  const deviation = count ? Math.sqrt(Math.max(squares / count - (total / count) ** 2, 0)) : 0;
  // Whole or half points on a short scale, with enough of them to have met its ends.
  const rated =
    low >= 0 &&
    high <= 10 &&
    (high <= 1 || count >= 2 * (high - low + 1)) &&
    values.every((value) => Number.isInteger(2 * value));
  const bounded = (pile: number) => count > 0 && (rated || low === high || pile >= Math.max(PILE, count / 1000));
  return {
    count,
    mean,
    deviation,
    rootMeanSquare: Math.hypot(mean, deviation),
    low: bounded(atLow) ? low : low >= 0 && count >= 10 ? 0 : -Infinity,
    high: bounded(atHigh) ? high : Infinity,
  };
}

/** Summarises each column of a table, or all cells of another view together. */
export function summarise({
  kind,
  columns,
  values,
  columnIds,
}: Pick<Matrix, "kind" | "columns" | "values" | "columnIds">): Summary[] {
  if (kind !== "table") return [summariseValues(values)];
  const starts = startsOf(countPerColumn(columns, columnIds.length));
  const [next, byColumn] = [starts.slice(), new Float64Array(values.length)];
  for (let cell = 0; cell < values.length; cell++) byColumn[next[columns[cell]]++] = values[cell];
  return columnIds.map((_, column) => summariseValues(byColumn.subarray(starts[column], starts[column + 1])));
}

/** Centres and bounds from the data, with the scale that `scaleOf` chooses. */
export function centredUnits(summaries: Summary[], scaleOf: (summary: Summary) => number): Units {
  return {
    centres: Float64Array.from(summaries, (summary) => summary.mean),
    scales: Float64Array.from(summaries, scaleOf),
    lows: Float64Array.from(summaries, (summary) => summary.low),
    highs: Float64Array.from(summaries, (summary) => summary.high),
  };
}

/** The same centre and scale for `groups` groups, and no bounds. */
export function uniformUnits(groups: number, centre: number, scale: number): Units {
  const filled = (value: number) => new Float64Array(groups).fill(value);
  return { centres: filled(centre), scales: filled(scale), lows: filled(-Infinity), highs: filled(Infinity) };
}

/** Units in which present cells weigh 1 + `confidence` on average, whatever the unit of the counts. */
export function implicitUnits({ values }: Cells, confidence: number): Units {
  const { low, high } = tally(values);
  if (!(low < high)) return uniformUnits(1, values[0] ?? 1, confidence / Math.LN2);
  let logSum = 0;
  for (let cell = 0; cell < values.length; cell++) logSum += Math.log(values[cell]);
  const typical = Math.exp(logSum / values.length);
  let strength = 0;
  for (let cell = 0; cell < values.length; cell++) strength += Math.log1p(values[cell] / typical);
  return uniformUnits(1, typical, (confidence * values.length) / strength);
}

/** Writes the numbers that are fitted. A constant column has scale 0 and becomes zeros. */
export function standardise(
  kind: ViewKind,
  units: Units,
  { columns, values }: Pick<Cells, "columns" | "values">,
  out: Float32Array,
): void {
  const { centres, scales } = units;
  const inverses = scales.map((scale) => (scale > 0 ? 1 / scale : 0));
  const [[centre], [scale], [inverse], count] = [centres, scales, inverses, values.length];
  if (kind === "matrix") {
    for (let cell = 0; cell < count; cell++) out[cell] = (values[cell] - centre) * inverse;
  } else if (kind === "table") {
    for (let cell = 0; cell < count; cell++)
      out[cell] = (values[cell] - centres[columns[cell]]) * inverses[columns[cell]];
  } else {
    for (let cell = 0, last = Number.NaN, confidence = 0; cell < count; cell++) {
      const value = values[cell];
      if (value !== last) confidence = scale * Math.log1p(value / centre);
      last = value;
      out[cell] = confidence;
    }
  }
}
