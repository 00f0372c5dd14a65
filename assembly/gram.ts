// Gram accumulation: G += Σ w · v vᵀ over a batch of neighbours, lower triangle only.
// Entries just above the diagonal receive meaningless sums.
//
// The batch is packed, scaled by √w, into strips of four coordinates:
//
//   strip 0: | v₀[0..3] | v₁[0..3] | … | v₆₃[0..3] | gap |
//   strip 1: | v₀[4..7] | v₁[4..7] | …
//
// so the tiles address everything by constants. The gap keeps strips off the same cache sets.
import { at, multiplyAdd } from "./simd";

export const STRIP_BYTES: usize = 1088;

/** Packs `count` picked rows, two at a time. */
export function packPanel(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  weights: usize,
  bytes: usize,
  panel: usize,
): void {
  for (let q = 0; q < count; q += 2) {
    const row0 = matrix + (load<i32>(at(picks, q)) as usize) * stride;
    const row1 = matrix + (load<i32>(at(picks, min(q + 1, count - 1))) as usize) * stride;
    const roots = f32x4.sqrt(v128.load64_zero(at(weights, q)));
    const root0 = f32x4.shuffle(roots, roots, 0, 0, 0, 0),
      root1 = f32x4.shuffle(roots, roots, 1, 1, 1, 1);
    let slot = panel + ((q as usize) << 4);
    for (let t: usize = 0; t < bytes; t += 16) {
      v128.store(slot, f32x4.mul(root0, v128.load(row0 + t)));
      v128.store(slot, f32x4.mul(root1, v128.load(row1 + t)), 16);
      slot += STRIP_BYTES;
    }
  }
}

/** Four rows by eight columns of G, held in eight registers. */
function wideTile(left: usize, right: usize, length: usize, g0: usize, gramStride: usize): void {
  const g1 = g0 + gramStride,
    g2 = g1 + gramStride,
    g3 = g2 + gramStride;
  let c00 = v128.load(g0),
    c01 = v128.load(g0, 16),
    c10 = v128.load(g1),
    c11 = v128.load(g1, 16);
  let c20 = v128.load(g2),
    c21 = v128.load(g2, 16),
    c30 = v128.load(g3),
    c31 = v128.load(g3, 16);
  const end = left + length;
  // Three neighbours a turn. The tests between them also keep V8 from loading all three first, which would spill.
  do {
    let y0 = v128.load(right);
    let y1 = v128.load(right, STRIP_BYTES);
    let x = v128.load32_splat(left);
    c00 = multiplyAdd(x, y0, c00);
    c01 = multiplyAdd(x, y1, c01);
    x = v128.load32_splat(left, 4);
    c10 = multiplyAdd(x, y0, c10);
    c11 = multiplyAdd(x, y1, c11);
    x = v128.load32_splat(left, 8);
    c20 = multiplyAdd(x, y0, c20);
    c21 = multiplyAdd(x, y1, c21);
    x = v128.load32_splat(left, 12);
    c30 = multiplyAdd(x, y0, c30);
    c31 = multiplyAdd(x, y1, c31);
    left += 16;
    if (left == end) break;
    y0 = v128.load(right, 16);
    y1 = v128.load(right, STRIP_BYTES + 16);
    x = v128.load32_splat(left);
    c00 = multiplyAdd(x, y0, c00);
    c01 = multiplyAdd(x, y1, c01);
    x = v128.load32_splat(left, 4);
    c10 = multiplyAdd(x, y0, c10);
    c11 = multiplyAdd(x, y1, c11);
    x = v128.load32_splat(left, 8);
    c20 = multiplyAdd(x, y0, c20);
    c21 = multiplyAdd(x, y1, c21);
    x = v128.load32_splat(left, 12);
    c30 = multiplyAdd(x, y0, c30);
    c31 = multiplyAdd(x, y1, c31);
    left += 16;
    if (left == end) break;
    y0 = v128.load(right, 32);
    y1 = v128.load(right, STRIP_BYTES + 32);
    x = v128.load32_splat(left);
    c00 = multiplyAdd(x, y0, c00);
    c01 = multiplyAdd(x, y1, c01);
    x = v128.load32_splat(left, 4);
    c10 = multiplyAdd(x, y0, c10);
    c11 = multiplyAdd(x, y1, c11);
    x = v128.load32_splat(left, 8);
    c20 = multiplyAdd(x, y0, c20);
    c21 = multiplyAdd(x, y1, c21);
    x = v128.load32_splat(left, 12);
    c30 = multiplyAdd(x, y0, c30);
    c31 = multiplyAdd(x, y1, c31);
    left += 16;
    right += 48;
  } while (left < end);
  v128.store(g0, c00);
  v128.store(g0, c01, 16);
  v128.store(g1, c10);
  v128.store(g1, c11, 16);
  v128.store(g2, c20);
  v128.store(g2, c21, 16);
  v128.store(g3, c30);
  v128.store(g3, c31, 16);
}

