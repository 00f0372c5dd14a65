// Rankings are compared by the places that they give to hidden pairs.
import { deviation, mean, sum } from "../../arrays.js";
import { BestList } from "../../model/many/best-list.js";
import type { Shortlist } from "./shortlists.js";

/** The length of the lists whose NDCG is reported. Longer ones hold more hits, and so tell a lead from chance sooner. */
const REPORTED_LIST = 10;
const LONG_LIST = 30;

/** The standard errors by which a ranking must beat a simpler one. */
const LEAST_ERRORS = 2;

/** By list: its NDCG at either length. */
export interface Gains {
  reported: number[];
  long: number[];
}

/** `hits` says for each place of a list whether it is one of the `wanted` columns. */
export function ndcgOf(hits: boolean[], wanted: number, length = REPORTED_LIST): number {
  let [gain, ideal] = [0, 0];
  for (let place = 0; place < length; place++) {
    if (hits[place]) gain += 1 / Math.log2(place + 2);
    if (place < wanted) ideal += 1 / Math.log2(place + 2);
  }
  return gain / ideal;
}

export function gainsOf(lists: Shortlist[], scoresOf: (list: Shortlist, index: number) => Float64Array): Gains {
  const gains: Gains = { reported: [], long: [] };
  for (const [index, list] of lists.entries()) {
    const best = new BestList(LONG_LIST);
    const scores = sum(list.labels) > 0 ? scoresOf(list, index) : [];
    for (let slot = 0; slot < scores.length; slot++) best.offer(slot, scores[slot]);
    const hits = best.places.map((slot) => list.labels[slot] > 0);
    gains.reported.push(ndcgOf(hits, list.wanted));
    gains.long.push(ndcgOf(hits, list.wanted, LONG_LIST));
  }
  return gains;
}

export function isClearlyBetter(gains: Gains, simpler: Gains): boolean {
  const leads = gains.long.map((gain, n) => gain - simpler.long[n]);
  const isClear = mean(leads) > (LEAST_ERRORS * deviation(leads)) / Math.sqrt(leads.length);
  return isClear && mean(gains.reported) > mean(simpler.reported);
}
