// Candidate rankings are compared by the places that they give to hidden pairs.
import { deviation, mean, range, sum } from "../../arrays.js";

/** The length of the lists whose NDCG is reported, and of those by which candidates are chosen. */
const REPORTED_LIST = 10;
const LONGEST_LIST = 30;

/** The standard deviation of the difference between two similar candidates' gains on one pair. */
const DOUBT = 0.04;

/** The standard errors by which a candidate must beat the first. */
const LEAST_ERRORS = 2;

/** By candidate: the place of one hidden pair in its row's list. */
export type PairOutcome = number[];

/** A candidate's scores, as a weighted sum of three signals by column. A column that has NaN in any is left out. */
export interface Weighing {
  weights: number[];
  signals: Float64Array[];
}

/**
 * The places of the `wanted` column, up to the longest list. Equal scores keep the order of the ids. The columns are tried in
 * `order`, and the sooner the likely ones come, the sooner the count can stop.
 */
export function placesOf(wanted: number, order: Int32Array, candidates: Weighing[]): PairOutcome {
  return candidates.map(({ weights: [a, b, c], signals: [x, y, z] }) => {
    const own = a * x[wanted] + b * y[wanted] + c * z[wanted];
    let place = 0;
    for (let n = 0; n < order.length && place < LONGEST_LIST; n++) {
      const column = order[n];
      const score = a * x[column] + b * y[column] + c * z[column];
      if (score > own || (score === own && column < wanted)) place++;
    }
    return place;
  });
}

/** The columns, from the one with the most cells down. */
export function byPopularity(counts: Int32Array): Int32Array {
  return Int32Array.from(counts.keys()).sort((a, b) => counts[b] - counts[a]);
}

function gainAt(place: number, length: number): number {
  return place < length ? 1 / Math.log2(place + 2) : 0;
}

/** The summed gain of each candidate, over lists that are longer than the reported ones and so less noisy. */
export function gainsOf(outcomes: PairOutcome[]): number[] {
  return outcomes[0].map((_, candidate) => sum(outcomes.map((places) => gainAt(places[candidate], LONGEST_LIST))));
}

/** By candidate: the mean NDCG@10 of a pair. */
export function meanGains(outcomes: PairOutcome[]): number[] {
  return outcomes[0].map((_, candidate) => mean(outcomes.map((places) => gainAt(places[candidate], REPORTED_LIST))));
}

/** The average of the candidates' numbers, in which those near the best count most. */
export function averageOfBest<T extends object>(candidates: readonly T[], outcomes: PairOutcome[]): T {
  const gains = gainsOf(outcomes);
  const odds = gains.map((gain) => Math.exp((gain - Math.max(...gains)) / (DOUBT * Math.sqrt(outcomes.length))));
  const averages = (Object.keys(candidates[0]) as (keyof T)[]).map((key) => [
    key,
    sum(candidates.map((candidate, n) => odds[n] * (candidate[key] as number))) / sum(odds),
  ]);
  return Object.fromEntries(averages);
}

/** That average, unless the first candidate does about as well. For the scores, half of the pairs take the one that the other half chose. */
export function chooseAmong<T extends object>(
  candidates: T[],
  outcomes: PairOutcome[],
): { chosen?: T; ndcg: number; first: number } {
  const halfOf = (n: number) => Math.floor((2 * n) / outcomes.length);
  const best = range(2)
    .map((half) => gainsOf(outcomes.filter((_, n) => halfOf(n) !== half)))
    .map((gains) => gains.indexOf(Math.max(...gains)));
  const gains = (taken: number[], length: number) =>
    outcomes.map((places, n) => gainAt(places[taken[halfOf(n)]], length));
  const [ndcg, first] = [best, [0, 0]].map((taken) => mean(gains(taken, REPORTED_LIST)));
  // Long lists hold more hits, and so tell a lead from chance sooner.
  const [own, firsts] = [best, [0, 0]].map((taken) => gains(taken, LONGEST_LIST));
  const leads = own.map((gain, n) => gain - firsts[n]);
  const isClear = mean(leads) > (LEAST_ERRORS * deviation(leads)) / Math.sqrt(leads.length);
  return isClear && ndcg > first
    ? { chosen: averageOfBest(candidates, outcomes), ndcg, first }
    : { ndcg: first, first };
}
