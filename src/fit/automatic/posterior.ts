import { range } from "../../arrays.js";
import type { Graph } from "../../data/graph.js";
import type { ViewKind } from "../../data/view.js";
import type { Workspace } from "../../engine/workspace.js";
import { copyColumns, type Dense, holdDense, multiplyInto } from "../../linalg/dense.js";
import type { Small } from "../../linalg/small.js";
import { trianglePlace, triangleSize } from "../../linalg/triangle.js";
import { observationOf } from "../../observe/kinds.js";
import type { NoiseGroups } from "../../observe/noise.js";
import type { SetState, State, ViewState } from "../../solve/state.js";
import type { ViewParameters } from "../../solve/term.js";
import type { Features } from "./pattern.js";

/** An offset starts out shrunk as if this many more cells lay at the mean. */
const FIRST_OFFSET_RIDGE = 10;

/** A table's columns are centred already, so what their offsets could teach a prior is misleading. They keep this. */
const TABLE_OFFSET_RIDGE = 1;

/** The regression on the pattern starts strongly shrunk, since the factors that it predicts are still rough. */
export const FIRST_COEFFICIENT_RIDGE = 300;

/** The regression of a set's prior mean on its features. */
export interface Regression {
  features: Features;
  /** features × coordinates */
  coefficients: Small;
  /** By coordinate. */
  coefficientRidge: Float64Array;
}

export interface PosteriorSet extends SetState {
  variances: Dense;
  regression?: Regression;
}

export interface PosteriorView extends ViewState {
  /** Where `factorScales` are learned: the curvature of the log-likelihood in each, as last measured. */
  scaleInformation?: Float32Array;
  /** Whether it has a twin: an implicit view of the same two sets if it is measured, or the other way round. */
  hasTwin: boolean;
  noiseGroups?: NoiseGroups;
}

/**
 * The automatic fit's state. Every set has all `rank` factors, followed by its offsets. A factor is off in a view when
 * its ridge runs high in one of the view's sets, or its scale there is 0. Factors have unit size in the sets of colour 0.
 * The posterior holds its sets' matrices in the workspace until `freePosterior`.
 */
export interface Posterior extends State {
  sets: PosteriorSet[];
  views: PosteriorView[];
  rank: number;
}

type Kinds = readonly { kind: ViewKind }[];

/**
 * An implicit view has no noise to stop at, so it bends any factor that it is given to its own cells. The views beside it
 * would lose theirs, and a view between two implicit ones would be held to the product of two unrelated factors.
 * So an implicit view gets only the factors that were found in it, or in an implicit view with which it has a set in common.
 */
export function mayUseFactorsOf({ sets }: Graph, views: Kinds, view: number, source: number): boolean {
  if (observationOf(views[view]).isMeasured) return true;
  return !observationOf(views[source]).isMeasured && sets[source].some((set) => sets[view].includes(set));
}

/** Whether a view is kept from some factors that its sets may have. Its scales for those are 0. */
export function isSelective(graph: Graph, views: Kinds, view: number): boolean {
  const componentOf = (index: number) => graph.components[graph.sets[index][0]];
  return views.some(
    (_, other) => componentOf(other) === componentOf(view) && !mayUseFactorsOf(graph, views, view, other),
  );
}

/** A posterior without factors. `rowSizes` marks the tables whose rows get offsets too. */
export function emptyPosterior(
  workspace: Workspace,
  graph: Graph,
  sizes: number[],
  views: Pick<PosteriorView, "kind" | "weight" | "noise" | "noiseGroups">[],
  features: (Features | undefined)[],
  { rowSizes = [], sharesAll }: { rowSizes?: boolean[]; sharesAll?: boolean } = {},
): Posterior {
  const placements = views.map(() => [] as unknown as ViewParameters["placements"]);
  const sets = graph.sides.map((sides, set): PosteriorSet => {
    const ridge: number[] = [];
    for (const { view, side } of sides) {
      const { offsets, hasVariables } = observationOf(views[view]);
      const hasOffset = offsets[side] || rowSizes[view];
      placements[view][side] = { set, coordinates: [], offset: hasOffset ? ridge.length : -1 };
      if (hasOffset) ridge.push(hasVariables ? TABLE_OFFSET_RIDGE : FIRST_OFFSET_RIDGE);
    }
    const zeros = () => holdDense(workspace, sizes[set], ridge.length);
    const own = features[set];
    const regression = own && {
      features: own,
      coefficients: own.squaredLengths.map(() => new Float64Array(ridge.length)),
      coefficientRidge: new Float64Array(ridge.length).fill(FIRST_COEFFICIENT_RIDGE),
    };
    return {
      means: zeros(),
      variances: zeros(),
      priorMeans: own && zeros(),
      ridge: Float64Array.from(ridge),
      regression,
    };
  });
  const states = views.map((view, index) => ({
    ...view,
    factors: [],
    hasTwin: views.some(
      (other, place) =>
        observationOf(other).isMeasured !== observationOf(view).isMeasured &&
        graph.sets[place].every((set) => graph.sets[index].includes(set)),
    ),
    placements: placements[index],
    ...((graph.onCycle[index] || (!sharesAll && isSelective(graph, views, index))) && {
      factorScales: new Float32Array(),
    }),
    ...(graph.onCycle[index] && { scaleInformation: new Float32Array() }),
  }));
  return { graph, sets, views: states, rank: 0 };
}

export function freePosterior(workspace: Workspace, { sets }: Posterior): void {
  for (const { means, variances, covariances, priorMeans } of sets)
    for (const dense of [means, variances, covariances, priorMeans]) if (dense) workspace.free(dense.address);
}

export function updatePriorMeans(workspace: Workspace, { regression, priorMeans }: PosteriorSet): void {
  if (regression && priorMeans)
    multiplyInto(workspace, regression.features.values, regression.coefficients, priorMeans);
}

export function diagonalPlaces(size: number): number[] {
  return range(size).map((k) => trianglePlace(k, k));
}

/** Gives each entity a whole covariance, which starts out diagonal, or takes them away. */
export function keepCovariances(workspace: Workspace, { sets }: Posterior, whole: boolean): void {
  for (const set of sets) {
    const { rows, columns } = set.variances;
    if (whole && !set.covariances) {
      const zeros = holdDense(workspace, rows, triangleSize(columns));
      set.covariances = copyColumns(workspace, set.variances, range(columns), zeros, diagonalPlaces(columns));
    } else if (!whole && set.covariances) {
      workspace.free(set.covariances.address);
      set.covariances = undefined;
    }
  }
}

export function hasCovariances({ sets }: Posterior): boolean {
  return sets[0].covariances !== undefined;
}
