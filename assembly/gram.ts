// Gram accumulation: G += Σ w · v vᵀ over a batch of neighbours, lower triangle only.
//
// The batch is packed, scaled by √w, into strips of four coordinates:
//
//   strip 0: | v₀[0..3] | v₁[0..3] | … | v₆₃[0..3] | gap |
//   strip 1: | v₀[4..7] | v₁[4..7] | …
//
// so the tiles address everything by constants. The gap keeps strips off the same cache sets.
import { at, multiplyAdd } from "./simd";

export const STRIP_BYTES: usize = 1088;

/** Packs `count` picked rows, and a zero row if `count` is odd. */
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
  do {
    const y0 = v128.load(right),
      y1 = v128.load(right, STRIP_BYTES);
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
    right += 16;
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

/** Four by four on the diagonal. Even and odd neighbours are summed apart to keep eight sums in flight. */
function diagonalTile(strip: usize, length: usize, g0: usize, gramStride: usize): void {
  const g1 = g0 + gramStride,
    g2 = g1 + gramStride,
    g3 = g2 + gramStride;
  let even0 = v128.load(g0),
    even1 = v128.load(g1),
    even2 = v128.load(g2),
    even3 = v128.load(g3);
  let odd0 = f32x4.splat(0),
    odd1 = odd0,
    odd2 = odd0,
    odd3 = odd0;
  const end = strip + length;
  do {
    const y0 = v128.load(strip),
      y1 = v128.load(strip, 16);
    even0 = multiplyAdd(v128.load32_splat(strip), y0, even0);
    even1 = multiplyAdd(v128.load32_splat(strip, 4), y0, even1);
    even2 = multiplyAdd(v128.load32_splat(strip, 8), y0, even2);
    even3 = multiplyAdd(v128.load32_splat(strip, 12), y0, even3);
    odd0 = multiplyAdd(v128.load32_splat(strip, 16), y1, odd0);
    odd1 = multiplyAdd(v128.load32_splat(strip, 20), y1, odd1);
    odd2 = multiplyAdd(v128.load32_splat(strip, 24), y1, odd2);
    odd3 = multiplyAdd(v128.load32_splat(strip, 28), y1, odd3);
    strip += 32;
  } while (strip < end);
  v128.store(g0, f32x4.add(even0, odd0));
  v128.store(g1, f32x4.add(even1, odd1));
  v128.store(g2, f32x4.add(even2, odd2));
  v128.store(g3, f32x4.add(even3, odd3));
}

/** Adds a packed panel of `count` rows and `strips` strips to G, whose rows are `gramStride` bytes apart. */
export function accumulateGram(panel: usize, count: i32, strips: i32, gram: usize, gramStride: usize): void {
  const length = (count as usize) << 4;
  for (let a = 0; a < strips; a++) {
    const left = panel + (a as usize) * STRIP_BYTES,
      rows = gram + ((a as usize) << 2) * gramStride;
    for (let b = 0; b < a; b += 2) {
      wideTile(left, panel + (b as usize) * STRIP_BYTES, length, rows + ((b as usize) << 4), gramStride);
    }
    if (!(a & 1)) diagonalTile(left, length, rows + ((a as usize) << 4), gramStride);
  }
}
