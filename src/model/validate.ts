// Refuses a saved model whose parts do not fit together.
import type { Effect } from "../data/effects.js";
import { compareIds, type Id, isId } from "../data/ids.js";
import type { Schema } from "../data/schema.js";
import { observationOf, VIEW_KINDS } from "../observe/kinds.js";
import { placeVariables, VARIABLE_TYPES } from "../observe/variables.js";
import { PREDICTORS } from "../predictors/predictors.js";
import { SCORERS } from "../scorers/scorers.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn } from "./lookup.js";
import { allFinite, areFloats, areSoundCells, hasValidFactors, isShare } from "./soundness.js";

function need(condition: unknown, what: string): void {
  if (!condition) throw new Error(`bad ${what}`);
}

function areSorted(ids: Id[]): boolean {
  return ids.every((id, place) => isId(id) && (place === 0 || compareIds(ids[place - 1], id) < 0));
}

function validateSchema({ variables, units }: Schema, columnIds: Id[], unitCount: number): void {
  const { centres, scales, lows, highs, pivots, limits } = units;
  need(areFloats(centres, unitCount) && areFloats(scales, unitCount), "units");
  for (const own of [pivots, limits])
    need(!own || (areFloats(own, unitCount) && own.every((entry) => entry >= 0)), "units");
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

function validateView(view: FittedView, { sets }: Fitted): void {
  const { factors, placements } = view;
  need(typeof view.name === "string" && VIEW_KINDS.includes(view.kind), "view");
  need(view.shares.length === factors.length && (view.claims ?? factors).length === factors.length, "factor list");
  const [rows, columns] = placements.map(({ set }) => sets[set].ids);
  need(areSoundCells(view, rows.length, columns.length), "cells");
  for (const [side, { length }] of view.census ? [rows, columns].entries() : [])
    need(view.census?.counts[side].length === length && view.census.counts[side].every((own) => own >= 0), "cells");
  need(view.census?.sizes?.every((size) => size >= 0) ?? true, "census");
  need(!view.dislikes || view.dislikes.length === columns.length, "dislikes");
  for (const content of view.contents ?? []) {
    const { ids, terms, origins = terms } = content;
    const isSound = areSorted(ids) && areSorted(terms) && origins.length === terms.length;
    need(isSound && areSoundCells(content, ids.length, terms.length), "content");
  }
  const groups = observationOf(view).hasVariables ? columns.length : 1;
  validateSchema(view.schema, columns, groups);
  need(view.weight > 0 && allFinite([view.weight, view.spread, view.residual, ...view.shares]), "weights");
  need(!view.misfit || (view.misfit.usual > 0 && allFinite([view.misfit.most])), "misfit");
  if (view.effects) {
    const { intercepts, variances, terms } = view.effects;
    const isSound = ({ levels, centre, step, values, spreads }: Effect) =>
      levels
        ? values.length === levels.length * groups && areFloats(spreads, values.length)
        : areFloats(values, groups) && allFinite([Number(centre), Number(step)]);
    need(areFloats(intercepts, groups) && areFloats(variances, groups) && terms.every(isSound), "effects");
  }
  if (view.sharpening) {
    const { floor, power, exponent, weights } = view.sharpening;
    need(areFloats(weights, groups) && [floor, power, exponent, ...weights].every((own) => own > 0), "sharpening");
  }
}

function validateStacks(view: FittedView, fitted: Fitted): void {
  const { members = {}, stacks = [] } = view;
  for (const { weights, quantiles, memberQuantiles = {} } of stacks) {
    for (const [member, weight] of Object.entries(weights))
      need(
        isShare(weight) && PREDICTORS[member].isValid(members[member], { fitted, view, members }),
        `member ${member}`,
      );
    for (const some of [quantiles, ...Object.values(memberQuantiles)])
      need(!some || (some.length > 2 && areFloats(some, some.length)), "calibration");
  }
}

function validateRanker(view: FittedView, fitted: Fitted): void {
  if (!view.ranker) return;
  const { scorers, weights, isKnown } = view.ranker;
  const { ids, origins } = setOn(fitted, view, 1);
  const numbers = Object.values(weights).flatMap((sets) => Object.values(sets).flatMap(Object.values).flat());
  const areInFit = origins ? origins.every((origin) => origin < isKnown.length) : ids.length === isKnown.length;
  need(areInFit && allFinite(numbers) && Object.values(weights).every(({ known }) => known), "ranker");
  for (const [kind, state] of Object.entries(scorers))
    need(SCORERS[kind].isValid(state, { fitted, view }), `scorer ${kind}`);
}

function validateRules({ rules }: Fitted): void {
  if (!rules) return;
  const { orders, equations, conditions, constants } = rules;
  const areSound =
    constants.every(({ columns }) => columns.length === 1) &&
    orders.every(({ columns, ...gaps }) => columns.length === 2 && allFinite(Object.values(gaps))) &&
    conditions.every(({ columns, levels }) => columns.length === 2 && levels.every(isId)) &&
    equations.every(
      ({ columns, coefficients, constant, roundings }) =>
        [coefficients, roundings].every(({ length }) => length === columns.length) &&
        allFinite([constant, ...coefficients, ...roundings]),
    );
  need(areSound, "rules");
}

export function validate(fitted: Fitted): void {
  const { settings, report, remarks, sets, views, factorCount, factorUnit } = fitted;
  need(
    ["automatic", "fixed"].includes(settings.mode) && report && Array.isArray(remarks) && views.length > 0,
    "settings",
  );
  for (const { name, ids, origins = ids } of sets)
    need(typeof name === "string" && areSorted(ids) && origins.length === ids.length, "ids");
  for (const { ids, values } of sets.flatMap(({ design = [] }) => design))
    need(areSorted(ids) && values.length === ids.length && values.every(isId), "design");
  need(hasValidFactors(fitted), "factors");
  for (const view of views) validateView(view, fitted);
  for (const view of views) validateStacks(view, fitted);
  for (const view of views) validateRanker(view, fitted);
  validateRules(fitted);
  need(factorUnit > 0 && new Set(views.flatMap(({ factors }) => factors)).size === factorCount, "factor count");
}
