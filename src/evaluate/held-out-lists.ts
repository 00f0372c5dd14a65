// Scores the lists of a test view's rows, beside those of the most popular columns.
import { mean, range } from "../arrays.js";
import { findId, type Id } from "../data/ids.js";
import type { ViewData } from "../data/view.js";
import { prepareFilter } from "../model/filter.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { foldIn } from "../model/fold-in.js";
import { countsOf, likesOf, lineOf } from "../model/lines.js";
import { findView, setOn } from "../model/lookup.js";
import { ownPlaces, recommend } from "../model/recommend.js";
import { observationOf } from "../observe/kinds.js";
import { type RowResult, rowsOf } from "./held-out.js";
import { type RankingScores, rankingScores } from "./metrics.js";

export interface ListOptions {
  count: number;
  includeSeen?: boolean;
}

export interface ListResult extends RowResult<RankingScores> {
  /** The model's list, then the baseline's. */
  lists: Id[][];
}

/** The columns from the most popular down. In a log with times, that is as of its end. */
function byPopularity(fitted: Fitted, view: FittedView): number[] {
  const { ids } = setOn(fitted, view, 1);
  const likes = likesOf(view, fitted);
  if (!view.ranker?.scorers.trend) return range(ids.length).sort((a, b) => likes[b] - likes[a]);
  const stranger = foldIn(fitted, setOn(fitted, view, 0).name, {});
  return recommend(fitted, view, stranger, { count: ids.length }).map(({ id }) => findId(ids, id as Id));
}

/**
 * Lists for the `rows` that have training cells, or for those that lack them. With `onlyNewColumns`, the lists have only columns
 * without training cells. Every held-out like of an implicit view is relevant; of ratings, those at or above the training mean.
 */
export function heldOutLists(
  fitted: Fitted,
  test: ViewData,
  { count, includeSeen }: ListOptions,
  rows: "known" | "new" = "known",
  onlyNewColumns = false,
): ListResult[] {
  const view = findView(fitted, test.name);
  const [rowIds, columnIds] = [0, 1].map((side) => setOn(fitted, view, side).ids);
  const [rowCounts, columnCounts] = countsOf(view, fitted);
  const isAllowed = (column: number) => !onlyNewColumns || !(columnCounts[column] > 0);
  const popular = byPopularity(fitted, view).filter(isAllowed);
  const allow = onlyNewColumns ? prepareFilter(popular.map((column) => columnIds[column])) : undefined;
  const threshold = observationOf(view).isMeasured ? mean(view.values) : 0;
  return rowsOf(test).flatMap(({ row, cells }) => {
    const place = findId(rowIds, row);
    if (rowCounts[place] > 0 !== (rows === "known")) return [];
    const had = place < 0 || includeSeen ? [] : lineOf(fitted, view, 0, place).neighbours;
    const leftOut = new Set([...had, ...ownPlaces(fitted, view, 0, row)]);
    const liked = cells
      .filter((cell) => test.values[cell] >= threshold)
      .map((cell) => test.columnIds[test.columns[cell]]);
    const couldBeListed = (id: Id) => !leftOut.has(findId(columnIds, id)) && isAllowed(findId(columnIds, id));
    const relevant = new Set(liked.filter(couldBeListed).map(String));
    if (relevant.size === 0) return [];
    const trivial = popular.slice(0, count + leftOut.size).filter((column) => !leftOut.has(column));
    const lists = [
      recommend(fitted, view, row, { count, includeSeen, allow }).map(({ id }) => id as Id),
      trivial.slice(0, count).map((column) => columnIds[column]),
    ];
    const [model, baseline] = lists.map((ids) =>
      rankingScores(
        ids.map((id) => relevant.has(String(id))),
        relevant.size,
        count,
      ),
    );
    return [{ row, model, baseline, lists }];
  });
}
