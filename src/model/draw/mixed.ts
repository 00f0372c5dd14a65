// A regression whose rows have groups or times. What they have in common is drawn too, and becomes a feature.
import type { Random } from "../../random.js";
import { predictOne, type Sample } from "./design.js";
import type { Term } from "./features.js";
import type { Likeness } from "./likeness.js";
import { drawLinear, type LinearDraw } from "./linear.js";
import type { Group } from "./selection.js";

/** What one visit leaves for the next. */
export interface Mixed {
  likeness: Likeness;
  /** The feature that holds each row's part. */
  term: Term;
  chosen: Set<Term>;
  hasStarted?: boolean;
}

/** A first visit takes this many turns between the slopes and the likeness, to forget where that started. */
const FIRST_TURNS = 6;

export function drawMixed(
  sample: Sample,
  response: Float32Array,
  groups: Group[],
  mixed: Mixed,
  random: Random,
): LinearDraw {
  const { inputs, rows, weights } = sample;
  const { likeness, term, chosen } = mixed;
  likeness.sample(rows, weights);
  const regress = () => {
    const { form, deviation } = drawLinear(
      { ...sample, weights: undefined, likeness },
      response,
      groups,
      chosen,
      random,
    );
    return { form, deviation, left: response.map((value, n) => value - predictOne(inputs, form, rows[n])) };
  };
  for (let turn = mixed.hasStarted ? 1 : FIRST_TURNS; turn > 0; turn--) likeness.learn(regress().left, random);
  mixed.hasStarted = true;
  const { form, deviation, left } = regress();
  const common = inputs[term[0]];
  likeness.draw(left, deviation, random, common);
  return {
    form: { terms: [...form.terms, term], coefficients: Float64Array.from([...form.coefficients, 1]) },
    deviation,
    fitted: response.map((value, n) => value - left[n] + common[rows[n]]),
    residuals: left.map((value, n) => (value - common[rows[n]]) * Math.sqrt(weights?.[n] ?? 1)),
  };
}
