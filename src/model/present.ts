// From a prediction on a column's fitted scale to the figure that the user asked for.
import { flag } from "../checks.js";
import { toFitted, type Unit, unitAt } from "../data/units.js";
import { observationOf } from "../observe/kinds.js";
import { boundsOfColumn, toStep } from "./bounds.js";
import type { Fitted, FittedView } from "./fitted.js";
import { countsOf } from "./lines.js";
import { remembered, setOn } from "./lookup.js";
import { stackedDeviation, termsOf } from "./stack.js";
import type { Subject } from "./subject.js";

export interface EstimateOptions {
  /** The share of cells that the interval should cover, such as 0.9. */
  interval?: number;
  /** Give the middle of the prediction, not its mean. That is lower in a column of counts or skewed amounts. Default false. */
  typical?: boolean;
  /** Give whole numbers where all the observed ones are whole. Default false. */
  round?: boolean;
}

export const ESTIMATE_OPTIONS = ["interval", "typical", "round"];

/** Whether the values asked for need the deviations: the mean of a log-normal grows with its spread. */
export function needsDeviation({ pivot }: Pick<Unit, "pivot">, { typical }: EstimateOptions): boolean {
  return !flag("typical", typical) && pivot > 0;
}

/**
 * By column on a log scale: ln of the mean of value + pivot, over its middle. For a log-normal column that is half its variance,
 * but few are, and the exponential magnifies the difference.
 */
const logLifts = remembered((view: FittedView, fitted) => {
  const [counts, { units }] = [countsOf(view, fitted)[1], view.schema];
  const means = new Float64Array(counts.length);
  view.columns.forEach((column, cell) => {
    const unit = unitAt(units, column);
    if (unit.pivot > 0) means[column] += Math.exp(unit.scale * toFitted(unit, view.values[cell])) / counts[column];
  });
  return means.map(Math.log);
});

/** The mean of a cell whose middle is `typical`. `deviation` is that of the factors' prediction. */
export function expectedValue(
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  { column, unit, value, deviation }: { column: number; unit: Unit; value: number; deviation: number },
): number {
  const stacked = stackedDeviation(termsOf(fitted, view, row), column, deviation);
  // No cell is less certain than its column is varied.
  const lift = logLifts(view, fitted)[column] * Math.min(stacked, 1) ** 2;
  return Math.min((value + unit.pivot) * Math.exp(lift) - unit.pivot, unit.high);
}

/** By column of a table, or once for a matrix. */
const fractionalColumns = remembered((view: FittedView, fitted) => {
  const { hasVariables } = observationOf(view);
  const marks = new Uint8Array(hasVariables ? setOn(fitted, view, 1).ids.length : 1);
  for (let cell = 0; cell < view.values.length; cell++)
    if (!Number.isInteger(view.values[cell])) marks[hasVariables ? view.columns[cell] : 0] = 1;
  return marks;
});

/** Whether all of a column's observed values are whole. A new column of a table, at the place −1, has none. */
export function isWhole(fitted: Fitted, view: FittedView, column: number): boolean {
  return view.census?.isWhole ?? fractionalColumns(view, fitted)[observationOf(view).hasVariables ? column : 0] === 0;
}

/** What the option `round` does to a column's figures. */
export function roundingOf(
  fitted: Fitted,
  view: FittedView,
  column: number,
  { round }: EstimateOptions,
): (value: number) => number {
  if (!flag("round", round) || !isWhole(fitted, view, column)) return (value) => value;
  const bounds = boundsOfColumn(fitted, view, column);
  return (value) => toStep(value, 1, bounds);
}
