import { at, multiplyAdd } from "./simd";

function addSquare(sum: v128, a: v128, b: v128): v128 {
  const gap = f32x4.sub(a, b);
  return multiplyAdd(gap, gap, sum);
}

function reciprocal(x: v128): v128 {
  return f32x4.div(f32x4.splat(1), x);
}

/**
 * out[i][j] = 1 / (1 + |points[i] − landmark j|²), for `count` points of `size` floats, end to end. `landmarks` has one row for
 * each coordinate. Its rows and those of `out` are `stride` bytes, a multiple of 64.
 */
export function closeness(points: usize, count: i32, size: i32, landmarks: usize, stride: usize, out: usize): void {
  for (let i = 0; i < count; i++) {
    for (let t: usize = 0; t < stride; t += 64) {
      let s0 = f32x4.splat(1),
        s1 = s0,
        s2 = s0,
        s3 = s0;
      for (let k = 0, row = landmarks + t; k < size; k++, row += stride) {
        const own = v128.load32_splat(at(points, i * size + k));
        s0 = addSquare(s0, own, v128.load(row));
        s1 = addSquare(s1, own, v128.load(row, 16));
        s2 = addSquare(s2, own, v128.load(row, 32));
        s3 = addSquare(s3, own, v128.load(row, 48));
      }
      const target = out + (i as usize) * stride + t;
      v128.store(target, reciprocal(s0));
      v128.store(target, reciprocal(s1), 16);
      v128.store(target, reciprocal(s2), 32);
      v128.store(target, reciprocal(s3), 48);
    }
  }
}
