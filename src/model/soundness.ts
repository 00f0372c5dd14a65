// A checksum catches accidents. These checks keep a file with a valid one from sending the kernels astray.
import { padded } from "../arrays.js";
import type { Cells } from "../data/cells.js";
import { LIMITS } from "../limits.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted, FittedSet, FittedView } from "./fitted.js";
import { featureCount } from "./pattern-features.js";

export function isIndex(value: number, count: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < count;
}

export function isShare(share: number): boolean {
  return share >= 0 && share <= 1;
}

export function allFinite(values: ArrayLike<number>): boolean {
  for (let index = 0; index < values.length; index++) if (!Number.isFinite(values[index])) return false;
  return true;
}

export function areFloats(values: unknown, length: number): boolean {
  return (
    (values instanceof Float32Array || values instanceof Float64Array) && values.length === length && allFinite(values)
  );
}

/** Whether a view and the `others` are all tables of the same rows. */
export function areTablesBeside(view: FittedView, others: FittedView[]): boolean {
  return [view, ...others].every(
    (table) => table.placements[0].set === view.placements[0].set && observationOf(table).hasVariables,
  );
}

function hasValidVectors(
  { ids, size, means, variances, ridge, prior }: FittedSet,
  index: number,
  fitted: Fitted,
): boolean {
  return (
    isIndex(size, LIMITS.rank + LIMITS.views + 1) &&
    areFloats(ridge, size) &&
    areFloats(means, ids.length * padded(size)) &&
    (variances ? areFloats(variances, means.length) : fitted.settings.mode === "fixed") &&
    (!prior || areFloats(prior.coefficients, featureCount(prior.patterns) * padded(size))) &&
    (prior?.patterns ?? []).every(({ view, side, directions, projection, softening, logCounts }) => {
      const { placements } = fitted.views[view];
      return (
        placements[side].set === index &&
        isIndex(directions, LIMITS.rank) &&
        softening > 0 &&
        logCounts.length === 3 &&
        allFinite(logCounts) &&
        areFloats(projection, fitted.sets[placements[1 - side].set].ids.length * padded(directions))
      );
    })
  );
}

function hasValidParameters(view: FittedView, { sets, factorCount }: Fitted): boolean {
  const { factors, placements, factorScales, noise } = view;
  return (
    factors.every((factor) => isIndex(factor, factorCount)) &&
    (!factorScales || areFloats(factorScales, factors.length)) &&
    placements.length === 2 &&
    placements.every(
      ({ set, coordinates, offset }) =>
        isIndex(set, sets.length) &&
        isIndex(offset + 1, sets[set].size + 1) &&
        coordinates.length === factors.length &&
        coordinates.every((k) => isIndex(k, sets[set].size)) &&
        new Set([...coordinates, offset]).size === factors.length + 1,
    ) &&
    noise.precision > 0 &&
    Number.isFinite(noise.precision) &&
    (!noise.columnPrecisions ||
      (observationOf(view).hasVariables && areFloats(noise.columnPrecisions, sets[placements[1].set].ids.length)))
  );
}

/** The sets' vectors and priors, and how the views use them. */
export function hasValidFactors(fitted: Fitted): boolean {
  return (
    fitted.views.every((view) => hasValidParameters(view, fitted)) &&
    fitted.sets.every((set, index) => hasValidVectors(set, index, fitted))
  );
}

/** Whether compressed rows have this shape, with each row's columns in order. */
export function areSoundCells(
  { starts, columns, values, weights, times }: Cells,
  rowCount: number,
  columnCount: number,
): boolean {
  if (!(starts instanceof Int32Array && columns instanceof Int32Array && starts.length === rowCount + 1)) return false;
  if (starts[0] !== 0 || starts[rowCount] !== columns.length || !areFloats(values, columns.length)) return false;
  if (![weights, times].every((extra) => !extra || areFloats(extra, columns.length))) return false;
  for (let row = 0; row < rowCount; row++) {
    if (starts[row] > starts[row + 1] || starts[row + 1] > columns.length) return false;
    for (let cell = starts[row], last = -1; cell < starts[row + 1]; last = columns[cell++])
      if (columns[cell] <= last || columns[cell] >= columnCount) return false;
  }
  return true;
}
