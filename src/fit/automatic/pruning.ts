import { clamp, range, sum } from "../../arrays.js";
import { RIDGE_OFF } from "../../engine/records.js";
import type { Workspace } from "../../engine/workspace.js";
import { setColumn } from "../../linalg/dense.js";
import { observationOf } from "../../observe/kinds.js";
import { scaleEvidence } from "./factor-scales.js";
import type { Posterior } from "./posterior.js";
import { momentsOf, regressionDivergence } from "./priors.js";
import { selectFactors } from "./remap.js";

/** A factor's gain ratio is its gain in expected log-likelihood over its cost in divergence. Above 1, it raises the bound. */
export const PRUNING = {
  /** The ratio that keeps a factor while the fit is still moving. */
  earlyRatio: 0.6,
  /** The ratio that keeps it in the end. The best factor of pure noise reaches about 0.75. */
  finalRatio: 0.85,
  /** The same in tables whose signal runs on into the noise. Those also keep every factor on in every view. */
  weakRatio: 0.7,
  /** A factor at this ratio is clear. Weak factors help beside clear ones, but without any the data are taken for noise. */
  clearRatio: 1.1,
  /** A factor at this ratio is supported: noise does not reach it, even while the fit is still moving. */
  supportedRatio: 1.25,
  /** Below this ratio, a supported factor is faint. */
  strongRatio: 3,
  /** What learning a factor's ridge in one set costs, in nats. */
  ridgeCost: 1,
  /** The evidence that keeps a factor active in a set or a view, in nats: about three standard deviations. */
  leastEvidence: 5,
} as const;

/**
 * What each factor adds to the expected log-likelihood, over what it costs in divergence from the priors. A weak factor
 * costs the same in both colours. What the dearer colour costs beyond that is taken off both, or a narrow matrix would bring every ratio near 1.
 */
function gainRatios(workspace: Workspace, { graph, sets, views, rank }: Posterior): number[] {
  const moments = sets.map((set) => momentsOf(workspace, set));
  // Weak factors that live on the pattern help predictions, so they are let off its cost. On a cycle,
  // where rotations cannot merge them, they would pile up.
  const chargesRegressions = graph.onCycle.includes(true);
  const isMeasured = views.every((view) => observationOf(view).isMeasured);
  return range(rank).map((k) => {
    const divergence = sum(moments.map((own) => own[k].divergence));
    // Evidence plus divergence is a set's gain in likelihood, and every view is counted by two sets.
    const gain = (sum(moments.map((own) => own[k].evidence)) + divergence) / 2;
    const regressions = chargesRegressions ? sum(sets.map((set) => regressionDivergence(set, k))) : 0;
    // A set in which the factor is off pays nothing, and one in which it fits by chance earns nothing.
    const ridges = sum(moments.map((own) => clamp(own[k].evidence, 0, PRUNING.ridgeCost)));
    const fixedCost = regressions + Math.max(ridges, 2 * PRUNING.ridgeCost);
    if (!isMeasured) return gain / (divergence + fixedCost);
    const inColour = (colour: number) =>
      sum(moments.map((own, set) => (graph.colours[set] === colour ? own[k].divergence : 0)));
    return 1 + (gain - divergence - fixedCost) / (2 * Math.min(inColour(0), inColour(1)) + fixedCost);
  });
}

/** Drops the factors whose gain ratio is below `least`. */
export function prune(workspace: Workspace, posterior: Posterior, least: number): void {
  const ratios = gainRatios(workspace, posterior);
  const kept = range(posterior.rank).filter((k) => ratios[k] >= least);
  if (kept.length < posterior.rank) selectFactors(workspace, posterior, kept);
}

/** The factors that clearly raise the bound, those that stand out from noise, and those that do so only just. */
export function gradeFactors(
  workspace: Workspace,
  posterior: Posterior,
): { clear: number[]; supported: number[]; faint: number[] } {
  const ratios = gainRatios(workspace, posterior);
  const reaching = (least: number) => range(posterior.rank).filter((k) => ratios[k] >= least);
  const supported = reaching(PRUNING.supportedRatio);
  return {
    clear: reaching(PRUNING.clearRatio),
    supported,
    faint: supported.filter((k) => ratios[k] < PRUNING.strongRatio),
  };
}

/** Holds a factor at zero in each set, and each view with scales, that has too little evidence for it. */
export function switchOff(workspace: Workspace, { sets, views, rank }: Posterior): void {
  const weak = (evidence: (factor: number) => number) =>
    range(rank).filter((k) => !(evidence(k) >= PRUNING.leastEvidence));
  for (const set of sets) {
    const moments = momentsOf(workspace, set);
    for (const k of weak((factor) => moments[factor].evidence)) {
      set.ridge[k] = RIDGE_OFF;
      for (const row of set.regression?.coefficients ?? []) row[k] = 0;
      for (const dense of [set.means, set.variances, set.priorMeans])
        if (dense) setColumn(workspace, dense, k, () => 0);
    }
  }
  for (const view of views)
    for (const k of weak((factor) => scaleEvidence(view, factor))) view.factorScales?.fill(0, k, k + 1);
}
