// Reads a batch of one entity's cells into short arrays. Each array is zero from `count`
// to the end of its last vector, so that the loops that follow need no special cases.
import { Link } from "./records";
import { dotPicked } from "./rows";
import { addTo, at, dot, multiplyAdd, multiplyEach, scaleAndAdd, total, vectorBytes } from "./simd";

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

/** The cells' weights in the Gram matrix, before `ownWeight`. */
export function readWeights(link: Link, cell: i32, count: i32, weights: usize): void {
  const given = link.background ? link.values : link.cellWeights;
  const limit = i32x4.splat(count);
  for (let q = 0; q < count; q += 4) {
    const inside = i32x4.lt_s(i32x4.add(i32x4.splat(q), i32x4(0, 1, 2, 3)), limit);
    v128.store(at(weights, q), v128.and(given ? v128.load(at(given, cell + q)) : f32x4.splat(1), inside));
  }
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

/** fitted[q] = packed · neighbour + offset */
export function readFitted(link: Link, cell: i32, count: i32, packed: usize, offset: f32, fitted: usize): void {
  dotPicked(link.means, link.stride, at(link.neighbours, cell), count, packed, vectorBytes(link.rank), fitted);
  const shift = f32x4.splat(offset);
  for (let q = 0; q < count; q += 4) v128.store(at(fitted, q), f32x4.add(v128.load(at(fitted, q)), shift));
}

/**
 * Turns `pulls` from targets into each cell's pull on the entity, w·(target − fitted), and returns
 * Σ w·(target − fitted)². A present cell of an implicit view weighs 1 + w, and the background has
 * already counted it as a zero of weight 1: that adds 1 to its pull and 1 − 2·fitted to its error.
 */
export function turnIntoPulls(link: Link, count: i32, weights: usize, fitted: usize, pulls: usize): f32 {
  const bytes = vectorBytes(count);
  let error: f32 = 0;
  if (link.background) {
    for (let q = count; q & 3; q++) store<f32>(at(fitted, q), 0);
    error = (count as f32) - 2 * total(fitted, bytes);
  }
  scaleAndAdd(-1, fitted, pulls, fitted, bytes);
  if (link.background) {
    for (let t: usize = 0; t < bytes; t += 16) {
      const pull = f32x4.mul(v128.load(weights + t), v128.load(fitted + t));
      v128.store(pulls + t, f32x4.add(pull, v128.load(pulls + t)));
    }
    error -= total(fitted, bytes);
  } else {
    multiplyEach(weights, fitted, pulls, bytes);
  }
  return error + dot(pulls, fitted, bytes);
}
