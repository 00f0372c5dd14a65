// Moves the gaps of a row until its equations hold.
import { clamp, sum } from "../../arrays.js";
import { cholesky, solveCholesky } from "../../linalg/cholesky.js";
import { type Bounds, toStep } from "../bounds.js";
import { allowanceOf, demandedOf, narrowed } from "./allowance.js";
import type { Equation, Placed, RuleBook } from "./rules.js";

/** By the place of a ruled column: NaN for a blank that is an answer, and undefined for a gap. */
export type RowValues = (number | undefined)[];

/** What a column's values can be, and how uncertain a gap in it is. */
export interface Domain extends Bounds {
  step: number;
  deviation: number;
}

/** Values may have been kept in single precision. */
const RELATIVE_ERROR = 2e-7;

/** Rounding errors are half a step at most. The coefficients, which were fitted, add a little. */
const ROUNDING_SHARE = 0.75;

/** A column that follows from the others counts as this many times as uncertain, so it is the one that gives way. */
const FOLLOWING = 1e3;

/** A product is straight only near its present values. */
const PRODUCT_STEPS = 4;

type Terms = Omit<Equation, "columns">;

function termsOf({ coefficients, isProduct }: Terms, values: number[]): number[] {
  return values.map((value, k) => coefficients[k] * (isProduct ? Math.log(value) : value));
}

/** How fast the equation's left side moves with each value. */
function slopesOf({ coefficients, isProduct }: Terms, values: number[]): number[] {
  return isProduct ? coefficients.map((coefficient, k) => coefficient / values[k]) : coefficients;
}

/** It is not finite where a value is blank, or where a product has one that is not above 0. */
export function discrepancyOf(equation: Terms, values: number[]): number {
  return equation.constant + sum(termsOf(equation, values));
}

export function isBroken(equation: Terms, values: number[]): boolean {
  const sizes = equation.isProduct ? equation.coefficients : termsOf(equation, values);
  const roundings = slopesOf(equation, values).map((slope, k) => Math.abs(slope) * equation.roundings[k]);
  const discrepancy = Math.abs(discrepancyOf(equation, values));
  return (
    discrepancy < Infinity && discrepancy > RELATIVE_ERROR * sum(sizes.map(Math.abs)) + ROUNDING_SHARE * sum(roundings)
  );
}

/** The value that the others leave for one of an equation's columns. It may pass a bound that was only inferred, but not by rounding. */
function solved(equation: Placed<Equation>, row: RowValues, column: number, domain: Domain): number {
  const { places, coefficients, isProduct } = equation;
  const valuesWith = (value: number) => places.map((place) => (place === column ? value : (row[place] as number)));
  const scaled = -discrepancyOf(equation, valuesWith(isProduct ? 1 : 0)) / coefficients[places.indexOf(column)];
  const value = isProduct ? Math.exp(scaled) : scaled;
  if (!Number.isFinite(scaled)) return Number.NaN;
  const bounded = toStep(value, domain.step, domain);
  return isBroken(equation, valuesWith(bounded)) ? toStep(value, domain.step) : bounded;
}

/** Gives a value to each of the `open` columns that is the last of them in an equation, and returns the rest. */
function solveSingles(book: RuleBook, row: RowValues, open: number[], domainOf: (column: number) => Domain): number[] {
  for (const equation of book.equations) {
    const unknown = equation.places.filter((place) => open.includes(place));
    const value = unknown.length === 1 ? solved(equation, row, unknown[0], domainOf(unknown[0])) : Number.NaN;
    if (Number.isNaN(value)) continue;
    row[unknown[0]] = value;
    return solveSingles(
      book,
      row,
      open.filter((place) => place !== unknown[0]),
      domainOf,
    );
  }
  return open;
}

/** Fills in the gaps that the rules decide, and returns those that stay open. */
export function deduce(book: RuleBook, row: RowValues, domainOf: (column: number) => Domain): number[] {
  const gaps = book.ruled.filter((column) => row[column] === undefined);
  for (const column of gaps) row[column] = demandedOf(book, column, (other) => row[other]);
  const open = solveSingles(
    book,
    row,
    gaps.filter((column) => row[column] === undefined),
    domainOf,
  );
  return open.length < gaps.length ? deduce(book, row, domainOf) : open;
}

/** The least move, in deviations, that makes the equations hold: x − V·Aᵀ·(A·V·Aᵀ)⁻¹·discrepancies. */
function project(equations: Placed<Equation>[], row: RowValues, open: number[], variances: number[]): void {
  const values = equations.map(({ places }) => places.map((place) => row[place] as number));
  const slopes = equations.map((equation, n) => {
    const all = slopesOf(equation, values[n]);
    return open.map((column) => all[equation.places.indexOf(column)] ?? 0);
  });
  const gram = slopes.map((a) =>
    Float64Array.from(slopes, (b) => sum(a.map((slope, k) => slope * variances[k] * b[k]))),
  );
  const diagonal = gram.map((line, n) => line[n]);
  const discrepancies = equations.map((equation, n) => discrepancyOf(equation, values[n]));
  const multipliers = solveCholesky(
    cholesky(gram, (n) => 1e-12 * diagonal[n] + Number.MIN_VALUE),
    discrepancies,
  );
  for (const [k, column] of open.entries()) {
    const before = row[column] as number;
    const after = before - variances[k] * sum(slopes.map((line, n) => line[k] * multipliers[n]));
    const isFactor = equations.some(({ isProduct, places }) => isProduct && places.includes(column));
    row[column] = isFactor ? Math.max(after, before / 4) : after;
  }
}

/** Moves the `gaps`, which all have values, and settles one after another: first any that has left its bounds. */
export function balance(book: RuleBook, row: RowValues, gaps: number[], domainOf: (column: number) => Domain): void {
  const open = solveSingles(book, row, gaps, domainOf);
  const equations = book.equations.filter(
    (equation) =>
      equation.places.some((place) => open.includes(place)) &&
      Number.isFinite(
        discrepancyOf(
          equation,
          equation.places.map((place) => row[place] as number),
        ),
      ),
  );
  const moving = open.filter((column) => equations.some(({ places }) => places.includes(column)));
  if (moving.length === 0) return;
  const follows = (column: number) => equations.some(({ places }) => places[0] === column);
  const variances = moving.map((column) => (domainOf(column).deviation * (follows(column) ? FOLLOWING : 1)) ** 2);
  const steps = equations.some(({ isProduct }) => isProduct) ? PRODUCT_STEPS : 1;
  for (let step = 0; step < steps; step++) project(equations, row, moving, variances);
  const settled = (column: number) => (moving.includes(column) ? undefined : row[column]);
  const [next] = moving
    .map((column) => {
      const domain = domainOf(column);
      const bounds = narrowed(domain, allowanceOf(book, column, settled));
      const value = row[column] as number;
      const excess = Math.abs(value - clamp(value, bounds.low, bounds.high)) / domain.deviation || 0;
      return { column, excess, value: toStep(value, domain.step, bounds) };
    })
    .sort((a, b) => b.excess - a.excess || Number(follows(a.column)) - Number(follows(b.column)));
  row[next.column] = next.value;
  balance(
    book,
    row,
    moving.filter((column) => column !== next.column),
    domainOf,
  );
}