function addVector(target: usize, x: v128): void {
  v128.store(target, f32x4.add(v128.load(target), x));
}

/** Adds a 4 × 4 triangle, given as `squares` (00 11 22 33), `next` (01 12 23 30) and `across` (02 13). */
function addTriangle(squares: v128, next: v128, across: v128, g: usize, gramStride: usize): void {
  addVector(g, squares);
  addVector(g + gramStride, f32x4.shuffle(next, squares, 0, 5, 6, 7));
  addVector(g + 2 * gramStride, f32x4.shuffle(f32x4.shuffle(across, next, 0, 5, 6, 7), squares, 0, 1, 6, 7));
  addVector(g + 3 * gramStride, f32x4.shuffle(f32x4.shuffle(next, across, 3, 5, 2, 3), squares, 0, 1, 2, 7));
}

/**
 * The 8 × 8 triangle of strips p and q on the diagonal. Its 36 products fill nine vectors exactly,
 * when the strips are multiplied by rotations of themselves and of each other.
 */
function diagonalTile(strip: usize, length: usize, g: usize, gramStride: usize): void {
  let pp = f32x4.splat(0),
    qq = pp,
    pNext = pp,
    qNext = pp,
    across = pp;
  let pq0 = pp,
    pq1 = pp,
    pq2 = pp,
    pq3 = pp;
  const end = strip + length;
  do {
    const p = v128.load(strip),
      q = v128.load(strip, STRIP_BYTES),
      turned = f32x4.shuffle(q, q, 1, 2, 3, 0);
    pp = multiplyAdd(p, p, pp);
    qq = multiplyAdd(q, q, qq);
    pNext = multiplyAdd(p, f32x4.shuffle(p, p, 1, 2, 3, 0), pNext);
    qNext = multiplyAdd(q, turned, qNext);
    across = multiplyAdd(f32x4.shuffle(p, q, 0, 1, 4, 5), f32x4.shuffle(p, q, 2, 3, 6, 7), across);
    pq0 = multiplyAdd(p, q, pq0);
    pq1 = multiplyAdd(p, turned, pq1);
    pq2 = multiplyAdd(p, f32x4.shuffle(q, q, 2, 3, 0, 1), pq2);
    pq3 = multiplyAdd(p, f32x4.shuffle(q, q, 3, 0, 1, 2), pq3);
    strip += 16;
  } while (strip < end);
  const below = g + 4 * gramStride;
  addTriangle(pp, pNext, across, g, gramStride);
  addTriangle(qq, qNext, f32x4.shuffle(across, across, 2, 3, 2, 3), below + 16, gramStride);
  // Lane j of pqR is p[j] · q[(j + R) mod 4].
  const from03 = f32x4.shuffle(pq0, pq3, 0, 5, 2, 7),
    from10 = f32x4.shuffle(pq1, pq0, 0, 5, 2, 7),
    from21 = f32x4.shuffle(pq2, pq1, 0, 5, 2, 7),
    from32 = f32x4.shuffle(pq3, pq2, 0, 5, 2, 7);
  addVector(below, f32x4.shuffle(from03, from21, 0, 1, 6, 7));
  addVector(below + gramStride, f32x4.shuffle(from10, from32, 0, 1, 6, 7));
  addVector(below + 2 * gramStride, f32x4.shuffle(from21, from03, 0, 1, 6, 7));
  addVector(below + 3 * gramStride, f32x4.shuffle(from32, from10, 0, 1, 6, 7));
}

/** The 4 × 4 triangle of a last strip that has no partner. */
function cornerTile(strip: usize, length: usize, g: usize, gramStride: usize): void {
  let squares = f32x4.splat(0),
    next = squares,
    across = squares;
  for (const end = strip + length; strip < end; strip += 16) {
    const p = v128.load(strip);
    squares = multiplyAdd(p, p, squares);
    next = multiplyAdd(p, f32x4.shuffle(p, p, 1, 2, 3, 0), next);
    across = multiplyAdd(p, f32x4.shuffle(p, p, 2, 3, 0, 1), across);
  }
  addTriangle(squares, next, across, g, gramStride);
}

/** Adds a packed panel of `count` rows and `strips` strips to G, whose rows are `gramStride` bytes apart. */
export function accumulateGram(panel: usize, count: i32, strips: i32, gram: usize, gramStride: usize): void {
  const length = (count as usize) << 4;
  for (let a = 0; a < strips; a++) {
    const left = panel + (a as usize) * STRIP_BYTES,
      rows = gram + ((a as usize) << 2) * gramStride;
    for (let b = 0; b + 1 < a; b += 2) {
      wideTile(left, panel + (b as usize) * STRIP_BYTES, length, rows + ((b as usize) << 4), gramStride);
    }
    if (a & 1) continue;
    if (a + 1 < strips) diagonalTile(left, length, rows + ((a as usize) << 4), gramStride);
    else cornerTile(left, length, rows + ((a as usize) << 4), gramStride);
  }
}
