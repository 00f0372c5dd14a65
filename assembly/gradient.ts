// The half-step of direct.ts by conjugate gradient, started from the entity's present vector and
// preconditioned by the system's diagonal. A step costs O(rank) per cell instead of O(rank²).
// Variances come out as the reciprocals of that diagonal: the mean-field answer.
import { fetchAhead, firstCell, ownWeight, packVector, readBends, readPulls, startTotals, unpackVector } from "./batch";
import { Link, linkOf, Step } from "./records";
import { sumPicked, sumPickedSquares, sumRows } from "./rows";
import {
  at,
  BATCH,
  BATCH_BYTES,
  clear,
  dot,
  flushAllTiny,
  laneSum,
  multiplyEach,
  RIDGE_OFF,
  scaleAndAdd,
  vectorBytes,
} from "./simd";

/** An entity with no more cells than this still has its neighbours in the cache from the last pass. */
const CACHED_CELLS = 1024;

/** Scratch: three batches, then these vectors, each of `span` bytes. The last four are per link. */
const RESIDUAL = 0,
  DIRECTION = 1,
  PRODUCT = 2,
  DIAGONAL = 3,
  DAMPING = 4;
const PACKED = 5,
  SUM = 6,
  SQUARES = 7,
  SPREAD = 8;

function vector(scratch: usize, span: usize, which: i32): usize {
  return scratch + 3 * BATCH_BYTES + (which as usize) * span;
}

/** The scratch space that `solveByGradient` needs, when no link's neighbours are over `span` bytes wide. */
export function gradientBytes(span: usize): usize {
  return vector(0, span, SPREAD + 1);
}

/** Adds one link's part of the residual b − A u, of the diagonal, and of the damping by uncertainty. */
function beginLink(step: Step, link: Link, entity: i32, scratch: usize): void {
  const span = step.span,
    rank = link.rank,
    bytes = vectorBytes(rank),
    place = (entity as usize) * step.stride;
  const weights = scratch,
    pulls = weights + BATCH_BYTES,
    totals = startTotals(scratch);
  const packed = vector(scratch, span, PACKED),
    sum = vector(scratch, span, SUM);
  const squares = vector(scratch, span, SQUARES),
    spread = vector(scratch, span, SPREAD);
  const offset = packVector(link, step.means + place, packed);
  clear(sum, 3 * span);
  let error: f32 = 0;
  if (link.background) {
    sumRows(link.background, bytes, rank, packed, bytes, sum);
    error = dot(packed, sum, bytes);
    scaleAndAdd(-2, sum, sum, sum, bytes);
    scaleAndAdd(1, link.background + (rank as usize) * bytes, squares, squares, bytes);
  }
  for (let cell = firstCell(link, entity), end = firstCell(link, entity + 1); cell < end; cell += BATCH) {
    const count = min(BATCH, end - cell),
      picks = at(link.neighbours, cell);
    fetchAhead(link, link.means, link.stride, cell, count, weights);
    fetchAhead(link, link.variances, link.stride, cell, count, weights);
    readPulls(link, cell, count, packed, offset, weights, pulls, totals);
    sumPicked(link.means, link.stride, picks, count, pulls, bytes, sum);
    if (!link.typicalSquares) sumPickedSquares(link.means, link.stride, picks, count, weights, bytes, squares);
    if (link.variances) sumPicked(link.variances, link.stride, picks, count, weights, link.stride, spread);
  }
  const weightSum = laneSum(totals.weights);
  if (link.typicalSquares) scaleAndAdd(weightSum, link.typicalSquares, squares, squares, bytes);
  const weight = ownWeight(link, entity);
  unpackVector(link, weight, sum, laneSum(totals.pulls), vector(scratch, span, RESIDUAL));
  unpackVector(link, weight, squares, weightSum, vector(scratch, span, DIAGONAL));
  if (link.variances) unpackVector(link, weight, spread, 0, vector(scratch, span, DAMPING));
  if (!link.errors) return;
  multiplyEach(packed, packed, packed, bytes);
  error += laneSum(totals.errors) + dot(packed, spread, bytes);
  if (link.neighbourOffset >= 0) error += load<f32>(at(spread, link.neighbourOffset));
  if (step.variances) {
    error += packVector(link, step.variances + place, packed) * weightSum;
    error += dot(packed, squares, bytes) + dot(packed, spread, bytes);
  }
  store<f32>(at(link.errors, entity), error);
}

