// Float64 vectors of any length, which is given in entries.

/** Four sums run side by side, since each addition waits for the last. */
export function wideDot(a: usize, b: usize, length: usize): f64 {
  const paired = (length & ~1) << 3;
  let s0 = f64x2.splat(0),
    s1 = s0,
    s2 = s0,
    s3 = s0,
    t: usize = 0;
  for (; t + 64 <= paired; t += 64) {
    s0 = f64x2.add(s0, f64x2.mul(v128.load(a + t), v128.load(b + t)));
    s1 = f64x2.add(s1, f64x2.mul(v128.load(a + t, 16), v128.load(b + t, 16)));
    s2 = f64x2.add(s2, f64x2.mul(v128.load(a + t, 32), v128.load(b + t, 32)));
    s3 = f64x2.add(s3, f64x2.mul(v128.load(a + t, 48), v128.load(b + t, 48)));
  }
  for (; t < paired; t += 16) s0 = f64x2.add(s0, f64x2.mul(v128.load(a + t), v128.load(b + t)));
  const sum = f64x2.add(f64x2.add(s0, s1), f64x2.add(s2, s3));
  const last = length & 1 ? load<f64>(a + paired) * load<f64>(b + paired) : 0;
  return f64x2.extract_lane(sum, 0) + f64x2.extract_lane(sum, 1) + last;
}

/** target += scale · source */
export function wideAdd(target: usize, scale: f64, source: usize, length: usize): void {
  const paired = (length & ~1) << 3,
    scales = f64x2.splat(scale);
  for (let t: usize = 0; t < paired; t += 16)
    v128.store(target + t, f64x2.add(v128.load(target + t), f64x2.mul(scales, v128.load(source + t))));
  if (length & 1) store<f64>(target + paired, load<f64>(target + paired) + scale * load<f64>(source + paired));
}

/** Adds four floats to as many entries. */
export function addWide(target: usize, x: v128): void {
  v128.store(target, f64x2.add(v128.load(target), f64x2.promote_low_f32x4(x)));
  v128.store(target, f64x2.add(v128.load(target, 16), f64x2.promote_low_f32x4(f32x4.shuffle(x, x, 2, 3, 2, 3))), 16);
}
