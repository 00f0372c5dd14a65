import { mean } from "../arrays.js";
import { flag, knownOptions, wholeNumber } from "../checks.js";
import { filterCells } from "../data/cells.js";
import type { Id } from "../data/ids.js";
import { countCommon } from "../data/ids.js";
import type { ViewData, Views } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { readAsFitted } from "../input/read-views.js";
import { checkTypes } from "../model/columns.js";
import { hasCompany } from "../model/design.js";
import type { Fitted } from "../model/fitted.js";
import { findView, setOn } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { subjectOf } from "../model/subject.js";
import { observationOf } from "../observe/kinds.js";
import { heldOutErrors, heldOutLevels, rowsOf } from "./held-out.js";
import { heldOutLists, type ListOptions, type ListResult } from "./held-out-lists.js";
import { type ErrorScores, errorScores, meanRankingScores, type RankingScores } from "./metrics.js";
import { withNewIds } from "./new-ids.js";

/** Errors for views of numbers, ranking scores for ratings and implicit views, accuracy for categories. */
export type Scores = Partial<ErrorScores & RankingScores & { accuracy: number }>;

/** The scores of some rows' lists. */
export interface ListEvaluation {
  rows: number;
  model: RankingScores;
  baseline: RankingScores;
}

export interface Evaluation {
  view: string;
  cells: number;
  /** Its lists are those of the rows that have training cells. */
  model: Scores;
  /** The training mean, the most popular columns and the commonest level. */
  baseline: Scores;
  /** The rows of a table of which neither the model nor the other test views say anything. They can only get the baseline. */
  unknownRows?: number;
  /** The share of all columns that those lists have between them. */
  coverage?: { model: number; baseline: number };
  /** Lists for the rows that have no training cells, from what other views say of them. */
  newRows?: ListEvaluation;
  /** Lists of only such columns as have no training cells. */
  newColumns?: ListEvaluation;
}

export interface EvaluateOptions {
  /** The length of the ranked lists. Default 10. */
  count?: number;
  /** Score lists that may repeat what a row has had. Otherwise repeats are not counted. Default false. */
  includeSeen?: boolean;
}

function summarised(results: ListResult[]): ListEvaluation | undefined {
  if (results.length === 0) return undefined;
  const [model, baseline] = (["model", "baseline"] as const).map((who) =>
    meanRankingScores(results.map((result) => result[who])),
  );
  return { rows: results.length, model, baseline };
}

function evaluateLists(fitted: Fitted, test: ViewData, options: ListOptions) {
  const known = heldOutLists(fitted, test, options);
  const { length } = setOn(fitted, findView(fitted, test.name), 1).ids;
  const [model, baseline] = [0, 1].map((n) => new Set(known.flatMap(({ lists }) => lists[n])).size / length);
  return {
    known: summarised(known),
    coverage: known.length > 0 ? { model, baseline } : undefined,
    newRows: summarised(heldOutLists(fitted, test, options, "new")),
    newColumns: summarised(heldOutLists(fitted, test, options, "known", true)),
  };
}

function evaluateView(trained: Fitted, test: ViewData, others: ViewData[], options: ListOptions): Evaluation {
  const { isMeasured, hasVariables } = observationOf(findView(trained, test.name));
  checkTypes(trained, findView(trained, test.name), test);
  // A table's design is known of its rows, though its cells are not.
  const fitted = withNewIds(trained, test, test.design ? [...others, filterCells(test, () => false)] : others);
  const view = findView(fitted, test.name);
  const isUnknown = ({ row }: { row: Id }) => {
    const subject = subjectOf(fitted, view.placements[0].set, row);
    return subject.lines().every(({ values }) => values.length === 0) && !hasCompany(setOn(fitted, view, 0), subject);
  };
  const unknownRows = hasVariables ? rowsOf(test).filter(isUnknown).length : 0;
  const errors = isMeasured ? heldOutErrors(fitted, view, test) : [];
  // A model without cells cannot tell which to leave out of its lists, but its errors can be scored.
  const hasLists = !hasVariables && !(isMeasured && view.census);
  const { known, ...apart } = hasLists ? evaluateLists(fitted, test, options) : {};
  const levels = heldOutLevels(fitted, view, test);
  const [model, baseline] = (["model", "baseline"] as const).map((who): Scores => {
    const all = errors.flatMap((result) => result[who]);
    return {
      ...(all.length > 0 && errorScores(all)),
      ...known?.[who],
      ...(levels.length > 0 && { accuracy: mean(levels.map((result) => Number(result[who]))) }),
    };
  });
  const hasNewRows = "newRows" in apart && apart.newRows && countCommon(test.columnIds, setOn(fitted, view, 1).ids) > 0;
  if (Object.keys(model).length === 0 && test.columns.length > 0 && !hasNewRows) {
    throw badInput(
      `None of the test cells of view ${show(test.name)} can be scored. Check that their ids are the model's${hasLists ? ", and that it has not seen them" : ""}.`,
    );
  }
  const found = Object.entries(apart).filter(([, scores]) => scores);
  return {
    view: test.name,
    cells: test.columns.length,
    model,
    baseline,
    ...(unknownRows > 0 && { unknownRows }),
    ...Object.fromEntries(found),
  };
}

/**
 * Scores a model on held-out views of the same names, whose columns get the model's types. An id that the model does not
 * know is placed by the other views that are given.
 */
export function evaluate(model: ReadOnlyModel, test: Views, options: EvaluateOptions = {}): Evaluation[] {
  knownOptions("evaluate()", options, ["count", "includeSeen"]);
  const count = wholeNumber("count", options.count ?? 10, 1);
  const includeSeen = flag("includeSeen", options.includeSeen);
  const fitted = fittedOf(model);
  const views = readAsFitted(fitted, test);
  return views.map((data) =>
    evaluateView(
      fitted,
      data,
      views.filter((other) => other !== data),
      { count, includeSeen },
    ),
  );
}
