// Scores held-out cells one row at a time, so that comparisons can treat rows as the independent units.
import { range, sum } from "../arrays.js";
import { findId, type Id } from "../data/ids.js";
import { levelColumn, type Matrix } from "../data/matrix.js";
import { type Summary, summarise } from "../data/units.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { countsOf, lineOf } from "../model/lookup.js";
import { predictValue } from "../model/predict.js";
import { recommend } from "../model/recommend.js";
import { subjectOf } from "../model/subject.js";
import { type RankingScores, rankingScores } from "./metrics.js";

/** One held-out row's results, for the model and for the trivial baseline. */
export interface RowResult<T> {
  row: Id;
  model: T;
  baseline: T;
}

function rowsOf(test: Matrix): { row: Id; cells: number[] }[] {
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
export function heldOutErrors(fitted: Fitted, view: FittedView, test: Matrix): RowResult<number[]>[] {
  const trained = summarise({ ...view, columnIds: fitted.sets[view.ends[1].set].ids });
  const held = view.kind === "table" ? summarise({ ...test, kind: "table" }) : undefined;
  const columns = test.columnIds.map((id, column) => {
    const subject = subjectOf(fitted, view.ends[1].set, id);
    const summary = trained[held ? subject.place : 0];
    // A table's column that is constant, or absent from training, has no unit to measure an error in.
    const unit = !held ? 1 : summary?.count > 0 ? jointDeviation(summary, held[column]) : 0;
    return { subject, mean: summary?.mean, unit };
  });
  return rowsOf(test).map(({ row, cells }) => {
    const subject = subjectOf(fitted, view.ends[0].set, row);
    const scored = cells
      .map((cell) => ({ column: columns[test.columns[cell]], value: test.values[cell] }))
      .filter(({ column }) => column.unit > 0);
    return {
      row,
      model: scored.map(
        ({ column, value }) => (predictValue(fitted, view, subject, column.subject) - value) / column.unit,
      ),
      baseline: scored.map(({ column, value }) => (column.mean - value) / column.unit),
    };
  });
}

/** Whether each held-out category was guessed, beside always guessing its commonest level. Lists are left out. */
export function heldOutLevels(fitted: Fitted, view: FittedView, test: Matrix): RowResult<boolean>[] {
  const { ids } = fitted.sets[view.ends[1].set];
  const summaries = summarise({ ...view, columnIds: ids });
  return view.categories
    .filter(({ list }) => !list)
    .flatMap(({ column, levels }) => {
      const names = levels.map((level) => levelColumn(column, level));
      const best = (scores: number[]) => names[scores.indexOf(Math.max(...scores))];
      const commonest = best(names.map((name) => summaries[findId(ids, name)].mean));
      return rowsOf(test).flatMap(({ row, cells }) => {
        const truth = cells
          .filter((cell) => test.values[cell] === 1)
          .map((cell) => String(test.columnIds[test.columns[cell]]))
          .find((name) => name.startsWith(levelColumn(column, "")));
        const subject = subjectOf(fitted, view.ends[0].set, row);
        const guess = () =>
          best(names.map((name) => predictValue(fitted, view, subject, subjectOf(fitted, view.ends[1].set, name))));
        return truth === undefined ? [] : [{ row, model: guess() === truth, baseline: commonest === truth }];
      });
    });
}

/**
 * Top-`count` scores beside those of ranking by popularity, for rows with training cells. Every held-out
 * cell of an implicit view is relevant; of ratings, those at or above the training mean.
 */
export function heldOutRankings(
  fitted: Fitted,
  view: FittedView,
  test: Matrix,
  count: number,
): RowResult<RankingScores>[] {
  const [rowIds, columnIds] = view.ends.map(({ set }) => fitted.sets[set].ids);
  const [rowCounts, popularity] = countsOf(view, fitted);
  const popular = range(columnIds.length).sort((a, b) => popularity[b] - popularity[a]);
  const threshold = view.kind === "implicit" ? 0 : sum(view.values) / view.values.length;
  return rowsOf(test).flatMap(({ row, cells }) => {
    const place = findId(rowIds, row);
    const relevant = new Set(
      cells.filter((cell) => test.values[cell] >= threshold).map((cell) => String(test.columnIds[test.columns[cell]])),
    );
    if (place < 0 || rowCounts[place] === 0 || relevant.size === 0) return [];
    const seen = new Set(lineOf(fitted, view, 0, place).neighbours);
    const score = (ids: Id[]) =>
      rankingScores(
        ids.map((id) => relevant.has(String(id))),
        relevant.size,
        count,
      );
    const trivial = popular
      .slice(0, count + seen.size)
      .filter((column) => !seen.has(column))
      .slice(0, count);
    return [
      {
        row,
        model: score(recommend(fitted, view, row, { count }).map(({ id }) => id)),
        baseline: score(trivial.map((column) => columnIds[column])),
      },
    ];
  });
}
