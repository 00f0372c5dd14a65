// One list's part in the log-likelihood of a softmax regression, and in its derivatives. See src/fit/ranking/softmax.ts.
//
// Scratch: | chances | expected features | picks | their weights | a batch of centred features | its panel |
import { accumulateGram, packPanel, STRIP_BYTES } from "./gram";
import { dotRows, sumRows } from "./rows";
import { at, BATCH, BATCH_BYTES, clear, multiplyAdd, scaleAndAdd, total, vectorBytes } from "./simd";

/** Less likely candidates hardly bend the likelihood, and are left out of its curvature. */
const LEAST_CHANCE: f32 = 5e-4;

/** Lower exponents are raised to this, so that no product is subnormal. */
const LEAST_EXPONENT: f32 = -40;

/** eˣ to six digits for x ≤ 0: a power of two, times a series in the rest. */
function exponential(given: v128): v128 {
  const x = f32x4.pmax(given, f32x4.splat(LEAST_EXPONENT));
  const power = f32x4.nearest(f32x4.mul(x, f32x4.splat(1.442695))),
    rest = multiplyAdd(power, f32x4.splat(-0.6931472), x);
  let series = multiplyAdd(rest, f32x4.splat(1.0 / 720.0), f32x4.splat(1.0 / 120.0));
  series = multiplyAdd(rest, multiplyAdd(rest, series, f32x4.splat(1.0 / 24.0)), f32x4.splat(1.0 / 6.0));
  series = multiplyAdd(rest, multiplyAdd(rest, series, f32x4.splat(0.5)), f32x4.splat(1));
  return i32x4.add(multiplyAdd(rest, series, f32x4.splat(1)), i32x4.shl(i32x4.trunc_sat_f32x4_s(power), 23));
}

/** The scratch space for up to `count` candidates. */
export function softmaxBytes(count: i32, stride: usize): usize {
  return vectorBytes(count) + stride * (1 + BATCH) + 2 * BATCH_BYTES + (stride >> 4) * STRIP_BYTES;
}

/** curvature += Σ scale · chance · (x − expected)(x − expected)ᵀ, in the lower triangle. */
function addCurvature(
  features: usize,
  stride: usize,
  count: i32,
  scale: f32,
  least: f32,
  curvature: usize,
  chances: usize,
): void {
  const expected = chances + vectorBytes(count),
    picks = expected + stride,
    weights = picks + BATCH_BYTES,
    batch = weights + BATCH_BYTES,
    panel = batch + stride * BATCH;
  for (let n = 0; n < count; ) {
    let taken = 0;
    for (; n < count && taken < BATCH; n++) {
      const chance = load<f32>(at(chances, n));
      if (chance <= least) continue;
      scaleAndAdd(-1, expected, features + (n as usize) * stride, batch + (taken as usize) * stride, stride);
      store<i32>(at(picks, taken), taken);
      store<f32>(at(weights, taken++), scale * chance);
    }
    if (taken == 0) return;
    packPanel(batch, stride, picks, taken, weights, stride, panel);
    accumulateGram(panel, taken, (stride >> 4) as i32, curvature, stride);
  }
}

/**
 * Adds to the `gradient`, and to the `curvature` in rows of `stride` bytes. The last candidate's score has `shift` added.
 * Returns Σ label · (score − the highest), and leaves ln's argument Σ exp(score − the highest) at the start of the scratch.
 */
export function expandSoftmax(
  features: usize,
  stride: usize,
  count: i32,
  labels: usize,
  shift: f32,
  weights: usize,
  gradient: usize,
  curvature: usize,
  scratch: usize,
): f64 {
  const chances = scratch,
    bytes = vectorBytes(count),
    expected = chances + bytes;
  dotRows(features, stride, count, weights, stride, chances);
  store<f32>(at(chances, count - 1), load<f32>(at(chances, count - 1)) + shift);
  let highest: f32 = -Infinity,
    chosen: f32 = 0,
    value: f64 = 0;
  for (let n = 0; n < count; n++) if (load<f32>(at(chances, n)) > highest) highest = load<f32>(at(chances, n));
  for (let n = 0; n < count; n++) {
    const label = load<f32>(at(labels, n));
    if (label == 0) continue;
    chosen += label;
    value += label * (load<f32>(at(chances, n)) - highest);
    scaleAndAdd(label, features + (n as usize) * stride, gradient, gradient, stride);
  }
  for (let t: usize = 0; t < bytes; t += 16)
    v128.store(chances + t, exponential(f32x4.sub(v128.load(chances + t), f32x4.splat(highest))));
  v128.store(at(chances, count), f32x4.splat(0));
  const normaliser = total(chances, bytes);
  for (let t: usize = 0; t < bytes; t += 16)
    v128.store(chances + t, f32x4.mul(v128.load(chances + t), f32x4.splat(1 / normaliser)));
  clear(expected, stride);
  sumRows(features, stride, count, chances, stride, expected);
  scaleAndAdd(-chosen, expected, gradient, gradient, stride);
  const inside: f32 = shift == 0 ? 1 : 1 - load<f32>(at(chances, count - 1));
  addCurvature(features, stride, count, chosen, LEAST_CHANCE * inside, curvature, chances);
  store<f32>(scratch, normaliser);
  return value;
}
