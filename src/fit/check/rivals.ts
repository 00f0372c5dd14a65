// The candidates that a table's factors may be blended with. Each is learned in a trial, and can be learned again from all cells.
import type { OtherPrediction } from "../../model/blend.js";
import { predictByCovariance } from "../../model/curves.js";
import type { Covariance, Fitted, FittedView } from "../../model/fitted.js";
import { predictByMixture } from "../../model/mixture.js";
import { otherRowsOf, predictByRows } from "../../model/other-rows.js";
import type { Subject } from "../../model/subject.js";
import { COVARIANCE, OTHER_ROWS } from "../automatic/constants.js";
import { learnCurves } from "../covariance/curves.js";
import { examplesOf, learnCovariance } from "../covariance/learn.js";
import { learnMixture } from "../covariance/mixture.js";
import {
  type CovariancePlan,
  type MixturePlan,
  planCovariance,
  planMixture,
  suitsOtherRows,
} from "../covariance/plan.js";
import type { Job } from "../job.js";
import type { Hidden } from "./hold-out.js";

/** What a view keeps of a rival. */
export type Kept = Pick<FittedView, "covariance" | "curves" | "mixture" | "rowRidge">;

export interface Rival {
  /** The tables that it goes by, and predicts. */
  tables: number[];
  kept: Kept;
  predict(view: FittedView, row: Subject): OtherPrediction;
  /** The same with curves for one of its tables, if it can have any. */
  curved?(view: FittedView): Promise<Rival>;
}

export async function covarianceRivals(
  job: Job,
  fitted: Fitted,
  plan: CovariancePlan,
  hidden: Hidden[],
): Promise<Rival[]> {
  const [examples, { pause }] = [examplesOf(fitted, plan, hidden), job.tracker];
  const rivalOf = (kept: Kept & { covariance: Covariance }): Rival => ({
    tables: plan.tables,
    kept,
    predict: (view, row) => predictByCovariance(fitted, view, kept, row),
    curved: async (view) =>
      rivalOf({ ...kept, curves: await learnCurves(fitted, view, kept.covariance, examples, pause) }),
  });
  const rivals: Rival[] = [];
  for (const shrinkage of COVARIANCE.shrinkages) {
    const start = rivals.at(-1)?.kept.covariance;
    rivals.push(rivalOf({ covariance: await learnCovariance(fitted, plan, examples, { shrinkage, start, pause }) }));
  }
  return rivals;
}

export async function mixtureRival(job: Job, fitted: Fitted, plan: MixturePlan, hidden: Hidden[]): Promise<Rival> {
  const mixture = await learnMixture(fitted, plan, hidden, job.tracker.pause);
  return {
    tables: plan.tables,
    kept: { mixture },
    predict: (view, row) => predictByMixture(fitted, view, mixture, row),
  };
}

export function rowRivals(fitted: Fitted, table: number, subjectAt: (row: number) => Subject): Rival[] {
  return otherRowsOf(fitted, fitted.views[table], subjectAt, OTHER_ROWS.ridges).map((rows, n) => ({
    tables: [table],
    kept: { rowRidge: OTHER_ROWS.ridges[n] },
    predict: (view, row) => predictByRows(fitted, view, rows, row),
  }));
}

/**
 * Learns a table's rival again from all cells, as it was chosen. `start` saves steps. Undefined if the table has outgrown it,
 * as it may in a warm start.
 */
export async function relearn(
  job: Job,
  fitted: Fitted,
  table: number,
  { covariance: chosen, curves: hadCurves, mixture, rowRidge }: Kept,
  start?: Covariance,
): Promise<Kept | undefined> {
  const [{ dataset }, { pause }] = [job.data, job.tracker];
  if (rowRidge) return suitsOtherRows(dataset.views[table]) ? { rowRidge } : undefined;
  const mixed = mixture && planMixture(dataset, table);
  if (mixed) return (await mixtureRival(job, fitted, mixed, [])).kept;
  const plan = chosen && planCovariance(dataset, chosen.tables);
  if (!plan) return undefined;
  const examples = examplesOf(fitted, plan);
  const covariance = await learnCovariance(fitted, plan, examples, { shrinkage: chosen.shrinkage, start, pause });
  const curves = hadCurves ? await learnCurves(fitted, fitted.views[table], covariance, examples, pause) : [];
  return curves.length > 0 ? { covariance, curves } : { covariance };
}
