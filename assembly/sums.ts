// One entity's sums over one link, with the own offset as a last factor whose loading is 1:
//
//   G = Σ w · E[v vᵀ]      b = Σ w · E[v · target]      squares = Σ w · E[target²]
//
// They lie in scratch space, in rows of vectorBytes(rank + 1):
//
//   | Sums header | b | Σ w·v | Σ w·cov(v, offset) | G, one row per factor … | Σ w·cov(v) |
import { fetchAhead, readTargets, readWeights } from "./batch";
import { accumulateGram, packPanel } from "./gram";
import { Link, Step, triangle } from "./records";
import { streamPicked, sumPicked } from "./rows";
import {
  addTo,
  at,
  BATCH,
  BATCH_BYTES,
  clear,
  dot,
  multiplyAdd,
  multiplyEach,
  scaleAndAdd,
  total,
  vectorBytes,
} from "./simd";

@unmanaged
export class Sums {
  /** The cells that G was built from. An entity with the same neighbours reuses it. */
  gramCell: i32;
  gramCount: i32;
  offsetVariance: f32;
  squares: f32;
}

export function rowBytes(link: Link): usize {
  return vectorBytes(link.rank + 1);
}

export function sideOf(sums: Sums): usize {
  return changetype<usize>(sums) + offsetof<Sums>();
}

export function gramOf(link: Link, sums: Sums): usize {
  return sideOf(sums) + 3 * rowBytes(link);
}

/** The scratch space that a link's sums need. */
export function sumsBytes(rank: i32, uncertaintyBytes: usize): usize {
  const row = vectorBytes(rank + 1);
  return offsetof<Sums>() + (3 + (row >> 2)) * row + uncertaintyBytes;
}

function hasSameNeighbours(link: Link, sums: Sums, cell: i32, count: i32): bool {
  if (count != sums.gramCount || link.cellWeights || link.background) return false;
  const now = at(link.neighbours, cell),
    before = at(link.neighbours, sums.gramCell);
  for (let q = 0; q < count; q++) if (load<i32>(at(now, q)) != load<i32>(at(before, q))) return false;
  return true;
}

/** Adds the neighbours' summed uncertainty to G, and notes its part in b and in squares. */
function addUncertainty(link: Link, sums: Sums, uncertainty: usize, cross: usize): void {
  const gram = gramOf(link, sums),
    row = rowBytes(link),
    offset = link.neighbourOffset;
  if (link.covariances) {
    for (let a = 0; a < link.rank; a++) {
      // Whole vectors run past the diagonal, into the upper triangle, which is never read.
      const target = gram + (a as usize) * row;
      scaleAndAdd(1, at(uncertainty, triangle(a, 0)), target, target, vectorBytes(a + 1));
      if (offset >= 0) store<f32>(at(cross, a), load<f32>(at(uncertainty, triangle(offset, a))));
    }
    if (offset >= 0) sums.offsetVariance = load<f32>(at(uncertainty, triangle(offset, offset)));
  } else if (link.correlations) {
    if (offset >= 0) sums.offsetVariance = load<f32>(at(uncertainty, offset));
    const roots = uncertainty;
    for (let t: usize = 0; t < link.stride; t += 16) v128.store(roots + t, f32x4.sqrt(v128.load(roots + t)));
    for (let a = 0; a < link.rank; a++) {
      const target = gram + (a as usize) * row,
        correlations = at(link.correlations, triangle(a, 0)),
        root = load<f32>(at(roots, a));
      for (let t: usize = 0; t < vectorBytes(a + 1); t += 16) {
        const scaled = f32x4.mul(v128.load(correlations + t), v128.load(roots + t));
        v128.store(target + t, multiplyAdd(f32x4.splat(root), scaled, v128.load(target + t)));
      }
      if (offset < 0) continue;
      const correlation = load<f32>(at(link.correlations, triangle(offset, a)));
      store<f32>(at(cross, a), correlation * root * load<f32>(at(roots, offset)));
    }
  } else if (link.variances) {
    for (let a = 0; a < link.rank; a++) addTo(at(gram + (a as usize) * row, a), load<f32>(at(uncertainty, a)));
    if (offset >= 0) sums.offsetVariance = load<f32>(at(uncertainty, offset));
  }
}

