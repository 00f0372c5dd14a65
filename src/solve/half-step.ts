import { padded } from "../arrays.js";
import { opposite, type ViewSide } from "../data/graph.js";
import type { Term } from "../engine/records.js";
import { allocateDense, columnSquares, sumRows } from "../linalg/dense.js";
import { countsAt, type Executor, type Pass } from "./executor.js";
import { pooledCorrelations } from "./pooled-correlations.js";
import type { State } from "./state.js";
import {
  backgroundOf,
  buildTerm,
  type Neighbours,
  neighboursOf,
  type Vectors,
  type ViewParameters,
  vectorFields,
} from "./term.js";

/** Conjugate gradient with at most this many steps. */
export interface Gradient {
  gradientSteps: number;
  tolerance: number;
  /** How many times as far as the steps say each vector moves. Default 1. */
  relaxation?: number;
}

export interface HalfStepOptions {
  /** Without it, the systems are solved by Cholesky. */
  gradient?: Gradient;
  /** Whether tables take the shortcut of pooled-correlations.ts. */
  poolsCorrelations?: boolean;
  /** The sides whose errors are wanted. */
  measures?: (at: ViewSide) => boolean;
  /** Whether the derivatives in the factor scales are wanted, for the views that have any. */
  learnsScales?: boolean;
}

/** By factor, summed over the entities: see `scaleDerivatives` in assembly/records.ts. */
export interface ScaleDerivatives {
  slopes: Float64Array;
  curvatures: Float64Array;
}

/** What a half-step found in one view, before its update. */
export interface Findings {
  view: number;
  /** Each entity's expected squared error, without the view's weight or the entity's own precision. */
  errors?: Float32Array;
  scaleDerivatives?: ScaleDerivatives;
}

/** The term of one side of a view, with the given vectors across it. */
export function termFor(
  executor: Executor,
  view: ViewParameters,
  at: ViewSide,
  across: Vectors,
): { term: Term; neighbours: Neighbours } {
  const { workspace } = executor;
  const neighbours = neighboursOf(workspace, view, at.side, across);
  const background = () => backgroundOf(workspace, neighbours, countsAt(executor, opposite(at)));
  return { term: buildTerm(workspace, view, at.side, neighbours, background), neighbours };
}

/** Lets the solver save work on a term, where it can. */
function shortcuts(
  executor: Executor,
  { noise }: ViewParameters,
  at: ViewSide,
  { means, variances, covariances, rank }: Neighbours,
  { gradient, poolsCorrelations }: HalfStepOptions,
): Partial<Term> {
  const { workspace } = executor;
  const counts = countsAt(executor, opposite(at));
  // A preconditioner may be rough, but variances come from the same diagonal and may not.
  if (gradient && !variances) {
    const squares = columnSquares(workspace, means, counts).subarray(0, rank);
    return { typicalSquares: workspace.putFloats(squares.map((square) => square / executor.cellCounts[at.view])) };
  }
  if (gradient || !poolsCorrelations || !covariances || !noise.columnPrecisions || at.side !== 0) return {};
  const weights = noise.columnPrecisions.map((precision, column) => precision * counts[column]);
  return pooledCorrelations(workspace, covariances, means.columns, weights);
}

/** The work of a pass that costs a few multiply-adds per factor and cell. */
export function linearWork(rank: number): Pass["work"] {
  return { perCell: 8 * (rank + 8), perEntity: 100 * (rank + 8) };
}

/** Solves every entity of a set with the other sets held still. */
export function halfStep(
  executor: Executor,
  { graph, sets, views }: State,
  set: number,
  options: HalfStepOptions = {},
): Promise<Findings[]> {
  const { workspace } = executor;
  const { means, priorMeans, ridge } = sets[set];
  const { gradient, measures, learnsScales } = options;
  return workspace.scopedAsync(async () => {
    const terms = graph.sides[set].map((at) => {
      const view = views[at.view];
      const { term, neighbours } = termFor(executor, view, at, sets[graph.sets[at.view][1 - at.side]]);
      const derivatives =
        learnsScales && view.factorScales?.length && graph.onCycle[at.view]
          ? allocateDense(workspace, means.rows, 2 * padded(term.rank))
          : undefined;
      const outputs = {
        errors: measures?.(at) ? workspace.allocate(4 * means.rows) : 0,
        scaleDerivatives: derivatives?.address,
      };
      return {
        at,
        derivatives,
        term: Object.assign(term, shortcuts(executor, view, at, neighbours, options), outputs),
      };
    });
    const rank = Math.max(...terms.map(({ term }) => term.rank));
    const gramWork = (rank + 8) ** 2;
    await executor.run({
      kernel: gradient ? "solveByGradient" : "solveDirect",
      step: Object.assign(vectorFields(sets[set]), { ridge, priorMeans: priorMeans?.address }, gradient),
      terms,
      work: gradient ? linearWork(rank) : { perCell: gramWork, perEntity: means.columns * gramWork },
    });
    return terms.map(({ at, term, derivatives }) => {
      const totals = derivatives && sumRows(workspace, derivatives);
      return {
        view: at.view,
        errors: term.errors ? workspace.floats(term.errors, means.rows).slice() : undefined,
        scaleDerivatives: totals && { slopes: totals, curvatures: totals.subarray(padded(term.rank)) },
      };
    });
  });
}
