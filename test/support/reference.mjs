// Plain float64 linear algebra, written without regard to the kernels.

export const range = (count) => Array.from({ length: count }, (_, index) => index);
export const sum = (values) => values.reduce((total, value) => total + value, 0);
export const mean = (values) => sum(values) / values.length;
export const dot = (a, b) => sum(a.map((value, k) => value * b[k]));
export const largestGap = (a, b) =>
  a.reduce((most, value, k) => Math.max(most, Math.abs(value - b[k])), a.length === b.length ? 0 : Infinity);

/** Gauss-Jordan elimination, for a positive definite matrix. */
export function invert(matrix) {
  const size = matrix.length;
  const rows = matrix.map((row, i) => [...row, ...range(size).map((j) => Number(i === j))]);
  for (const i of range(size)) {
    const pivot = rows[i].map((value) => value / rows[i][i]);
    for (const other of range(size))
      rows[other] = other === i ? pivot : rows[other].map((value, j) => value - rows[other][i] * pivot[j]);
  }
  return rows.map((row) => row.slice(size));
}

/** The posterior of u given terms weight · (target − u·vector)², where a vector may have a covariance. */
export function solveRidge(terms, ridge, priorMean = ridge.map(() => 0)) {
  const gram = ridge.map((value, a) => ridge.map((_, b) => (a === b ? value : 0)));
  const side = ridge.map((value, a) => value * priorMean[a]);
  for (const { weight, target, vector, covariance } of terms) {
    for (let a = 0; a < ridge.length; a++) {
      side[a] += weight * target * vector[a];
      for (let b = 0; b < ridge.length; b++)
        gram[a][b] += weight * (vector[a] * vector[b] + (covariance?.[a]?.[b] ?? 0));
    }
  }
  const covariance = invert(gram);
  return { mean: covariance.map((row) => dot(row, side)), covariance };
}

/** The sample standard deviation. */
export function deviation(values) {
  const centre = mean(values);
  return Math.sqrt(sum(values.map((value) => (value - centre) ** 2)) / (values.length - 1));
}
