import { mean } from "../arrays.js";
import { knownOptions, wholeNumber } from "../checks.js";
import { readViews } from "../data/dataset.js";
import type { Matrix, Views } from "../data/matrix.js";
import { PcmfError, show } from "../errors.js";
import type { Fitted } from "../fit/fitted.js";
import { findView } from "../model/lookup.js";
import { Model } from "../model/model.js";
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

function evaluateView(fitted: Fitted, test: Matrix, count: number): Evaluation {
  const view = findView(fitted, test.name);
  const errors = view.kind === "implicit" ? [] : heldOutErrors(fitted, view, test);
  const rankings = view.kind === "table" ? [] : heldOutRankings(fitted, view, test, count);
  const levels = view.categories.length > 0 ? heldOutLevels(fitted, view, test) : [];
  const [model, baseline] = (["model", "baseline"] as const).map((who): Scores => {
    const own = errors.flatMap((result) => result[who]);
    return {
      ...(own.length > 0 && errorScores(own)),
      ...(rankings.length > 0 && meanRankingScores(rankings.map((result) => result[who]))),
      ...(levels.length > 0 && { accuracy: mean(levels.map((result) => Number(result[who]))) }),
    };
  });
  if (Object.keys(model).length === 0 && test.columns.length > 0) {
    throw new PcmfError(
      "bad-input",
      `None of the test cells of view ${show(test.name)} can be scored. Check that their ids are the model's.`,
    );
  }
  return { view: test.name, cells: test.columns.length, model, baseline };
}

/** Scores a model on held-out views of the same names. `count` is the length of the ranked lists, 10 by default. */
export function evaluate(model: Model, test: Views, options: { count?: number } = {}): Evaluation[] {
  knownOptions("evaluate()", options, ["count"]);
  const count = wholeNumber("count", options.count ?? 10, 1);
  return readViews(test).map((matrix) => evaluateView(Model.fittedOf(model), matrix, count));
}
