import { eventsOf, forEachEvent, hasSharedClock } from "../../data/events.js";
import { setOn } from "../../model/lookup.js";
import { LINEAR } from "../forms.js";
import type { ScorerTrainer } from "../trainer.js";
import type { Tally } from "./score.js";

/** As shares of all the events. In a year's log they are about a week and a month. */
const HALF_LIVES = [0.02, 0.1];

function countLater(sorted: ArrayLike<number>, time: number): number {
  let low = 0;
  for (let high = sorted.length; low < high; ) {
    const middle = (low + high) >>> 1;
    if (sorted[middle] <= time) low = middle + 1;
    else high = middle;
  }
  return sorted.length - low;
}

export const trendTrainer: ScorerTrainer<{ tallies: Tally[] }> = {
  train({ fitted, view, likes }) {
    if (!likes.times || !hasSharedClock(likes)) return undefined;
    const times = eventsOf(likes).times.slice().sort();
    const { length } = setOn(fitted, view, 1).ids;
    const tallies = HALF_LIVES.map((share) => ({
      halfLife: share * times.length || 1,
      counts: new Float32Array(length),
    }));
    forEachEvent(likes, (_, cell, time, value) => {
      const age = countLater(times, time);
      for (const { halfLife, counts } of tallies)
        counts[likes.columns[cell]] += Math.sign(value) * 0.5 ** (age / halfLife);
    });
    return { tallies };
  },
  formsOf: () => [LINEAR],
  servesLate: true,
};
