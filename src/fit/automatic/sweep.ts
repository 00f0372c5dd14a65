import { range, sum } from "../../arrays.js";
import type { ViewKind } from "../../data/matrix.js";
import { type Gradient, halfStep } from "../half-step.js";
import { cellCount, type Problem } from "../problem.js";
import type { Tracker } from "../progress.js";
import { updateNoise } from "./noise.js";
import type { Posterior } from "./posterior.js";
import { momentsOf, updatePrior } from "./priors.js";
import { isLarge } from "./size.js";

export interface SweepStyle {
  stage: "start" | "fit";
  gradient?: Gradient;
  /** Leaves the noise and the priors as they are. */
  frozen?: boolean;
}

/**
 * Variational Bayes lets weak factors die while the noise is still overstated, and diagonal variances
 * overstate a table's noise more. So during the search, the noise is taken as this many times smaller.
 */
function optimism({ stage, gradient }: SweepStyle, kind: ViewKind): number {
  return stage === "fit" ? 1 : gradient && kind === "table" ? 1.25 : 1.1;
}

/** Solves every set and learns the noise and the priors. Returns the negative evidence bound per cell. */
export async function sweep(
  problem: Problem,
  posterior: Posterior,
  tracker: Tracker,
  style: SweepStyle,
): Promise<number> {
  const { workspace, meeting, dataset } = problem;
  const { colours, sets, views } = posterior;
  let [bound, error, total] = [0, 0, 0];
  for (const set of range(sets.length).sort((a, b) => colours[b] - colours[a])) {
    const measured = meeting[set].filter(({ side }) => side === 1);
    const errors = await halfStep(problem, posterior, set, style.gradient, measured);
    measured.forEach(({ view }, index) => {
      const state = style.frozen ? structuredClone(views[view]) : views[view];
      bound += updateNoise(
        problem,
        view,
        state,
        errors[index],
        posterior.rank === 0 || isLarge(problem) ? 1 : optimism(style, dataset.views[view].kind),
      );
      error += sum(errors[index]) * problem.errorScales[view];
      total += dataset.views[view].columns.length;
    });
    // A table's columns are centred already, so what their offsets could teach a prior is misleading.
    const tableOffsets = measured
      .filter(({ view }) => dataset.views[view].kind === "table")
      .map(({ view }) => views[view].ends[1].offset);
    if (!style.frozen) updatePrior(workspace, sets[set], tableOffsets);
    bound -= sum(momentsOf(workspace, sets[set]).map(({ cost }) => cost));
  }
  const objective = -bound / Math.max(cellCount(problem), 1);
  await tracker.record({
    stage: style.stage,
    factors: posterior.rank,
    error: Math.sqrt(Math.max(error, 0) / (total || 1)),
    objective,
  });
  return objective;
}
