import { toValue } from "../data/units.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import { observationOf } from "../observe/kinds.js";
import type { PlacedVariable } from "../observe/variables.js";
import type { Vectors } from "../solve/term.js";
import { describeColumn, noiseVarianceOf } from "./columns.js";
import type { Fitted, FittedView } from "./fitted.js";
import type { PredictedCell } from "./intervals.js";
import { isEmptyVariable } from "./lines.js";
import { setOn } from "./lookup.js";
import { type EstimateOptions, expectedValue, needsDeviation } from "./present.js";
import { guessLevel, type LevelProbability } from "./probabilities.js";
import { residentOf } from "./resident.js";
import { scoreRow } from "./score.js";
import { stackedDeviation, stackedMean, stackedMeans, termsOf } from "./stack.js";
import { lineIn, type Subject, trainedSubject } from "./subject.js";
import { signalVariances } from "./uncertainty.js";

export interface Guess {
  /** A number, a date in its column's form, or the most likely level. A list's levels are joined by `|`. */
  value: number | string;
  /** The interval, when one was asked for: of a number, or of a date in milliseconds since 1970. A column of only a few equal values has none. */
  lower?: number;
  upper?: number;
  /** For a column that has levels, or only two values, from an automatic fit. They sum to 1, except in a list. */
  probabilities?: LevelProbability[];
}

/** The middle of the prediction. */
function typicalValue(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number {
  const unknown = row.unseen && column.unseen;
  const number = unknown
    ? 0
    : withScratch((workspace) => scoreRow(workspace, fitted, view, row, workspace.putFloats(column.mean), 1)[0]);
  return toValue(
    describeColumn(fitted, view, column).unit,
    stackedMean(termsOf(fitted, view, row), column.place, number),
  );
}

/** The factors' fitted numbers for one row in some columns, and their deviations if `columnAt` gives each vector's column. */
export function factorPredictions(
  workspace: Workspace,
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  { means, variances }: Vectors,
  columnAt?: (index: number) => number,
): { numbers: Float64Array; deviations?: Float64Array } {
  const numbers = scoreRow(workspace, fitted, view, row, means.address, means.rows);
  if (!variances || !columnAt) return { numbers };
  const columns = { means: means.address, variances: variances.address, count: means.rows };
  const deviations = signalVariances(workspace, fitted, view, row, columns);
  for (let index = 0; index < deviations.length; index++)
    deviations[index] = Math.sqrt(noiseVarianceOf(view, columnAt(index)) + deviations[index]);
  return { numbers, deviations };
}

/** The middles of one row's predictions for every column of the set, and on request the deviations of the factors' fitted numbers. */
export function predictRow(
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  withDeviations: boolean,
): { values: Float64Array; deviations?: Float64Array } {
  const resident = residentOf(fitted);
  const vectors = resident.vectors(setOn(fitted, view, 1));
  const columnAt = withDeviations ? (place: number) => place : undefined;
  const { numbers, deviations } = factorPredictions(resident.workspace, fitted, view, row, vectors, columnAt);
  const values = stackedMeans(termsOf(fitted, view, row), numbers);
  const { unitOf } = observationOf(view);
  for (let column = 0; column < values.length; column++)
    values[column] = toValue(unitOf(view.schema.units, column), values[column]);
  return { values, deviations };
}

/** The value of a variable that has levels. */
export function predictCoded(fitted: Fitted, view: FittedView, row: Subject, variable: PlacedVariable): Guess {
  const columns = variable.places.map((place) => trainedSubject(fitted, view.placements[1].set, place));
  const deviation =
    variable.type === "ordered" && view.sharpening
      ? stackedDeviation(
          termsOf(fitted, view, row),
          columns[0].place,
          describeCell(fitted, view, row, columns[0]).deviation,
        )
      : undefined;
  const predictions = columns.map((column) => typicalValue(fitted, view, row, column));
  return guessLevel(fitted, view, variable, predictions, deviation);
}

/** A cell with the deviation of the factors' prediction. */
export function describeCell(fitted: Fitted, view: FittedView, row: Subject, column: Subject): PredictedCell {
  const [variance] = withScratch((workspace) => {
    const columns = {
      means: workspace.putFloats(column.mean),
      variances: workspace.putFloats(column.variances()),
      count: 1,
    };
    return signalVariances(workspace, fitted, view, row, columns);
  });
  const { unit, noiseVariance } = describeColumn(fitted, view, column);
  const cells = observationOf(view).hasVariables ? lineIn(fitted, column, view, 1)?.values.length : undefined;
  return {
    column: isEmptyVariable(fitted, view, column.place) ? -1 : column.place,
    unit,
    unitCells: cells || Infinity,
    value: typicalValue(fitted, view, row, column),
    deviation: Math.sqrt(noiseVariance + variance),
  };
}

export function predictValue(
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  column: Subject,
  options: EstimateOptions = {},
): number {
  if (!needsDeviation({ pivot: view.schema.units.pivots?.[column.place] ?? 0 }, options))
    return typicalValue(fitted, view, row, column);
  return expectedValue(fitted, view, row, describeCell(fitted, view, row, column));
}
