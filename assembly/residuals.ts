// Passes over the cells that change no factors. Scratch is that of gradient.ts.
import { fetchAhead, firstCell, packVector, readPulls, startTotals } from "./batch";
import { Link, linkOf, Step } from "./records";
import { sumPicked, sumRows } from "./rows";
import { at, BATCH, BATCH_BYTES, clear, dot, laneSum, vectorBytes } from "./simd";

/** Returns Σ w·residual² over an entity's cells, and adds Σ w·residual·operand[j] to `product` if given. */
function visitResiduals(step: Step, link: Link, entity: i32, product: usize, scratch: usize): f32 {
  const weights = scratch,
    pulls = weights + BATCH_BYTES,
    totals = startTotals(scratch),
    packed = scratch + 3 * BATCH_BYTES;
  const first = firstCell(link, entity),
    end = firstCell(link, entity + 1);
  const offset = packVector(link, step.means + (entity as usize) * step.stride, packed);
  let error: f32 = 0;
  if (link.background && first < end) {
    const bytes = vectorBytes(link.rank),
      sum = packed + bytes;
    clear(sum, bytes);
    sumRows(link.background, bytes, link.rank, packed, bytes, sum);
    error = dot(packed, sum, bytes);
  }
  for (let cell = first; cell < end; cell += BATCH) {
    const count = min(BATCH, end - cell);
    fetchAhead(link, link.means, link.stride, cell, count, weights);
    fetchAhead(link, step.operand, step.operandStride, cell, count, weights);
    readPulls(link, cell, count, packed, offset, weights, pulls, totals);
    if (product)
      sumPicked(step.operand, step.operandStride, at(link.neighbours, cell), count, pulls, step.operandStride, product);
  }
  return error + laneSum(totals.errors);
}

/** errors[i] = Σ w·residual² at the means, for each link that has `errors`. */
export function measureErrors(job: usize, from: i32, to: i32, scratch: usize): void {
  const step = changetype<Step>(job);
  for (let index = 0; index < step.linkCount; index++) {
    const link = linkOf(step, index);
    for (let entity = from; link.errors && entity < to; entity++) {
      store<f32>(at(link.errors, entity), visitResiduals(step, link, entity, 0, scratch));
    }
  }
}

/** product[i] = Σ w·residual·operand[j] over the first link: the residual matrix times a dense one. */
export function projectResiduals(job: usize, from: i32, to: i32, scratch: usize): void {
  const step = changetype<Step>(job),
    link = linkOf(step, 0),
    bytes = step.operandStride;
  for (let entity = from; entity < to; entity++) {
    const product = step.product + (entity as usize) * bytes;
    clear(product, bytes);
    visitResiduals(step, link, entity, product, scratch);
  }
}

/** product[i] = Σ operand[j] over the first link: the pattern of observed cells times a dense matrix. */
export function projectPattern(job: usize, from: i32, to: i32, scratch: usize): void {
  const step = changetype<Step>(job),
    link = linkOf(step, 0),
    bytes = step.operandStride;
  for (let q = 0; q < BATCH; q++) store<f32>(at(scratch, q), 1);
  for (let entity = from; entity < to; entity++) {
    const product = step.product + (entity as usize) * bytes;
    clear(product, bytes);
    for (let cell = firstCell(link, entity), end = firstCell(link, entity + 1); cell < end; cell += BATCH) {
      const count = min(BATCH, end - cell);
      fetchAhead(link, step.operand, bytes, cell, count, scratch + BATCH_BYTES);
      sumPicked(step.operand, bytes, at(link.neighbours, cell), count, scratch, bytes, product);
    }
  }
}
