// What every source of scores does in a fitted model. trainer.ts has what it does in a fit.
import type { Values } from "../data/cells.js";
import type { Id } from "../data/ids.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import type { Line } from "../model/lines.js";
import type { Subject } from "../model/subject.js";

export interface Context {
  fitted: Fitted;
  view: FittedView;
}

/** A row that asks for a list, with its cells in the view. There may be none. */
export interface Row {
  subject: Subject;
  line: Line;
}

/** One of a row's cells or words, and its part in a signal. */
export interface Part {
  view: string;
  id: Id;
  value: number;
  amount: number;
  /** What it has in common with the column. */
  features?: string[];
}

/** A number for each column, where more speaks for it. */
export interface Signal {
  /** By column, or by entry of `places`. */
  values: Values;
  /** If they are given, all other columns have 0. */
  places?: Int32Array;
  /** What brings the values of different rows to one scale. Default 1. */
  unit?: number;
  /** The value of a folded-in column. Default 0. */
  ofFolded?(column: Subject): number;
  /** What a column's value comes from. Only the ratios of the amounts count, unless they `areExact`. */
  partsOf?(column: Subject): Part[];
  areExact?: boolean;
}

/** By name. Each is worked out only if it has a weight. */
export type Signals = Record<string, () => Signal>;

/** An update or a removal. The context is that of the changed model. */
export interface Change extends Context {
  earlier: Context;
  /** The views that an update gave cells. A removal has none. */
  added?: string[];
  /** The column of each event that it adds, and whether that counts for (1) or against (−1), times what its age leaves. */
  events: [column: number, weight: number][];
}

/** A state knows entities by their places in the fit, so that it stays as it is when some come or go. */
export interface Scorer<State = unknown> {
  /** The signals that are the same for every row. */
  ofColumns?(state: State, context: Context): Signals;
  ofRow?(state: State, context: Context, row: Row): Signals;
  /** Whether a state that was loaded is safe to score from. */
  isValid(state: State, context: Context): boolean;
  /** Without this, the state stays. */
  afterChange?(state: State, change: Change): State;
}
