// Reads a batch of one entity's cells into short arrays. Each array is zero from `count`
// to the end of its last vector, so that the loops that follow need no special cases.
import { Link } from "./records";
import { dotPicked } from "./rows";
import { addTo, at, BATCH_BYTES, clear, multiplyAdd, vectorBytes } from "./simd";

export function firstCell(link: Link, entity: i32): i32 {
  return load<i32>(at(link.starts, entity));
}

export function ownWeight(link: Link, entity: i32): f32 {
  return link.ownWeights ? link.weight * load<f32>(at(link.ownWeights, entity)) : link.weight;
}

/**
 * Touches every cache line of a batch's rows of `matrix`, if the neighbours are distant. WebAssembly has no prefetch,
 * but a loop this short keeps many misses in flight, where the arithmetic that follows would wait for a few at a time.
 */
export function fetchAhead(link: Link, matrix: usize, stride: usize, cell: i32, count: i32, sink: usize): void {
  if (!link.distant || !matrix) return;
  const picks = at(link.neighbours, cell);
  let mixed = 0;
  for (let q = 0; q < count; q++) {
    const row = matrix + (load<i32>(at(picks, q)) as usize) * stride;
    mixed ^= load<i32>(row + stride - 4);
    for (let t: usize = 0; t < stride; t += 64) mixed ^= load<i32>(row + t);
  }
  store<i32>(sink, mixed);
}

/** A mask of the lanes for which first + lane < count. */
function lanesBelow(count: i32, first: i32): v128 {
  return i32x4.lt_s(i32x4(0, 1, 2, 3), i32x4.splat(count - first));
}

/** The cells' weights in the Gram matrix, before `ownWeight`. */
export function readWeights(link: Link, cell: i32, count: i32, weights: usize): void {
  const given = link.background ? link.values : link.cellWeights;
  for (let q = 0; q < count; q += 4)
    v128.store(at(weights, q), given ? v128.load(at(given, cell + q)) : f32x4.splat(1));
  const last = (count - 1) & ~3;
  v128.store(at(weights, last), v128.and(v128.load(at(weights, last)), lanesBelow(count, last)));
  const neighbourWeights = link.neighbourWeights;
  if (!neighbourWeights) return;
  const picks = at(link.neighbours, cell);
  for (let q = 0; q < count; q++) {
    store<f32>(at(weights, q), load<f32>(at(weights, q)) * load<f32>(at(neighbourWeights, load<i32>(at(picks, q)))));
  }
}

/** What is left of each cell for the entity to explain: its value less the neighbour's offset. */
export function readTargets(link: Link, cell: i32, count: i32, targets: usize): void {
  v128.store(at(targets, (count - 1) & ~3), f32x4.splat(0));
  const values = at(link.values, cell),
    picks = at(link.neighbours, cell),
    stride = link.stride;
  if (link.background) {
    for (let q = 0; q < count; q++) store<f32>(at(targets, q), 1);
  } else if (link.neighbourOffset < 0) {
    for (let q = 0; q < count; q++) store<f32>(at(targets, q), load<f32>(at(values, q)));
  } else {
    const offsets = at(link.means, link.neighbourOffset);
    for (let q = 0; q < count; q++) {
      const offset = load<f32>(offsets + (load<i32>(at(picks, q)) as usize) * stride);
      store<f32>(at(targets, q), load<f32>(at(values, q)) - offset);
    }
  }
}

/** Whether factors k … k + 3 of the view lie side by side in an entity's vector, as they mostly do. */
function isRun(link: Link, k: i32): bool {
  const coordinates = at(link.coordinates, k);
  const expected = i32x4.add(v128.load32_splat(coordinates), i32x4(0, 1, 2, 3));
  return k + 4 <= link.rank && i32x4.all_true(i32x4.eq(v128.load(coordinates), expected));
}

function ownPlace(link: Link, vector: usize, k: i32): usize {
  return at(vector, load<i32>(at(link.coordinates, k)));
}

/** Copies the view's factors out of an entity's vector, zero-padded, and returns its offset. */
export function packVector(link: Link, vector: usize, packed: usize): f32 {
  const rank = link.rank;
  for (let k = 0; k < rank; k += 4) {
    const run = inline.always(isRun(link, k));
    v128.store(at(packed, k), run ? v128.load(ownPlace(link, vector, k)) : f32x4.splat(0));
    for (let n = k; !run && n < min(k + 4, rank); n++) store<f32>(at(packed, n), load<f32>(ownPlace(link, vector, n)));
  }
  return link.size > rank ? load<f32>(ownPlace(link, vector, rank)) : 0;
}

