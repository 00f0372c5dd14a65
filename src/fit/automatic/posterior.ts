import { range } from "../../arrays.js";
import {
  allocateDense,
  copyColumns,
  type Dense,
  floatsOf,
  multiply,
  multiplyInto,
  putDense,
  putSmall,
  type Small,
} from "../../engine/dense.js";
import type { Workspace } from "../../engine/workspace.js";
import type { End } from "../fitted.js";
import { colourSets, type Problem } from "../problem.js";
import { hasOffset, type SetState, type State, triangleSize } from "../state.js";
import type { Features } from "./pattern.js";

/** The regression of a set's prior mean on its features. */
export interface Regression {
  features: Features;
  /** features × coordinates */
  coefficients: Small;
  /** The coefficients' ridge, by coordinate. */
  shrink: Float64Array;
}

export interface PosteriorSet extends SetState {
  variances: Dense;
  regression?: Regression;
}

/**
 * The automatic fit's state. Every set has all `rank` factors, followed by its offsets. A factor is
 * off in a view when its ridge runs high in one of the view's sets.
 */
export interface Posterior extends State {
  sets: PosteriorSet[];
  rank: number;
  /** Every view joins a set of colour 0, whose factors have unit scale, to one of colour 1. */
  colours: number[];
  /** The sets' arrays are the last things in the workspace, from here on. */
  mark: number;
}

const FIRST_RIDGE = 10;
const FIRST_SHRINK = 300;

/** A posterior without factors. */
export function emptyPosterior(problem: Problem, features: (Features | undefined)[], offsets: boolean): Posterior {
  const { workspace, dataset } = problem;
  const mark = workspace.mark();
  const ends: End[][] = dataset.views.map(() => []);
  const sets = problem.meeting.map((sides, set): PosteriorSet => {
    const ridge: number[] = [];
    for (const { view, side } of sides) {
      const matrix = dataset.views[view];
      const offset = hasOffset(matrix, side, offsets) ? ridge.push(matrix.kind === "table" ? 1 : FIRST_RIDGE) - 1 : -1;
      ends[view][side] = { set, coordinates: [], offset };
    }
    const zeros = () => allocateDense(workspace, dataset.sets[set].ids.length, ridge.length);
    const own = features[set];
    const regression = own && {
      features: own,
      coefficients: own.strengths.map(() => new Float64Array(ridge.length)),
      shrink: new Float64Array(ridge.length).fill(FIRST_SHRINK),
    };
    return {
      means: zeros(),
      variances: zeros(),
      priorMeans: own && zeros(),
      ridge: Float64Array.from(ridge),
      regression,
    };
  });
  const views = ends.map(([rows, columns]) => ({ factors: [], ends: [rows, columns] as [End, End], precision: 1 }));
  return { sets, views, rank: 0, colours: colourSets(problem), mark };
}

function times(vector: ArrayLike<number>, matrix: Small, columns: number): Float64Array {
  const product = new Float64Array(columns);
  for (let row = 0; row < matrix.length; row++)
    for (let k = 0; k < columns; k++) product[k] += vector[row] * matrix[row][k];
  return product;
}

/** Extends a map of the factors to whole vectors: offsets stay as they are. */
function withOffsets(map: Small, rank: number, offsets: number): Small {
  return range(map.length + offsets).map((row) => {
    const line = new Float64Array(rank + offsets);
    if (row < map.length) line.set(map[row]);
    else line[rank + row - map.length] = 1;
    return line;
  });
}

function mapCovariances(workspace: Workspace, covariances: Dense, variances: Dense, map: Small): Dense {
  const size = variances.columns;
  const out = allocateDense(workspace, covariances.rows, triangleSize(size));
  const sources = range(size).map((k) => map.findIndex((row) => row[k] === 1));
  if (map.every((row, old) => row.every((entry, k) => entry === Number(sources[k] === old)))) {
    // The map only picks coordinates, so entries are copied.
    const kept = range(size).filter((k) => sources[k] >= 0);
    const places = (of: number[]) =>
      of.flatMap((a, n) => of.slice(0, n + 1).map((b) => triangleSize(Math.max(a, b)) + Math.min(a, b)));
    return copyColumns(workspace, covariances, places(kept.map((k) => sources[k])), out, places(kept));
  }
  const transform = putSmall(workspace, map, size);
  const scratch = workspace.allocate((map.length + 1) * transform.stride + 4 * map.length);
  for (let row = 0; row < out.rows; row++) {
    const [from, to] = [covariances.address + row * covariances.stride, out.address + row * out.stride];
    workspace.kernels.transformCovariance(from, map.length, transform.address, transform.stride, size, to, scratch);
  }
  return out;
}

