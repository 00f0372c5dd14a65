import { type Id, sortIds } from "../data/ids.js";
import { type Category, levelPlaces } from "../data/matrix.js";
import { show } from "../errors.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { LIMITS, withinLimit } from "../limits.js";
import { countsOf, lineOf } from "./lookup.js";
import {
  chooseLevels,
  deviationOf,
  type EstimateOptions,
  intervalOf,
  scoreRow,
  toValue,
  trainedScale,
} from "./predict.js";
import { residentOf } from "./resident.js";
import { type Subject, trainedSubject } from "./subject.js";
import { checkInterval, reachOf, signalVariances } from "./uncertainty.js";

/** A whole view. Each grid has one row per id of `rows` and one entry per id of `columns`. */
export interface Filled {
  /** Every id of the view's row set. */
  rows: Id[];
  columns: Id[];
  /** Observed cells as they were given, and predictions in the gaps. A table's empty column stays `null`. */
  values: (number | string | null)[][];
  observed: boolean[][];
  /** Given when an interval was asked for. `null` for observed cells and for categories. */
  lower?: (number | null)[][];
  upper?: (number | null)[][];
}

/** A column as the user knows it, with the places of the columns that it is fitted as. */
export interface Variable {
  id: Id;
  places: number[];
  category?: Category;
}

export function variablesOf(fitted: Fitted, view: FittedView): Variable[] {
  const { ids } = fitted.sets[view.ends[1].set];
  const categories = view.categories.map((category) => ({
    id: category.column,
    places: levelPlaces(ids, category),
    category,
  }));
  const taken = new Set(categories.flatMap(({ places }) => places));
  const plain = ids.flatMap((id, place) =>
    taken.has(place) || view.listedColumns?.[place] === 0 ? [] : [{ id, places: [place] }],
  );
  const all: Variable[] = [...plain, ...categories];
  const { places } = sortIds(all.map(({ id }) => id));
  return all
    .map((variable, index) => ({ variable, place: places[index] }))
    .sort((a, b) => a.place - b.place)
    .map(({ variable }) => variable);
}

/** One row's predictions for every column of the set, and on request their standard deviations. */
export function predictRow(
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  withDeviations: boolean,
): { values: Float64Array; deviations?: Float64Array } {
  const { means, variances, ids } = fitted.sets[view.ends[1].set];
  const covariance = withDeviations && row.covariance();
  const resident = residentOf(fitted);
  const scores = scoreRow(resident.workspace, fitted, view, row, resident.floats(means), ids.length);
  const values = scores.map((score, column) => toValue(view, trainedScale(view, column), score));
  if (!covariance || !variances) return { values };
  const columns = { means: resident.floats(means), variances: resident.floats(variances), count: ids.length };
  const signal = signalVariances(resident.workspace, fitted, view, row, covariance, columns);
  return { values, deviations: values.map((_, column) => deviationOf(trainedScale(view, column), signal[column])) };
}

export function fill(fitted: Fitted, view: FittedView, { interval }: EstimateOptions): Filled {
  const level = interval === undefined ? undefined : checkInterval(fitted, view, interval);
  const rows = fitted.sets[view.ends[0].set].ids;
  const variables = variablesOf(fitted, view);
  withinLimit(
    `View ${show(view.name)} has too many cells to fill`,
    rows.length * variables.length,
    LIMITS.filledCells,
    "Predict the cells that you need.",
  );
  const counts = countsOf(view, fitted)[1];
  const filled: Filled = {
    rows: [...rows],
    columns: variables.map(({ id }) => id),
    values: [],
    observed: [],
    ...(level && { lower: [], upper: [] }),
  };
  for (let place = 0; place < rows.length; place++) {
    const [row, line] = [trainedSubject(fitted, view.ends[0].set, place), lineOf(fitted, view, 0, place)];
    const { values, deviations } = predictRow(
      fitted,
      view,
      row,
      level !== undefined && line.values.length < counts.length,
    );
    const observed = new Uint8Array(values.length);
    line.neighbours.forEach((column, cell) => {
      observed[column] = 1;
      values[column] = line.values[cell];
    });
    const isEmpty = (column: number) => view.kind === "table" && counts[column] === 0;
    filled.observed.push(variables.map(({ places }) => observed[places[0]] === 1));
    filled.values.push(
      variables.map(({ places, category }) => {
        if (places.length === 0 || isEmpty(places[0])) return null;
        return category
          ? chooseLevels(
              category,
              places.map((column) => values[column]),
            )
          : values[places[0]];
      }),
    );
    if (level === undefined) continue;
    const reach = reachOf(view, row, level);
    const intervals = variables.map(({ places: [column], category }) =>
      category || !deviations || observed[column] || isEmpty(column)
        ? [null, null]
        : intervalOf(trainedScale(view, column), values[column], reach * deviations[column]),
    );
    filled.lower?.push(intervals.map(([lower]) => lower));
    filled.upper?.push(intervals.map(([, upper]) => upper));
  }
  return filled;
}
