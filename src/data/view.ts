import type { Pause } from "../engine/pause.js";
import type { Cells } from "./cells.js";
import type { Clock } from "./clock.js";
import type { DesignColumn } from "./design.js";
import type { Id } from "./ids.js";
import type { TextForm, Variable } from "./schema.js";

/**
 * - `table`: each column is a variable with its own unit, offset and noise.
 * - `matrix`: all cells share one unit, as ratings do; rows and columns have offsets.
 * - `implicit`: cells are counts or clicks, and an absent cell is a weak zero.
 */
export type ViewKind = "table" | "matrix" | "implicit";

/** How a file was read, where that took options. A model keeps it, so that later files are read alike. */
export interface KeptReading {
  /** The names of columns. */
  value?: string;
  cellWeight?: string;
  time?: string;
  event?: string;
  ignore?: readonly string[];
  eventWeights?: Readonly<Record<string, number>>;
  halfLife?: number | string;
  /** With a half-life: the time to which the cells have been aged. */
  clock?: Clock;
  /** The columns that name a row, if they are several or none. */
  key?: string[];
  missing?: readonly string[] | Readonly<Record<string, readonly string[]>>;
  notMissing?: KeptReading["missing"];
}

/** A table's column of text, as it was given. */
export interface Texts {
  variable: Variable;
  rowIds: Id[];
  values: readonly unknown[];
}

/** What a model keeps of such a column: compressed rows of terms. It has ids of its own, so it stays as it is when its table's set changes. */
export interface Content extends Pick<Cells, "starts" | "columns" | "values"> {
  variable: Id;
  form?: TextForm;
  ids: Id[];
  /** Sorted as ids are. */
  terms: string[];
  /** By term, once some have gone: its place in the fit. */
  origins?: Int32Array;
}

/** A view in the one form that the rest of pcmf reads. Ids are sorted, and no cell is missing, repeated or of weight 0. */
export interface ViewData extends Cells {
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
  variables: Variable[];
  texts?: Texts[];
  design?: DesignColumn[];
  /** Returns of purchases that the view lacks. Only an update can use them, since its model may have those. */
  returns?: Cells;
  /** In a fit: those of the texts that are used. */
  contents?: Content[];
  /** A lone column of whole numbers may be the codes of a category, unless its type was given. */
  mayBeCodes: boolean;
  /** By side: whether the set's name is a default, which neither the user nor a reader of files has checked. */
  hasDefaultSet?: [rows: boolean, columns: boolean];
  /** What the values are called, if the kind was left to its default. */
  valueName?: string;
  reading?: KeptReading;
  /** What the weights have been divided by, if anything. */
  weightUnit?: number;
  /** For a view with a census: the cells of the largest block, which are all that a fit holds at once. */
  blockCells?: number;
}

/** One table or list of cells, made by `cells` or `table`. It is read when it is fitted. */
export interface View {
  /** @internal The `known` variables of a model keep their types, where the data can still be read that way. */
  read(name: string, known?: readonly Variable[]): ViewData;
  /** @internal `read`, or else it copies the caller's data and returns what reads them with pauses. */
  beginReading?(name: string, known?: readonly Variable[]): ViewData | ((pause: Pause) => Promise<ViewData>);
  readonly isView: true;
}

/** Views by name. */
export type Views = Readonly<Record<string, View>>;
