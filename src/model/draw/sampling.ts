// Draws one cell from its own law, times the likelihood of the outcomes that depend on it.
import { sum } from "../../arrays.js";
import type { Random } from "../../random.js";
import type { Allowance } from "../rules/allowance.js";

export interface OpenCell extends Allowance {
  /** Its value so far. */
  present: number;
  /** The log-likelihood of the row's outcomes if it has a value. It is absent where none depends on it. */
  evidence?(value: number): number;
}

/** A law by its quantile function. `shareAt` undoes that, and is NaN for a value outside the law. */
export interface Quantiles {
  at(share: number): number;
  shareAt(value: number): number;
}

/** The steps of the slice sampler for each cell, and the most times that a step shrinks its interval. */
const SLICE = { steps: 2, shrinkings: 40 };

const CALIBRATION_ROUNDS = 6;

/** The place of one of the `weights`, which need not sum to 1. */
export function drawPlace(weights: number[], random: Random): number {
  let left = random.uniform() * sum(weights);
  let place = 0;
  while (place < weights.length - 1 && left >= weights[place]) left -= weights[place++];
  return place;
}

/** The chances of the codes that the rules allow, times the evidence. They need not sum to 1. */
export function weighCodes(codes: number[], chances: number[], { low, high, excluded, evidence }: OpenCell): number[] {
  const isInside = (code: number) => code >= low && code <= high;
  const isOpen = codes.some((code) => isInside(code) && !excluded.includes(code));
  const allowed = codes.map((code, n) => (isInside(code) && !(isOpen && excluded.includes(code)) ? chances[n] : 0));
  if (!evidence) return allowed;
  const logs = allowed.map((chance, n) => (chance > 0 ? Math.log(chance) + evidence(codes[n]) : -Infinity));
  const largest = Math.max(...logs);
  return logs.map((log) => Math.exp(log - largest));
}

/** Where the rules allow none of the codes, a value within their bounds is taken. */
export function drawCode(codes: number[], chances: number[], cell: OpenCell, random: Random): number {
  const { low, high } = cell;
  if (!codes.some((code) => code >= low && code <= high)) return codes[0] > high ? high : low;
  return codes[drawPlace(weighCodes(codes, chances, cell), random)];
}

/**
 * A factor for each code, under which the codes of the observed cells are expected as often as they occur. It makes up for an
 * outcome's law that is not quite right. Each cell counts with a random weight, as in the Bayesian bootstrap (Rubin 1981).
 */
export function calibrateCodes(
  cells: { weights: number[]; place: number }[],
  codeCount: number,
  random: Random,
): number[] {
  const counts = cells.map(() => -Math.log(1 - random.uniform()));
  const factors = new Array<number>(codeCount).fill(1);
  const occurring = factors.slice();
  for (const [n, { place }] of cells.entries()) occurring[place] += counts[n];
  for (let round = 0; round < CALIBRATION_ROUNDS; round++) {
    const expected = factors.map(() => 1);
    for (const [n, { weights }] of cells.entries()) {
      let total = 0;
      for (let k = 0; k < codeCount; k++) total += factors[k] * weights[k];
      for (let k = 0; k < codeCount; k++) expected[k] += (counts[n] * factors[k] * weights[k]) / total;
    }
    for (let k = 0; k < codeCount; k++) factors[k] *= occurring[k] / expected[k];
  }
  return factors;
}

/**
 * Slice sampling of the law's share, on which the law itself is flat (Neal 2003). The first try is a fresh draw, which can
 * reach another mode. Later ones close in on the present value, however sharp the evidence is.
 */
export function drawAmount(law: Quantiles, { present, evidence }: OpenCell, random: Random): number {
  if (!evidence) return law.at(random.uniform());
  let share = law.shareAt(present);
  if (!(share > 0 && share < 1)) share = random.uniform();
  let height = evidence(law.at(share));
  for (let step = 0; step < SLICE.steps; step++) {
    const level = height + Math.log(1 - random.uniform());
    for (let from = 0, to = 1, tries = 0; tries < SLICE.shrinkings; tries++) {
      const tried = from + (to - from) * random.uniform();
      const triedHeight = evidence(law.at(tried));
      if (triedHeight >= level) {
        share = tried;
        height = triedHeight;
        break;
      }
      if (tried < share) from = tried;
      else to = tried;
    }
  }
  return law.at(share);
}
