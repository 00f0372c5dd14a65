// The highest few of many values, in no order of rank, with hardly a branch that depends on them.
// Positive floats are in the same order as their bits, and all others are below the integer 1.
import { at, clear, vectorBytes } from "./simd";

function countFrom(values: usize, bytes: usize, least: i32): i32 {
  const bound = i32x4.splat(least - 1);
  let counts = i32x4.splat(0);
  for (let t: usize = 0; t < bytes; t += 16) counts = i32x4.sub(counts, i32x4.gt_s(v128.load(values + t), bound));
  counts = i32x4.add(counts, i32x4.shuffle(counts, counts, 2, 3, 0, 1));
  return i32x4.extract_lane(counts, 0) + i32x4.extract_lane(counts, 1);
}

/** The bits of a positive bound that `wanted` of the values reach, and no more except for ties. Found by bisection. */
function boundOf(values: usize, bytes: usize, wanted: i32): i32 {
  let bound = 0;
  for (let bit = 1 << 30, count = 0; bit > 0 && count != wanted; bit >>= 1) {
    count = countFrom(values, bytes, bound | bit);
    bound |= select(bit, 0, count >= wanted);
  }
  return max(bound, 1);
}

/** A bound that at least `wanted` values reach: that of the maxima of twice as many interleaved groups. */
function roughBoundOf(values: usize, bytes: usize, wanted: i32, maxima: usize): i32 {
  const span = vectorBytes(2 * wanted);
  if (bytes < 2 * span) return 1;
  clear(maxima, span);
  for (let first: usize = 0; first + span <= bytes; first += span)
    for (let t: usize = 0; t < span; t += 16)
      v128.store(maxima + t, i32x4.max_s(v128.load(maxima + t), v128.load(values + first + t)));
  return boundOf(maxima, span, wanted);
}

/**
 * Writes the indices of the `wanted` highest positive values to `picks`, in ascending order, and moves those values to the
 * front. Of equal values the earlier wins. Returns how many. Both arrays have room for `count` and a vector more.
 */
export function keepStrongest(values: usize, count: i32, wanted: i32, picks: usize): i32 {
  v128.store(at(values, count), i32x4.splat(0));
  const rough = i32x4.splat(roughBoundOf(values, vectorBytes(count), wanted, picks) - 1);
  let found = 0;
  for (let first = 0; first < count; first += 4) {
    const lanes = i32x4.bitmask(i32x4.gt_s(v128.load(at(values, first)), rough));
    for (let left = lanes; left != 0; left &= left - 1, found++) {
      store<i32>(at(picks, found), first + ctz(left));
      store<i32>(at(values, found), load<i32>(at(values, first + ctz(left))));
    }
  }
  if (found <= wanted) return found;
  v128.store(at(values, found), i32x4.splat(0));
  const bound = boundOf(values, vectorBytes(found), wanted);
  let kept = 0;
  for (let n = 0, ties = wanted - countFrom(values, vectorBytes(found), bound + 1); n < found; n++) {
    const bits = load<i32>(at(values, n));
    store<i32>(at(picks, kept), load<i32>(at(picks, n)));
    store<i32>(at(values, kept), bits);
    kept += (i32(bits > bound) | (i32(bits == bound) & i32(ties > 0))) as i32;
    ties -= i32(bits == bound);
  }
  return kept;
}
