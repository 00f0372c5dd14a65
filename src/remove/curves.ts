// A curve's landmarks are rows. Nothing says which, and an update may have changed a row since, so all are chosen again.
import { curvesOf } from "../fit/covariance/curves.js";
import { examplesOf } from "../fit/covariance/learn.js";
import { planRows } from "../fit/covariance/plan.js";
import type { Curve, Fitted, FittedView } from "../model/fitted.js";

/** Learns a table's curves again from the rows that it now has. One that those no longer bear out is dropped. */
export function relearnCurves(fitted: Fitted, view: FittedView): Curve[] | undefined {
  const { covariance, curves } = view;
  if (!covariance || !curves) return undefined;
  const { tables, means } = covariance;
  const rows = planRows(
    tables.map((table) => fitted.views[table]),
    means.length,
  );
  if (!rows) return undefined;
  const hadCurve = (columns: number[]) => curves.some((curve) => curve.columns[0] === columns[0]);
  const examples = examplesOf(fitted, { tables, ...rows });
  const learned = [...curvesOf(fitted, view, covariance, examples, hadCurve)].filter((curve) => curve !== undefined);
  return learned.length > 0 ? learned : undefined;
}
