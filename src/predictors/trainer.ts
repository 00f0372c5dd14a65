// What every member of a stack does in a fit. A trainer bounds its cost by sampling rows and choosing columns.
import type { Setup } from "../fit/job.js";
import type { Hidden } from "../fit/validation/hide.js";
import type { Situation } from "../model/fitted.js";
import type { Context, RowPrediction } from "./predictor.js";

/** The cells to learn from are those that `lineOf` gives. In a trial, they leave out the `hidden` ones. */
export interface Training extends Context {
  setup: Setup;
  hidden?: Hidden;
}

export interface Candidate<Config = object> {
  config: Config;
  /** Candidates of different designs are compared only once the later members have built on the best of each. */
  design?: string;
  /** Whether it learns from other views. */
  isLinked: boolean;
  /** One that serves `present` rows serves `lone` ones too. */
  situations: Situation[];
  /** Its weight before validation, relative to the others'. Default 1. */
  prior?: number;
  /** Members of one family are much alike, and so divide one prior between them. */
  family?: string;
  /** For one that can leave each row out exactly, and so needs no trials. `score` is its RMSE over the means' on all its rows. */
  leftOut?: { score: number; predict(row: number): RowPrediction | undefined };
}

/** A state holds its configuration, so that a warm start can train it again. */
export interface Trainer<State extends object = object, Config = object> {
  /** The kind of member whose state it needs, even if that gets no weight. */
  buildsOn?: string;
  /** Validation picks one. It has `chosen` among the earlier kinds. */
  candidates(training: Training, chosen: Record<string, Candidate>): Candidate<Config>[] | Promise<Candidate<Config>[]>;
  /** Undefined if the cells do not bear it out. `earlier` has a state of this kind to start from. */
  train(training: Training, config: Config, earlier?: Context): Promise<State | undefined>;
  /** For a state that holds copies of rows: learns it again from those that are left. */
  afterRemoval?(context: Context): State | undefined;
}
