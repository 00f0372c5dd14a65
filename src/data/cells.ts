import { mean, sum } from "../arrays.js";

export type Values = Float32Array | Float64Array;

/** Compressed rows: row i owns cells starts[i] … starts[i + 1] − 1, in column order. */
export interface Cells {
  starts: Int32Array;
  columns: Int32Array;
  values: Values;
  weights?: Values;
  times?: Values;
  /** If it is there, the arrays hold only some whole rows, or none. */
  census?: Census;
}

/** What is known of all the cells of a view that does not hold them. */
export interface Census {
  /** Cells per row and per column. */
  counts: Int32Array[];
  /** How many rows and columns there were, if one of the two sets has been emptied since. */
  sizes?: number[];
  mean: number;
  /** Whether every value is a whole number. */
  isWhole: boolean;
  /** Whether the rows and the columns are the same entities, whatever their sets are called. */
  isMutual?: boolean;
}

/** Some cells in any order, with their weights if they have any. */
export type WeightedValues = Pick<Cells, "values" | "weights">;

export function meanWeight({ weights }: WeightedValues): number {
  return weights?.length ? mean(weights) : 1;
}

export function countPerColumn(columns: Int32Array, columnCount: number): Int32Array {
  const counts = new Int32Array(columnCount);
  for (let cell = 0; cell < columns.length; cell++) counts[columns[cell]]++;
  return counts;
}

export function countPerRow(starts: Int32Array): Int32Array {
  return starts.slice(1).map((end, row) => end - starts[row]);
}

/** Cells per row and per column, held or not. */
export function countsIn({ census, starts, columns }: Cells, columnCount: number): Int32Array[] {
  return census?.counts ?? [countPerRow(starts), countPerColumn(columns, columnCount)];
}

/** The cells in all, held or not. */
export function cellsIn({ census, columns }: Cells): number {
  return census ? sum(census.counts[1]) : columns.length;
}

/** How many entities have any cells. */
export function countOccupied(counts: Int32Array | Float64Array): number {
  let occupied = 0;
  for (const count of counts) occupied += Math.sign(count);
  return occupied;
}

/** The starts that belong to the given counts. */
export function startsOf(counts: Int32Array): Int32Array {
  const starts = new Int32Array(counts.length + 1);
  for (let index = 0; index < counts.length; index++) starts[index + 1] = starts[index] + counts[index];
  return starts;
}

/** The same view with only the cells for which `keep` holds. All ids stay. */
export function filterCells<T extends Cells>(view: T, keep: (cell: number) => boolean): T {
  const kept = new Int32Array(view.columns.length);
  const starts = new Int32Array(view.starts.length);
  let count = 0;
  for (let row = 0; row + 1 < starts.length; row++) {
    for (let cell = view.starts[row]; cell < view.starts[row + 1]; cell++) if (keep(cell)) kept[count++] = cell;
    starts[row + 1] = count;
  }
  const pick = <A extends Values | Int32Array>(array: A): A => {
    const picked = array.slice(0, count) as A;
    for (let cell = 0; cell < count; cell++) picked[cell] = array[kept[cell]];
    return picked;
  };
  const { columns, values, weights, times } = view;
  const extras = { weights: weights && pick(weights), times: times && pick(times) };
  return { ...view, starts, columns: pick(columns), values: pick(values), ...extras };
}

/** In single precision if that loses nothing. */
export function narrowed(values: Values): Values {
  if (values instanceof Float32Array) return values;
  for (let n = 0; n < values.length; n++)
    if (values[n] !== Math.fround(values[n]) && !Number.isNaN(values[n])) return values;
  return new Float32Array(values);
}
