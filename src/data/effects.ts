// The known effects in a table. A cell's fitted number is their sum for its row, plus what the factors and the members describe.
import { mean, range, sum } from "../arrays.js";
import type { Id } from "./ids.js";
import { fromScale, toFitted, type Units, unitAt } from "./units.js";

/** What one adjusted column adds to each of a table's fitted columns. */
export interface Effect {
  column: Id;
  /** Of the table's variance, beyond the effects before it and what chance would give. */
  share: number;
  /** The rows without a value have the level "". */
  levels?: string[];
  /** How many of those the fit had. The effects of the rest follow their rows. */
  fittedLevels?: number;
  /** Otherwise: the value that has no effect, and the change in it that `values` are for. */
  centre?: number;
  step?: number;
  /** A row for each level, with NaN where it has no cell, or one row of slopes. */
  values: Float32Array;
  /** Likewise for each level: the deviation of what the effects leave of its rows. Batches differ in that too. */
  spreads?: Float32Array;
}

export interface Effects {
  /** Both by column. The variances are of what the effects leave. */
  intercepts: Float32Array;
  variances: Float32Array;
  terms: Effect[];
}

/** One row's part of each term. A level that the fit lacked `isNew`, and one that the term lacks has no values. */
export type RowEffects = (Partial<LevelEffect> & { scale: number; isNew?: boolean })[];

/** Both by column. */
export type LevelEffect = Required<Pick<Effect, "values" | "spreads">>;

export function levelOf(value?: Id): string {
  return String(value ?? "");
}

const levelPlaces = new WeakMap<string[], Map<string, number>>();

export function placeOfLevel(levels: string[], value?: Id): number {
  if (!levelPlaces.has(levels)) levelPlaces.set(levels, new Map(levels.map((level, place) => [level, place])));
  return levelPlaces.get(levels)?.get(levelOf(value)) ?? -1;
}

/** A missing number is the mean. */
export function scaleIn({ centre = 0, step = 1 }: Pick<Effect, "centre" | "step">, value?: Id): number {
  return value === undefined ? 0 : (Number(value) - centre) / step;
}

/** `valueIn` gives the row's value in an adjusted column. */
export function rowEffects({ intercepts, terms }: Effects, valueIn: (column: Id) => Id | undefined): RowEffects {
  return terms.map((term) => {
    const { column, levels, values } = term;
    if (!levels) return { values, scale: scaleIn(term, valueIn(column)) };
    const place = placeOfLevel(levels, valueIn(column));
    if (place < 0) return { scale: 1, isNew: true };
    return { ...levelEffect(term, place, intercepts.length), scale: 1, isNew: place >= (term.fittedLevels ?? 0) };
  });
}

export function levelEffect({ values, spreads = values }: Effect, place: number, width: number): LevelEffect {
  const [from, to] = [place * width, (place + 1) * width];
  return { values: values.subarray(from, to), spreads: spreads.subarray(from, to) };
}

/** A level's spreads are drawn toward the table's as by this many cells. */
const POOLED_CELLS = 10;

/** From a level's residuals: by column, their squares and their number. As in ComBat (Johnson, Li and Rabinovic 2007), its columns borrow from each other. */
export function spreadsOf(
  variances: Float32Array,
  squares: ArrayLike<number>,
  counts: ArrayLike<number>,
): Float32Array {
  const free = variances.map((variance, column) => (variance > 0 ? Math.max(counts[column] - 1, 0) : 0));
  const relative = variances.map((variance, column) => (free[column] > 0 ? squares[column] / variance : 0));
  const usual = (sum(relative) + POOLED_CELLS) / (sum(free) + POOLED_CELLS);
  return variances.map((variance, column) =>
    Math.sqrt((variance * (relative[column] + POOLED_CELLS * usual)) / (free[column] + POOLED_CELLS)),
  );
}

