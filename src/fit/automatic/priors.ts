// Learns each set's prior from its posterior: a ridge per coordinate, and the mean's regression.
import { clamp, range, sum } from "../../arrays.js";
import { RIDGE_OFF } from "../../engine/records.js";
import type { Workspace } from "../../engine/workspace.js";
import { crossProduct } from "../../linalg/dense.js";
import { observationOf } from "../../observe/kinds.js";
import { type Posterior, type PosteriorSet, updatePriorMeans } from "./posterior.js";

const PRIORS = {
  /** The most that a ridge changes in one sweep, as a multiple. */
  largestStep: 4,
  /** The data's share in a coordinate below which its ridge stops rising, so that a factor can come back. */
  leastDetermined: 0.06,
  /** The range of a learned ridge, within which float32 can solve the systems. */
  leastRidge: 1e-6,
  mostRidge: 1e8,
  /** The ridge of the regression on the pattern is pooled with this many coefficients of the typical size. */
  pooledCoefficients: 20,
  typicalCoefficient: 0.1,
} as const;

/** Sums over a set's entities, for one coordinate. See `sumMoments` in assembly/moments.ts. */
export interface Moments {
  /** Σ (mean − prior mean)² */
  squaredDeviations: number;
  /** MacKay's number of well-determined parameters: Σ (1 − posterior variance / prior variance). */
  determined: number;
  /** The mean of E[value²]. */
  secondMoment: number;
  /** The log evidence for this coordinate against holding it at zero, given all the others. */
  evidence: number;
  /** The Kullback–Leibler divergence of the posterior from the prior. */
  divergence: number;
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
      const [squaredDeviations, determined, logVarianceRatio, signal, squares, varianceSum] = range(6).map(
        (row) => sums[row * width + k],
      );
      const divergence = ridge[k] >= RIDGE_OFF ? 0 : (ridge[k] * squaredDeviations - determined + logVarianceRatio) / 2;
      return {
        squaredDeviations,
        determined,
        secondMoment: (squares + varianceSum) / Math.max(means.rows, 1),
        evidence: (signal - logVarianceRatio) / 2,
        divergence,
      };
    });
  });
}

/** What a coordinate's regression costs in the bound: Σ (coefficient ridge · β² + ln(prior variance / posterior variance)) / 2. */
export function regressionDivergence({ regression, ridge }: PosteriorSet, k: number): number {
  if (!regression?.coefficients.some((row) => row[k] !== 0)) return 0;
  const { features, coefficients, coefficientRidge } = regression;
  const term = (squaredLength: number, c: number) =>
    coefficientRidge[k] * coefficients[c][k] ** 2 + Math.log1p((ridge[k] * squaredLength) / coefficientRidge[k]);
  return sum(features.squaredLengths.map(term)) / 2;
}

/** The coordinates of a set whose priors are not learned as the others' are. */
export interface Exemptions {
  fixedRidges: number[];
  unregressed: number[];
}

/**
 * The offsets of tables' columns keep their ridge. The factors of an implicit view get no prior mean from
 * the pattern of a twin, which may be the very cells that they are fitted to.
 */
export function exemptionsOf({ graph, views, rank }: Posterior, set: number): Exemptions {
  const sides = graph.sides[set];
  const tables = sides.filter(({ view, side }) => side === 1 && observationOf(views[view]).hasVariables);
  const implicit = sides.filter(({ view }) => views[view].hasTwin && observationOf(views[view]).absentIsZero);
  return {
    fixedRidges: tables.map(({ view }) => views[view].placements[1].offset),
    unregressed: range(rank).filter((k) => implicit.some(({ view }) => views[view].factorScales?.[k])),
  };
}

/** Refits the coefficients and their ridge, except that `unregressed` coordinates get none. Returns the degrees of freedom used. */
export function regress(workspace: Workspace, set: PosteriorSet, unregressed: readonly number[]): number[] {
  const { regression, ridge } = set;
  if (!regression) return Array.from(ridge, () => 0);
  const { features, coefficients, coefficientRidge } = regression;
  const products = crossProduct(workspace, features.values, set.means);
  const freedoms = Array.from(ridge, (precision, k) => {
    let [freedom, squares] = [0, 0];
    const isOff = precision >= RIDGE_OFF || unregressed.includes(k);
    features.squaredLengths.forEach((squaredLength, c) => {
      const variance = isOff ? 0 : 1 / (precision * squaredLength + coefficientRidge[k]);
      coefficients[c][k] = variance * precision * products[c][k];
      freedom += variance * precision * squaredLength;
      squares += coefficients[c][k] ** 2;
    });
    coefficientRidge[k] = clamp(
      (freedom + PRIORS.pooledCoefficients) / (squares + PRIORS.pooledCoefficients * PRIORS.typicalCoefficient ** 2),
      coefficientRidge[k] / PRIORS.largestStep,
      coefficientRidge[k] * PRIORS.largestStep,
    );
    return freedom;
  });
  updatePriorMeans(workspace, set);
  return freedoms;
}

/**
 * MacKay's fixed point, ridge = determined / Σ deviation², which has the solutions of the variational
 * update but reaches them in far fewer sweeps. A ridge stops rising while the data still have
 * a small say, so that a factor can come back in a view.
 */
export function updatePrior(workspace: Workspace, set: PosteriorSet, { fixedRidges, unregressed }: Exemptions): void {
  const freedoms = regress(workspace, set, unregressed);
  const count = set.means.rows;
  momentsOf(workspace, set).forEach(({ squaredDeviations, determined }, k) => {
    const ridge = set.ridge[k];
    if (ridge >= RIDGE_OFF || fixedRidges.includes(k) || !(determined > 0)) return;
    const wanted = determined / (squaredDeviations + freedoms[k] / ridge + 1e-12);
    const most = ridge * clamp(determined / count / PRIORS.leastDetermined, 1, PRIORS.largestStep);
    set.ridge[k] = clamp(clamp(wanted, ridge / PRIORS.largestStep, most), PRIORS.leastRidge, PRIORS.mostRidge);
  });
}

/** Gives each factor one prior variance in all the linked sets of a colour: the mean of theirs. */
export function tieRidges({ graph, sets, rank }: Posterior): void {
  const groupOf = (set: number) => 2 * graph.components[set] + graph.colours[set];
  for (const group of new Set(range(sets.length).map(groupOf))) {
    const tied = sets.filter((_, set) => groupOf(set) === group);
    for (let k = 0; k < rank; k++) {
      const pooled =
        sum(tied.map(({ means }) => means.rows)) / sum(tied.map(({ means, ridge }) => means.rows / ridge[k]));
      for (const { ridge } of tied) ridge[k] = pooled;
    }
  }
}
