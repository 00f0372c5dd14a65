// Chooses among the candidates by their outcomes. Each row is then scored by the choice that other rows make, so
// that scores and intervals come from cells that had no say in what predicts them.
import { mean, range, sum } from "../../arrays.js";
import { COVARIANCE, HOLD_OUT } from "../automatic/constants.js";
import type { Guesses, RowOutcome } from "./outcomes.js";
import type { Rival } from "./rivals.js";
import { type BlendRow, blendedSquares, blendRow, factorShareOf } from "./share.js";

export interface Choice {
  /** The place of the best rival. */
  rival: number;
  /** By part: the weight of the factors beside it. */
  factorShares: number[];
  /** By part and row. */
  guesses: Guesses[][];
}

/** Σ weight · error² over some rows. */
export function squaredError(rows: RowOutcome[], errorsOf: (row: RowOutcome, n: number) => number[]): number {
  return sum(rows.map((row, n) => sum(errorsOf(row, n).map((error, cell) => row.weights[cell] * error ** 2))));
}

function blend([other, factors]: [Guesses, Guesses], share: number): Guesses {
  const mix = (key: keyof Guesses) => factors[key].map((own, cell) => share * own + (1 - share) * other[key][cell]);
  return { errors: mix("errors"), deviations: mix("deviations") };
}

/** By row and candidate. A row that all candidates miss by far is weighed down, or a few such would make the choice. */
function sumsOf(rows: RowOutcome[], count: number): BlendRow[][] {
  const misses = rows.map(
    (row) =>
      mean(
        [row.factors, ...row.rivals.slice(0, count).map(([other]) => other)].map(({ errors }) =>
          squaredError([row], () => errors),
        ),
      ) / (sum(row.weights) || 1),
  );
  const bound = COVARIANCE.mostMiss * mean(misses);
  return rows.map(({ rivals, weights }, n) => {
    const bounded = misses[n] > bound ? weights.map((weight) => (weight * bound) / misses[n]) : weights;
    return rivals.map(([other, factors]) => blendRow(other.errors, factors.errors, bounded));
  });
}

/** The rows that have cells left in a table and, if all its `rivals` go by other tables too, those that have none. */
export function partsServed(rows: RowOutcome[], rivals: Rival[]): RowOutcome[][] {
  const parts = [false, true].map((isAbsent) => rows.filter((row) => row.isAbsent === isAbsent));
  return rivals.every(({ tables }) => tables.length > 1) ? parts : parts.slice(0, 1);
}

/** Each of the `parts` holds some rows of a table, and gets a share of its own. It chooses among the first `count` rivals. */
export function chooseBlend(parts: RowOutcome[][], count: number): Choice {
  const rows = [...new Set(parts.flat().map(({ row }) => row))];
  const foldOf = new Map(rows.map((row, n) => [row, n % HOLD_OUT.folds]));
  const sums = parts.map((own) => sumsOf(own, count));
  const choose = (leftOut?: number) => {
    const used = (candidate: number): BlendRow[][] =>
      sums.map((own, part) =>
        own.filter((_, n) => foldOf.get(parts[part][n].row) !== leftOut).map((row) => row[candidate]),
      );
    const choices = range(count).map((rival) => {
      const own = used(rival);
      const factorShares = own.map((part) => factorShareOf(part, COVARIANCE.priorShare));
      const loss = sum(own.flatMap((part, n) => part.map((row) => blendedSquares(row, factorShares[n]))));
      return { rival, factorShares, loss };
    });
    return choices.reduce((best, choice) => (choice.loss < best.loss ? choice : best));
  };
  const byFold = range(HOLD_OUT.folds).map(choose);
  const guesses = parts.map((own, part) =>
    own.map((outcome) => {
      const { rival, factorShares } = byFold[foldOf.get(outcome.row) as number];
      return blend(outcome.rivals[rival], factorShares[part]);
    }),
  );
  return { ...choose(), guesses };
}
