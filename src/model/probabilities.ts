// A category's levels are fitted as 0/1 columns, whose predictions neither sum to 1 nor are as sure as they could be.
// So a level's probability is taken as proportional to weight · (prediction + floor / levels)^power, as hidden cells chose.
import { clamp, sum } from "../arrays.js";
import type { Id } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import { inverseScale } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import type { PlacedVariable } from "../observe/variables.js";
import type { Fitted, FittedView, Sharpening } from "./fitted.js";
import { rankCountsOf, rankProbabilities } from "./ranks.js";

export interface LevelProbability {
  level: Id;
  probability: number;
}

export function sharpen(predictions: number[], { floor, power }: Pick<Sharpening, "floor" | "power">): number[] {
  return predictions.map((prediction) => (Math.max(prediction, 0) + floor / predictions.length) ** power);
}

export function weighLevels(sharpened: number[], weights: number[]): number[] {
  const products = sharpened.map((own, level) => own * weights[level]);
  const total = sum(products);
  return products.map((product) => product / total);
}

/** The two values of a binary column of numbers. */
export function binaryLevelsOf({ schema: { units } }: FittedView, { places: [column] }: PlacedVariable): number[] {
  const [low, high] = [units.lows[column], units.highs[column]];
  return low < high && Number.isFinite(high - low) ? [low, high] : [0, 1];
}

/** Whether a variable's predictions come with the probability of each level. */
export function hasProbabilities({ noise, sharpening }: FittedView, { numberType, levels }: Variable): boolean {
  return levels ? sharpening !== undefined : numberType === "binary" && noise.columnPrecisions !== undefined;
}

/**
 * By level, from the predictions for a variable's columns. A list may hold several levels, so its probabilities need not sum to 1.
 * `deviation` is that of an ordered variable's fitted number.
 */
export function probabilitiesOf(
  fitted: Fitted,
  view: FittedView,
  variable: PlacedVariable,
  predictions: number[],
  deviation = 1,
): number[] {
  const [{ sharpening }, { type, places }, [first]] = [view, variable, predictions];
  if (type === "number") {
    const [low, high] = binaryLevelsOf(view, variable);
    const share = clamp((first - low) * inverseScale(high - low), 0, 1);
    return [1 - share, share];
  }
  if (type === "list" || !sharpening) return predictions;
  if (type === "ordered")
    return rankProbabilities(rankCountsOf(fitted, view, variable), first, deviation, sharpening.exponent);
  return weighLevels(
    sharpen(predictions, sharpening),
    places.map((place) => sharpening.weights[place]),
  );
}

/** The most likely level of a variable that has levels, and their probabilities if the view has any. */
export function guessLevel(
  fitted: Fitted,
  view: FittedView,
  variable: PlacedVariable,
  predictions: number[],
  deviation?: number,
): { value: number | string; probabilities?: LevelProbability[] } {
  const { codec, type, levels = binaryLevelsOf(view, variable) } = variable;
  if (!hasProbabilities(view, variable)) return { value: codec.decode(predictions) };
  const own = probabilitiesOf(fitted, view, variable, predictions, deviation);
  return {
    value: type === "list" ? codec.decode(own) : levels[own.indexOf(Math.max(...own))],
    probabilities: levels.map((level, place) => ({ level, probability: own[place] })),
  };
}

export function checkSharpening({ name, sharpening }: FittedView): void {
  if (sharpening) return;
  const problem = `View ${show(name)} has no probabilities: they need a new automatic fit. Fit again without ranks or lambda.`;
  throw new PcmfError("bad-option", problem);
}
