import { wideAdd, wideDot } from "./wide";

/**
 * Overwrites `count` right-hand sides with the x for which matrix · x is each, and the matrix's lower triangle with its
 * Cholesky factor. All is float64, without padding. The results are NaN unless the matrix is positive definite.
 */
export function solveDefinite(matrix: usize, size: usize, rightHands: usize, count: usize): void {
  const stride = size << 3;
  for (let a: usize = 0; a < size; a++) {
    const row = matrix + a * stride;
    for (let b: usize = 0; b <= a; b++) {
      const above = matrix + b * stride,
        rest = load<f64>(row + 8 * b) - wideDot(row, above, b);
      store<f64>(row + 8 * b, b < a ? rest / load<f64>(above + 8 * b) : sqrt(rest));
    }
  }
  for (let x = rightHands; x < rightHands + count * stride; x += stride) {
    for (let a: usize = 0; a < size; a++) {
      const row = matrix + a * stride;
      store<f64>(x + 8 * a, (load<f64>(x + 8 * a) - wideDot(row, x, a)) / load<f64>(row + 8 * a));
    }
    for (let a = size; a-- > 0; ) {
      const row = matrix + a * stride,
        value = load<f64>(x + 8 * a) / load<f64>(row + 8 * a);
      store<f64>(x + 8 * a, value);
      wideAdd(x, -value, row, a);
    }
  }
}
