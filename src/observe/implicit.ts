// A present cell is a 1 with the extra weight scale · ln(1 + count / centre), and an absent one is a 0. So is a dislike,
// whose count is negative, but it has the extra weight too.
import { sum } from "../arrays.js";
import { countOccupied, type Values } from "../data/cells.js";
import { packUnits, type Unit, unboundedUnit } from "../data/units.js";
import { isUsable } from "../data/values.js";
import { badInput } from "../errors.js";
import type { Learner, Observation } from "./observation.js";

/**
 * The zeros are not measurements, so the noise is set and not learned. Learning it gives a precision of about
 * 1 / (the weighted share of cells present), which overfits. It is this multiple of its square root.
 */
const PRECISION_PER_ROOT = 2.2;

/** The unit in which the extra weights average `confidence`, whatever the unit of the counts. */
function countUnit(counts: Values, confidence: number): Unit {
  const [first = 1] = counts;
  let same = 0;
  while (same < counts.length && counts[same] === first) same++;
  if (same === counts.length) return unboundedUnit(Math.abs(first), confidence / Math.LN2);
  let logSum = 0;
  for (let cell = 0; cell < counts.length; cell++) logSum += Math.log(Math.abs(counts[cell]));
  const typical = Math.exp(logSum / counts.length);
  let strength = 0;
  for (let cell = 0; cell < counts.length; cell++) strength += Math.log1p(Math.abs(counts[cell]) / typical);
  return unboundedUnit(typical, (confidence * counts.length) / strength);
}

export const implicitObservation: Observation = {
  hasVariables: false,
  absentIsZero: true,
  isMeasured: false,
  offsets: [false, false],

  admit(counts, placeOf) {
    let zeros = false;
    for (let cell = 0; cell < counts.length; cell++) {
      zeros ||= counts[cell] === 0;
      if (!(counts[cell] < 0) || !isUsable(counts[cell])) continue;
      const wayOut = "Leave the cell out, or fit the view as ratings. For a dislike, give a negative weight.";
      throw badInput(`${placeOf(cell)}: a count cannot be ${counts[cell]}. ${wayOut}`);
    }
    return zeros ? counts.map((count) => count || Number.NaN) : counts;
  },

  encode({ centres: [centre], scales: [scale] }, { values }, out) {
    let hasDislikes = false;
    for (let cell = 0, last = Number.NaN, weight = 0; cell < values.length; cell++) {
      const count = values[cell];
      if (count !== last) weight = scale * Math.log1p(Math.abs(count) / centre);
      hasDislikes ||= count < 0;
      last = count;
      out[cell] = weight;
    }
    return { weights: out, values: hasDislikes ? Float32Array.from(values, (count) => Number(count > 0)) : undefined };
  },

  unitOf: () => unboundedUnit(0, 1),
  discount: () => 0,
};

export const implicitLearner: Learner = {
  scale: ({ values }, { confidence }) => ({
    units: packUnits([countUnit(values, confidence)]),
    spread: 1,
    nullError: 1 + confidence,
    noiseLevel: Math.sqrt(1 + confidence),
  }),

  startNoise({ nullError }, counts) {
    const [rows, columns] = counts.map(countOccupied);
    return {
      precision: PRECISION_PER_ROOT * Math.sqrt((rows * columns) / (sum(counts[0]) * nullError) || 1),
    };
  },

  learnNoise: (noise) => noise,
};
