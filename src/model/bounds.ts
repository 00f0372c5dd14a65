import { clamp } from "../arrays.js";
import type { Variable } from "../data/schema.js";
import { dateStep } from "../observe/date.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn, variablesOf } from "./lookup.js";

export interface Bounds {
  low: number;
  high: number;
}

/** What no value of a column passes. On a log scale its largest value bounds predictions, but is no such bound. */
export function boundsOfColumn(fitted: Fitted, view: FittedView, column: number): Bounds {
  const { low, high, pivot } = observationOf(view).unitOf(view.schema.units, column);
  if (pivot === 0) return { low, high };
  const variable = variablesOf(view, fitted).get(String(setOn(fitted, view, 1).ids[column]));
  return { low, high: variable?.range?.high ?? Infinity };
}

/** A quotient this near to a whole number is that number. */
const ROUNDING_ERROR = 1e-6;

/** So many steps. Dividing gives the double that is nearest to a decimal, which multiplying may miss. Adding 0 turns −0 into 0. */
function multipleOf(step: number, count: number): number {
  return (step < 1 ? count / Math.round(1 / step) : count * step) + 0;
}

/** The least and the largest multiple of a step within some bounds. A step of 0 allows any value. */
export function stepsWithin({ low, high }: Bounds, step: number): Bounds {
  if (step === 0) return { low, high };
  const inward = (bound: number, round: (value: number) => number, sign: number) =>
    Math.abs(bound / step) < Number.MAX_SAFE_INTEGER
      ? multipleOf(step, round(bound / step - sign * ROUNDING_ERROR * Math.min(1, Math.abs(bound / step))))
      : bound;
  return { low: inward(low, Math.ceil, 1), high: inward(high, Math.floor, -1) };
}

/** The nearest multiple of a step, within any bounds. */
export function toStep(value: number, step: number, bounds: Bounds = { low: -Infinity, high: Infinity }): number {
  const { low, high } = stepsWithin(bounds, step);
  return clamp(step > 0 ? multipleOf(step, Math.round(value / step)) : value, low, high);
}

const MOST_DECIMALS = 6;

/** What all of a column's values are multiples of: the last unit of its dates, or a power of ten up to 1. Otherwise 0. */
export function stepOf({ type, dateFormat }: Variable, values: Float64Array): number {
  if (type === "date") return dateStep(dateFormat);
  for (let decimals = 0; decimals <= MOST_DECIMALS; decimals++) {
    const scale = 10 ** decimals;
    if (values.every((value) => Math.round(value * scale) / scale === value)) return 1 / scale;
  }
  return 0;
}
