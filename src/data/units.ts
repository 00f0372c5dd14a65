import { clamp } from "../arrays.js";
import type { Cells, Matrix, ViewKind } from "./matrix.js";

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

/** Summarises each column of a table, or all cells of another view together. */
export function summarise({ kind, columns, values, columnIds }: Pick<Matrix, "kind" | "columns" | "values" | "columnIds">): Summary[] {
  const groups = kind === "table" ? columnIds.length : 1;
  const mask = kind === "table" ? -1 : 0;
  const [counts, sums, squares, atLow, atHigh, offGrid] = Array.from({ length: 6 }, () => new Float64Array(groups));
  const [lows, highs] = [Infinity, -Infinity].map((start) => new Float64Array(groups).fill(start));
  for (let cell = 0; cell < values.length; cell++) {
    const group = columns[cell] & mask;
    const value = values[cell];
    counts[group]++;
    sums[group] += value;
    if (value < lows[group]) lows[group] = value;
    if (value > highs[group]) highs[group] = value;
  }
  const means = sums.map((total, group) => (counts[group] ? clamp(total / counts[group], lows[group], highs[group]) : 0));
  for (let cell = 0; cell < values.length; cell++) {
    const group = columns[cell] & mask;
    const value = values[cell];
    squares[group] += (value - means[group]) ** 2;
    atLow[group] += Number(value === lows[group]);
    atHigh[group] += Number(value === highs[group]);
    offGrid[group] += Number(Math.floor(2 * value) !== 2 * value);
  }
  return Array.from(counts, (count, group) => {
    const [low, high, mean] = [lows[group], highs[group], means[group]];
    const deviation = Math.sqrt(squares[group] / Math.max(count, 1));
    const rated = offGrid[group] === 0 && low >= 0 && high <= 10 && (high <= 1 || count >= 2 * (high - low + 1));
    const bounded = (pile: number) => count > 0 && (rated || low === high || pile >= Math.max(PILE, count / 1000));
    return {
      count,
      mean,
      deviation,
      rootMeanSquare: Math.hypot(mean, deviation),
      low: bounded(atLow[group]) ? low : low >= 0 && count >= 10 ? 0 : -Infinity,
      high: bounded(atHigh[group]) ? high : Infinity,
    };
  });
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
  let logSum = 0;
  for (let cell = 0; cell < values.length; cell++) logSum += Math.log(values[cell]);
  const typical = values.length ? Math.exp(logSum / values.length) : 1;
  let strength = 0;
  for (let cell = 0; cell < values.length; cell++) strength += Math.log1p(values[cell] / typical);
  return uniformUnits(1, typical, strength ? (confidence * values.length) / strength : 0);
}

/** Writes the numbers that are fitted. A constant column has scale 0 and becomes zeros. */
export function standardise(kind: ViewKind, units: Units, { columns, values }: Pick<Cells, "columns" | "values">, out: Float32Array): void {
  const { centres, scales } = units;
  if (kind === "implicit") {
    for (let cell = 0; cell < values.length; cell++) out[cell] = scales[0] * Math.log1p(values[cell] / centres[0]);
    return;
  }
  const mask = kind === "table" ? -1 : 0;
  const inverses = scales.map((scale) => (scale > 0 ? 1 / scale : 0));
  for (let cell = 0; cell < values.length; cell++) {
    const group = columns[cell] & mask;
    out[cell] = (values[cell] - centres[group]) * inverses[group];
  }
}
