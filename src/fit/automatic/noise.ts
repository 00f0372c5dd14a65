import { sum } from "../../arrays.js";
import type { Problem } from "../problem.js";
import type { ViewState } from "../state.js";
import { T } from "./tune.js";

/** Noise variance stays above this share of a view's variance, within what float32 can solve. */
const LEAST_NOISE = 5e-4;

/** Columns that the noise model leaves out: a constant says nothing about the factors. */
export function firstColumnPrecisions({ units }: Problem, view: number): Float32Array {
  return Float32Array.from(units[view].scales, (scale) => Number(scale > 0));
}

/**
 * Learns a view's noise from its columns' expected squared errors. A table's column has its own,
 * pooled toward the view's. Returns the expected log-likelihood, constants aside.
 */
export function updateNoise(problem: Problem, view: number, state: ViewState, errors: Float32Array, growing: boolean): number {
  const optimism = growing ? T('opt', 1) : 1;
  const keep = growing && T('mono', 0) ? 1 : 0;
  const { kind, weight } = problem.dataset.views[view];
  const { counts } = problem.sides[view][1];
  const { columnPrecisions } = state;
  const likelihood = (count: number, error: number, precision: number) => (weight * (count * Math.log(precision) - precision * error)) / 2;
  if (!columnPrecisions) {
    const [count, error] = [sum(counts), sum(errors)];
    if (kind === "matrix" && count > 0) state.precision = Math.max(keep * state.precision, optimism / Math.max((error + 1) / (count + 1), LEAST_NOISE));
    return likelihood(count, error, state.precision);
  }
  let [count, error, total] = [0, 0, 0];
  columnPrecisions.forEach((precision, column) => {
    count += precision > 0 ? counts[column] : 0;
    error += precision > 0 ? errors[column] : 0;
  });
  const POOLING = T("pool", 10);
  columnPrecisions.forEach((precision, column) => {
    if (precision === 0) return;
    const noise = ((POOLING * error) / count + errors[column]) / (POOLING + counts[column]);
    columnPrecisions[column] = Math.max(keep * precision, optimism / Math.max(noise, T("least", LEAST_NOISE)));
    total += likelihood(counts[column], errors[column], columnPrecisions[column]);
  });
  return total;
}
