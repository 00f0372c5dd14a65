import type { TableColumn } from "../../model/table-columns.js";

/** A column in the rows that are searched for rules. */
export interface Sampled extends TableColumn {
  /** By row, with NaN in the gaps. */
  values: Float64Array;
  /** Those that were observed. */
  sorted: Float64Array;
  step: number;
  /** By row: 1 if it has any cell in the column's table. */
  hasTable: Uint8Array;
  /** Whether it holds numbers or dates, none of which stands for a censored reading. */
  isQuantity: boolean;
}

/** The chance that a search of tables without any rule finds one, at most. */
export const FALSE_RULES = 0.001;

/** An order or an equation needs this many rows that have all its columns, beyond one for each. */
export const FEWEST_ROWS = 20;
