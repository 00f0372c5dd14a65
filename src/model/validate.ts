// A checksum catches accidents. These checks keep a file with a valid one from sending the kernels astray.
import { padded } from "../arrays.js";
import type { Cells } from "../data/cells.js";
import { compareIds, type Id, isId } from "../data/ids.js";
import type { Schema } from "../data/schema.js";
import { LIMITS } from "../limits.js";
import { observationOf, VIEW_KINDS } from "../observe/kinds.js";
import { placeVariables, VARIABLE_TYPES } from "../observe/variables.js";
import { widthOf } from "./covariance.js";
import { LANDMARK_STEP } from "./curves.js";
import {
  type Blend,
  type Curve,
  type Fitted,
  type FittedSet,
  type FittedView,
  type Mixture,
  SIMILARITIES,
} from "./fitted.js";
import { setOn } from "./lookup.js";
import { featureCount } from "./pattern-features.js";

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

function areQuantiles(quantiles: Float32Array): boolean {
  return quantiles.length > 2 && floats(quantiles, quantiles.length);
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
    const { placements } = fitted.views[view];
    need(
      placements[side].set === index &&
        isIndex(directions, LIMITS.rank) &&
        softening > 0 &&
        logCounts.length === 3 &&
        allFinite(logCounts),
      "pattern",
    );
    need(floats(projection, fitted.sets[placements[1 - side].set].ids.length * padded(directions)), "projection");
  }
  need(!prior || floats(prior.coefficients, featureCount(prior.patterns) * padded(size)), "prior");
}

function validateCells({ starts, columns, values, weights }: Cells, rowCount: number, columnCount: number): void {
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
      if (columns[cell] <= last || columns[cell] >= columnCount) need(false, "cells");
  }
}

function validateSchema({ variables, units }: Schema, columnIds: Id[], unitCount: number): void {
  const { centres, scales, lows, highs, pivots, limits } = units;
  need(floats(centres, unitCount) && floats(scales, unitCount), "units");
  for (const own of [pivots, limits])
    need(!own || (floats(own, unitCount) && own.every((entry) => entry >= 0)), "units");
  need(lows.length === unitCount && highs.length === unitCount && lows.every((low, n) => low <= highs[n]), "range");
  need(
    variables.every(
      ({ id, type, levels = [], law = {}, dateFormat = "" }) =>
        isId(id) &&
        VARIABLE_TYPES.includes(type) &&
        levels.every(isId) &&
        allFinite(Object.values(law)) &&
        typeof dateFormat === "string",
    ) && placeVariables(variables, columnIds).every(({ places }) => !places.includes(-1)),
    "variables",
  );
}

function validateView(view: FittedView, { sets, factorCount }: Fitted): void {
  const { factors, placements, factorScales, noise, calibration } = view;
  need(typeof view.name === "string" && VIEW_KINDS.includes(view.kind), "view");
  need(
    factors.every((factor) => isIndex(factor, factorCount)) &&
      placements.length === 2 &&
      view.shares.length === factors.length &&
      (view.claims ?? factors).length === factors.length &&
      (!factorScales || floats(factorScales, factors.length)),
    "factor list",
  );
  for (const { set, coordinates, offset } of placements) {
    need(
      isIndex(set, sets.length) && coordinates.length === factors.length && isIndex(offset + 1, sets[set].size + 1),
      "placement",
    );
    need(
      coordinates.every((k) => isIndex(k, sets[set].size)) &&
        new Set([...coordinates, offset]).size === factors.length + 1,
      "placement",
    );
  }
  const [rows, columns] = placements.map(({ set }) => sets[set].ids);
  validateCells(view, rows.length, columns.length);
  for (const [side, { length }] of view.census ? [rows, columns].entries() : [])
    need(view.census?.counts[side].length === length && view.census.counts[side].every((own) => own >= 0), "cells");
  need(view.census?.sizes?.every((size) => size >= 0) ?? true, "census");
  if (view.ranking) {
    const { slopes, ...mix } = view.ranking;
    validateCells(slopes, columns.length, columns.length);
    need(allFinite(Object.values(mix)), "ranking");
  }
  need(!view.choice || (view.choice.weight >= 0 && view.choice.taste >= 0 && view.choice.taste < 1), "choice");
  const groups = observationOf(view).hasVariables ? columns.length : 1;
  validateSchema(view.schema, columns, groups);
  need(
    view.weight > 0 &&
      noise.precision > 0 &&
      allFinite([view.weight, noise.precision, view.spread, view.residual, ...view.shares]),
    "weights",
  );
  need(
    !noise.columnPrecisions || (observationOf(view).hasVariables && floats(noise.columnPrecisions, groups)),
    "noise",
  );
  if (view.sharpening) {
    const { floor, power, exponent, weights } = view.sharpening;
    need(floats(weights, groups) && [floor, power, exponent, ...weights].every((own) => own > 0), "sharpening");
  }
  for (const quantiles of Object.values(calibration ?? {})) need(areQuantiles(quantiles), "calibration");
}

