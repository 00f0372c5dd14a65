// Everything that a fit leaves behind. It is saved as it stands: see docs/model-format.md.
import type { Cells, WeightedValues } from "../data/cells.js";
import type { Id } from "../data/ids.js";
import type { Schema } from "../data/schema.js";
import type { KeptReading } from "../data/view.js";
import type { Seed } from "../random.js";
import type { ViewParameters } from "../solve/term.js";

/** An updated model builds its large arrays only when they are asked for whole. Until then, this gives one row: see update/. */
export interface Patchable<Matrix extends string> {
  vectorAt?(matrix: Matrix, place: number): Float32Array;
}

/** The cells of one row (side 0) or one column (side 1). */
export interface LineCells extends WeightedValues {
  /** The place of the entity across each cell. */
  neighbours: Int32Array;
}

export interface PatchableCells extends Omit<Cells, "times"> {
  /** As in `Patchable`. */
  cellsAt?(side: number, place: number): LineCells;
}

/** Turns the list of an entity's neighbours in one view into features: see pattern-features.ts. */
export interface Pattern extends Patchable<"projection"> {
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

/** Whether a row has other cells in a view, or lacks the view. */
export type Situation = "present" | "absent";

/** The states of a view's members, by kind: see predictors/. */
export type Members = Record<string, unknown>;

/** How a view's members are combined: see stack.ts. */
export interface Stack {
  situation: Situation;
  /** By kind of member. They sum to 1, apart from corrections. */
  weights: Record<string, number>;
  /** Held-out |error| / predicted deviation, at evenly spaced quantiles from 0 to 1. */
  quantiles?: Float32Array;
  /** In a model of format 1 or 2: those of a member that was calibrated by itself. */
  memberQuantiles?: Record<string, Float32Array>;
}

/** The weights in an implicit view's ranking: of the factors' score, the companions', and the share of rows that have a column. */
export interface Mix {
  factors: number;
  companions: number;
  popularity: number;
  /** The share of its weight that a cell lost with each later one of its row. The view's `weights` hold the result. */
  decay: number;
}

export interface Ranking extends Mix {
  /** Compressed rows, by column of the view: see companions.ts. */
  slopes: PatchableCells;
}

/** How much the ranking of ratings heeds what a row would choose: see choice.ts. */
export interface Choice {
  /** Of the logarithm of the chance, beside the fitted number. */
  weight: number;
  /** The pattern's share in the chance, beside popularity's. Below 1. */
  taste: number;
}

/** How predictions of a category's levels become probabilities: see probabilities.ts. */
export interface Sharpening {
  floor: number;
  power: number;
  /** For ordered variables: see ranks.ts. */
  exponent: number;
  /** By fitted column. */
  weights: Float32Array;
}

export interface FittedSet extends Patchable<"means" | "variances"> {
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

export interface FittedView extends ViewParameters, PatchableCells {
  name: string;
  schema: Schema;
  /** What the given weights of cells were divided by. */
  weightUnit?: number;
  reading?: KeptReading;
  /** The model's factors that are active in this view. */
  factors: number[];
  /** The root mean square of the numbers that were fitted. */
  spread: number;
  /** The share of variance that each of `factors` explains, and the share left. */
  shares: number[];
  residual: number;
  /** For each of `factors`: null if it only helps to predict this view. Without any, all are claimed. */
  claims?: ({ reproducibility: number } | null)[];
  members?: Members;
  /** A row gets the first of its situation whose members can all serve it. Without any, it gets the factors. */
  stacks?: Stack[];
  /** For an automatic fit of a table that has levels. */
  sharpening?: Sharpening;
  /** For an implicit view in which nothing did better. */
  isRankedByPopularity?: boolean;
  /** For an implicit view of an automatic fit, unless it is ranked by popularity or could not be checked. */
  ranking?: Ranking;
  /** By column: 1 if an update added it, so that it has no companions. */
  isLate?: Int32Array;
  /** For ratings in an automatic fit, if hidden cells showed that rows choose what they rate. */
  choice?: Choice;
}

/** The settings that a model was fitted with, defaults included. */
export type Settings = { seed: Seed; offsets: boolean; confidence: number; maxSweeps: number; tolerance: number } & (
  | { mode: "automatic"; maxFactors: number; members?: string[] }
  | { mode: "fixed"; shared: number; private: Record<string, number>; lambda: number }
);

/** The way that a fit took, which was decided from the data and the options before it began. */
export interface Plan {
  /** `fixed` for fixed ranks. An automatic fit takes more care the smaller the data are. */
  path: "fixed" | "small" | "medium" | "large";
  /** `cold` despite an earlier model if that could not serve, as the remarks then say. */
  start: "cold" | "warm";
  /** Where the cells were: in memory, in blocks on disk, or on Spark. */
  backend: "memory" | "blocks" | "spark";
  /** With fixed ranks. */
  solver?: "cholesky" | "gradient";
  /** In an automatic fit: `settings.maxFactors`, or fewer if the data's shape or the memory allows no more. */
  maxFactors?: number;
}

/** How a view did on cells that the fit did not learn from. Where that is no better than the baseline, the model gives the baseline. */
export interface HeldOutScores {
  view: string;
  /** The RMSE over that of the means, for gaps in rows that have other cells in the view. Below 1 is better. */
  scatteredGaps?: number;
  /** The same for rows that lack the view, but have another. */
  absentRows?: number;
  /** For an implicit view: the mean NDCG@10 of a hidden pair, and that of the most popular columns. Higher is better. */
  ranking?: { ndcg: number; popularity: number };
  /** For a linked view: the share of its error in scattered gaps that the other views took off, or that they added to its NDCG. */
  linkingGain?: number;
  /** The weight of each kind of member in the stack behind each score. */
  weights?: Partial<Record<"scatteredGaps" | "absentRows" | "ranking", Record<string, number>>>;
}

export interface Report {
  /** Models saved in format 1 have none. */
  plan?: Plan;
  converged: boolean;
  sweeps: number;
  /** With fixed ranks, the objective. Otherwise the negative evidence bound per cell. Lower is better. */
  objective: number;
  /** For the views of an automatic fit that could be checked. */
  heldOut?: HeldOutScores[];
  /** What the user should know, in sentences: empty columns, a cap that bound, and the like. */
  remarks: string[];
}

export interface Remark {
  text: string;
  /** Whether it names rows or levels, and so must not outlast a removal. */
  quotesCells?: boolean;
  /** Whether it holds only until the next update. */
  isOfUpdate?: boolean;
}

export interface Fitted {
  settings: Settings;
  report: Omit<Report, "remarks">;
  remarks: Remark[];
  factorCount: number;
  /** Stored factors times this are factors in the data's unit. It is 1 unless values are extreme. */
  factorUnit: number;
  sets: FittedSet[];
  views: FittedView[];
}
