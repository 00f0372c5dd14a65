import { sum } from "../arrays.js";
import type { ViewData, ViewKind } from "../data/view.js";
import { findView } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { observationOf } from "../observe/kinds.js";
import { heldOutErrors } from "./held-out.js";
import { heldOutLists } from "./held-out-lists.js";

/** A held-out row's loss: summed squared errors over `count` cells, or 1 − NDCG@10 with a count of 1. */
export interface RowLoss {
  row: string;
  count: number;
  model: number;
  baseline: number;
}

/** Whether a view's loss is that of its rankings, since its cells have no errors. */
export function isRanked(view: { kind: ViewKind }): boolean {
  return !observationOf(view).isMeasured;
}

export function rowLosses(model: ReadOnlyModel, test: ViewData): RowLoss[] {
  const fitted = fittedOf(model);
  const view = findView(fitted, test.name);
  if (isRanked(view)) {
    const known = heldOutLists(fitted, test, { count: 10 });
    return (known.length > 0 ? known : heldOutLists(fitted, test, { count: 10 }, "new")).map((own) => ({
      row: String(own.row),
      count: 1,
      model: 1 - own.model.ndcg,
      baseline: 1 - own.baseline.ndcg,
    }));
  }
  const squares = (errors: number[]) => sum(errors.map((error) => error * error));
  return heldOutErrors(fitted, view, test).map((own) => ({
    row: String(own.row),
    count: own.model.length,
    model: squares(own.model),
    baseline: squares(own.baseline),
  }));
}

/** RMSE, or 1 − NDCG for an implicit view. Lower is better. */
export function lossOf(losses: readonly RowLoss[], ranked: boolean, who: "model" | "baseline" = "model"): number {
  const meanLoss = sum(losses.map((loss) => loss[who])) / sum(losses.map(({ count }) => count));
  return ranked ? meanLoss : Math.sqrt(meanLoss);
}
