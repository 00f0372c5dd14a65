// The automatic fit: variational Bayes with the same half-step as the fixed-rank fit.
import { range, sum } from "../../arrays.js";
import type { Random } from "../../random.js";
import { type Gradient, halfStep } from "../half-step.js";
import { cellCount, type Problem } from "../problem.js";
import type { Tracker } from "../progress.js";
import { grow } from "./growth.js";
import { firstColumnPrecisions, updateNoise } from "./noise.js";
import { patternFeatures } from "./pattern.js";
import { addCovariances, emptyPosterior, type Posterior } from "./posterior.js";
import { momentsOf, updatePrior } from "./priors.js";
import { prune, switchOff } from "./pruning.js";
import { rotate } from "./rotation.js";
import { T } from "./tune.js";

export interface AutomaticPlan {
  offsets: boolean;
  maxFactors: number;
  tolerance: number;
}

export class AutomaticFit {
  gradient?: Gradient;
  constructor(
    readonly problem: Problem,
    readonly posterior: Posterior,
    readonly tracker: Tracker,
  ) {}

  async sweep(stage: "start" | "fit", learn = true): Promise<number> {
    const { problem, posterior } = this;
    const { colours, sets, views } = posterior;
    let [bound, error] = [0, 0];
    for (const set of range(sets.length).sort((a, b) => colours[b] - colours[a])) {
      const measured = problem.meeting[set].filter(({ side }) => side === 1);
      const errors = await halfStep(problem, posterior, set, this.gradient, measured);
      measured.forEach(({ view }, index) => {
        if (learn) bound += updateNoise(problem, view, views[view], errors[index], stage === 'start');
        error += sum(errors[index]);
      });
      const tableOffsets = measured.filter(({ view }) => views[view].columnPrecisions).map(({ view }) => views[view].ends[1].offset);
      if (learn) updatePrior(problem.workspace, sets[set], tableOffsets);
      bound -= sum(momentsOf(problem.workspace, sets[set]).map(({ cost }) => cost));
    }
    const cells = Math.max(cellCount(problem), 1);
    await this.tracker.record({ stage, factors: posterior.rank, error: Math.sqrt(error / cells), objective: -bound / cells });
    return -bound / cells;
  }
}

export async function fitAutomatic(problem: Problem, plan: AutomaticPlan, tracker: Tracker, random: Random): Promise<{ state: Posterior; converged: boolean }> {
  const posterior = emptyPosterior(problem, T("pattern", 1) ? await patternFeatures(problem, random) : [], plan.offsets);
  posterior.views.forEach((state, view) => {
    if (problem.dataset.views[view].kind === "table") state.columnPrecisions = firstColumnPrecisions(problem, view);
    if (problem.dataset.views[view].kind === "implicit") state.precision = T("tau", 1);
  });
  const run = new AutomaticFit(problem, posterior, tracker);
  if (T("cg", 0)) run.gradient = { gradientSteps: T("cg", 0), tolerance: 0 };
  if (T("full", 1) === 1) addCovariances(problem, posterior);
  await run.sweep("start");
  await run.sweep("start");
  for (let round = 0; round < T("rounds", 8); round++) {
    const before = posterior.rank;
    const added = await grow(problem, posterior, Math.min(Math.max(T("batch", 16), Math.ceil(before / 2)), plan.maxFactors - before), random);
    if (added === 0) break;
    for (let sweep = 0; sweep < T("settle", 6); sweep++) {
      await run.sweep("start");
      if (sweep % 2 === 1 && T("rot", 1)) rotate(problem, posterior, T("rp", 3));
    }
    await run.sweep("start");
    prune(problem, posterior, T("worth0", 0.6));
    if (posterior.rank - before < Math.max(1, added * T("yield", 0.25))) break;
  }
  run.gradient = T("full", 1) ? undefined : run.gradient;
  if (T("full", 1) === 2) addCovariances(problem, posterior);
  for (let sweep = 0; sweep < T("polish", 21); sweep++) {
    await run.sweep("fit");
    if (sweep % 3 === 2) prune(problem, posterior, T("worth0", 0.6));
    if (sweep % 3 === 0 && T("rot", 1)) rotate(problem, posterior, T("rp", 3));
  }
  prune(problem, posterior, T("worth", 0.85));
  await run.sweep("fit");
  await run.sweep("fit");
  switchOff(problem, posterior);
  for (let sweep = 0; sweep < T("last", 3); sweep++) await run.sweep("fit");
  for (const set of posterior.sets) set.covariances = undefined;
  run.gradient = undefined;
  for (let sweep = 0; sweep < T("kept", 0); sweep++) await run.sweep("fit", false);
  if (T("final", 1)) await halfStep(problem, posterior, problem.dataset.views[0].sets[0]);
  return { state: posterior, converged: true };
}
