// An ordered variable's levels are bands of a hidden logistic value, whose cuts give each level its frequency. In one row that
// value has the width deviation^exponent, and lies where the expected rank is the predicted one.
import { clamp, sum } from "../arrays.js";
import type { PlacedVariable } from "../observe/variables.js";
import type { Fitted, FittedView } from "./fitted.js";
import { lineOf } from "./lines.js";
import { remembered } from "./lookup.js";

/** Added to each level's cells, and the nearest that a prediction counts as coming to the first or last rank, in deviations. */
const [PRIOR_CELLS, MARGIN] = [0.1, 0.02];

const rankCounts = remembered(() => new Map<number, number[]>());

/** The cells of each rank. */
export function rankCountsOf(
  fitted: Fitted,
  view: FittedView,
  { places: [column], levels = [] }: PlacedVariable,
): number[] {
  const known = rankCounts(view, fitted);
  if (!known.has(column)) {
    const { values } = lineOf(fitted, view, 1, column);
    known.set(
      column,
      levels.map((_, rank) => values.filter((value) => Math.round(value) === rank).length + PRIOR_CELLS),
    );
  }
  return known.get(column) as number[];
}

/** By level. `deviation` is that of the fitted number. */
export function rankProbabilities(counts: number[], rank: number, deviation: number, exponent: number): number[] {
  const cuts = counts.slice(1).map((_, n) => Math.log(sum(counts.slice(0, n + 1)) / sum(counts.slice(n + 1))));
  const [width, margin] = [Math.min(deviation, 1) ** exponent, MARGIN * Math.min(deviation, 1)];
  const aboveAt = (centre: number) => cuts.map((cut) => 1 / (1 + Math.exp((cut - centre) / width)));
  let centre = 0;
  for (let step = 16; step > 1e-4 * width; step /= 2)
    centre += sum(aboveAt(centre)) < clamp(rank, margin, cuts.length - margin) ? step : -step;
  const above = [1, ...aboveAt(centre), 0];
  return counts.map((_, n) => above[n] - above[n + 1]);
}
