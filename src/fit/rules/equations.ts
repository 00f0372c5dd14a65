// Columns that follow from others: totals, copies in other units, and products. Each is sought by orthogonal matching pursuit.
import { centred, deviation, evenlySpaced, mean, range, sumOfSquares } from "../../arrays.js";
import type { Pause } from "../../engine/pause.js";
import { addFrom, cholesky, dotFrom, solveCholesky } from "../../linalg/cholesky.js";
import { discrepancyOf, isBroken } from "../../model/rules/equations.js";
import type { Equation } from "../../model/rules/rules.js";
import { nameOf } from "../../model/table-columns.js";
import { FEWEST_ROWS, type Sampled } from "./sampled.js";

/** The most columns that are searched, and that the right side of a sum or a product may have. Documented in docs/limits.md. */
const MOST = { columns: 200, parts: 24, factors: 3 };

/** The search uses this many rows, and what it finds is checked on all. */
const SEARCHED_ROWS = 150;

/** Of so many unrelated parts, each explains at least this share of what is left of their sum. */
const LEAST_GAIN = 1 / MOST.parts;

/** An equation misses by less than this share of the deviation of each of its terms, or it says little of that term. */
const LARGEST_MISS = 0.25;

/** Least squares leaves no more than this share of a column that follows from others. */
const LEFT_OF_RULE = 0.01;

/** Each column of an equation is off its median in this many rows. Columns that are nearly constant agree by chance. */
const FEWEST_VARYING = 10;

/** A column on the scale where the equation is straight. */
interface Scaled extends Sampled {
  numbers: Float64Array;
}

function rowsWith({ numbers }: Scaled, rows: number[]): number[] {
  return rows.filter((row) => !Number.isNaN(numbers[row]));
}

function pick({ numbers }: Scaled, rows: number[]): Float64Array {
  const picked = new Float64Array(rows.length);
  for (let n = 0; n < rows.length; n++) picked[n] = numbers[rows[n]];
  return picked;
}

/** Least squares with an intercept. `left` is the share of the target's variance that stays in the residuals. */
function regress(target: Scaled, parts: Scaled[], rows: number[]) {
  const [residuals, ...inputs] = [target, ...parts].map((column) => centred(pick(column, rows)));
  const gram = inputs.map((a, i) => Float64Array.from(inputs, (b, j) => (j < i ? 0 : dotFrom(0, a, b))));
  const squares = gram.map((line, k) => line[k]);
  const upper = cholesky(gram, (k) => 1e-13 * squares[k] + Number.MIN_VALUE);
  const slopes = solveCholesky(
    upper,
    inputs.map((input) => dotFrom(0, input, residuals)),
  );
  const whole = sumOfSquares(residuals);
  for (const [k, input] of inputs.entries()) addFrom(0, residuals, -slopes[k], input);
  return { slopes: [...slopes], residuals, left: sumOfSquares(residuals) / whole };
}

/** The squared correlation of a column with the residuals, in those of their rows that it has. */
function agreement({ numbers, sorted }: Scaled, rows: number[], residuals: Float64Array, fewest: number): number {
  let count = 0;
  let origin = sorted[0];
  let [x, r, xx, xr, rr] = [0, 0, 0, 0, 0];
  for (let n = 0; n < rows.length; n++) {
    if (Number.isNaN(numbers[rows[n]])) continue;
    if (count++ === 0) origin = numbers[rows[n]];
    const value = numbers[rows[n]] - origin;
    x += value;
    r += residuals[n];
    xx += value * value;
    xr += value * residuals[n];
    rr += residuals[n] * residuals[n];
  }
  return count < fewest ? 0 : (count * xr - x * r) ** 2 / ((count * xx - x * x) * (count * rr - r * r)) || 0;
}

