// Masked ALS for objective (30) of the paper: Σ w·(x − offsets − u·v)² + λ·(‖U‖² + ‖V‖²).
import { range, sum } from "../arrays.js";
import { columnSquares, copyColumns } from "../engine/dense.js";
import type { Random } from "../random.js";
import { balance } from "./balance.js";
import { fixedState, type Ranks } from "./fixed-layout.js";
import { type Gradient, halfStep, viewError, viewErrors } from "./half-step.js";
import { splitByPrincipalAngles } from "./principal-angles.js";
import { colourSets, type Problem, type Side } from "./problem.js";
import type { Tracker } from "./progress.js";
import type { State } from "./state.js";
import { randomise } from "./subspace.js";

/** Ridges are in the units that are fitted. */
export interface FixedPlan {
  ranks: Ranks;
  offsets: boolean;
  lambda: number;
  /** The ridge from which to fall. */
  firstRidge: number;
  /** The objective in the data's unit, per unit that is fitted. */
  objectiveScale: number;
  tolerance: number;
  solver: "cholesky" | "gradient";
  /** The sweeps that cost about as much as balancing the factors once. */
  balancePeriod: number;
}

const FALL_PER_SWEEP = 0.88;

/** An offset is shrunk as if this many more cells lay at the mean, or less when λ is smaller. */
const OFFSET_RIDGE = 5;

/** Factors start small, so that strong ones grow before those that would fit noise. */
const FIRST_SIZE = 0.02;

/** While the factors are still finding their directions, a second gradient step is wasted on a moving target. */
const EARLY_SWEEPS = 6;

/**
 * Each set overshoots a little, toward where the others' next move will put its optimum.
 * The systems of an implicit view are less damped, so a second step pays from the start.
 */
function gradientAt(sweep: number, implicit: boolean): Gradient {
  const early = sweep < EARLY_SWEEPS;
  return { gradientSteps: early && !implicit ? 1 : 2, tolerance: 0, relaxation: sweep === 0 ? 1 : early ? 1.4 : 1.6 };
}

/** The first three periods end with a balancing, and then every second one. */
function balancesAt(periods: number): boolean {
  return periods === 2 || periods % 2 === 1;
}

/** Gradient steps enough to call the last half-step exact. */
const EXACT: Gradient = { gradientSteps: 200, tolerance: 1e-4 };

/** The rank from which that many steps cost less than Cholesky. */
const EXACT_BY_GRADIENT_ABOVE = 40;

function fallingRidges({ firstRidge, lambda }: FixedPlan, most: number): number[] {
  if (firstRidge <= lambda) return [];
  const last = Math.max(lambda, 1e-4 * firstRidge);
  const count = Math.min(most, Math.floor(Math.log(last / firstRidge) / Math.log(FALL_PER_SWEEP)));
  return range(count).map((sweep) => firstRidge * (last / firstRidge) ** (sweep / count));
}

function setRidge({ spreads }: Problem, state: State, ridge: number): void {
  for (const set of state.sets) set.ridge.fill(ridge);
  state.views.forEach(({ ends }, view) => {
    for (const { set, offset } of ends) {
      if (offset >= 0) state.sets[set].ridge[offset] = Math.min(OFFSET_RIDGE, ridge / (spreads[view] || 1));
    }
  });
}

function penalty(problem: Problem, { sets }: State): number {
  return sum(
    sets.map((set) => sum(columnSquares(problem.workspace, set.means).map((square, k) => square * set.ridge[k]))),
  );
}

/** Gives random values of this size, relative to a view's spread, to the factors that are smaller. */
function seedFactors(problem: Problem, state: State, size: number, random: Random): State {
  const squares = state.sets.map((set) => columnSquares(problem.workspace, set.means));
  state.views.forEach(({ ends }, view) => {
    const deviation = size * Math.sqrt(problem.spreads[view] || 1);
    for (const { set, coordinates } of ends) {
      const { means } = state.sets[set];
      randomise(
        problem.workspace,
        means,
        coordinates.filter((k) => squares[set][k] < means.rows * deviation ** 2),
        deviation,
        random,
      );
    }
  });
  return state;
}

class FixedFit {
  readonly #colours: number[];
  /** The first view's rows, which a fit solves exactly at its end, and whether they have just been. */
  readonly #lastSet: number;
  #isExact = false;
  readonly #sweepsDone = new Map<State, number>();

