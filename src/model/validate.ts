// A checksum catches accidents. These checks keep a file with a valid one from sending the kernels astray.
import { padded } from "../arrays.js";
import { compareIds, findId, isId } from "../data/ids.js";
import { levelColumn, VIEW_KINDS } from "../data/matrix.js";
import type { Fitted, FittedSet, FittedView } from "../fit/fitted.js";
import { featureCount } from "../fit/pattern-features.js";
import { LIMITS } from "../limits.js";

function need(condition: unknown, what: string): void {
  if (!condition) throw new Error(`bad ${what}`);
}

function isIndex(value: number, count: number): boolean {
  return Number.isInteger(value) && value >= 0 && value < count;
}

export function allFinite(values: ArrayLike<number>): boolean {
  for (let index = 0; index < values.length; index++) if (!Number.isFinite(values[index])) return false;
  return true;
}

function floats(values: unknown, length: number): boolean {
  return (
    (values instanceof Float32Array || values instanceof Float64Array) && values.length === length && allFinite(values)
  );
}

function validateSet(
  { name, ids, size, means, variances, ridge, prior }: FittedSet,
  index: number,
  fitted: Fitted,
): void {
  need(
    typeof name === "string" &&
      ids.every((id, place) => isId(id) && (place === 0 || compareIds(ids[place - 1], id) < 0)),
    "ids",
  );
  need(isIndex(size, LIMITS.rank + LIMITS.views + 1) && floats(ridge, size), "ridge");
  need(
    floats(means, ids.length * padded(size)) &&
      (variances ? floats(variances, means.length) : fitted.settings.mode === "fixed"),
    "factors",
  );
  for (const { view, side, directions, projection, softening, logCounts } of prior?.patterns ?? []) {
    const { ends } = fitted.views[view];
    need(
      ends[side].set === index &&
        isIndex(directions, LIMITS.rank) &&
        softening > 0 &&
        logCounts.length === 3 &&
        allFinite(logCounts),
      "pattern",
    );
    need(floats(projection, fitted.sets[ends[1 - side].set].ids.length * padded(directions)), "projection");
  }
  need(!prior || floats(prior.coefficients, featureCount(prior.patterns) * padded(size)), "prior");
}

function validateCells({ starts, columns, values, weights }: FittedView, rowCount: number, columnCount: number): void {
  need(starts instanceof Int32Array && columns instanceof Int32Array && starts.length === rowCount + 1, "cells");
  need(
    starts[0] === 0 &&
      starts[rowCount] === columns.length &&
      floats(values, columns.length) &&
      (!weights || floats(weights, columns.length)),
    "cells",
  );
  for (let row = 0; row < rowCount; row++) {
    need(starts[row] <= starts[row + 1] && starts[row + 1] <= columns.length, "cells");
    for (let cell = starts[row], last = -1; cell < starts[row + 1]; last = columns[cell++])
      need(columns[cell] > last && columns[cell] < columnCount, "cells");
  }
}

function validateView(view: FittedView, { sets, factorCount }: Fitted): void {
  const { factors, ends, units, columnPrecisions, calibration } = view;
  need(typeof view.name === "string" && VIEW_KINDS.includes(view.kind) && view.unused.every(isId), "view");
  need(
    factors.every((factor) => isIndex(factor, factorCount)) &&
      ends.length === 2 &&
      view.shares.length === factors.length,
    "factor list",
  );
  for (const { set, coordinates, offset } of ends) {
    need(
      isIndex(set, sets.length) && coordinates.length === factors.length && isIndex(offset + 1, sets[set].size + 1),
      "layout",
    );
    need(
      coordinates.every((k) => isIndex(k, sets[set].size)) &&
        new Set([...coordinates, offset]).size === factors.length + 1,
      "layout",
    );
  }
  const [rows, columns] = ends.map(({ set }) => sets[set].ids);
  validateCells(view, rows.length, columns.length);
  const groups = view.kind === "table" ? columns.length : 1;
  need(
    floats(units.centres, groups) &&
      floats(units.scales, groups) &&
      units.lows.length === groups &&
      units.highs.length === groups,
    "units",
  );
  need(
    units.lows.every((low, group) => low <= units.highs[group]),
    "range",
  );
  need(
    view.weight > 0 &&
      view.precision > 0 &&
      allFinite([view.weight, view.precision, view.spread, view.residual, ...view.shares]),
    "weights",
  );
  need(!columnPrecisions || floats(columnPrecisions, groups), "noise");
  for (const quantiles of Object.values(calibration ?? {}))
    need(quantiles.length > 2 && floats(quantiles, quantiles.length), "calibration");
  for (const { column, levels } of view.categories) {
    need(
      isId(column) && levels.every((level) => isId(level) && findId(columns, levelColumn(column, level)) >= 0),
      "category",
    );
  }
}

export function validate(fitted: Fitted): void {
  const { settings, report, sets, views, factorCount, factorScale } = fitted;
  need(["automatic", "fixed"].includes(settings.mode) && Array.isArray(report.remarks) && views.length > 0, "settings");
  for (const view of views) validateView(view, fitted);
  for (const [index, set] of sets.entries()) validateSet(set, index, fitted);
  need(factorScale > 0 && new Set(views.flatMap(({ factors }) => factors)).size === factorCount, "factor count");
}
