// What every source of scores does in a fit. scorer.ts has what it does in a fitted model.
import type { Cells } from "../data/cells.js";
import type { Pause } from "../engine/pause.js";
import type { Context } from "./scorer.js";

export interface Workforce {
  pause: Pause;
  threads: number;
}

export interface Training extends Context, Workforce {
  /** The view's cells, with their times and events, but without dislikes. Of a view in blocks, they are a sample of the rows. */
  likes: Cells;
  /** By column: 1 if validation will take it for a new one, so that nothing may be learned from its content. */
  isHeldOut?: Uint8Array;
}

export interface ScorerTrainer<State = unknown> {
  /** Undefined if it has nothing to learn from. What does not depend on the cells may be taken from a `trial`'s state. */
  train(training: Training, trial?: State): State | undefined | Promise<State | undefined>;
  /** The forms in which a signal is given weights: see forms.ts. */
  formsOf(signal: string, context: Context): number[];
  /** Whether it needs other views. */
  isLinked?: boolean;
  /** Whether it can score a column that had no cells in the fit, and one that still has none. */
  servesLate?: boolean;
  servesNew?: boolean;
}
