import { clamp, padded } from "../arrays.js";
import { fraction } from "../checks.js";
import type { Workspace } from "../engine/workspace.js";
import { PcmfError, show } from "../errors.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { covarianceAt } from "./solve-one.js";
import { evidenceIn, type Subject } from "./subject.js";

export function checkInterval(fitted: Fitted, view: FittedView, level: unknown): number {
  if (fitted.settings.mode === "fixed") {
    throw new PcmfError(
      "bad-option",
      "Intervals need the noise that an automatic fit learns. Fit again without ranks or lambda.",
    );
  }
  if (view.kind === "implicit")
    throw new PcmfError(
      "bad-option",
      `View ${show(view.name)} is implicit: its scores rank items and have no interval.`,
    );
  return fraction("interval", level);
}

/** z with P(|Z| ≤ z) = level for a standard normal Z, by Newton's method on the series for that probability. */
export function normalReach(level: number): number {
  let z = 0;
  for (let step = 0, change = 1; step < 100 && Math.abs(change) > 1e-9; step++) {
    let series = z;
    for (let n = 1, term = z; term > 1e-17 * series; n++) {
      term *= (z * z) / (2 * n + 1);
      series += term;
    }
    change = (Math.min(level, 1 - 1e-9) * Math.exp((z * z) / 2)) / Math.sqrt(2 / Math.PI) - series;
    z += change;
  }
  return z;
}

/** How many predicted deviations an interval must reach to cover `level` of a row's cells. */
export function reachOf(view: FittedView, row: Subject, level: number): number {
  const { present, absent } = view.calibration ?? {};
  const quantiles = absent && !evidenceIn(row, view, 0)?.line.neighbours.length ? absent : present;
  if (!quantiles) return normalReach(level);
  // The largest held-out error is too noisy to use, so the far tail is scaled from the quantile before it.
  const last = quantiles.length - 2;
  const place = clamp(level * (last + 1), 0, last);
  const below = Math.floor(place);
  const reach = quantiles[below] + (place - below) * (quantiles[below + 1] - quantiles[below]);
  return place < last ? reach : (reach * normalReach(level)) / normalReach(last / (last + 1));
}

/**
 * The variance of u·v + offsets for one row against `count` columns, whose means and variances lie at
 * the given addresses: vᵀ C v + Σ_k E[u_k²] · var(v_k), with the row's whole covariance C.
 */
export function signalVariances(
  workspace: Workspace,
  fitted: Fitted,
  view: FittedView,
  row: Subject,
  covariance: Float32Array,
  columns: { means: number; variances: number; count: number },
): Float32Array {
  const [own, across] = view.ends;
  const width = padded(fitted.sets[across.set].size);
  const form = new Float32Array(width * width);
  const [linear, spread] = [new Float32Array(width), new Float32Array(width)];
  own.coordinates.forEach((a, k) => {
    const target = across.coordinates[k];
    for (let n = 0; n < own.coordinates.length; n++)
      form[target * width + across.coordinates[n]] = covarianceAt(covariance, a, own.coordinates[n]);
    spread[target] = row.mean[a] ** 2 + covarianceAt(covariance, a, a);
    if (own.offset >= 0) linear[target] = 2 * covarianceAt(covariance, a, own.offset);
  });
  if (across.offset >= 0) spread[across.offset] = 1;
  const constant = own.offset < 0 ? 0 : covarianceAt(covariance, own.offset, own.offset);
  return workspace.scoped(() => {
    const [out, scratch] = [workspace.allocate(4 * columns.count), workspace.allocate(4 * width)];
    const terms = [workspace.putFloats(form), workspace.putFloats(linear), workspace.putFloats(spread)] as const;
    workspace.kernels.quadraticForms(
      columns.means,
      columns.variances,
      4 * width,
      columns.count,
      ...terms,
      out,
      scratch,
    );
    return workspace.floats(out, columns.count).map((variance) => Math.max(variance + constant, 0));
  });
}
