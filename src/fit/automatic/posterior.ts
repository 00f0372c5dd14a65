import { range } from "../../arrays.js";
import type { Graph } from "../../data/graph.js";
import type { Workspace } from "../../engine/workspace.js";
import { copyColumns, type Dense, holdDense, multiplyInto } from "../../linalg/dense.js";
import type { Small } from "../../linalg/small.js";
import { trianglePlace, triangleSize } from "../../linalg/triangle.js";
import { observationOf } from "../../observe/kinds.js";
import type { NoiseGroups } from "../../observe/noise.js";
import type { SetState, State, ViewState } from "../../solve/state.js";
import type { ViewParameters } from "../../solve/term.js";
import { PRIORS } from "./constants.js";
import type { Features } from "./pattern.js";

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
  /** With `factorScales`: the curvature of the log-likelihood in each, as last measured. */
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

/** A posterior without factors. `rowSizes` marks the tables whose rows get offsets too. */
export function emptyPosterior(
  workspace: Workspace,
  graph: Graph,
  sizes: number[],
  views: Pick<PosteriorView, "kind" | "weight" | "noise" | "noiseGroups">[],
  features: (Features | undefined)[],
  rowSizes: boolean[] = [],
): Posterior {
  const placements = views.map(() => [] as unknown as ViewParameters["placements"]);
  const sets = graph.sides.map((sides, set): PosteriorSet => {
    const ridge: number[] = [];
    for (const { view, side } of sides) {
      const { offsets, hasVariables } = observationOf(views[view]);
      const hasOffset = offsets[side] || rowSizes[view];
      placements[view][side] = { set, coordinates: [], offset: hasOffset ? ridge.length : -1 };
      if (hasOffset) ridge.push(hasVariables ? PRIORS.tableOffsetRidge : PRIORS.firstOffsetRidge);
    }
    const zeros = () => holdDense(workspace, sizes[set], ridge.length);
    const own = features[set];
    const regression = own && {
      features: own,
      coefficients: own.squaredLengths.map(() => new Float64Array(ridge.length)),
      coefficientRidge: new Float64Array(ridge.length).fill(PRIORS.firstCoefficientRidge),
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
    ...(graph.onCycle[index] && { factorScales: new Float32Array(), scaleInformation: new Float32Array() }),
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
