// Small vector helpers. Lengths are in bytes and are multiples of 16 unless a name says floats.

/** Cells handled at a time: their neighbours' factors stay in the first-level cache. */
export const BATCH = 64;
export const BATCH_BYTES: usize = 256;

/** A ridge at or above this holds its coordinate at exactly zero. */
export const RIDGE_OFF: f32 = 1e30;

/** a·b + c, rounded twice, so that every machine gives the same bits. */
export function multiplyAdd(a: v128, b: v128, c: v128): v128 {
  return f32x4.add(f32x4.mul(a, b), c);
}

export function laneSum(x: v128): f32 {
  return f32x4.extract_lane(x, 0) + f32x4.extract_lane(x, 1) + (f32x4.extract_lane(x, 2) + f32x4.extract_lane(x, 3));
}

/** The address of element `index` in an array of 32-bit values. */
export function at(array: usize, index: i32): usize {
  return array + ((index as usize) << 2);
}

/** The bytes that hold `floats` floats in whole vectors. */
export function vectorBytes(floats: i32): usize {
  return (((floats + 3) & ~3) as usize) << 2;
}

/** Smaller values are dropped: their squares would be subnormal, which some processors handle 100 times slower. */
const TINY: f32 = 1e-17;

export function flushTiny(value: f32): f32 {
  return abs<f32>(value) < TINY ? 0 : value;
}

export function flushAllTiny(values: usize, bytes: usize): void {
  for (let t: usize = 0; t < bytes; t += 16) {
    const value = v128.load(values + t);
    v128.store(values + t, v128.andnot(value, f32x4.lt(f32x4.abs(value), f32x4.splat(TINY))));
  }
}

export function clear(target: usize, bytes: usize): void {
  for (let t: usize = 0; t < bytes; t += 16) v128.store(target + t, f32x4.splat(0));
}

export function dot(a: usize, b: usize, bytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let t: usize = 0; t < bytes; t += 16) sum = multiplyAdd(v128.load(a + t), v128.load(b + t), sum);
  return laneSum(sum);
}

export function total(values: usize, bytes: usize): f32 {
  let sum = f32x4.splat(0);
  for (let t: usize = 0; t < bytes; t += 16) sum = f32x4.add(sum, v128.load(values + t));
  return laneSum(sum);
}

/** out = a ∘ b */
export function multiplyEach(a: usize, b: usize, out: usize, bytes: usize): void {
  for (let t: usize = 0; t < bytes; t += 16) v128.store(out + t, f32x4.mul(v128.load(a + t), v128.load(b + t)));
}

/** out = scale·a + b */
export function scaleAndAdd(scale: f32, a: usize, b: usize, out: usize, bytes: usize): void {
  const factor = f32x4.splat(scale);
  for (let t: usize = 0; t < bytes; t += 16) {
    v128.store(out + t, multiplyAdd(factor, v128.load(a + t), v128.load(b + t)));
  }
}

export function addTo(address: usize, value: f32): void {
  store<f32>(address, load<f32>(address) + value);
}
