// The exact half-step. For each entity,
//
//   (Σ w · E[v vᵀ] + diag(ridge)) u = Σ w · E[v · target] + ridge ∘ priorMean
//
// Scratch: | batch and panel | right-hand sides | systems | columns of L⁻¹ | each link's sums … |
import { firstCell, ownWeight } from "./batch";
import { entry, factorize, invert, substitute, systemRow } from "./cholesky";
import { STRIP_BYTES } from "./gram";
import { Link, linkOf, Step } from "./records";
import { addTo, at, BATCH_BYTES, clear, flushTiny, vectorBytes } from "./simd";
import { expectedError, gatherSums, gramOf, rowBytes, Sums, sideOf } from "./sums";

function batchBytes(size: i32): usize {
  return 3 * BATCH_BYTES + (vectorBytes(size) >> 4) * STRIP_BYTES;
}

/** The scratch space that `solveDirect` needs before the links' sums. */
export function directBytes(size: i32, entries: i32, inverts: bool): usize {
  return batchBytes(size) + ((size + entries + (inverts ? size * size : 0)) as usize) * 16;
}

/** Adds a link's sums to one lane: `system` and `sides` point at that lane of their first entry. */
function addSums(step: Step, link: Link, sums: Sums, weight: f32, system: usize, sides: usize): void {
  const coordinates = link.coordinates;
  for (let a = 0; a < link.size; a++) {
    const own = load<i32>(at(coordinates, a)),
      row = systemRow(step, system, own);
    const products = gramOf(link, sums) + (a as usize) * rowBytes(link);
    addTo(entry(sides, own), weight * load<f32>(at(sideOf(sums), a)));
    for (let b = 0; b <= a; b++) {
      const other = load<i32>(at(coordinates, b));
      const target = other <= own ? entry(row, other) : entry(systemRow(step, system, other), own);
      addTo(target, weight * load<f32>(at(products, b)));
    }
  }
}

function buildSystem(step: Step, entity: i32, scratch: usize, system: usize, sides: usize): void {
  for (let index = 0; index < step.linkCount; index++) {
    const link = linkOf(step, index),
      first = firstCell(link, entity),
      end = firstCell(link, entity + 1);
    if (first == end) continue;
    const sums = changetype<Sums>(scratch + link.sums);
    gatherSums(link, sums, first, end, scratch);
    if (link.errors) store<f32>(at(link.errors, entity), expectedError(step, link, sums, entity));
    addSums(step, link, sums, ownWeight(link, entity), system, sides);
  }
  const priorMean = step.priorMeans + (entity as usize) * step.stride;
  for (let a = 0; a < step.size; a++) {
    const ridge = load<f32>(at(step.ridge, a));
    addTo(entry(systemRow(step, system, a), a), ridge);
    if (step.priorMeans) addTo(entry(sides, a), ridge * load<f32>(at(priorMean, a)));
  }
}

function storeSolution(step: Step, entity: i32, system: usize, sides: usize): void {
  const place = (entity as usize) * step.stride;
  for (let a = 0; a < step.size; a++) {
    store<f32>(at(step.means + place, a), flushTiny(load<f32>(entry(sides, a))));
    if (step.variances) store<f32>(at(step.variances + place, a), load<f32>(entry(systemRow(step, system, a), a)));
  }
  if (!step.covariances) return;
  const covariance = step.covariances + (entity as usize) * step.covarianceStride;
  for (let e = 0, entries = step.entries; e < entries; e++)
    store<f32>(at(covariance, e), flushTiny(load<f32>(entry(system, e))));
}

/** Solves entities from … to − 1. The result for an entity does not depend on the range. */
export function solveDirect(job: usize, from: i32, to: i32, scratch: usize): void {
  const step = changetype<Step>(job);
  const sides = scratch + batchBytes(step.size),
    system = entry(sides, step.size),
    columns = entry(system, step.entries);
  for (let index = 0; index < step.linkCount; index++)
    changetype<Sums>(scratch + linkOf(step, index).sums).gramCount = 0;
  for (let group = from; group < to; group += 4) {
    const lanes = min(4, to - group);
    clear(sides, columns - sides);
    for (let lane = 0; lane < lanes; lane++)
      buildSystem(step, group + lane, scratch, at(system, lane), at(sides, lane));
    factorize(step, system);
    substitute(step, system, sides);
    if (step.variances) invert(step, system, columns, !step.covariances);
    for (let lane = 0; lane < lanes; lane++) storeSolution(step, group + lane, at(system, lane), at(sides, lane));
  }
}
