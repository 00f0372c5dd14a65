// Masked ALS for objective (30) of the paper: Σ w·(x − offsets − u·v)² + λ·(‖U‖² + ‖V‖²).
import { range, sum } from "../arrays.js";
import { copyColumns } from "../engine/dense.js";
import type { Random } from "../random.js";
import { fixedState, type Ranks } from "./fixed-layout.js";
import { type Gradient, halfStep, viewError } from "./half-step.js";
import { splitByPrincipalAngles } from "./principal-angles.js";
import { colourSets, type Problem } from "./problem.js";
import type { Tracker } from "./progress.js";
import type { SetState, State } from "./state.js";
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
  gradient?: Gradient;
}

const FALL_PER_SWEEP = 0.88;

/** An offset is shrunk as if this many more cells lay at the mean, or less when λ is smaller. */
const OFFSET_RIDGE = 5;

/** Gradient steps enough to call the last half-step exact. */
const EXACT: Gradient = { gradientSteps: 200, tolerance: 5e-5 };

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

function columnSquares({ workspace }: Problem, { means }: SetState): Float64Array {
  return workspace.scoped(() => {
    const squares = workspace.allocate(2 * means.stride);
    workspace.kernels.sumSquares(means.address, means.stride, means.rows, squares);
    return workspace.doubles(squares, means.columns).slice();
  });
}

function penalty(problem: Problem, { sets }: State): number {
  return sum(sets.map((set) => sum(columnSquares(problem, set).map((square, k) => square * set.ridge[k]))));
}

/** Gives random values of this size, relative to a view's spread, to the factors that are smaller. */
function seedFactors(problem: Problem, state: State, size: number, random: Random): State {
  const squares = state.sets.map((set) => columnSquares(problem, set));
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
  /** The best-linked sets come last, so that a start given on them is used. */
  readonly #order: number[];

  constructor(
    readonly problem: Problem,
    readonly plan: FixedPlan,
    readonly tracker: Tracker,
  ) {
    const colours = colourSets(problem);
    this.#order = range(colours.length).sort((a, b) => colours[b] - colours[a]);
  }

  /** Returns the objective after the sweep. */
  async sweep(state: State, ridge: number, stage: "start" | "fit"): Promise<number> {
    const { problem, plan } = this;
    setRidge(problem, state, ridge);
    for (const set of this.#order) await halfStep(problem, state, set, plan.gradient);
    let [error, total] = [0, 0];
    for (const [view, { weight, columns }] of problem.dataset.views.entries()) {
      error += weight * (await viewError(problem, state, view));
      total += (weight * columns.length) / problem.errorScales[view];
    }
    const objective = (error + penalty(problem, state)) * plan.objectiveScale;
    const factors = plan.ranks.shared + sum(plan.ranks.private);
    await this.tracker.record({
      stage,
      factors,
      error: total > 0 ? Math.sqrt(Math.max(error, 0) / total) : 0,
      objective,
    });
    return objective;
  }

  randomState(ranks: Ranks, random: Random): State {
    return seedFactors(this.problem, fixedState(this.problem, ranks, this.plan.offsets), 0.1, random);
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
): Promise<{ state: State; converged: boolean }> {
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
  const [rows] = problem.dataset.views[0].sets;
  await halfStep(
    problem,
    state,
    rows,
    state.sets[rows].means.columns > EXACT_BY_GRADIENT_ABOVE ? plan.gradient && EXACT : undefined,
  );
  return { state, converged };
}
