import { mean, sum } from "../arrays.js";

export type Values = Float32Array | Float64Array;

/** Compressed rows: row i owns cells starts[i] … starts[i + 1] − 1, in column order. */
export interface Cells {
  starts: Int32Array;
  columns: Int32Array;
  values: Values;
  weights?: Values;
  /** Of each cell's latest event. */
  times?: Values;
  /** Until the fit, for an implicit view with times in which some pair has several events. */
  events?: Events;
  /** If it is there, the arrays hold only some whole rows, or none. */
  census?: Census;
}

/** Cell c is the sum of the events starts[c] … starts[c + 1] − 1. */
export interface Events {
  starts: Int32Array;
  times: Values;
  values: Values;
}

/** What is known of all the cells of a view that does not hold them. */
export interface Census {
  /** Cells per row and per column. */
  counts: Int32Array[];
  /** During a fit in blocks: see `countDislikes`. */
  dislikes?: Int32Array;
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
export function countsIn(
  { census, starts, columns }: Pick<Cells, "census" | "starts" | "columns">,
  columnCount: number,
): Int32Array[] {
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

function eventsOfCells(events: Events, cells: Int32Array): Events {
  const starts = startsOf(cells.map((cell) => events.starts[cell + 1] - events.starts[cell]));
  const pick = (array: Values) => {
    const picked = new Float64Array(starts[cells.length]);
    for (let n = 0; n < cells.length; n++)
      for (let event = starts[n]; event < starts[n + 1]; event++)
        picked[event] = array[events.starts[cells[n]] + event - starts[n]];
    return picked;
  };
  return { starts, times: pick(events.times), values: pick(events.values) };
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
  const events = view.events && eventsOfCells(view.events, kept.subarray(0, count));
  const extras = { weights: weights && pick(weights), times: times && pick(times), events };
  return { ...view, starts, columns: pick(columns), values: pick(values), ...extras };
}

/** In single precision if that loses nothing. */
export function narrowed(values: Values): Values {
  if (values instanceof Float32Array) return values;
  for (let n = 0; n < values.length; n++)
    if (values[n] !== Math.fround(values[n]) && !Number.isNaN(values[n])) return values;
  return new Float32Array(values);
}

/** By column: the cells with a negative count. Undefined if there are none. */
export function countDislikes(
  { columns, values }: Pick<Cells, "columns" | "values">,
  columnCount: number,
): Int32Array | undefined {
  let dislikes: Int32Array | undefined;
  for (let cell = 0; cell < columns.length; cell++) {
    if (values[cell] >= 0) continue;
    dislikes ??= new Int32Array(columnCount);
    dislikes[columns[cell]]++;
  }
  return dislikes;
}