/** The roundest coefficients and constant with which all the rows obey an equation, exactly or else up to their rounding. */
function equationOf(members: Scaled[], slopes: number[], rows: number[], isProduct: boolean): Equation | undefined {
  const table = rows.map((row) => members.map(({ values }) => values[row]));
  const spreads = members.map((column) => deviation([...pick(column, rows)]));
  const isClose = (equation: Equation) => {
    const largest = LARGEST_MISS * Math.min(...spreads.map((spread, k) => spread * Math.abs(equation.coefficients[k])));
    return table.every((values) => !isBroken(equation, values) && Math.abs(discrepancyOf(equation, values)) < largest);
  };
  const allDigits = range(9, 1);
  const roundedTo = (digits: number) => (value: number) => Number(value.toPrecision(digits));
  const choices = isProduct
    ? [slopes.map((slope) => Math.round(slope))]
    : allDigits.map((digits) => slopes.map(roundedTo(digits)));
  for (const roundings of [members.map(() => 0), members.map(({ step }) => step)])
    for (const choice of choices) {
      const bare = { columns: members.map(nameOf), coefficients: [-1, ...choice], constant: 0, isProduct, roundings };
      const offset = -mean(evenlySpaced(table, SEARCHED_ROWS).map((values) => discrepancyOf(bare, values)));
      const constants = allDigits.map((digits) =>
        isProduct ? Math.log(roundedTo(digits)(Math.exp(offset))) : roundedTo(digits)(offset),
      );
      const found = [0, ...constants, offset].map((constant) => ({ ...bare, constant })).find(isClose);
      if (found) return found;
    }
  return undefined;
}

function varies(column: Scaled, rows: number[]): boolean {
  const sorted = pick(column, rows).sort();
  return sorted.filter((value) => value !== sorted[sorted.length >> 1]).length >= FEWEST_VARYING;
}

/** Drops the parts that only stood in for others, and checks what is left on every row that has them. */
function confirm(target: Scaled, parts: Scaled[], rows: number[], isProduct: boolean): Equation | undefined {
  const { left } = regress(target, parts, rows);
  const needless = parts.find(
    (part) =>
      regress(
        target,
        parts.filter((other) => other !== part),
        rows,
      ).left <
      2 * left + 1e-12,
  );
  if (needless)
    return confirm(
      target,
      parts.filter((part) => part !== needless),
      rows,
      isProduct,
    );
  const members = [target, ...parts];
  const all = members.reduce((kept, column) => rowsWith(column, kept), range(target.values.length));
  if (!members.every((column) => varies(column, all))) return undefined;
  return equationOf(members, regress(target, parts, all).slopes, all, isProduct);
}

function pursue(target: Scaled, others: Scaled[], isProduct: boolean): Equation | undefined {
  const parts: Scaled[] = [];
  let complete = rowsWith(target, range(target.values.length));
  for (;;) {
    const rows = evenlySpaced(complete, SEARCHED_ROWS);
    const { residuals, left } = regress(target, parts, rows);
    const found = left < LEFT_OF_RULE ? confirm(target, parts, rows, isProduct) : undefined;
    if (found || parts.length === (isProduct ? MOST.factors : MOST.parts) || !(left > 1e-12)) return found;
    const gains = others.map((other) =>
      parts.includes(other) ? 0 : agreement(other, rows, residuals, FEWEST_ROWS + parts.length),
    );
    const best = gains.indexOf(Math.max(...gains));
    if (!(gains[best] > LEAST_GAIN)) return undefined;
    parts.push(others[best]);
    complete = rowsWith(others[best], complete);
  }
}

/** The columns that vary most are tried first, so that a total is found to follow from its parts. */
export async function findEquations(all: Sampled[], pause: Pause): Promise<Equation[]> {
  const quantities = all.filter(({ isQuantity, sorted }) => isQuantity && sorted.length > FEWEST_ROWS);
  const spreads = new Map(
    quantities
      .filter(({ view }) => view !== quantities[MOST.columns]?.view)
      .map((column) => [column, deviation(evenlySpaced([...column.sorted], SEARCHED_ROWS))]),
  );
  const free = new Set([...spreads].sort((a, b) => b[1] - a[1]).map(([column]) => column));
  const equations: Equation[] = [];
  for (const isProduct of [false, true]) {
    const suits = ({ sorted, variable }: Sampled) => !isProduct || (sorted[0] > 0 && variable.type === "number");
    const scaled = new Map(
      [...free]
        .filter(suits)
        .map((column) => [column, { ...column, numbers: isProduct ? column.values.map(Math.log) : column.values }]),
    );
    for (const [column, target] of scaled) {
      const equation = pursue(
        target,
        [...scaled.values()].filter((other) => other !== target),
        isProduct,
      );
      await pause();
      if (!equation) continue;
      equations.push(equation);
      free.delete(column);
      scaled.delete(column);
    }
  }
  return equations;
}
