import type { Id } from "../data/ids.js";

/** Turns one variable's values into the columns that are fitted, and predictions for those back into a value. */
export interface Codec {
  /** The ids of the fitted columns. */
  columns: Id[];
  /** Whether the one column is a quantity, so that it has an interval and no levels. */
  isNumber: boolean;
  /** For each fitted column, one number per value: NaN where it is missing, and undefined where it cannot be read. */
  encode(values: readonly unknown[]): (number | undefined)[][];
  /** The ids of the columns that a value would need, but that the variable lacks. */
  unknown(value: unknown): Id[];
  decode(predictions: number[]): number | string;
}
