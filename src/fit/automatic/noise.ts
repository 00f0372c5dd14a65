import { sum } from "../../arrays.js";
import { countOccupied } from "../../data/matrix.js";
import { LEAST_NOISE, pooledPrecision } from "../pooling.js";
import type { Problem } from "../problem.js";
import type { ViewState } from "../state.js";

const IMPLICIT_TRUST = 2.2;

/**
 * An implicit view's zeros are not measurements, so its noise is set and not learned. Learning it gives
 * about 1 / (the weighted share of present cells), which overfits; the square root of that ranks well.
 */
export function implicitPrecision({ sides, errorScales }: Problem, view: number): number {
  const [rows, columns] = sides[view].map(({ counts }) => countOccupied(counts));
  const weighted = sum(sides[view][0].counts) / errorScales[view];
  return IMPLICIT_TRUST * Math.sqrt((rows * columns) / weighted || 1);
}

function likelihood(count: number, error: number, precision: number): number {
  return (count * Math.log(precision) - precision * error) / 2;
}

/**
 * Learns a view's noise from its columns' expected squared errors, and divides it by `optimism`.
 * A table's column has its own, pooled toward the view's. A constant column keeps the precision 0,
 * since it says nothing about the factors. Returns the expected log-likelihood, constants aside.
 */
export function updateNoise(
  problem: Problem,
  view: number,
  state: ViewState,
  errors: Float32Array,
  optimism: number,
): number {
  const { kind, weight } = problem.dataset.views[view];
  const { counts } = problem.sides[view][1];
  const { columnPrecisions } = state;
  if (!columnPrecisions) {
    const [count, error] = [sum(counts), sum(errors)];
    if (kind === "matrix") state.precision = 1 / Math.max((error + 1) / (count + 1) / optimism, LEAST_NOISE);
    return weight * likelihood(count, error, state.precision);
  }
  const used = [...columnPrecisions.keys()].filter((column) => columnPrecisions[column] > 0);
  const pooled = sum(used.map((column) => errors[column])) / sum(used.map((column) => counts[column])) / optimism;
  state.pooledNoise = Number.isFinite(pooled) ? pooled : 1;
  for (const column of used)
    columnPrecisions[column] = pooledPrecision(state.pooledNoise, errors[column] / optimism, counts[column]);
  return weight * sum(used.map((column) => likelihood(counts[column], errors[column], columnPrecisions[column])));
}
