// Levels and 0/1 values are drawn from their probabilities, since rounding a normal draw would distort rare ones.
import { clamp, sum } from "../../arrays.js";
import { unitAt } from "../../data/units.js";
import type { PlacedVariable } from "../../observe/variables.js";
import type { Random } from "../../random.js";
import type { Fitted, FittedView } from "../fitted.js";
import { isEmptyVariable } from "../lines.js";
import { variablesOf } from "../lookup.js";
import { isWhole } from "../present.js";

/** Gives a drawn value for each fitted column of a view. It must be called for every row, in order. */
export type RowDrawer = (place: number) => Float64Array;

export function discreteVariables(fitted: Fitted, view: FittedView): PlacedVariable[] {
  return [...variablesOf(view, fitted).values()].filter(({ codec, places }) => {
    if (places.length === 0 || isEmptyVariable(fitted, view, places[0])) return false;
    const { low, high } = unitAt(view.schema.units, places[0]);
    return !codec.isNumber || (low === 0 && high === 1 && isWhole(fitted, view, places[0]));
  });
}

/** The values of a variable's columns. The levels' `probabilities` need not sum to 1. A list gets one level at least. */
export function drawDiscrete({ type }: PlacedVariable, probabilities: number[], random: Random): number[] {
  const chances = probabilities.map((probability) => clamp(probability, 0, 1));
  if (type === "list") {
    const drawn = chances.map((chance) => Number(random.uniform() < chance));
    if (!drawn.includes(1)) drawn[probabilities.indexOf(Math.max(...probabilities))] = 1;
    return drawn;
  }
  let [left, chosen] = [random.uniform() * sum(chances), 0];
  for (; chosen < chances.length - 1 && left >= chances[chosen]; chosen++) left -= chances[chosen];
  return type === "category" ? chances.map((_, level) => Number(level === chosen)) : [chosen];
}