/** Fills `sums` from cells first … end − 1. `batch` is scratch for three batches and a panel. */
export function gatherSums(link: Link, sums: Sums, first: i32, end: i32, batch: usize): void {
  const rank = link.rank,
    bytes = vectorBytes(rank),
    row = rowBytes(link);
  const side = sideOf(sums),
    loadingSum = side + row,
    cross = loadingSum + row,
    gram = cross + row;
  const uncertainty = gram + (row >> 2) * row;
  const spreadBytes = link.covariances ? link.covarianceStride : link.variances ? link.stride : 0;
  const weights = batch,
    targets = weights + BATCH_BYTES,
    pulls = targets + BATCH_BYTES,
    panel = pulls + BATCH_BYTES;

  const fresh = !hasSameNeighbours(link, sums, first, end - first);
  clear(side, fresh ? uncertainty + spreadBytes - side : row);
  let weightSum: f32 = 0,
    pullSum: f32 = 0,
    squares: f32 = 0;
  for (let cell = first; cell < end; cell += BATCH) {
    const count = min(BATCH, end - cell),
      length = vectorBytes(count),
      picks = at(link.neighbours, cell);
    fetchAhead(link, link.means, link.stride, cell, count, weights);
    readWeights(link, cell, count, weights);
    readTargets(link, cell, count, targets);
    multiplyEach(weights, targets, pulls, length);
    if (link.background) scaleAndAdd(1, targets, pulls, pulls, length);
    weightSum += total(weights, length);
    pullSum += total(pulls, length);
    squares += dot(pulls, targets, length);
    sumPicked(link.means, link.stride, picks, count, pulls, bytes, side);
    if (!fresh) continue;
    packPanel(link.means, link.stride, picks, count, weights, bytes, panel);
    accumulateGram(panel, count, (bytes >> 4) as i32, gram, row);
    if (link.size > rank) sumPicked(link.means, link.stride, picks, count, weights, bytes, loadingSum);
    if (link.covariances) streamPicked(link.covariances, spreadBytes, picks, count, weights, uncertainty);
    else if (link.variances) sumPicked(link.variances, spreadBytes, picks, count, weights, spreadBytes, uncertainty);
  }
  if (fresh) {
    sums.gramCell = first;
    sums.gramCount = end - first;
    sums.offsetVariance = 0;
    addUncertainty(link, sums, uncertainty, cross);
    for (let a: usize = 0; link.background && a < (rank as usize); a++) {
      scaleAndAdd(1, link.background + a * bytes, gram + a * row, gram + a * row, bytes);
    }
    const offsetRow = gram + (rank as usize) * row;
    for (let t: usize = 0; t < bytes; t += 16) v128.store(offsetRow + t, v128.load(loadingSum + t));
    store<f32>(at(offsetRow, rank), weightSum);
  }
  scaleAndAdd(-1, cross, side, side, bytes);
  store<f32>(at(side, rank), pullSum);
  sums.squares = squares + sums.offsetVariance;
}

/** E Σ w·(target − u·v)² = squares − 2·b·E[u] + ⟨G, E[u uᵀ]⟩ for the entity as it stands. */
export function expectedError(step: Step, link: Link, sums: Sums, entity: i32): f32 {
  const place = (entity as usize) * step.stride,
    means = step.means + place,
    coordinates = link.coordinates;
  const covariance = step.covariances ? step.covariances + (entity as usize) * step.covarianceStride : 0;
  let error = sums.squares as f64;
  for (let a = 0; a < link.size; a++) {
    const row = gramOf(link, sums) + (a as usize) * rowBytes(link),
      own = load<i32>(at(coordinates, a));
    const mean = load<f32>(at(means, own)),
      diagonal = load<f32>(at(row, a));
    let pull: f32 = 0,
      spread: f32 = 0;
    for (let b = 0; b < a; b++) {
      const other = load<i32>(at(coordinates, b)),
        product = load<f32>(at(row, b));
      pull += product * load<f32>(at(means, other));
      if (covariance) spread += product * load<f32>(at(covariance, triangle(own, other)));
    }
    const variance: f32 = step.variances ? load<f32>(at(step.variances + place, own)) : 0;
    error += (mean * (2 * (pull - load<f32>(at(sideOf(sums), a))) + diagonal * mean)) as f64;
    error += (2 * spread + diagonal * variance) as f64;
  }
  return max(error, 0) as f32;
}
