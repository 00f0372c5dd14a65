// The two loops that touch matrix rows: dot products with them, and weighted sums of them.
// `picks` lists the rows; rows are `stride` bytes apart and the first `bytes` of each are used.
import { at, multiplyAdd } from "./simd";

function rowAt(matrix: usize, stride: usize, picks: usize, index: i32, picked: bool): usize {
  return matrix + ((picked ? load<i32>(at(picks, index)) : index) as usize) * stride;
}

function addFour(sum: v128, row: usize, a: v128, b: v128, c: v128, d: v128): v128 {
  const half = multiplyAdd(b, v128.load(row, 16), multiplyAdd(a, v128.load(row), sum));
  return multiplyAdd(d, v128.load(row, 48), multiplyAdd(c, v128.load(row, 32), half));
}

function dotsOf(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  vector: usize,
  bytes: usize,
  extra: i32,
  out: usize,
  picked: bool,
): void {
  const last = count - 1;
  for (let q = 0; q < count; q += 4) {
    const row0 = rowAt(matrix, stride, picks, q, picked);
    const row1 = rowAt(matrix, stride, picks, picked ? q + 1 : min(q + 1, last), picked);
    const row2 = rowAt(matrix, stride, picks, picked ? q + 2 : min(q + 2, last), picked);
    const row3 = rowAt(matrix, stride, picks, picked ? q + 3 : min(q + 3, last), picked);
    let s0 = f32x4.splat(0),
      s1 = s0,
      s2 = s0,
      s3 = s0;
    let t: usize = 0;
    for (; t + 64 <= bytes; t += 64) {
      const a = v128.load(vector + t),
        b = v128.load(vector + t, 16),
        c = v128.load(vector + t, 32),
        d = v128.load(vector + t, 48);
      s0 = inline.always(addFour(s0, row0 + t, a, b, c, d));
      s1 = inline.always(addFour(s1, row1 + t, a, b, c, d));
      s2 = inline.always(addFour(s2, row2 + t, a, b, c, d));
      s3 = inline.always(addFour(s3, row3 + t, a, b, c, d));
    }
    for (; t < bytes; t += 16) {
      const x = v128.load(vector + t);
      s0 = multiplyAdd(x, v128.load(row0 + t), s0);
      s1 = multiplyAdd(x, v128.load(row1 + t), s1);
      s2 = multiplyAdd(x, v128.load(row2 + t), s2);
      s3 = multiplyAdd(x, v128.load(row3 + t), s3);
    }
    // Transpose while adding, so that lane n holds the sum of row n.
    const low = f32x4.add(f32x4.shuffle(s0, s1, 0, 4, 1, 5), f32x4.shuffle(s0, s1, 2, 6, 3, 7));
    const high = f32x4.add(f32x4.shuffle(s2, s3, 0, 4, 1, 5), f32x4.shuffle(s2, s3, 2, 6, 3, 7));
    let dots = f32x4.add(f32x4.shuffle(low, high, 0, 1, 4, 5), f32x4.shuffle(low, high, 2, 3, 6, 7));
    if (extra >= 0) {
      const pair = v128.load32_lane(at(row1, extra), v128.load32_zero(at(row0, extra)), 1);
      dots = f32x4.add(dots, v128.load32_lane(at(row3, extra), v128.load32_lane(at(row2, extra), pair, 2), 3));
    }
    v128.store(at(out, q), dots);
  }
}

/**
 * out[q] = matrix[picks[q]] · vector, plus entry `extra` of that row unless it is −1.
 * Works in whole vectors: up to three picks past `count` must be rows too.
 */
export function dotPicked(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  vector: usize,
  bytes: usize,
  extra: i32,
  out: usize,
): void {
  inline.always(dotsOf(matrix, stride, picks, count, vector, bytes, extra, out, true));
}

/** out[q] = matrix[q] · vector, with the same rounding as `dotPicked`. */
export function dotRows(matrix: usize, stride: usize, count: i32, vector: usize, bytes: usize, out: usize): void {
  inline.always(dotsOf(matrix, stride, 0, count, vector, bytes, -1, out, false));
}

function term(value: v128, squared: bool): v128 {
  return squared ? f32x4.mul(value, value) : value;
}

