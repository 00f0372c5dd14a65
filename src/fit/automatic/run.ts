// The automatic fit: variational Bayes with the half-step of the fixed-rank fit. docs/method.md explains the stages.
import type { Random } from "../../random.js";
import type { Pattern } from "../fitted.js";
import { type Gradient, halfStep } from "../half-step.js";
import type { Problem } from "../problem.js";
import type { Tracker } from "../progress.js";
import { grow } from "./growth.js";
import { implicitPrecision } from "./noise.js";
import { patternFeatures } from "./pattern.js";
import { addCovariances, dropCovariances, emptyPosterior, type Posterior } from "./posterior.js";
import { countClear, dropIfAllWeak, prune, switchOff } from "./pruning.js";
import { rotate } from "./rotation.js";
import { affordsCovariances, hasManyFactors, isLarge, isRich, isSmall, leastRounds, ROUND_FACTORS } from "./size.js";
import { type SweepStyle, sweep } from "./sweep.js";

export interface AutomaticPlan {
  offsets: boolean;
  maxFactors: number;
  tolerance: number;
}

/** The sweeps that a round of the search gives its new factors. */
const ROUND_SWEEPS = 5;

/** The worth that keeps a factor while the fit is still moving, and in the end. See `worth` in pruning.ts. */
const EARLY_WORTH = 0.6;
const FINAL_WORTH = 0.85;

/** Sweeps that the search leaves for the stages after it. */
const RESERVE = 10;

export class AutomaticFit {
  #problem: Problem;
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
  static async create(
    problem: Problem,
    plan: AutomaticPlan,
    tracker: Tracker,
    random: Random,
    known?: (view: number) => Pattern[],
  ): Promise<AutomaticFit> {
    const posterior = emptyPosterior(problem, await patternFeatures(problem, random, known), plan.offsets);
    problem.dataset.views.forEach(({ kind }, view) => {
      const state = posterior.views[view];
      if (kind === "table")
        state.columnPrecisions = Float32Array.from(problem.units[view].scales, (scale) => Number(scale > 0));
      if (kind === "implicit") state.precision = implicitPrecision(problem, view);
    });
    return new AutomaticFit(problem, posterior, plan, tracker);
  }

  /** Goes on with other cells of the same views. They must have been laid out before this fit was created. */
  use(problem: Problem): this {
    this.#problem = problem;
    return this;
  }

  get #whole(): boolean {
    return this.posterior.sets[0].covariances !== undefined;
  }

  get #gradient(): Gradient {
    return { gradientSteps: isRich(this.#problem) ? 1 : 2, tolerance: 0 };
  }

  async #sweep(stage: SweepStyle["stage"]): Promise<number> {
    if (this.tracker.left <= 0) return this.tracker.objective;
    return sweep(this.#problem, this.posterior, this.tracker, {
      stage,
      gradient: this.#whole ? undefined : this.#gradient,
    });
  }

  #addCovariancesIfAffordable(): void {
    const { posterior } = this;
    if (affordsCovariances(this.#problem, posterior.rank)) addCovariances(this.#problem, posterior);
    posterior.manyFactors = hasManyFactors(this.#problem, posterior.rank);
  }

  /** Adds factors, lets them find their place, and drops those that do not. Returns how many were tried. */
  async #round(most: number, implicit: boolean, random: Random): Promise<number> {
    const rank = this.posterior.rank + most;
    if (isSmall(this.#problem) && !implicit && affordsCovariances(this.#problem, rank))
      addCovariances(this.#problem, this.posterior);
    else dropCovariances(this.posterior);
    const added = await grow(this.#problem, this.posterior, most, implicit, random);
    this.capped = this.posterior.rank === this.plan.maxFactors;
    for (let count = 0; added > 0 && count < ROUND_SWEEPS; count++) {
      await this.#sweep("start");
      if (count % 2 === 1) rotate(this.#problem, this.posterior);
    }
    prune(this.#problem, this.posterior, EARLY_WORTH);
    return added;
  }

  /** Adds factors in rounds, for as long as half of each round survives, or most of it where sweeps are dear. */
  async #search(random: Random): Promise<void> {
    const { posterior, plan, tracker } = this;
    const problem = this.#problem;
    await this.#sweep("start");
    if (!isLarge(problem)) await this.#sweep("start");
    const implicit = problem.dataset.views.map(({ kind }) => kind === "implicit");
    // Implicit views have no noise level to stop at, so they get their factors at once and leave room for the others.
    if (implicit.includes(true))
      await this.#round(Math.ceil(plan.maxFactors * (implicit.includes(false) ? 2 / 3 : 1)), true, random);
    for (let growing = implicit.includes(false); growing && (tracker.left > RESERVE || tracker.sweeps <= 2); ) {
      const before = posterior.rank;
      const room = plan.maxFactors - before;
      const added = await this.#round(Math.min(Math.max(ROUND_FACTORS, Math.ceil(before / 2)), room), false, random);
      const [gained, share] = isLarge(problem)
        ? [countClear(problem, posterior) - before, 0.8]
        : [posterior.rank - before, 0.5];
      growing = added < room && gained >= Math.max(1, share * added);
    }
  }

  /** Sweeps until the bound settles, rotating and pruning on the way. Then decides where each factor is off. */
  async #settle(): Promise<void> {
    const { posterior, plan, tracker } = this;
    const problem = this.#problem;
    this.#addCovariancesIfAffordable();
    const least = leastRounds(problem, posterior.rank);
    for (let round = 1; !this.converged && tracker.left > RESERVE / 2; round++) {
      const before = await this.#sweep("fit");
      rotate(problem, posterior);
      await this.#sweep("fit");
      const objective = await this.#sweep("fit");
      prune(problem, posterior, round >= least ? FINAL_WORTH : EARLY_WORTH);
      this.converged = round >= least && before - objective <= 2 * plan.tolerance;
    }
    dropIfAllWeak(problem, posterior);
    this.capped &&= posterior.rank >= 0.9 * plan.maxFactors;
    switchOff(problem, posterior);
  }

  async learn(random: Random): Promise<void> {
    await this.#search(random);
    await this.#settle();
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
    // Cells that were hidden until now have not been fitted, so their errors must not reach the noise.
    if (exact && tracker.left > 1) await sweep(problem, posterior, tracker, { stage: "fit", frozen: true });
    dropCovariances(posterior);
    const swept = tracker.left > 0;
    if (swept)
      await sweep(problem, posterior, tracker, {
        stage: "fit",
        frozen: true,
        gradient: exact ? undefined : this.#gradient,
      });
    const [rows] = problem.dataset.views[0].sets;
    if (!(exact && swept && rows === posterior.colours.lastIndexOf(0))) await halfStep(problem, posterior, rows);
  }
}
