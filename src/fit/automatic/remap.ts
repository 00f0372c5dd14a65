// One operation rotates, scales, drops, reorders and adds factors: each vector's factors f become f · map.
import { range } from "../../arrays.js";
import type { Workspace } from "../../engine/workspace.js";
import { allocateDense, copyColumns, type Dense, floatsOf, holdDense, multiply, putSmall } from "../../linalg/dense.js";
import { leftMultiply, type Small } from "../../linalg/small.js";
import { overPairs, trianglePlace, triangleSize } from "../../linalg/triangle.js";
import {
  diagonalPlaces,
  FIRST_COEFFICIENT_RIDGE,
  freePosterior,
  type Posterior,
  type PosteriorSet,
  updatePriorMeans,
} from "./posterior.js";

/** Extends a map of the factors to whole vectors: offsets stay as they are. */
function withOffsets(map: Small, rank: number, offsets: number): Small {
  return range(map.length + offsets).map((row) => {
    const line = new Float64Array(rank + offsets);
    if (row < map.length) line.set(map[row]);
    else line[rank + row - map.length] = 1;
    return line;
  });
}

function mapCovariances(workspace: Workspace, covariances: Dense, map: Small, size: number): Dense {
  const out = allocateDense(workspace, covariances.rows, triangleSize(size));
  const sources = range(size).map((k) => map.findIndex((row) => row[k] === 1));
  if (map.every((row, old) => row.every((entry, k) => entry === Number(sources[k] === old)))) {
    // The map only picks coordinates, so entries are copied.
    const kept = range(size).filter((k) => sources[k] >= 0);
    const from = overPairs(kept, (a, b) => trianglePlace(sources[a], sources[b]));
    return copyColumns(workspace, covariances, from, out, overPairs(kept, trianglePlace));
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
  const variances = precisions.map((precision) => 1 / precision);
  return leftMultiply(variances, squares, size).map((variance) => (variance > 0 ? 1 / variance : first));
}

/** Maps a set's prior in place, and returns its new means, variances and covariances outside the workspace. */
function mapSet(workspace: Workspace, set: PosteriorSet, map: Small, size: number): (Float32Array | undefined)[] {
  const squares = map.map((row) => row.map((entry) => entry * entry));
  const [means, variances] = [
    multiply(workspace, set.means, map, size),
    multiply(workspace, set.variances, squares, size),
  ];
  const covariances = set.covariances && mapCovariances(workspace, set.covariances, map, size);
  if (covariances) copyColumns(workspace, covariances, diagonalPlaces(size), variances, range(size));
  set.ridge = mapPrecisions(set.ridge, squares, size, 1);
  const { regression } = set;
  if (regression) {
    regression.coefficients = regression.coefficients.map((row) => leftMultiply(row, map, size));
    regression.coefficientRidge = mapPrecisions(regression.coefficientRidge, squares, size, FIRST_COEFFICIENT_RIDGE);
  }
  return [means, variances, covariances].map((dense) => dense && floatsOf(workspace, dense).slice());
}

/** `maps` has one map per colour, each with `rank` columns. The views' factor scales are left to the caller. */
export function remap(workspace: Workspace, posterior: Posterior, maps: Small[], rank: number): void {
  const copies = posterior.sets.map((set, index) => {
    const offsets = set.means.columns - posterior.rank;
    const map = withOffsets(maps[posterior.graph.colours[index]], rank, offsets);
    return workspace.scoped(() => mapSet(workspace, set, map, rank + offsets));
  });
  // All are freed before any is replaced, so that matrices of another size find room in the same place.
  freePosterior(workspace, posterior);
  posterior.sets.forEach((set, index) => {
    const [means, variances, covariances] = copies[index];
    const [rows, size] = [set.means.rows, set.ridge.length];
    set.means = holdDense(workspace, rows, size, means);
    set.variances = holdDense(workspace, rows, size, variances);
    set.covariances = covariances && holdDense(workspace, rows, triangleSize(size), covariances);
    set.priorMeans &&= holdDense(workspace, rows, size);
    updatePriorMeans(workspace, set);
  });
  for (const view of posterior.views) {
    view.factors = range(rank);
    for (const placement of view.placements) {
      placement.coordinates = range(rank);
      if (placement.offset >= 0) placement.offset += rank - posterior.rank;
    }
  }
  posterior.rank = rank;
}

/** Keeps the listed factors in that order. An entry of −1 adds a factor that is zero everywhere. */
export function selectFactors(workspace: Workspace, posterior: Posterior, factors: number[]): void {
  const map = range(posterior.rank).map((old) => Float64Array.from(factors, (factor) => Number(factor === old)));
  remap(workspace, posterior, [map, map], factors.length);
  const pick = (array?: Float32Array) => array && Float32Array.from(factors, (factor) => array[factor] ?? 0);
  for (const view of posterior.views) {
    view.factorScales = pick(view.factorScales);
    view.scaleInformation = pick(view.scaleInformation);
  }
}