/** Returns dᵀ·G·d for the direction d and one link's G = Σ w · v vᵀ. If `whole`, it also adds G·d to the product. */
function applyLink(step: Step, link: Link, entity: i32, scratch: usize, whole: bool): f32 {
  const span = step.span,
    bytes = vectorBytes(link.rank),
    weights = scratch,
    pulls = weights + BATCH_BYTES,
    totals = startTotals(scratch);
  const packed = vector(scratch, span, PACKED),
    sum = vector(scratch, span, SUM);
  const offset = packVector(link, vector(scratch, span, DIRECTION), packed);
  clear(sum, bytes);
  if (link.background) sumRows(link.background, bytes, link.rank, packed, bytes, sum);
  const first = firstCell(link, entity),
    end = firstCell(link, entity + 1);
  const backgroundPart: f32 = link.background ? dot(packed, sum, bytes) : 0;
  for (let cell = first; cell < end; cell += BATCH) {
    const count = min(BATCH, end - cell);
    if (end - first > CACHED_CELLS) fetchAhead(link, link.means, link.stride, cell, count, weights);
    readBends(link, cell, count, packed, offset, weights, pulls, totals);
    if (whole) sumPicked(link.means, link.stride, at(link.neighbours, cell), count, pulls, bytes, sum);
  }
  const weight = ownWeight(link, entity);
  if (whole) unpackVector(link, weight, sum, laneSum(totals.pulls), vector(scratch, span, PRODUCT));
  return weight * (backgroundPart + laneSum(totals.errors));
}

/** Leaves the residual, the damping and, in place of the diagonal, its reciprocal. */
function begin(step: Step, entity: i32, scratch: usize): void {
  const span = step.span,
    place = (entity as usize) * step.stride;
  const residual = vector(scratch, span, RESIDUAL),
    diagonal = vector(scratch, span, DIAGONAL),
    damping = vector(scratch, span, DAMPING);
  clear(residual, (PACKED as usize) * span);
  for (let index = 0; index < step.linkCount; index++) {
    const link = linkOf(step, index);
    if (firstCell(link, entity) < firstCell(link, entity + 1)) beginLink(step, link, entity, scratch);
  }
  for (let t: usize = 0; t < step.stride; t += 16) {
    const ridge = v128.load(step.ridge + t),
      damped = f32x4.add(ridge, v128.load(damping + t));
    const whole = f32x4.add(damped, v128.load(diagonal + t));
    const usable = v128.and(f32x4.gt(whole, f32x4.splat(1e-30)), f32x4.lt(whole, f32x4.splat(RIDGE_OFF)));
    const prior = step.priorMeans ? v128.load(step.priorMeans + place + t) : f32x4.splat(0);
    const pull = f32x4.sub(f32x4.mul(ridge, prior), f32x4.mul(damped, v128.load(step.means + place + t)));
    const inverse = v128.and(f32x4.div(f32x4.splat(1), whole), usable);
    v128.store(residual + t, v128.and(f32x4.add(v128.load(residual + t), pull), usable));
    v128.store(damping + t, damped);
    v128.store(diagonal + t, inverse);
    if (step.variances) v128.store(step.variances + place + t, inverse);
  }
}

/** Improves entities from … to − 1. Every step lowers the entity's objective. */
export function solveByGradient(job: usize, from: i32, to: i32, scratch: usize): void {
  const step = changetype<Step>(job),
    span = step.span,
    bytes = step.stride;
  const residual = vector(scratch, span, RESIDUAL),
    direction = vector(scratch, span, DIRECTION);
  const product = vector(scratch, span, PRODUCT),
    inverse = vector(scratch, span, DIAGONAL);
  for (let entity = from; entity < to; entity++) {
    const mean = step.means + (entity as usize) * bytes;
    begin(step, entity, scratch);
    multiplyEach(inverse, residual, direction, bytes);
    let progress = dot(residual, direction, bytes);
    for (let left = step.gradientSteps; left > 0 && progress > 1e-30; left--) {
      multiplyEach(vector(scratch, span, DAMPING), direction, product, bytes);
      let curvature = dot(direction, product, bytes);
      for (let index = 0; index < step.linkCount; index++) {
        const link = linkOf(step, index);
        if (firstCell(link, entity) < firstCell(link, entity + 1))
          curvature += applyLink(step, link, entity, scratch, left > 1);
      }
      if (!(curvature > 1e-6 * progress)) break;
      const length = progress / curvature;
      scaleAndAdd(step.relaxation * length, direction, mean, mean, bytes);
      if (left == 1) break;
      scaleAndAdd(-length, product, residual, residual, bytes);
      multiplyEach(inverse, residual, product, bytes);
      const next = dot(residual, product, bytes);
      scaleAndAdd(next / progress, direction, product, direction, bytes);
      progress = next;
      // The next step would be about as long as this one, along the new direction.
      const move = length * length * dot(direction, direction, bytes);
      if (move <= step.tolerance * step.tolerance * dot(mean, mean, bytes)) break;
    }
    flushAllTiny(mean, bytes);
  }
}
