import { multiplyAdd } from "./simd";
import { addWide } from "./wide";

/** ln x to six digits for positive x: the exponent, plus a series in (m − 1)/(m + 1) for the mantissa m. */
function logarithm(x: v128): v128 {
  const exponent = i32x4.shr_s(i32x4.sub(x, i32x4.splat(0x3f3504f3)), 23);
  const mantissa = i32x4.sub(x, i32x4.shl(exponent, 23)),
    one = f32x4.splat(1);
  const s = f32x4.div(f32x4.sub(mantissa, one), f32x4.add(mantissa, one)),
    square = f32x4.mul(s, s);
  const series = multiplyAdd(square, multiplyAdd(square, f32x4.splat(0.4), f32x4.splat(2.0 / 3.0)), f32x4.splat(2));
  return multiplyAdd(f32x4.convert_i32x4_s(exponent), f32x4.splat(0.6931472), f32x4.mul(s, series));
}

/**
 * Sums over entities, per coordinate, into six float64 rows of `out`. With mean m, variance s,
 * prior mean μ and the share r = ridge · s of the prior's variance that the data left:
 *
 *   (m − μ)²     1 − r     −ln r     m²/s − ridge·μ²     m²     s
 */
export function sumMoments(
  means: usize,
  variances: usize,
  priorMeans: usize,
  ridge: usize,
  stride: usize,
  rows: i32,
  out: usize,
): void {
  const one = f32x4.splat(1),
    line = stride << 1;
  for (let i: usize = 0; i < (rows as usize); i++) {
    for (let t: usize = 0; t < stride; t += 16) {
      const place = i * stride + t,
        target = out + 2 * t;
      const mean = v128.load(means + place),
        variance = v128.load(variances + place),
        precision = v128.load(ridge + t);
      const prior = priorMeans ? v128.load(priorMeans + place) : f32x4.splat(0);
      const live = f32x4.gt(variance, f32x4.splat(0)),
        gap = f32x4.sub(mean, prior),
        square = f32x4.mul(mean, mean);
      const left = v128.bitselect(f32x4.pmin(f32x4.mul(precision, variance), one), one, live);
      const signal = f32x4.sub(f32x4.div(square, variance), f32x4.mul(precision, f32x4.mul(prior, prior)));
      addWide(target, f32x4.mul(gap, gap));
      addWide(target + line, f32x4.sub(one, left));
      addWide(target + 2 * line, f32x4.neg(logarithm(left)));
      addWide(target + 3 * line, v128.and(signal, live));
      addWide(target + 4 * line, square);
      addWide(target + 5 * line, variance);
    }
  }
}

/** The float64 sum of squares of each column, with each row taken as often as `counts` says, if given. */
export function sumSquares(matrix: usize, stride: usize, rows: i32, counts: usize, out: usize): void {
  for (let i: usize = 0; i < (rows as usize); i++) {
    const count = f32x4.splat(counts ? (load<i32>(counts + 4 * i) as f32) : 1);
    for (let t: usize = 0; t < stride; t += 16) {
      const value = v128.load(matrix + i * stride + t);
      addWide(out + 2 * t, f32x4.mul(count, f32x4.mul(value, value)));
    }
  }
}
