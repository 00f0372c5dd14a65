// Everything that a fit leaves behind. It is saved as it stands: see docs/model-format.md.
import type { Id } from "../data/ids.js";
import type { Category, Cells, ViewKind } from "../data/matrix.js";
import type { Units } from "../data/units.js";
import type { Seed } from "../random.js";

/** Where a view's factors and offset lie in the vectors of one of its two sets. */
export interface End {
  set: number;
  /** One per factor of the view. */
  coordinates: number[];
  /** The coordinate of the offset, or −1. */
  offset: number;
}

export interface ViewLayout {
  /** The model's factors that are active in this view. */
  factors: number[];
  ends: [rows: End, columns: End];
}

/** Turns the list of an entity's neighbours in one view into features: see pattern.ts. */
export interface Pattern {
  view: number;
  /** The side of the view on which the described entities lie. */
  side: number;
  directions: number;
  /** One padded row of `directions` per neighbour. */
  projection: Float32Array;
  softening: number;
  /** The least, the mean and the most of ln(1 + cells) in training. */
  logCounts: [number, number, number];
}

export interface FittedSet {
  name: string;
  ids: Id[];
  /** Coordinates per entity. `means`, `variances` and `coefficients` have padded rows of this size. */
  size: number;
  means: Float32Array;
  variances?: Float32Array;
  ridge: Float32Array;
  /** The prior mean is the patterns' features times these. */
  prior?: { patterns: Pattern[]; coefficients: Float32Array };
}

/** Held-out |error| / predicted deviation, at evenly spaced quantiles from 0 to 1. */
export interface Calibration {
  /** For rows that have cells in the view. */
  present?: Float32Array;
  /** For rows that lack the view. */
  absent?: Float32Array;
}

export interface FittedView extends ViewLayout, Omit<Cells, "times"> {
  name: string;
  kind: ViewKind;
  /** The view's weight, as the user gave it. */
  weight: number;
  /** 1 / noise variance, of the view and of each column of a table. They multiply, and are 1 with fixed ranks. */
  precision: number;
  columnPrecisions?: Float32Array;
  /** The mean noise variance of a table's columns, toward which a new column's is pooled. */
  pooledNoise?: number;
  units: Units;
  /** The standard deviation of the numbers that were fitted. */
  spread: number;
  categories: Category[];
  unused: Id[];
  /** Which ids of the column set this view lists, when it does not list all. */
  listedColumns?: Uint8Array;
  /** The share of variance that each of `factors` explains, and the share left. */
  shares: number[];
  residual: number;
  calibration?: Calibration;
}

/** The settings that a model was fitted with, defaults included. */
export type Settings = { seed: Seed; offsets: boolean; confidence: number; maxSweeps: number; tolerance: number } & (
  | { mode: "automatic"; maxFactors: number }
  | { mode: "fixed"; shared: number; private: Record<string, number>; lambda: number }
);

export interface Report {
  converged: boolean;
  sweeps: number;
  /** With fixed ranks, the objective. Otherwise the negative evidence bound per cell. Lower is better. */
  objective: number;
  /** What the user should know, in sentences: empty columns, a cap that bound, and the like. */
  remarks: string[];
}

export interface Fitted {
  settings: Settings;
  report: Report;
  factorCount: number;
  /** Stored factors times this are factors in the data's unit. It is 1 unless values are extreme. */
  factorScale: number;
  sets: FittedSet[];
  views: FittedView[];
}
