// What is popular now. Age is counted in later events, so it needs no unit, and a stray time changes little.
import { copyById } from "../../data/ids.js";
import { setOn } from "../../model/lookup.js";
import { areFloats } from "../../model/soundness.js";
import { byLikes, signedLog } from "../popularity/score.js";
import type { Scorer, Signal } from "../scorer.js";

export interface Tally {
  /** In events. */
  halfLife: number;
  /** By column, as they are now. */
  counts: Float32Array;
}

export const trend: Scorer<{ tallies: Tally[] }> = {
  ofColumns({ tallies }, context) {
    // A folded-in column's cells are all recent.
    const signalOf = ({ counts }: Tally): Signal => ({
      ...byLikes(context, signedLog)(),
      values: counts.map(signedLog),
    });
    return Object.fromEntries(tallies.map((tally, n) => [`trend ${n}`, () => signalOf(tally)]));
  },

  isValid: ({ tallies }, { fitted, view }) =>
    tallies.every(({ halfLife, counts }) => halfLife > 0 && areFloats(counts, setOn(fitted, view, 1).ids.length)),

  afterChange({ tallies }, { fitted, view, earlier, events }) {
    const { ids } = setOn(fitted, view, 1);
    const earlierIds = setOn(earlier.fitted, earlier.view, 1).ids;
    const passed = events.reduce((total, [, weight]) => total + Math.abs(weight), 0);
    const changed = ({ halfLife, counts: before }: Tally) => {
      const counts = copyById(before, earlierIds, new Float32Array(ids.length), ids, 1);
      const fade = 0.5 ** (passed / halfLife);
      for (let column = 0; column < counts.length; column++) counts[column] *= fade;
      // What the events keep of their weights, on average, by the last of them.
      const kept = (halfLife * (1 - fade)) / (passed * Math.LN2) || 1;
      for (const [column, weight] of events) counts[column] += kept * weight;
      return { halfLife, counts };
    };
    return { tallies: tallies.map(changed) };
  },
};