function sumOf(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  weights: usize,
  bytes: usize,
  out: usize,
  picked: bool,
  squared: bool,
): void {
  let t: usize = 0;
  // Six sums and their six terms fill the registers. Two passes of four beat one of six and one of two.
  for (; !squared && t + 96 <= bytes && t + 128 != bytes; t += 96) {
    const sums = out + t;
    let s0 = v128.load(sums),
      s1 = v128.load(sums, 16),
      s2 = v128.load(sums, 32),
      s3 = v128.load(sums, 48);
    let s4 = v128.load(sums, 64),
      s5 = v128.load(sums, 80);
    for (let q = 0; q < count; q++) {
      const row = rowAt(matrix + t, stride, picks, q, picked),
        w = v128.load32_splat(at(weights, q));
      s0 = multiplyAdd(w, term(v128.load(row), squared), s0);
      s1 = multiplyAdd(w, term(v128.load(row, 16), squared), s1);
      s2 = multiplyAdd(w, term(v128.load(row, 32), squared), s2);
      s3 = multiplyAdd(w, term(v128.load(row, 48), squared), s3);
      s4 = multiplyAdd(w, term(v128.load(row, 64), squared), s4);
      s5 = multiplyAdd(w, term(v128.load(row, 80), squared), s5);
    }
    v128.store(sums, s0);
    v128.store(sums, s1, 16);
    v128.store(sums, s2, 32);
    v128.store(sums, s3, 48);
    v128.store(sums, s4, 64);
    v128.store(sums, s5, 80);
  }
  while (t + 64 <= bytes) {
    const sums = out + t;
    let s0 = v128.load(sums),
      s1 = v128.load(sums, 16),
      s2 = v128.load(sums, 32),
      s3 = v128.load(sums, 48);
    for (let q = 0; q < count; q++) {
      const row = rowAt(matrix + t, stride, picks, q, picked),
        w = v128.load32_splat(at(weights, q));
      s0 = multiplyAdd(w, term(v128.load(row), squared), s0);
      s1 = multiplyAdd(w, term(v128.load(row, 16), squared), s1);
      s2 = multiplyAdd(w, term(v128.load(row, 32), squared), s2);
      s3 = multiplyAdd(w, term(v128.load(row, 48), squared), s3);
    }
    v128.store(sums, s0);
    v128.store(sums, s1, 16);
    v128.store(sums, s2, 32);
    v128.store(sums, s3, 48);
    t += 64;
  }
  if (t + 48 == bytes) {
    const sums = out + t;
    let s0 = v128.load(sums),
      s1 = v128.load(sums, 16),
      s2 = v128.load(sums, 32);
    for (let q = 0; q < count; q++) {
      const row = rowAt(matrix + t, stride, picks, q, picked),
        w = v128.load32_splat(at(weights, q));
      s0 = multiplyAdd(w, term(v128.load(row), squared), s0);
      s1 = multiplyAdd(w, term(v128.load(row, 16), squared), s1);
      s2 = multiplyAdd(w, term(v128.load(row, 32), squared), s2);
    }
    v128.store(sums, s0);
    v128.store(sums, s1, 16);
    v128.store(sums, s2, 32);
  } else if (t + 32 == bytes) {
    let s0 = v128.load(out + t),
      s1 = v128.load(out + t, 16);
    for (let q = 0; q < count; q++) {
      const row = rowAt(matrix + t, stride, picks, q, picked),
        w = v128.load32_splat(at(weights, q));
      s0 = multiplyAdd(w, term(v128.load(row), squared), s0);
      s1 = multiplyAdd(w, term(v128.load(row, 16), squared), s1);
    }
    v128.store(out + t, s0);
    v128.store(out + t, s1, 16);
  } else if (t < bytes) {
    let sum = v128.load(out + t);
    for (let q = 0; q < count; q++) {
      const row = rowAt(matrix + t, stride, picks, q, picked);
      sum = multiplyAdd(v128.load32_splat(at(weights, q)), term(v128.load(row), squared), sum);
    }
    v128.store(out + t, sum);
  }
}

/** out += Σ weights[q] · matrix[picks[q]] */
export function sumPicked(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  weights: usize,
  bytes: usize,
  out: usize,
): void {
  inline.always(sumOf(matrix, stride, picks, count, weights, bytes, out, true, false));
}

/** out += Σ weights[q] · matrix[picks[q]]², squared entry by entry */
export function sumPickedSquares(
  matrix: usize,
  stride: usize,
  picks: usize,
  count: i32,
  weights: usize,
  bytes: usize,
  out: usize,
): void {
  inline.always(sumOf(matrix, stride, picks, count, weights, bytes, out, true, true));
}

/** out += Σ weights[q] · matrix[q] */
export function sumRows(matrix: usize, stride: usize, count: i32, weights: usize, bytes: usize, out: usize): void {
  inline.always(sumOf(matrix, stride, 0, count, weights, bytes, out, false, false));
}

/** As `sumPicked`, for rows too long for the cache: four are streamed at a time. `weights` is zero-padded. */
export function streamPicked(matrix: usize, stride: usize, picks: usize, count: i32, weights: usize, out: usize): void {
  const last = count - 1;
  for (let q = 0; q < count; q += 4) {
    const row0 = rowAt(matrix, stride, picks, q, true);
    const row1 = rowAt(matrix, stride, picks, min(q + 1, last), true);
    const row2 = rowAt(matrix, stride, picks, min(q + 2, last), true);
    const row3 = rowAt(matrix, stride, picks, min(q + 3, last), true);
    const w = at(weights, q);
    const w0 = v128.load32_splat(w),
      w1 = v128.load32_splat(w, 4),
      w2 = v128.load32_splat(w, 8),
      w3 = v128.load32_splat(w, 12);
    for (let t: usize = 0; t < stride; t += 16) {
      const first = multiplyAdd(w0, v128.load(row0 + t), f32x4.mul(w1, v128.load(row1 + t)));
      const second = multiplyAdd(w2, v128.load(row2 + t), f32x4.mul(w3, v128.load(row3 + t)));
      v128.store(out + t, f32x4.add(v128.load(out + t), f32x4.add(first, second)));
    }
  }
}