/** Each new coordinate's precision, as if the old coordinates were independent. A new one gets `first`. */
function mapPrecisions(precisions: Float64Array, squares: Small, size: number, first: number): Float64Array {
  return times(
    precisions.map((precision) => 1 / precision),
    squares,
    size,
  ).map((variance) => (variance > 0 ? 1 / variance : first));
}

export function updatePriorMeans(workspace: Workspace, { regression, priorMeans }: PosteriorSet): void {
  if (regression && priorMeans)
    multiplyInto(workspace, regression.features.values, regression.coefficients, priorMeans);
}

/**
 * Replaces every vector's factors f by f · map, with one map per colour and `rank` columns in each.
 * This one operation rotates, scales, drops and reorders factors, and a zero column adds one.
 */
export function remap(problem: Problem, posterior: Posterior, maps: Small[], rank: number): void {
  const { workspace } = problem;
  const copies = posterior.sets.map((set, index) =>
    workspace.scoped(() => {
      const size = rank + set.means.columns - posterior.rank;
      const map = withOffsets(maps[posterior.colours[index]], rank, size - rank);
      const squares = map.map((row) => row.map((entry) => entry * entry));
      const [means, variances] = [
        multiply(workspace, set.means, map, size),
        multiply(workspace, set.variances, squares, size),
      ];
      const covariances = set.covariances && mapCovariances(workspace, set.covariances, variances, map);
      if (covariances) copyColumns(workspace, covariances, diagonalPlaces(size), variances, range(size));
      set.ridge = mapPrecisions(set.ridge, squares, size, 1);
      if (set.regression) {
        set.regression.coefficients = set.regression.coefficients.map((row) => times(row, map, size));
        set.regression.shrink = mapPrecisions(set.regression.shrink, squares, size, FIRST_SHRINK);
      }
      return [means, variances, covariances].map((dense) => dense && floatsOf(workspace, dense).slice());
    }),
  );
  workspace.release(posterior.mark);
  posterior.sets.forEach((set, index) => {
    const [means, variances, covariances] = copies[index];
    const size = set.ridge.length;
    set.means = putDense(workspace, means as Float32Array, size);
    set.variances = putDense(workspace, variances as Float32Array, size);
    set.covariances = covariances && putDense(workspace, covariances, triangleSize(size));
    set.priorMeans &&= allocateDense(workspace, set.means.rows, size);
    updatePriorMeans(workspace, set);
  });
  for (const view of posterior.views) {
    view.factors = range(rank);
    for (const end of view.ends) {
      end.coordinates = range(rank);
      if (end.offset >= 0) end.offset += rank - posterior.rank;
    }
  }
  posterior.rank = rank;
}

/** Keeps the listed factors in that order. An entry of −1 adds a factor that is zero everywhere. */
export function selectFactors(problem: Problem, posterior: Posterior, factors: number[]): void {
  const map = range(posterior.rank).map((old) => Float64Array.from(factors, (factor) => Number(factor === old)));
  remap(problem, posterior, [map, map], factors.length);
}

function diagonalPlaces(size: number): number[] {
  return range(size).map((k) => triangleSize(k + 1) - 1);
}

/** From here on, each entity has a whole covariance. It starts out diagonal. */
export function addCovariances({ workspace }: Problem, posterior: Posterior): void {
  for (const set of posterior.sets) {
    const { rows, columns } = set.variances;
    set.covariances ??= copyColumns(
      workspace,
      set.variances,
      range(columns),
      allocateDense(workspace, rows, triangleSize(columns)),
      diagonalPlaces(columns),
    );
  }
}

export function dropCovariances({ sets }: Posterior): void {
  for (const set of sets) set.covariances = undefined;
}
