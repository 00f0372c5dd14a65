// Chooses how predictions of a category's levels become probabilities: see model/probabilities.ts.
import { evenlySpaced, range, sum } from "../../arrays.js";
import { copyById } from "../../data/ids.js";
import type { Fitted, FittedView, Sharpening } from "../../model/fitted.js";
import { setOn, variablesOf } from "../../model/lookup.js";
import { sharpen, weighLevels } from "../../model/probabilities.js";
import { rankCountsOf, rankProbabilities } from "../../model/ranks.js";
import type { Weighted } from "./stacker.js";

/** The candidates. Their logarithms have a normal prior about the usual one, which few hidden cells do not move. */
const SHARPENING = {
  floors: [0.01, 0.05, 0.2, 0.8, 3],
  /** A floor flattens, so these are multiplied by 1 + floor. A high floor then gives a softmax. */
  powers: [0.65, 0.8, 1, 1.2, 1.45, 1.7, 2, 2.4, 2.9],
  /** For ordered variables, with the same prior as the powers. */
  exponents: [0.7, 1, 1.2, 1.45, 1.8, 2.3, 3],
  usual: { floor: 0.1, power: 1.1, exponent: 1 },
  floorDeviation: 3,
  powerDeviation: 0.6,
  /** Levels' weights are found in this many rounds, on the hidden cells and on this many that nothing is known about. */
  rounds: 6,
  blankExamples: 5,
  /** More add time and little else. */
  mostExamples: 1500,
} as const;

/** One hidden row's cells by column, in the columns' units. */
type HiddenCells = Map<number, { value: number; prediction: number; deviation: number }>;

function cellsOf({ schema: { units } }: FittedView, { rows, guesses }: Weighted): HiddenCells[] {
  return rows.map(({ columns, truths }, row) => {
    const { means, deviations } = guesses[row];
    const inUnit = (number: number, column: number) => units.centres[column] + units.scales[column] * number;
    return new Map(
      Array.from(columns, (column, n) => [
        column,
        {
          value: Math.round(inUnit(truths[n], column)),
          prediction: inUnit(means[n], column),
          deviation: deviations[n],
        },
      ]),
    );
  });
}

/** One hidden category: what was predicted for each level, and the place of the true one. */
interface Example {
  predictions: number[];
  truth: number;
}

/** Those of the category whose levels are the columns at `places`. */
function examplesOf(places: number[], rows: HiddenCells[]): Example[] {
  return rows.flatMap((row) => {
    const levels = places.flatMap((place) => row.get(place) ?? []);
    const truth = levels.findIndex(({ value }) => value === 1);
    return levels.length === places.length && truth >= 0
      ? [{ predictions: levels.map(({ prediction }) => prediction), truth }]
      : [];
  });
}

/** A power favours some levels over others. These weights give each its each frequency again, by proportional fitting. */
function balance(sharpened: number[][], frequencies: number[]): number[] {
  let weights = frequencies.map(() => 1);
  for (let round = 0; round < SHARPENING.rounds; round++) {
    const probabilities = sharpened.map((each) => weighLevels(each, weights));
    const ratioOf = (level: number) =>
      (frequencies[level] * sharpened.length) / sum(probabilities.map((each) => each[level]));
    weights = weights.map((weight, level) => Math.max(weight * ratioOf(level), Number.EPSILON));
  }
  return weights;
}

function chooseExponent(fitted: Fitted, view: FittedView, rows: HiddenCells[]): number {
  const ordered = [...variablesOf(view, fitted).values()].filter(({ type }) => type === "ordered");
  const counts = new Map(ordered.map((variable) => [variable.places[0], rankCountsOf(fitted, view, variable)]));
  const examples = rows.flatMap((row) =>
    [...row].flatMap(([column, { value, prediction, deviation }]) => {
      const byRank = counts.get(column);
      return byRank ? [(exponent: number) => rankProbabilities(byRank, prediction, deviation, exponent)[value]] : [];
    }),
  );
  // One surprise must not set the width for all.
  const costs = SHARPENING.exponents.map(
    (exponent) =>
      (Math.log(exponent) / SHARPENING.powerDeviation) ** 2 / 2 -
      sum(evenlySpaced(examples, SHARPENING.mostExamples).map((likelihood) => Math.log(likelihood(exponent) + 1e-3))),
  );
  return SHARPENING.exponents[costs.indexOf(Math.min(...costs))];
}

/** The most probable candidate, given what the stacks predicted for hidden cells. */
export function chooseSharpening(fitted: Fitted, view: FittedView, stacks: Weighted[]): Sharpening {
  const rows = stacks.flatMap((stack) => cellsOf(view, stack));
  const { usual, floors, powers, floorDeviation, powerDeviation, mostExamples, blankExamples } = SHARPENING;
  const categories = [...variablesOf(view, fitted).values()].filter(({ type }) => type === "category");
  const described = categories.map(({ places }) => {
    const examples = examplesOf(places, rows).slice(0, Math.ceil(mostExamples / categories.length));
    const blank = places.map((place) => view.schema.units.centres[place]);
    const predictions = [...examples.map((each) => each.predictions), ...range(blankExamples).map(() => blank)];
    // Linear predictions are right on average, and vary far less between samples than the true levels do.
    const totals = places.map((_, level) => sum(predictions.map((each) => Math.max(each[level], 0))));
    return { places, examples, predictions, frequencies: totals.map((total) => total / sum(totals) || 0) };
  });
  const exponent = chooseExponent(fitted, view, rows);
  const tryOut = (floor: number, steepness: number) => {
    const weights = new Float32Array(setOn(fitted, view, 1).ids.length).fill(1);
    const sharpening = { floor, power: steepness * (1 + floor), exponent, weights };
    let cost =
      (Math.log(floor / usual.floor) / floorDeviation) ** 2 / 2 + (Math.log(steepness) / powerDeviation) ** 2 / 2;
    for (const { places, frequencies, examples, predictions } of described.filter(
      (each) => sum(each.frequencies) > 0,
    )) {
      const sharpened = predictions.map((each) => sharpen(each, sharpening));
      const balanced = balance(sharpened, frequencies);
      for (const [level, place] of places.entries()) weights[place] = balanced[level];
      cost -= sum(examples.map(({ truth }, n) => Math.log(weighLevels(sharpened[n], balanced)[truth])));
    }
    return { sharpening, cost };
  };
  const trials = floors.flatMap((floor) => powers.map((power) => tryOut(floor, power)));
  return trials.reduce((best, trial) => (trial.cost < best.cost ? trial : best)).sharpening;
}

/** An `earlier` model's choice for a view whose columns may have changed, or the usual one. */
export function inheritSharpening(fitted: Fitted, view: FittedView, earlier: Fitted, old: FittedView): Sharpening {
  const { ids } = setOn(fitted, view, 1);
  const weights = new Float32Array(ids.length).fill(1);
  if (old.sharpening) copyById(old.sharpening.weights, setOn(earlier, old, 1).ids, weights, ids, 1);
  return { ...(old.sharpening ?? SHARPENING.usual), weights };
}
