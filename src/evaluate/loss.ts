import { sum } from "../arrays.js";
import type { Matrix } from "../data/matrix.js";
import { findView } from "../model/lookup.js";
import { Model } from "../model/model.js";
import { heldOutErrors, heldOutRankings } from "./held-out.js";

/** A held-out row's loss: summed squared errors over `count` cells, or 1 − NDCG@10 with a count of 1. */
export interface RowLoss {
  row: string;
  count: number;
  model: number;
  baseline: number;
}

export function rowLosses(model: Model, test: Matrix): RowLoss[] {
  const fitted = Model.fittedOf(model);
  const view = findView(fitted, test.name);
  if (view.kind === "implicit") {
    return heldOutRankings(fitted, view, test, 10).map((own) => ({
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
export function lossOf(losses: readonly RowLoss[], implicit: boolean, who: "model" | "baseline" = "model"): number {
  const meanLoss = sum(losses.map((loss) => loss[who])) / sum(losses.map(({ count }) => count));
  return implicit ? meanLoss : Math.sqrt(meanLoss);
}