/** Overwrites a row's fitted numbers, less its effects, with those in units of its coarsest level's spreads. */
export function standardise(numbers: Float32Array, { variances }: Effects, row: RowEffects = []): Float32Array {
  const spreads = row.find((part) => part.spreads)?.spreads ?? variances.map(Math.sqrt);
  for (let column = 0; column < spreads.length; column++)
    numbers[column] = spreads[column] > 0 ? numbers[column] / spreads[column] : 0;
  return numbers;
}

export function shiftAt({ intercepts }: Effects, row: RowEffects, column: number): number {
  let shift = intercepts[column];
  for (const { values, scale } of row) shift += scale * (values?.[column] || 0);
  return shift;
}

const betweenLevels = new WeakMap<Effect, Float64Array>();

/** By column: how much the fit's levels differ. Few levels say little of that, so it is averaged with the other columns'. */
export function variancesBetween(term: Effect, width: number): Float64Array {
  const known = betweenLevels.get(term);
  if (known) return known;
  const own = new Float64Array(width).map((_, column) => {
    const values = Array.from({ length: term.fittedLevels ?? 0 }, (_, level) => term.values[level * width + column]);
    const found = values.filter((value) => !Number.isNaN(value));
    return found.reduce((total, value) => total + value * value, 0) / Math.max(found.length - 1, 1);
  });
  const pooled = mean(own);
  betweenLevels.set(
    term,
    own.map((variance) => (variance + pooled) / 2),
  );
  return betweenLevels.get(term) as Float64Array;
}

/** The variance of those of a row's effects on a column that nothing has shown. */
export function unknownVariance({ intercepts, terms }: Effects, row: RowEffects, column: number): number {
  return row.reduce((total, { values }, n) => {
    const isKnown = values && !Number.isNaN(values[column]);
    return isKnown ? total : total + variancesBetween(terms[n], intercepts.length)[column];
  }, 0);
}

/** One row's cells, with its part of the effects. */
export interface AffectedCells {
  neighbours: Int32Array;
  values: ArrayLike<number>;
  effects?: RowEffects;
}

/** The row's values as they would be without its effects. */
export function valuesLess(
  effects: Effects,
  units: Units,
  { neighbours, values, effects: row = [] }: AffectedCells,
): Float64Array {
  return new Float64Array(values.length).map((_, cell) => {
    const unit = unitAt(units, neighbours[cell]);
    const number = toFitted(unit, values[cell]) - shiftAt(effects, row, neighbours[cell]);
    return fromScale(unit.pivot, unit.centre + unit.scale * number);
  });
}

/** The effects of a level that came after the fit: the mean of what the other terms leave of its rows, drawn toward 0 if those are few. */
export function effectOfNewLevel(effects: Effects, index: number, units: Units, rows: AffectedCells[]): LevelEffect {
  const width = effects.intercepts.length;
  const [totals, squares, counts] = range(3).map(() => new Float64Array(width));
  for (const { neighbours, values, effects: row = [] } of rows) {
    const others = row.toSpliced(index, 1);
    for (const [cell, column] of neighbours.entries()) {
      const left = toFitted(unitAt(units, column), values[cell]) - shiftAt(effects, others, column);
      totals[column] += left;
      squares[column] += left * left;
      counts[column]++;
    }
  }
  const between = variancesBetween(effects.terms[index], width);
  const values = Float32Array.from(totals, (total, column) =>
    counts[column] > 0 ? total / (counts[column] + effects.variances[column] / between[column]) || 0 : Number.NaN,
  );
  const within = squares.map((total, column) => Math.max(total - totals[column] ** 2 / counts[column], 0));
  return { values, spreads: spreadsOf(effects.variances, within, counts) };
}

/** How many of the rows' degrees of freedom some effects take. */
export function degreesOf(effects?: Effects): number {
  return sum(effects?.terms.map(({ fittedLevels = 2 }) => fittedLevels - 1) ?? []);
}
