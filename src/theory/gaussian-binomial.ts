import { wholeNumber } from "../checks.js";
import { withinLimit } from "../limits.js";
import { checkField } from "./field.js";

const MOST_DIGITS = 200_000;

function check(n: number, k: number, field: number): void {
  wholeNumber("n", n, 0);
  wholeNumber("k", k, 0, n);
  checkField(field);
}

/**
 * ln GB(n, k) = k(n − k)·ln d + Σ_{i=1…k} [ln(1 − d^−(n−k+i)) − ln(1 − d^−i)].
 * The terms vanish geometrically, so at most 64 are needed whatever n and k are.
 */
export function logGaussianBinomial(n: number, k: number, field: number): number {
  check(n, k, field);
  let correction = 0;
  for (let i = Math.min(k, 64); i >= 1; i--)
    correction += Math.log1p(-(field ** -(n - k + i))) - Math.log1p(-(field ** -i));
  return k * (n - k) * Math.log(field) + correction;
}

export function checkDigits(what: string, logarithm: number, wayOut: string): void {
  withinLimit(`${what} would have too many digits`, Math.ceil(logarithm / Math.LN10), MOST_DIGITS, wayOut);
}

/** The number of k-dimensional subspaces of an n-dimensional space over a field of `field` elements. */
export function gaussianBinomial(n: number, k: number, field: number): bigint {
  checkDigits(
    `The Gaussian binomial for n = ${n}, k = ${k}`,
    logGaussianBinomial(n, k, field),
    "Use logGaussianBinomial.",
  );
  const [size, smaller] = [BigInt(field), Math.min(k, n - k)];
  let count = 1n;
  // After step i the count is GB(n − smaller + i, i), so every division is exact.
  for (let i = 1; i <= smaller; i++)
    count = (count * (size ** BigInt(n - smaller + i) - 1n)) / (size ** BigInt(i) - 1n);
  return count;
}
