// Learns each set's prior from its posterior: a ridge per coordinate, and the mean's regression.
import { clamp, range } from "../../arrays.js";
import { crossProduct } from "../../engine/dense.js";
import { RIDGE_OFF } from "../../engine/records.js";
import type { Workspace } from "../../engine/workspace.js";
import { type PosteriorSet, updatePriorMeans } from "./posterior.js";

/** The most that a ridge changes in one sweep. */
const STEP = 4;

/** The data's share in a coordinate below which its ridge stops rising. */
const LEAST_DETERMINED = 0.06;

/** The regression's ridge is pooled with this many coefficients of a typical size. */
const SHRINK_WEIGHT = 20;
const TYPICAL_COEFFICIENT = 0.1;

/** Sums over a set's entities, for one coordinate. See `sumMoments` in assembly/moments.ts. */
export interface Moments {
  /** Σ (mean − prior mean)² */
  gaps: number;
  /** The number of entities' worth that the data determine. */
  determined: number;
  /** The mean of E[value²]. */
  power: number;
  /** The log evidence for this coordinate against holding it at zero, given all the others. */
  evidence: number;
  /** The divergence of the posterior from the prior: what the coordinate costs. */
  cost: number;
}

export function momentsOf(workspace: Workspace, { means, variances, priorMeans, ridge }: PosteriorSet): Moments[] {
  return workspace.scoped(() => {
    const width = means.stride / 4;
    const [ridges, out] = [workspace.putFloats(ridge), workspace.allocate(6 * 8 * width)];
    workspace.kernels.sumMoments(
      means.address,
      variances.address,
      priorMeans?.address ?? 0,
      ridges,
      means.stride,
      means.rows,
      out,
    );
    const sums = workspace.doubles(out, 6 * width);
    return range(means.columns).map((k) => {
      const [gaps, determined, narrowing, signal, squares, spread] = range(6).map((row) => sums[row * width + k]);
      const cost = ridge[k] >= RIDGE_OFF ? 0 : (ridge[k] * gaps - determined + narrowing) / 2;
      return {
        gaps,
        determined,
        power: (squares + spread) / Math.max(means.rows, 1),
        evidence: (signal - narrowing) / 2,
        cost,
      };
    });
  });
}

/** Refits the coefficients and their ridge. Returns the degrees of freedom used, by coordinate. */
export function regress(workspace: Workspace, set: PosteriorSet): number[] {
  const { regression, ridge } = set;
  if (!regression) return Array.from(ridge, () => 0);
  const { features, coefficients, shrink } = regression;
  const products = crossProduct(workspace, features.values, set.means);
  const freedoms = Array.from(ridge, (precision, k) => {
    let [freedom, squares] = [0, 0];
    features.strengths.forEach((strength, c) => {
      const variance = precision >= RIDGE_OFF ? 0 : 1 / (precision * strength + shrink[k]);
      coefficients[c][k] = variance * precision * products[c][k];
      freedom += variance * precision * strength;
      squares += coefficients[c][k] ** 2;
    });
    shrink[k] = clamp(
      (freedom + SHRINK_WEIGHT) / (squares + SHRINK_WEIGHT * TYPICAL_COEFFICIENT ** 2),
      shrink[k] / STEP,
      shrink[k] * STEP,
    );
    return freedom;
  });
  updatePriorMeans(workspace, set);
  return freedoms;
}

/**
 * MacKay's fixed point, ridge = determined / Σ gap², which has the solutions of the variational
 * update but reaches them in far fewer sweeps. A ridge stops rising while the data still have
 * a small say, so that a factor can come back in a view.
 */
export function updatePrior(workspace: Workspace, set: PosteriorSet, fixedCoordinates: readonly number[]): void {
  const freedoms = regress(workspace, set);
  const count = set.means.rows;
  momentsOf(workspace, set).forEach(({ gaps, determined }, k) => {
    const ridge = set.ridge[k];
    if (ridge >= RIDGE_OFF || fixedCoordinates.includes(k) || !(determined > 0)) return;
    const wanted = determined / (gaps + freedoms[k] / ridge + 1e-12);
    const most = ridge * clamp(determined / count / LEAST_DETERMINED, 1, STEP);
    set.ridge[k] = clamp(clamp(wanted, ridge / STEP, most), 1e-6, 1e8);
  });
}
