// A model's errors were measured on rows like its own. A row that the factors describe far worse is less certain than that.
import { sum } from "../arrays.js";
import type { Variable } from "../data/schema.js";
import { noiseVarianceOf } from "./columns.js";
import type { Fitted } from "./fitted.js";
import { denseNumbers, type Line } from "./lines.js";
import type { Guess } from "./predict.js";
import { scoreColumns } from "./score.js";
import type { Subject } from "./subject.js";

/** A row counts as having this many more cells, of the usual misfit, so that one odd value does not make it odd. */
const STEADYING_CELLS = 8;

/** Past the worst usual misfit, the doubt rises this many times as fast as the misfit, until it has caught up. */
const STEEPNESS = 4;

/** The sum of a line's squared residuals, each over its column's noise, and their number. */
export function residualsOf(fitted: Fitted, row: Subject, line: Line): { squares: number; cells: number } {
  const expected = scoreColumns(fitted, line.view, row);
  const numbers = denseNumbers(line, expected.length);
  let squares = 0;
  for (const [cell, column] of line.neighbours.entries())
    squares +=
      ((line.weights?.[cell] ?? 1) * (numbers[column] - expected[column]) ** 2) / noiseVarianceOf(line.view, column);
  return { squares, cells: line.neighbours.length };
}

export function misfitOf({ squares, cells }: { squares: number; cells: number }, usual: number): number {
  return (squares + STEADYING_CELLS * usual) / (cells + STEADYING_CELLS);
}

/** What the variance of a row's predictions is taken times. It is 1 for a row that is like the training rows in all its tables. */
export function doubtOf(fitted: Fitted, row: Subject): number {
  if (!fitted.views.some(({ misfit }) => misfit)) return 1;
  const doubts = row.lines().map((line) => {
    const { misfit } = line.view;
    if (!misfit || line.side !== 0 || line.values.length === 0) return 1;
    const own = misfitOf(residualsOf(fitted, row, line), misfit.usual);
    return Math.min(own / misfit.usual, 1 + (STEEPNESS * (own - misfit.most)) / misfit.usual);
  });
  return Math.max(1, ...doubts);
}

/** Evidence with `doubt` times the variance moves the logits that many times less. The likeliest level stays. */
export function doubted(guess: Guess, { type }: Variable, doubt: number): Guess {
  if (doubt === 1 || !guess.probabilities) return guess;
  const flattened = (probability: number) => (probability + 1e-6) ** (1 / doubt);
  const total = sum(guess.probabilities.map(({ probability }) => flattened(probability)));
  const probabilities = guess.probabilities.map(({ level, probability }) => ({
    level,
    probability:
      flattened(probability) / (type === "list" ? flattened(probability) + flattened(1 - probability) : total),
  }));
  return { ...guess, probabilities };
}