/** vector[own coordinates] += weight · (packed, offset) */
export function unpackVector(link: Link, weight: f32, packed: usize, offset: f32, vector: usize): void {
  const rank = link.rank;
  for (let k = 0; k < rank; k += 4) {
    const place = ownPlace(link, vector, k),
      run = inline.always(isRun(link, k));
    if (run) v128.store(place, multiplyAdd(f32x4.splat(weight), v128.load(at(packed, k)), v128.load(place)));
    for (let n = k; !run && n < min(k + 4, rank); n++)
      addTo(ownPlace(link, vector, n), weight * load<f32>(at(packed, n)));
  }
  if (link.size > rank) addTo(ownPlace(link, vector, rank), weight * offset);
}

/** Sums over an entity's cells, one part per lane. */
@unmanaged
export class Totals {
  weights: v128;
  pulls: v128;
  errors: v128;
}

function addLanes(totals: Totals, weights: v128, pulls: v128, errors: v128): void {
  totals.weights = f32x4.add(totals.weights, weights);
  totals.pulls = f32x4.add(totals.pulls, pulls);
  totals.errors = f32x4.add(totals.errors, errors);
}

/**
 * Reads each cell's weight w and its pull on the entity, w·(target − fitted), and adds both and
 * w·(target − fitted)² to `totals`. A present cell of an implicit view weighs 1 + w, and the background
 * has already counted it as a zero of weight 1: that adds 1 to its pull and 1 − 2·fitted to its error.
 */
export function readPulls(
  link: Link,
  cell: i32,
  count: i32,
  packed: usize,
  offset: f32,
  weights: usize,
  pulls: usize,
  totals: Totals,
): void {
  readWeights(link, cell, count, weights);
  dotPicked(
    link.means,
    link.stride,
    at(link.neighbours, cell),
    count,
    packed,
    vectorBytes(link.rank),
    link.neighbourOffset,
    pulls,
  );
  const values = at(link.values, cell),
    implicit = link.background != 0;
  const shift = f32x4.splat(offset),
    one = f32x4.splat(1);
  let weightSum = f32x4.splat(0),
    pullSum = weightSum,
    error = weightSum;
  for (let q = 0; q < count; q += 4) {
    const weight = v128.load(at(weights, q)),
      fitted = f32x4.add(v128.load(at(pulls, q)), shift);
    const residual = f32x4.sub(implicit ? one : v128.load(at(values, q)), fitted);
    let pull = f32x4.mul(weight, residual);
    error = multiplyAdd(pull, residual, error);
    if (implicit) {
      const inside = lanesBelow(count, q);
      pull = f32x4.add(pull, v128.and(one, inside));
      error = f32x4.add(error, v128.and(f32x4.sub(residual, fitted), inside));
    }
    weightSum = f32x4.add(weightSum, weight);
    pullSum = f32x4.add(pullSum, pull);
    v128.store(at(pulls, q), pull);
  }
  addLanes(totals, weightSum, pullSum, error);
}

/** The same for a direction d in place of the residual: the pulls are w·(d·v), and the errors w·(d·v)². */
export function readBends(
  link: Link,
  cell: i32,
  count: i32,
  packed: usize,
  offset: f32,
  weights: usize,
  pulls: usize,
  totals: Totals,
): void {
  readWeights(link, cell, count, weights);
  dotPicked(link.means, link.stride, at(link.neighbours, cell), count, packed, vectorBytes(link.rank), -1, pulls);
  const shift = f32x4.splat(offset);
  let pullSum = f32x4.splat(0),
    error = pullSum;
  for (let q = 0; q < count; q += 4) {
    const change = f32x4.add(v128.load(at(pulls, q)), shift),
      pull = f32x4.mul(v128.load(at(weights, q)), change);
    pullSum = f32x4.add(pullSum, pull);
    error = multiplyAdd(pull, change, error);
    v128.store(at(pulls, q), pull);
  }
  addLanes(totals, f32x4.splat(0), pullSum, error);
}

/** Zero totals, in the third batch of scratch space. */
export function startTotals(scratch: usize): Totals {
  clear(scratch + 2 * BATCH_BYTES, offsetof<Totals>());
  return changetype<Totals>(scratch + 2 * BATCH_BYTES);
}