function isShare(share: number): boolean {
  return share >= 0 && share <= 1;
}

function isTableOf(set: number, view: FittedView): boolean {
  return view.placements[0].set === set && observationOf(view).hasVariables;
}

function validateRegressions(fitted: Fitted): void {
  for (const { ids, landmarks } of fitted.sets)
    need(!landmarks || landmarks.every((row) => isIndex(row, ids.length)), "landmarks");
  for (const view of fitted.views) {
    if (!view.absentRegression) continue;
    const { sources, similarity, coefficients, deviations, quantiles, factorShare } = view.absentRegression;
    const [{ landmarks }, { ids }] = [setOn(fitted, view, 0), setOn(fitted, view, 1)];
    need(
      landmarks &&
        [view, ...sources.map((source) => fitted.views[source])].every((own) =>
          isTableOf(view.placements[0].set, own),
        ) &&
        SIMILARITIES.includes(similarity) &&
        floats(coefficients, (landmarks.length + 1) * padded(ids.length)) &&
        floats(deviations, ids.length) &&
        areQuantiles(quantiles) &&
        isShare(factorShare),
      "regression",
    );
  }
}

function validateCurve({ columns, weights, landmarks, coefficients, narrowing }: Curve, width: number): void {
  const count = landmarks.length / (width + 1);
  need(
    columns.every((column) => isIndex(column, width)) &&
      count % LANDMARK_STEP === 0 &&
      floats(weights, width) &&
      floats(landmarks, count * (width + 1)) &&
      floats(coefficients, count * columns.length) &&
      isShare(narrowing),
    "curve",
  );
}

function validateMixture({ levels, columns, centres, means, precision }: Mixture, width: number): void {
  need(
    [...levels, ...columns].every((column) => isIndex(column, width)) &&
      floats(centres, levels.length * columns.length) &&
      floats(means, columns.length) &&
      floats(precision, columns.length ** 2),
    "mixture",
  );
}

function validateBlends(view: FittedView, index: number, fitted: Fitted): void {
  const { covariance, curves = [], mixture, rowRidge = 0, blends = {}, placements } = view;
  const canBlend = { baseline: true, covariance, mixture, rows: rowRidge > 0 && observationOf(view).hasVariables };
  for (const { other, factorShare } of Object.values<Blend>(blends))
    need(canBlend[other] && isShare(factorShare), "blend");
  if (mixture) validateMixture(mixture, view.schema.units.centres.length);
  if (!covariance) return;
  const [{ tables, means, precision }, width] = [covariance, widthOf(fitted, covariance)];
  const areTables =
    tables.includes(index) && tables.every((table) => isTableOf(placements[0].set, fitted.views[table]));
  need(areTables && floats(means, width) && floats(precision, width ** 2), "covariance");
  for (const curve of curves) validateCurve(curve, width);
}

export function validate(fitted: Fitted): void {
  const { settings, report, sets, views, factorCount, factorUnit } = fitted;
  need(["automatic", "fixed"].includes(settings.mode) && Array.isArray(report.remarks) && views.length > 0, "settings");
  for (const view of views) validateView(view, fitted);
  for (const [index, set] of sets.entries()) validateSet(set, index, fitted);
  validateRegressions(fitted);
  for (const [index, view] of views.entries()) validateBlends(view, index, fitted);
  need(factorUnit > 0 && new Set(views.flatMap(({ factors }) => factors)).size === factorCount, "factor count");
}
