// The automatic fit: variational Bayes with the half-step of the fixed-rank fit. docs/method.md explains the stages.
import { sum } from "../../arrays.js";
import type { Random } from "../../random.js";
import type { Pattern } from "../fitted.js";
import { type Gradient, halfStep } from "../half-step.js";
import { cellCount, type Problem } from "../problem.js";
import type { Tracker } from "../progress.js";
import { triangleSize } from "../state.js";
import { grow } from "./growth.js";
import { patternFeatures } from "./pattern.js";
import { addCovariances, emptyPosterior, type Posterior } from "./posterior.js";
import { prune, switchOff } from "./pruning.js";
import { rotate } from "./rotation.js";
import { type SweepStyle, sweep } from "./sweep.js";
import { T } from "./tune.js";

export interface AutomaticPlan {
  offsets: boolean;
  maxFactors: number;
  tolerance: number;
}

/** Below this many cells, whole covariances are cheap enough for the search too. */
const SMALL_CELLS = 50_000;
/** Above this many cells, ratings do as well with diagonal variances. Tables do not. */
const LARGE_CELLS = 300_000;
const MOST_COVARIANCE_BYTES = 2 ** 28;
const MOST_COVARIANCE_WORK = 2e10;

/** Sweeps kept back for `settle` and `conclude`. */
const RESERVE = 10;

export function isLarge({ dataset }: Pick<Problem, "dataset">): boolean {
  return sum(dataset.views.map(({ kind, columns }) => (kind === "table" ? columns.length / 10 : columns.length))) > LARGE_CELLS;
}

export class AutomaticFit {
  #problem: Problem;
  readonly #gradient: Gradient = { gradientSteps: T("cg", 3), tolerance: T("cgtol", 0) };
  capped = false;
  converged = false;

  private constructor(
    problem: Problem,
    readonly posterior: Posterior,
    readonly plan: AutomaticPlan,
    readonly tracker: Tracker,
  ) {
    this.#problem = problem;
  }

  /** `known` gives each view's patterns from an earlier model. */
  static async create(problem: Problem, plan: AutomaticPlan, tracker: Tracker, random: Random, known?: (view: number) => Pattern[]): Promise<AutomaticFit> {
    const posterior = emptyPosterior(problem, await patternFeatures(problem, random, known), plan.offsets);
    problem.dataset.views.forEach(({ kind }, view) => {
      const state = posterior.views[view];
      if (kind === "table") state.columnPrecisions = Float32Array.from(problem.units[view].scales, (scale) => Number(scale > 0));
      if (kind === "implicit") state.precision = T("tau", 30);
    });
    return new AutomaticFit(problem, posterior, plan, tracker);
  }

  /** Goes on with other cells of the same views. They must have been laid out before this fit was created. */
  use(problem: Problem): void {
    this.#problem = problem;
  }

  get #whole(): boolean {
    return this.posterior.sets[0].covariances !== undefined;
  }

  async #sweep(stage: SweepStyle["stage"], optimism = 1): Promise<number> {
    if (this.tracker.left <= 0) return this.tracker.objective;
    return sweep(this.#problem, this.posterior, this.tracker, { stage, optimism, gradient: this.#whole ? undefined : this.#gradient });
  }

  #addCovariancesIfAffordable(): void {
    const entries = triangleSize(this.posterior.rank + 1);
    const entities = sum(this.posterior.sets.map(({ means }) => means.rows));
    if (isLarge(this.#problem) || 4 * entries * entities > MOST_COVARIANCE_BYTES || entries * cellCount(this.#problem) > MOST_COVARIANCE_WORK) return;
    if (T("full", 1)) addCovariances(this.#problem, this.posterior);
  }

  /** Adds factors in rounds, for as long as a fair part of each round survives. */
  async search(random: Random): Promise<void> {
    const { posterior, plan, tracker } = this;
    const problem = this.#problem;
    if (cellCount(problem) <= SMALL_CELLS) this.#addCovariancesIfAffordable();
    // Variational Bayes lets weak factors die while the noise is still overstated, and diagonal variances overstate it more.
    const hasTable = problem.dataset.views.some(({ kind }) => kind === "table");
    const optimism = this.#whole || !hasTable ? T("opt0", 1.1) : T("opt", 1.25);
    await this.#sweep("start");
    await this.#sweep("start");
    for (let growing = true; growing && (tracker.left > RESERVE || tracker.sweeps <= 2); ) {
      const before = posterior.rank;
      const room = plan.maxFactors - before;
      const added = await grow(problem, posterior, Math.min(Math.max(T("batch", 16), Math.ceil(before / 2)), room), random);
      if (added === 0) break;
      for (let count = 0; count < T("settle", 5); count++) {
        await this.#sweep("start", optimism);
        if (count % 2 === 1) rotate(problem, posterior, T("rp", 3));
      }
      prune(problem, posterior, T("worth0", 0.6));
      this.capped = posterior.rank === plan.maxFactors;
      growing = !this.capped && posterior.rank - before >= Math.max(1, added * T("yield", 0.5));
    }
  }

  /** Sweeps until the bound settles, rotating and pruning on the way. Then decides where each factor is off. */
  async settle(): Promise<void> {
    const { posterior, plan, tracker } = this;
    const problem = this.#problem;
    this.#addCovariancesIfAffordable();
    const least = cellCount(problem) <= SMALL_CELLS ? T("least", 7) : 1;
    for (let round = 1, before = Infinity; !this.converged && tracker.left > RESERVE / 2; round++) {
      await this.#sweep("fit", T("opt1", 1));
      rotate(problem, posterior, T("rp", 3));
      await this.#sweep("fit", T("opt1", 1));
      const objective = await this.#sweep("fit", T("opt1", 1));
      prune(problem, posterior, round >= least ? T("worth", 0.85) : T("worth0", 0.6));
      this.converged = round >= least && before - objective <= 3 * plan.tolerance;
      before = objective;
    }
    this.capped &&= posterior.rank >= 0.9 * plan.maxFactors;
    switchOff(problem, posterior);
  }

  /** Sweeps on from a posterior that is already close, such as an earlier model's. */
  async resume(): Promise<void> {
    this.#addCovariancesIfAffordable();
    for (let before = Infinity; !this.converged && this.tracker.left > 1; ) {
      const objective = await this.#sweep("fit");
      this.converged = before - objective <= this.plan.tolerance;
      before = objective;
    }
  }

  /** The last sweeps use only what a model keeps, so that folding a training entity in again reproduces it. */
  async conclude(): Promise<void> {
    const { posterior, tracker } = this;
    const problem = this.#problem;
    const exact = this.#whole;
    if (exact && tracker.left > 1) await this.#sweep("fit");
    for (const set of posterior.sets) set.covariances = undefined;
    if (tracker.left > 0) await sweep(problem, posterior, tracker, { stage: "fit", optimism: 1, frozen: true, gradient: exact ? undefined : this.#gradient });
    if (!exact || problem.dataset.views[0].sets[0] !== posterior.colours.lastIndexOf(0)) await halfStep(problem, posterior, problem.dataset.views[0].sets[0]);
  }
}
