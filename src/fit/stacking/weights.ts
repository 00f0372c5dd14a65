// Stacking (Wolpert 1992). With the members' errors e on hidden cells, the weights minimise
//
//   Σ (w · e)²  +  noise · |w − prior|² / (2 · PRIOR_DEVIATION²)
//
// They are not negative and sum to 1, apart from corrections, which lie between 0 and 1 each. The errors of one row go
// together, so the noise is measured from how much the rows disagree about the weights.
import { clamp, range, sum } from "../../arrays.js";
import { dotFrom } from "../../linalg/cholesky.js";
import { leftMultiply, type Small } from "../../linalg/small.js";

/** How far a weight is thought to lie from its prior. */
const PRIOR_DEVIATION = 0.25;

const ROUNDS = 30;

export interface Entry {
  /** Relative to the others', unless it is a correction. */
  prior: number;
  isCorrection?: boolean;
}

/** Coordinate descent, which moves weight between two members at a time. */
function minimise(moments: Small, entries: Entry[], priors: Float64Array, ridge: number): Float64Array {
  const weights = priors.slice();
  const slopeAt = (m: number) => dotFrom(0, moments[m], weights) + ridge * (weights[m] - priors[m]);
  for (let round = 0; round < ROUNDS; round++)
    entries.forEach(({ isCorrection }, a) => {
      if (isCorrection) weights[a] = clamp(weights[a] - (slopeAt(a) / (moments[a][a] + 2 * ridge) || 0), 0, 1);
      for (let b = 0; !isCorrection && b < a; b++) {
        const curvature = moments[a][a] + moments[b][b] - 2 * moments[a][b] + 2 * ridge;
        if (entries[b].isCorrection || !(curvature > 0)) continue;
        const step = clamp((slopeAt(b) - slopeAt(a)) / curvature, -weights[a], weights[b]);
        weights[a] += step;
        weights[b] -= step;
      }
    });
  return weights;
}

/** `rows` holds each row's Σ e · eᵀ over its cells. A correction's error is minus what it adds. */
export function learnWeights(rows: Small[], entries: Entry[]): Float64Array {
  const size = entries.length;
  const total = sum(entries.map(({ prior, isCorrection }) => (isCorrection ? 0 : prior)));
  const priors = Float64Array.from(entries, ({ prior, isCorrection }) => (isCorrection ? prior : prior / total));
  if (rows.length <= 2 || size === 1) return priors;
  const moments = range(size).map((a) => priors.map((_, b) => sum(rows.map((row) => row[a][b]))));
  const best = minimise(moments, entries, priors, 0);
  // Toward each member in turn, the noise is the variance of the rows' slopes over the curvature.
  let scatter = 0;
  let curvature = 0;
  for (const [m, { isCorrection }] of entries.entries()) {
    const direction = best.map((weight, k) => Number(k === m) - (isCorrection || entries[k].isCorrection ? 0 : weight));
    const along = (matrix: Small, vector: Float64Array) => dotFrom(0, leftMultiply(direction, matrix, size), vector);
    const whole = along(moments, direction);
    const step = along(moments, best) / whole || 0;
    scatter += sum(rows.map((row) => (along(row, best) - step * along(row, direction)) ** 2));
    curvature += whole;
  }
  const noise = (scatter * rows.length) / (rows.length - 2) / curvature;
  return noise >= 0 && noise < Infinity
    ? minimise(moments, entries, priors, noise / (2 * PRIOR_DEVIATION ** 2))
    : priors;
}
