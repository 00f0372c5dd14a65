// How much care an automatic fit can afford. These rules depend on the data alone, never on a clock.
import { clamp, sum } from "../../arrays.js";
import { cellCount, type Problem } from "../problem.js";
import { triangleSize } from "../state.js";

type Sized = Pick<Problem, "dataset">;

/** The fewest factors that a round of the search tries. */
export const ROUND_FACTORS = 16;

export const MOST_COVARIANCE_BYTES = 2 ** 28;

/** Whole covariances are cheap enough for the search too. */
export function isSmall(problem: Sized): boolean {
  return cellCount(problem) <= 100_000;
}

/** Diagonal variances do about as well here. Tables gain more from whole ones, so their cells count less. */
export function isLarge({ dataset }: Sized): boolean {
  return (
    sum(dataset.views.map(({ kind, columns }) => (kind === "table" ? columns.length / 10 : columns.length))) > 300_000
  );
}

/** Large, and all ratings with many cells per entity: each system is close to diagonal, and one gradient step will do. */
export function isRich(problem: Sized): boolean {
  const { views, sets } = problem.dataset;
  const entities = sum(sets.map(({ ids }) => ids.length));
  return isLarge(problem) && views.every(({ kind }) => kind === "matrix") && cellCount(problem) >= 64 * entities;
}

function covarianceWork(problem: Sized, rank: number): number {
  return triangleSize(rank + 1) * cellCount(problem);
}

export function affordsCovariances(problem: Sized, rank: number): boolean {
  const bytes = 4 * triangleSize(rank + 1) * sum(problem.dataset.sets.map(({ ids }) => ids.length));
  const implicit = problem.dataset.views.some(({ kind }) => kind === "implicit");
  return (
    !isLarge(problem) && bytes <= MOST_COVARIANCE_BYTES && covarianceWork(problem, rank) <= (implicit ? 1e8 : 1e10)
  );
}

/** Summing a covariance for every cell would take most of the fit's time. */
export function hasManyFactors(problem: Sized, rank: number): boolean {
  return covarianceWork(problem, rank) > 2e8;
}

/** Structure settles long after the error has, so a cheap fit goes on for some rounds regardless. */
export function leastRounds(problem: Sized, rank: number): number {
  return isLarge(problem) ? 1 : clamp(Math.floor(5e8 / covarianceWork(problem, rank)), 1, 7);
}