  constructor(
    readonly problem: Problem,
    readonly plan: FixedPlan,
    readonly tracker: Tracker,
  ) {
    this.#colours = colourSets(problem);
    [this.#lastSet] = problem.dataset.views[0].sets;
  }

  #exact({ sets }: State): Gradient | undefined {
    return this.plan.solver === "gradient" && sets[this.#lastSet].means.columns > EXACT_BY_GRADIENT_ABOVE
      ? EXACT
      : undefined;
  }

  async conclude(state: State): Promise<void> {
    if (!this.#isExact) await halfStep(this.problem, state, this.#lastSet, this.#exact(state));
  }

  #setsOf(colour: number): number[] {
    return range(this.#colours.length).filter((set) => this.#colours[set] === colour);
  }

  objective(errors: number[], penalty: number): number {
    const { views } = this.problem.dataset;
    return (sum(errors.map((error, view) => views[view].weight * error)) + penalty) * this.plan.objectiveScale;
  }

  /**
   * The best-linked sets come last, so that a start given on them is used. Returns the objective
   * just before their turn, since conjugate gradient measures the errors at that point for nothing.
   */
  async sweep(state: State, ridge: number, stage: "start" | "fit"): Promise<number> {
    const { problem, plan, tracker } = this;
    const age = this.#sweepsDone.get(state) ?? 0;
    this.#sweepsDone.set(state, age + 1);
    const implicit = problem.dataset.views.some(({ kind }) => kind === "implicit");
    const gradient = plan.solver === "gradient" ? gradientAt(age, implicit) : undefined;
    setRidge(problem, state, ridge);
    if (balancesAt(age / plan.balancePeriod)) balance(problem.workspace, state, this.#colours);
    for (const set of this.#setsOf(1)) await halfStep(problem, state, set, gradient);
    const isMeasured = ({ set, neighbourSet }: Side) =>
      gradient !== undefined && this.#colours[set] !== this.#colours[neighbourSet];
    const errors: number[] = [];
    for (const [view, [side]] of problem.sides.entries())
      if (!isMeasured(side)) errors[view] = await viewError(problem, state, view);
    const ridgeCost = penalty(problem, state);
    for (const set of this.#setsOf(0)) {
      const measured = problem.meeting[set].filter(isMeasured);
      const closing = tracker.left === 1 && set === this.#lastSet;
      const byEntity = await halfStep(problem, state, set, closing ? this.#exact(state) : gradient, measured);
      this.#isExact = set === this.#lastSet && (closing || !gradient);
      for (const [index, { view }] of measured.entries()) errors[view] = sum(byEntity[index]);
    }
    const objective = this.objective(errors, ridgeCost);
    const atZero = this.objective(
      problem.dataset.views.map(({ columns }, view) => columns.length / problem.errorScales[view]),
      0,
    );
    const error = atZero > 0 ? Math.sqrt(Math.max(this.objective(errors, 0), 0) / atZero) : 0;
    await tracker.record({ stage, factors: plan.ranks.shared + sum(plan.ranks.private), error, objective });
    return objective;
  }

  randomState(ranks: Ranks, random: Random): State {
    return seedFactors(this.problem, fixedState(this.problem, ranks, this.plan.offsets), FIRST_SIZE, random);
  }

  /** A high ridge can shrink a weak factor to zero, from which no sweep would bring it back, so it is kept just alive. */
  async fall(state: State, ridges: number[], random: Random): Promise<void> {
    for (const ridge of ridges) {
      await this.sweep(state, ridge, "start");
      seedFactors(this.problem, state, 1e-4, random);
    }
  }

  /** Fits each view alone at its whole rank, and takes the directions closest to all as shared. */
  async startFromIndependentFits(state: State, hub: number, ridges: number[], random: Random): Promise<void> {
    const { problem, plan } = this;
    const { shared } = plan.ranks;
    const mark = problem.workspace.mark();
    const independent = this.randomState(
      { shared: 0, private: plan.ranks.private.map((rank) => rank + shared) },
      random,
    );
    await this.fall(independent, ridges, random);
    splitByPrincipalAngles(problem, independent, state, hub, shared, random);
    state.views.forEach(({ ends }, view) => {
      ends.forEach(({ set, offset }, side) => {
        const from = independent.views[view].ends[side].offset;
        if (offset >= 0)
          copyColumns(problem.workspace, independent.sets[set].means, [from], state.sets[set].means, [offset]);
      });
    });
    problem.workspace.release(mark);
  }

  async coldStart(state: State, random: Random): Promise<void> {
    const { problem, plan, tracker } = this;
    let ridges = fallingRidges(plan, Math.floor(tracker.left / 2));
    const links = problem.meeting.map((sides) => sides.length);
    const hub = links.indexOf(Math.max(...links));
    const startSweeps = Math.min(Math.max(5, Math.round(0.6 * ridges.length)), Math.floor(tracker.left / 3));
    if (plan.ranks.shared > 0 && sum(plan.ranks.private) > 0 && links[hub] > 1 && startSweeps > 0) {
      await this.startFromIndependentFits(
        state,
        hub,
        range(startSweeps).map((sweep) => ridges[sweep] ?? plan.lambda),
        random,
      );
      ridges = ridges.slice(Math.floor(ridges.length / 5));
    }
    await this.fall(state, ridges, random);
  }
}

/** `warmStart` may overwrite the random start with an earlier model's vectors. */
export async function fitFixed(
  problem: Problem,
  plan: FixedPlan,
  tracker: Tracker,
  random: Random,
  warmStart?: (state: State) => void,
): Promise<{ state: State; converged: boolean; errors: number[] }> {
  const run = new FixedFit(problem, plan, tracker);
  const state = run.randomState(plan.ranks, random);
  if (warmStart) warmStart(state);
  else await run.coldStart(state, random);
  let converged = false;
  for (let before = Infinity; !converged && tracker.left > 0; ) {
    const objective = await run.sweep(state, plan.lambda, "fit");
    converged = plan.tolerance > 0 && before - objective <= plan.tolerance * objective;
    before = objective;
  }
  await run.conclude(state);
  const errors = await viewErrors(problem, state);
  tracker.objective = run.objective(errors, penalty(problem, state));
  return { state, converged, errors };
}
