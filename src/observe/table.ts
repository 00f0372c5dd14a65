import { clamp, sum } from "../arrays.js";
import type { WeightedValues } from "../data/cells.js";
import { type Variable, variablesById } from "../data/schema.js";
import { ceilingOf, columnsOf, type Summary, summarise, twoValuesOf } from "../data/summary.js";
import { fromScale, inverseScale, packUnits, toFitted, toScale, type Unit, unitAt } from "../data/units.js";
import type { ViewData } from "../data/view.js";
import { mapWithPauses } from "../engine/pause.js";
import { scaleGroups, unitFrom } from "./measured.js";
import { type NoiseGroups, pooledPrecision } from "./noise.js";
import type { Learner, Observation } from "./observation.js";
import { leastPositive, pivotOf } from "./skewed.js";
import { placeVariables } from "./variables.js";
import { tameRange } from "./wild.js";

/**
 * The mean and deviation are those of the tame values on the fitted scale. `reach` is how far those lie from the mean, if any is wild.
 * On a log scale, a column without zeros stays above 0. Its largest value bounds predictions, since the exponential
 * magnifies an error beyond it, but not intervals.
 */
export function summariseColumn(
  { values, weights }: WeightedValues,
  pivot: number,
  tames: boolean,
): Summary & { reach: number } {
  const scaled = pivot > 0 ? values.map((value) => toScale(pivot, value)) : values;
  const tame = tames ? tameRange(scaled) : undefined;
  const kept = tame ? scaled.map((value) => clamp(value, ...tame)) : scaled;
  const summary = summarise({ values: kept, weights });
  const reach = tame ? Math.max(summary.mean - tame[0], tame[1] - summary.mean) : 0;
  if (pivot === 0) {
    const [low, high] = twoValuesOf(values) ?? [summary.low, Math.min(summary.high, ceilingOf(values))];
    return { ...summary, reach, low, high };
  }
  const low = values.some((value) => value < 0) ? -Infinity : values.includes(0) ? 0 : leastPositive(values) / 2;
  const largest = (kept as Float64Array).reduce((found, value) => Math.max(found, value));
  return { ...summary, reach, low, high: fromScale(pivot, largest) };
}

/** Declared bounds take the place of those that the values show. On a log scale, predictions still lie from 0 to the largest value. */
export function withRange(unit: Unit, { low = unit.low, high = unit.high }: Variable["range"] = {}): Unit {
  if (unit.pivot > 0) return { ...unit, low: Math.min(Math.max(low, 0), unit.high), high: Math.min(high, unit.high) };
  return { ...unit, low, high: Math.max(low, high) };
}

function noiseGroupsOf({ variables, columnIds }: ViewData, summaries: Summary[]): NoiseGroups {
  const [leaders, shares] = [Int32Array.from(columnIds.keys()), new Float64Array(columnIds.length).fill(1)];
  const categories = variables.filter(({ type }) => type === "category");
  for (const { places } of placeVariables(categories, columnIds))
    for (const place of places) [leaders[place], shares[place]] = [places[0], 1 - summaries[place].mean];
  return { leaders, shares };
}

/** Each column is a variable with its own unit, offset and noise. Rows have no offset, since columns share no unit, unless they have sizes: see skewed.ts. */
export const tableObservation: Observation = {
  hasVariables: true,
  absentIsZero: false,
  isMeasured: true,
  offsets: [false, true],
  admit: (values) => values,

  encode(units, { columns, values, weights }, out) {
    const { centres, scales, pivots, limits } = units;
    const inverses = scales.map(inverseScale);
    for (let cell = 0; cell < values.length; cell++) {
      const column = columns[cell];
      const isPlain = !pivots?.[column] && !limits?.[column];
      out[cell] = isPlain
        ? (values[cell] - centres[column]) * inverses[column]
        : toFitted(unitAt(units, column), values[cell]);
    }
    return { values: out, weights };
  },

  unitOf: (units, column) => unitAt(units, column),
  discount: () => 0,
};

export const tableLearner: Learner = {
  async scale(view, preparation, pause) {
    const [columns, pivots] = [columnsOf(view, view.columnIds.length), new Float64Array(view.columnIds.length)];
    const skewed = view.variables.filter(({ numberType }) => numberType);
    await mapWithPauses(pause, placeVariables(skewed, view.columnIds), ({ numberType, places }) => {
      pivots[places[0]] = pivotOf(numberType, columns[places[0]].values);
    });
    const summaries = await mapWithPauses(pause, columns, (column, index) =>
      summariseColumn(column, pivots[index], preparation.standardised),
    );
    const dates = new Set(view.variables.filter(({ type }) => type === "date").map(({ id }) => id));
    const variables = variablesById(view.variables);
    const standard = { ...preparation, standardised: true };
    const sizes = summaries.map((own, index) =>
      dates.has(view.columnIds[index]) ? { ...own, mean: 0, deviation: 1 } : own,
    );
    const scaling = scaleGroups(view, sizes, standard);
    const units = await mapWithPauses(pause, summaries, ({ reach }, index) => {
      // Milliseconds since 1970 would swamp a fit without offsets.
      const unit = dates.has(view.columnIds[index])
        ? unitFrom(summaries[index], { ...standard, offsets: true })
        : unitAt(scaling.units, index);
      const { range } = variables.get(String(view.columnIds[index])) ?? {};
      return withRange({ ...unit, pivot: pivots[index], limit: reach * inverseScale(unit.scale) }, range);
    });
    return { ...scaling, units: packUnits(units), noiseGroups: noiseGroupsOf(view, summaries) };
  },

  startNoise: ({ units, noiseGroups }) => ({
    precision: 1,
    columnPrecisions: Float32Array.from(units.scales, (scale, column) =>
      scale > 0 ? (noiseGroups?.shares[column] ?? 1) : 0,
    ),
  }),

  learnNoise({ columnPrecisions = new Float32Array() }, counts, errors, deflation, groups) {
    const { leaders, shares } = groups as NoiseGroups;
    const [freedoms, squares] = [new Float64Array(counts.length), new Float64Array(counts.length)];
    for (let column = 0; column < counts.length; column++) {
      if (!columnPrecisions[column]) continue;
      freedoms[leaders[column]] += shares[column] * counts[column];
      squares[leaders[column]] += (shares[column] * errors[column]) / deflation;
    }
    const pooled = sum(squares) / sum(freedoms);
    const pooledVariance = Number.isFinite(pooled) ? pooled : 1;
    const learn = (before: number, column: number) =>
      before && shares[column] * pooledPrecision(pooledVariance, squares[leaders[column]], freedoms[leaders[column]]);
    return { precision: 1, columnPrecisions: columnPrecisions.map(learn), pooledVariance };
  },
};
