import { wholeNumber } from "../checks.js";
import { checkMatrix, logHypotheses, type SingleMatrix } from "./bounds.js";
import { checkDigits, gaussianBinomial } from "./gaussian-binomial.js";

/** An exact fraction in lowest terms. */
export interface Fraction {
  numerator: bigint;
  denominator: bigint;
}

function greatestDivisor(first: bigint, second: bigint): bigint {
  let [a, b] = [first, second];
  while (b > 0n) [a, b] = [b, a % b];
  return a;
}

/** Multiplies by top / bottom, both small, and stays in lowest terms without a divisor of two large numbers. */
function times({ numerator, denominator }: Fraction, top: bigint, bottom: bigint): Fraction {
  const common = greatestDivisor(top, bottom);
  const [up, down] = [top / common, bottom / common];
  const [left, right] = [greatestDivisor(numerator, down), greatestDivisor(denominator, up)];
  return { numerator: (numerator / left) * (up / right), denominator: (denominator / right) * (down / left) };
}

/**
 * Equation 16: a bound on the probability that some consistent fit gets `wrong` or more cells wrong.
 * It is a count of hypotheses times C(N − wrong, observed) / C(N, observed). The published count has
 * only the factors and is no guarantee; the corrected one has the loadings too.
 */
export function failureProbability(parameters: SingleMatrix & { observed: number; wrong: number }): {
  published: Fraction;
  corrected: Fraction;
} {
  checkMatrix(parameters);
  const { rows, columns, rank, field } = parameters;
  const cells = wholeNumber("rows × columns", rows * columns, 1);
  const [observed, wrong] = [
    wholeNumber("observed", parameters.observed, 1, cells),
    wholeNumber("wrong", parameters.wrong, 0, cells),
  ];
  // The ratio is symmetric in `observed` and `wrong`, so the shorter product is taken.
  const [steps, gap] = [Math.min(observed, wrong), Math.max(observed, wrong)];
  const size = logHypotheses({ rows, columns: [columns], field }, 0, [rank]) + steps * Math.log(cells);
  checkDigits("The exact fraction for these rows, columns, rank and observed", size, "Use singleBound.");
  const probability = (hypotheses: bigint): Fraction => {
    if (observed + wrong > cells) return { numerator: 0n, denominator: 1n };
    let product = { numerator: hypotheses, denominator: 1n };
    for (let step = 0; step < steps; step++) product = times(product, BigInt(cells - gap - step), BigInt(cells - step));
    return product;
  };
  const subspaces = gaussianBinomial(rows, rank, field);
  return {
    published: probability(subspaces),
    corrected: probability(subspaces * BigInt(field) ** BigInt(rank * columns)),
  };
}
