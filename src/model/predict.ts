import { clamp, padded, range, sum } from "../arrays.js";
import type { Id } from "../data/ids.js";
import { type Category, LIST_SEPARATOR, levelColumn } from "../data/matrix.js";
import type { Units } from "../data/units.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { countsOf, findCategory } from "./lookup.js";
import { gather } from "./solve-one.js";
import { type Entity, evidenceIn, queryOf, type Subject, subjectOf } from "./subject.js";
import { checkInterval, reachOf, signalVariances } from "./uncertainty.js";

export interface EstimateOptions {
  /** The share of cells that the interval should cover, such as 0.9. */
  interval?: number;
}

export interface Estimate {
  /** A number, or a category's most likely level. A list's levels are joined by `|`. */
  value: number | string;
  /** The interval, for numbers, when one was asked for. */
  lower?: number;
  upper?: number;
  /** The model knows nothing of this row: the value rests on the mean and the column alone. */
  unseenRow: boolean;
  unseenColumn: boolean;
}

/** Where a column's units and noise are found. */
export interface ColumnScale {
  units: Units;
  group: number;
  noise: number;
}

export function trainedScale(view: FittedView, column: number): ColumnScale {
  const precision = view.precision * (view.columnPrecisions?.[column] || 1);
  return { units: view.units, group: view.kind === "table" ? column : 0, noise: 1 / precision };
}

function scaleOf(fitted: Fitted, view: FittedView, column: Subject): ColumnScale {
  if (view.kind !== "table") return trainedScale(view, 0);
  if (column.place >= 0 && countsOf(view, fitted)[1][column.place] > 0) return trainedScale(view, column.place);
  const own = evidenceIn(column, view, 1);
  if (own?.units && own.line.values.length > 0)
    return { units: own.units, group: 0, noise: 1 / (own.ownPrecision ?? 1) };
  // A column without cells has no unit of its own, so it borrows the mean of the others'.
  const counts = countsOf(view, fitted)[1];
  const average = (array: Float64Array) =>
    Float64Array.of(sum(array.map((value, n) => value * counts[n])) / (sum(counts) || 1));
  const units = {
    centres: average(view.units.centres),
    scales: average(view.units.scales),
    lows: Float64Array.of(-Infinity),
    highs: Float64Array.of(Infinity),
  };
  return { units, group: 0, noise: 1 };
}

/** A fitted number in the data's unit and range. The score of an implicit view stays as it is. */
export function toValue(view: FittedView, { units, group }: ColumnScale, number: number): number {
  if (view.kind === "implicit") return number;
  return clamp(units.centres[group] + units.scales[group] * number, units.lows[group], units.highs[group]);
}

export function deviationOf({ units, group, noise }: ColumnScale, signalVariance: number): number {
  return units.scales[group] * Math.sqrt(noise + signalVariance);
}

export function intervalOf({ units, group }: ColumnScale, value: number, halfWidth: number): [number, number] {
  return [Math.max(value - halfWidth, units.lows[group]), Math.min(value + halfWidth, units.highs[group])];
}

/** One row's fitted numbers for `count` columns whose vectors lie at `means`. */
export function scoreRow(
  workspace: Workspace,
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  means: number,
  count: number,
): Float64Array {
  const { query, constant } = queryOf(fitted, view, 0, row.mean);
  return workspace.scoped(() => {
    const [vector, out] = [workspace.putFloats(query), workspace.allocate(4 * padded(count))];
    workspace.kernels.dotRows(means, 4 * query.length, count, vector, 4 * query.length, out);
    const scores = new Float64Array(workspace.floats(out, count));
    for (let column = 0; column < count; column++) scores[column] += constant;
    return scores;
  });
}

export function predictValue(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number {
  const unknown = row.unseen && column.unseen;
  const number = unknown
    ? 0
    : withScratch((workspace) => scoreRow(workspace, fitted, view, row, workspace.putFloats(column.mean), 1)[0]);
  return toValue(view, scaleOf(fitted, view, column), number);
}

/** A trained row's predictions for some trained columns, each with its standard deviation. */
export function predictCells(
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  columns: Int32Array,
): [value: number, deviation: number][] {
  const { means, variances = means, size } = fitted.sets[view.ends[1].set];
  const covariance = row.covariance();
  return withScratch((workspace) => {
    const [own, spread] = [means, variances].map(
      (floats) => gather(workspace, floats, size, columns, range(size)).address,
    );
    const scores = scoreRow(workspace, fitted, view, row, own, columns.length);
    const signal = signalVariances(workspace, fitted, view, row, covariance, {
      means: own,
      variances: spread,
      count: columns.length,
    });
    return Array.from(columns, (column, n) => [
      toValue(view, trainedScale(view, column), scores[n]),
      deviationOf(trainedScale(view, column), signal[n]),
    ]);
  });
}

/** The most likely level. For a list, every level that is more likely than not, or else the likeliest. */
export function chooseLevels({ levels, list }: Category, scores: number[]): Id {
  const best = levels[scores.indexOf(Math.max(...scores))];
  const likely = list ? levels.filter((_, index) => scores[index] > 0.5) : [];
  return likely.length > 0 ? likely.join(LIST_SEPARATOR) : best;
}

export function estimate(
  fitted: Fitted,
  view: FittedView,
  rowId: Id | Entity,
  columnId: Id | Entity,
  { interval }: EstimateOptions,
): Estimate {
  const level = interval === undefined ? undefined : checkInterval(fitted, view, interval);
  const row = subjectOf(fitted, view.ends[0].set, rowId);
  const columnOf = (id: Id | Entity) => subjectOf(fitted, view.ends[1].set, id);
  const category = typeof columnId === "object" ? undefined : findCategory(view, columnId);
  if (category) {
    const scores = category.levels.map((name) =>
      predictValue(fitted, view, row, columnOf(levelColumn(category.column, name))),
    );
    return { value: chooseLevels(category, scores), unseenRow: row.unseen, unseenColumn: false };
  }
  const column = columnOf(columnId);
  const value = predictValue(fitted, view, row, column);
  const empty = view.kind === "table" && column.place >= 0 && countsOf(view, fitted)[1][column.place] === 0;
  const flags = { unseenRow: row.unseen, unseenColumn: column.unseen || empty };
  if (level === undefined) return { value, ...flags };
  const covariance = row.covariance();
  const [variance] = withScratch((workspace) => {
    const columns = {
      means: workspace.putFloats(column.mean),
      variances: workspace.putFloats(column.variances()),
      count: 1,
    };
    return signalVariances(workspace, fitted, view, row, covariance, columns);
  });
  const scale = scaleOf(fitted, view, column);
  const [lower, upper] = intervalOf(scale, value, reachOf(view, row, level) * deviationOf(scale, variance));
  return { value, lower, upper, ...flags };
}
