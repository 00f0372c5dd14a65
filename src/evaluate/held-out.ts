// Scores held-out cells one row at a time, so that comparisons can treat rows as the independent units.
import { range } from "../arrays.js";
import type { Id } from "../data/ids.js";
import { type Summary, summarise, summariseColumns } from "../data/summary.js";
import type { ViewData } from "../data/view.js";
import { estimateLevel, estimateValue } from "../model/estimate.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { findCoded, setOn } from "../model/lookup.js";
import { rankCountsOf } from "../model/ranks.js";
import { subjectOf } from "../model/subject.js";
import { observationOf } from "../observe/kinds.js";
import { placeVariables } from "../observe/variables.js";

/** One held-out row's results, for the model and for the trivial baseline. */
export interface RowResult<T> {
  row: Id;
  model: T;
  baseline: T;
}

export function rowsOf(test: ViewData): { row: Id; cells: number[] }[] {
  const { rowIds, starts } = test;
  return rowIds
    .map((row, place) => ({ row, cells: range(starts[place + 1] - starts[place], starts[place]) }))
    .filter(({ cells }) => cells.length > 0);
}

/** The standard deviation of two groups of values together. */
function jointDeviation(first: Summary, second: Summary): number {
  const count = first.count + second.count;
  const between = ((first.mean - second.mean) ** 2 * first.count * second.count) / count;
  return Math.sqrt((first.count * first.deviation ** 2 + second.count * second.deviation ** 2 + between) / count);
}

/**
 * Errors beside those of the training mean. A table's are in standard deviations of their column, taken over
 * training and test cells together: a column that barely varied in training would otherwise swamp the rest.
 */
export function heldOutErrors(fitted: Fitted, view: FittedView, test: ViewData): RowResult<number[]>[] {
  const { hasVariables } = observationOf(view);
  const trained = hasVariables
    ? summariseColumns(view, setOn(fitted, view, 1).ids.length)
    : [{ ...summarise(view), ...view.census }];
  const held = hasVariables ? summariseColumns(test, test.columnIds.length) : undefined;
  const columns = test.columnIds.map((id, column) => {
    const subject = subjectOf(fitted, view.placements[1].set, id);
    const summary = trained[held ? subject.place : 0];
    // A table's column that is constant, or absent from training, has no unit to measure an error in.
    const unit = !held ? 1 : summary?.count > 0 ? jointDeviation(summary, held[column]) : 0;
    return { subject, mean: summary?.mean, unit };
  });
  return rowsOf(test).map(({ row, cells }) => {
    const subject = subjectOf(fitted, view.placements[0].set, row);
    const scored = cells
      .map((cell) => ({ column: columns[test.columns[cell]], value: test.values[cell] }))
      .filter(({ column }) => column.unit > 0);
    return {
      row,
      model: scored.map(
        ({ column, value }) => (estimateValue(fitted, view, subject, column.subject) - value) / column.unit,
      ),
      baseline: scored.map(({ column, value }) => (column.mean - value) / column.unit),
    };
  });
}

/** Whether each held-out level was guessed, beside always guessing its commonest level. Lists are left out. */
export function heldOutLevels(fitted: Fitted, view: FittedView, test: ViewData): RowResult<boolean>[] {
  const categories = test.variables.filter(({ type }) => type === "category" || type === "ordered");
  if (categories.length === 0) return [];
  const summaries = summariseColumns(view, setOn(fitted, view, 1).ids.length);
  return placeVariables(categories, test.columnIds).flatMap(({ id, type, codec, places }) => {
    const trained = findCoded(fitted, view, id);
    if (!trained) return [];
    const shares =
      type === "ordered" ? rankCountsOf(fitted, view, trained) : trained.places.map((place) => summaries[place].mean);
    const commonest = trained.levels?.[shares.indexOf(Math.max(...shares))];
    return rowsOf(test).flatMap(({ row, cells }) => {
      const own = new Map(cells.map((cell) => [test.columns[cell], test.values[cell]]));
      if (!own.has(places[0])) return [];
      const truth = codec.decode(places.map((place) => own.get(place) as number));
      const isRight = (guess?: Id) => String(guess) === String(truth);
      const { value: guess } = estimateLevel(fitted, view, subjectOf(fitted, view.placements[0].set, row), trained);
      return [{ row, model: isRight(guess), baseline: isRight(commonest) }];
    });
  });
}
