import { range, sum } from "../../arrays.js";
import { setColumn } from "../../engine/dense.js";
import { RIDGE_OFF } from "../../engine/records.js";
import type { Problem } from "../problem.js";
import { type Posterior, selectFactors } from "./posterior.js";
import { momentsOf } from "./priors.js";

/** What learning a factor's ridges costs, in nats. */
const RIDGE_COST = 2;

/** In nats: about three standard deviations. */
const LEAST_EVIDENCE = 5;

/**
 * What each factor adds to the expected log-likelihood, over what it costs in divergence from the
 * priors. Above 1 it raises the evidence bound. The best factor of pure noise reaches about 0.75.
 */
function worth({ workspace }: Problem, { sets, rank }: Posterior): number[] {
  const moments = sets.map((set) => momentsOf(workspace, set));
  return range(rank).map((k) => {
    const cost = sum(moments.map((own) => own[k].cost));
    // Evidence plus cost is a set's gain in likelihood, and every view is counted by two sets.
    const gain = (sum(moments.map((own) => own[k].evidence)) + cost) / 2;
    return gain / (cost + RIDGE_COST);
  });
}

/** Drops the factors worth less than `least`. Returns how many. */
export function prune(problem: Problem, posterior: Posterior, least: number): number {
  const worths = worth(problem, posterior);
  const kept = range(posterior.rank).filter((k) => worths[k] >= least);
  const dropped = posterior.rank - kept.length;
  if (dropped > 0) selectFactors(problem, posterior, kept);
  return dropped;
}

/** How many factors clearly raise the bound. */
export function countClear(problem: Problem, posterior: Posterior): number {
  return worth(problem, posterior).filter((value) => value >= 1.1).length;
}

/** Weak factors help beside strong ones, but when none clearly raises the bound, the data are taken for noise. */
export function dropIfAllWeak(problem: Problem, posterior: Posterior): void {
  if (countClear(problem, posterior) === 0) selectFactors(problem, posterior, []);
}

/** Holds a factor at zero in each set that has too little evidence for it, which turns it off in that set's views. */
export function switchOff(problem: Problem, posterior: Posterior): void {
  const { workspace } = problem;
  for (const set of posterior.sets) {
    const moments = momentsOf(workspace, set);
    for (const k of range(posterior.rank).filter((factor) => !(moments[factor].evidence >= LEAST_EVIDENCE))) {
      set.ridge[k] = RIDGE_OFF;
      for (const row of set.regression?.coefficients ?? []) row[k] = 0;
      for (const dense of [set.means, set.variances, set.priorMeans])
        if (dense) setColumn(workspace, dense, k, () => 0);
    }
  }
}
