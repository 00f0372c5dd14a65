import { sum } from "../arrays.js";
import { summarise } from "../data/summary.js";
import { inverseScale, unitAt } from "../data/units.js";
import { scaleGroups } from "./measured.js";
import { LEAST_NOISE } from "./noise.js";
import type { Learner, Observation } from "./observation.js";

/** All cells share one unit and one noise, as ratings do. */
export const matrixObservation: Observation = {
  hasVariables: false,
  absentIsZero: false,
  isMeasured: true,
  offsets: [true, true],
  admit: (values) => values,

  encode({ centres: [centre], scales: [scale] }, { values, weights }, out) {
    const inverse = inverseScale(scale);
    for (let cell = 0; cell < values.length; cell++) out[cell] = (values[cell] - centre) * inverse;
    return { values: out, weights };
  },

  unitOf: (units) => unitAt(units, 0),
  // About a standard error, so that an item does not top the list on one person's word.
  discount: (spread, count) => spread / Math.sqrt(1 + count),
};

export const matrixLearner: Learner = {
  scale: (view, preparation) => scaleGroups(view, [summarise(view)], preparation),

  startNoise: () => ({ precision: 1 }),

  // One more cell, with an error of 1, keeps a tiny view's noise finite.
  learnNoise: (_, counts, errors, deflation) => ({
    precision: 1 / Math.max((sum(errors) + 1) / (sum(counts) + 1) / deflation, LEAST_NOISE),
  }),
};
