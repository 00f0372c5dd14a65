import { mean } from "../arrays.js";
import { knownOptions, wholeNumber } from "../checks.js";
import type { ViewData, Views } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { readAsFitted } from "../input/read-views.js";
import { checkTypes } from "../model/columns.js";
import type { Fitted } from "../model/fitted.js";
import { findView } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { observationOf } from "../observe/kinds.js";
import { heldOutErrors, heldOutLevels, heldOutRankings } from "./held-out.js";
import { type ErrorScores, errorScores, meanRankingScores, type RankingScores } from "./metrics.js";

/** Errors for views of numbers, ranking scores for ratings and implicit views, accuracy for categories. */
export type Scores = Partial<ErrorScores & RankingScores & { accuracy: number }>;

export interface Evaluation {
  view: string;
  cells: number;
  model: Scores;
  /** The training mean, the most popular columns and the commonest level. */
  baseline: Scores;
}

function evaluateView(fitted: Fitted, test: ViewData, count: number): Evaluation {
  const view = findView(fitted, test.name);
  const { isMeasured, hasVariables } = observationOf(view);
  checkTypes(fitted, view, test);
  const errors = isMeasured ? heldOutErrors(fitted, view, test) : [];
  // A model without cells cannot tell which to leave out of its lists, but its errors can be scored.
  const rankings = hasVariables || (isMeasured && view.census) ? [] : heldOutRankings(fitted, view, test, count);
  const levels = heldOutLevels(fitted, view, test);
  const [model, baseline] = (["model", "baseline"] as const).map((who): Scores => {
    const own = errors.flatMap((result) => result[who]);
    return {
      ...(own.length > 0 && errorScores(own)),
      ...(rankings.length > 0 && meanRankingScores(rankings.map((result) => result[who]))),
      ...(levels.length > 0 && { accuracy: mean(levels.map((result) => Number(result[who]))) }),
    };
  });
  if (Object.keys(model).length === 0 && test.columns.length > 0) {
    throw badInput(
      `None of the test cells of view ${show(test.name)} can be scored. Check that their ids are the model's.`,
    );
  }
  return { view: test.name, cells: test.columns.length, model, baseline };
}

/**
 * Scores a model on held-out views of the same names, whose columns get the model's types.
 * `count` is the length of the ranked lists, 10 by default.
 */
export function evaluate(model: ReadOnlyModel, test: Views, options: { count?: number } = {}): Evaluation[] {
  knownOptions("evaluate()", options, ["count"]);
  const count = wholeNumber("count", options.count ?? 10, 1);
  const fitted = fittedOf(model);
  return readAsFitted(fitted, test).map((data) => evaluateView(fitted, data, count));
}
