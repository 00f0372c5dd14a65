import { findId, type Id } from "./ids.js";

/**
 * - `table`: each column is a variable with its own unit, offset and noise.
 * - `matrix`: all cells share one unit, as ratings do; rows and columns have offsets.
 * - `implicit`: cells are counts or clicks, and an absent cell is a weak zero.
 */
export type ViewKind = "table" | "matrix" | "implicit";

export const VIEW_KINDS: readonly ViewKind[] = ["table", "matrix", "implicit"];

export type Values = Float32Array | Float64Array;

/** A table column that is fitted as one 0/1 column per level. A list may hold several levels at once. */
export interface Category {
  column: Id;
  levels: Id[];
  list: boolean;
}

export const LIST_SEPARATOR = "|";

/** The id of the 0/1 column for one level of a category. */
export function levelColumn(column: Id, level: Id): string {
  return `${column}=${level}`;
}

/** Where each level's column lies among a view's sorted column ids. */
export function levelPlaces(columnIds: readonly Id[], { column, levels }: Category): number[] {
  return levels.map((level) => findId(columnIds, levelColumn(column, level)));
}

/** Compressed rows: row i owns cells starts[i] … starts[i + 1] − 1, in column order. */
export interface Cells {
  starts: Int32Array;
  columns: Int32Array;
  values: Values;
  weights?: Values;
  times?: Values;
}

/** A view in the one form that the rest of pcmf reads. Ids are sorted, and no cell is missing or repeated. */
export interface Matrix extends Cells {
  name: string;
  kind: ViewKind;
  weight: number;
  rowSet: string;
  /** Absent when the columns belong to this view alone. */
  columnSet?: string;
  rowIds: Id[];
  columnIds: Id[];
  /** Which sides have positions in place of ids, and so must match their set in size. */
  positional: [rows: boolean, columns: boolean];
  categories: Category[];
  /** Free-text columns. */
  unused: Id[];
  /** A lone column of whole numbers may be the codes of a category, unless the user has said otherwise. */
  mayBeCodes: boolean;
}

/** One table or list of cells, made by `cells` or `table`. It is read when it is fitted. */
export interface View {
  /** @internal */
  read(name: string): Matrix;
  readonly isView: true;
}

/** Views by name. */
export type Views = Readonly<Record<string, View>>;

export function viewOf(matrix: Matrix): View {
  return { isView: true, read: (name) => ({ ...matrix, name }) };
}

export function countPerColumn(columns: Int32Array, columnCount: number): Int32Array {
  const counts = new Int32Array(columnCount);
  for (let cell = 0; cell < columns.length; cell++) counts[columns[cell]]++;
  return counts;
}

export function countPerRow(starts: Int32Array): Int32Array {
  return starts.slice(1).map((end, row) => end - starts[row]);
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
export function filterCells<T extends Cells>(matrix: T, keep: (cell: number) => boolean): T {
  const kept = new Int32Array(matrix.columns.length);
  const starts = new Int32Array(matrix.starts.length);
  let count = 0;
  for (let row = 0; row + 1 < starts.length; row++) {
    for (let cell = matrix.starts[row]; cell < matrix.starts[row + 1]; cell++) if (keep(cell)) kept[count++] = cell;
    starts[row + 1] = count;
  }
  const pick = <A extends Values | Int32Array>(array: A): A => {
    const picked = array.slice(0, count) as A;
    for (let cell = 0; cell < count; cell++) picked[cell] = array[kept[cell]];
    return picked;
  };
  const { columns, values, weights, times } = matrix;
  const extras = { weights: weights && pick(weights), times: times && pick(times) };
  return { ...matrix, starts, columns: pick(columns), values: pick(values), ...extras };
}
