// Learns a stack of some entrants for one situation. Each row is scored with the weights that other rows chose.
import { range, sum } from "../../arrays.js";
import { toFitted, toValue } from "../../data/units.js";
import { dotFrom } from "../../linalg/cholesky.js";
import type { Small } from "../../linalg/small.js";
import { trainedColumn } from "../../model/columns.js";
import type { FittedView } from "../../model/fitted.js";
import { stackedDeviation, stackedMean } from "../../model/stack.js";
import type { Guess, HiddenRow } from "../validation/hidden-rows.js";
import type { Entrant } from "./entrants.js";
import { learnWeights } from "./weights.js";

const FOLDS = 10;

/** A member of less weight is not worth its time in every query. */
const LEAST_WEIGHT = 0.05;

export interface Weighted {
  rows: HiddenRow[];
  entrants: Entrant[];
  weights: ArrayLike<number>;
  /** By row. */
  guesses: Guess[];
}

/** Σ weight · error² */
export function squaredError({ truths, weights }: HiddenRow, { means }: Guess): number {
  return sum(truths.map((truth, n) => weights[n] * (truth - means[n]) ** 2));
}

export function lossOf({ rows, guesses }: Pick<Weighted, "rows" | "guesses">): number {
  return sum(rows.map((row, n) => squaredError(row, guesses[n])));
}

/** As the model would give it, within the columns' bounds. */
export function stackedGuess(view: FittedView, row: HiddenRow, entrants: Entrant[], weights: ArrayLike<number>): Guess {
  const terms = entrants.map(({ member, isCorrection, guesses }, m) => {
    const { means, deviations } = guesses.get(row) as Guess;
    const prediction = { meanAt: (n: number) => means[n], deviationAt: (n: number) => deviations[n] };
    return { member, isCorrection, weight: weights[m], prediction };
  });
  return {
    means: row.factors.means.map((fromFactors, n) => {
      const { unit } = trainedColumn(view, row.columns[n]);
      return toFitted(
        { ...unit, limit: 0 },
        toValue(unit, stackedMean(terms, n, fromFactors) + (row.shifts?.[n] ?? 0)),
      );
    }),
    deviations: row.factors.deviations.map((fromFactors, n) => stackedDeviation(terms, n, fromFactors)),
  };
}

/** By row: Σ weight · e · eᵀ over its cells, for the entrants' errors e. */
function momentsOf(rows: HiddenRow[], entrants: Entrant[]): Small[] {
  return rows.map((row) => {
    const errors = entrants.map(({ guesses, isCorrection }) =>
      (guesses.get(row) as Guess).means.map((guess, n) =>
        isCorrection
          ? -guess || 0
          : row.truths[n] - (row.shifts?.[n] ?? 0) - (Number.isNaN(guess) ? row.factors.means[n] : guess),
      ),
    );
    const weighted = errors.map((some) => some.map((error, n) => row.weights[n] * error));
    return weighted.map((first) => new Float64Array(errors.map((second) => dotFrom(0, first, second))));
  });
}

function weightsOf(moments: Small[], entrants: Entrant[]): Float64Array {
  return learnWeights(
    moments,
    entrants.map(({ prior = 1, family, isCorrection }) => ({
      prior: prior / (family ? entrants.filter((other) => other.family === family).length : 1),
      isCorrection,
    })),
  );
}

/** The squared error of the entrants' stack on the rows that set its weights, by which candidates of one kind are compared. */
export function trainingLoss(rows: HiddenRow[], entrants: Entrant[]): number {
  const moments = momentsOf(rows, entrants);
  const weights = weightsOf(moments, entrants);
  return sum(
    moments.map((row) => sum(row.map((line, a) => weights[a] * sum(line.map((entry, b) => entry * weights[b]))))),
  );
}

/** All the `entrants` serve the `rows`. */
export function learnStack(view: FittedView, rows: HiddenRow[], entrants: Entrant[]): Weighted {
  const moments = momentsOf(rows, entrants);
  const weights = weightsOf(moments, entrants);
  const least = Math.min(...weights);
  if (least < LEAST_WEIGHT) return learnStack(view, rows, entrants.toSpliced(weights.indexOf(least), 1));
  const folds = new Map([...new Set(rows.map(({ place }) => place))].map((place, n) => [place, n % FOLDS]));
  const foldOf = ({ place }: HiddenRow) => folds.get(place) as number;
  const byFold = range(FOLDS).map((fold) =>
    weightsOf(
      moments.filter((_, n) => foldOf(rows[n]) !== fold),
      entrants,
    ),
  );
  return {
    rows,
    entrants,
    weights,
    guesses: rows.map((row) => stackedGuess(view, row, entrants, byFold[foldOf(row)])),
  };
}
