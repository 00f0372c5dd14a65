// What a report shows, as plain JSON.
import type { Id } from "../data/ids.js";
import type { ViewKind } from "../data/view.js";

export interface StudyView {
  name: string;
  kind: ViewKind;
  rowSet: string;
  columnSet: string;
  /** The size of the row set, and how many of those rows have no cell in this view. */
  rows: number;
  emptyRows: number;
  /** A table's category is one column, with one cell in a row. In other views, only columns with cells count. */
  columns: number;
  cells: number;
  /** As in `Structure`. */
  explained: number;
  explainedHeldOut?: number;
  /** For a table: each adjusted column's share of its variance. The factors' shares are of what those leave. */
  effects: { column: Id; share: number }[];
  /** For a table: the columns that are missing in the most rows, other than its empty rows. */
  gaps: { column: Id; missing: number }[];
  /** For a table: the share of cells observed, in equal runs of rows. All the tables of a set have their rows in one order. */
  coverage: number[];
  /** For a table: the commonest sets of columns that its rows lack, among those with the most gaps. */
  patterns: { lacking: Id[]; rows: number }[];
}

/** How some values of a column are spread: the share of each of its levels, or else their mean and some quantiles. */
export interface Spread {
  count: number;
  shares?: number[];
  mean?: number;
  /** At 5, 25, 50, 75 and 95%. Dates are in milliseconds since 1970. */
  quantiles?: number[];
}

/** A table's column that has gaps. Drawn values may rightly differ from observed ones, since gaps are seldom at random. */
export interface DrawnBesideObserved {
  view: string;
  column: Id;
  gaps: number;
  isDate?: boolean;
  levels?: string[];
  observed: Spread;
  drawn: Spread;
}

export interface StudyFactor {
  name: string;
  /** The views in which it is claimed. */
  views: string[];
  /** The share of each view's variance that it explains, in the order of `Study.views`. */
  explains: number[];
  reproducibility?: number;
  /** Whether it explains so little that a report folds it away. */
  isFaint: boolean;
  /** Its scores only say how high a row's values are on the whole. */
  followsLevel?: boolean;
  /** In each of its views, the columns with the largest loadings. `name` is from the option `names`. */
  leading: { view: string; column: Id; name?: string; loading: number }[];
  /** In each set of rows, those with the highest scores and those with the lowest, from high to low. */
  extremes: { set: string; id: Id; name?: string; score: number }[];
}

/** A test on the ranks of a factor's scores: Kruskal and Wallis's for a category, and Spearman's otherwise. */
export interface Association {
  factor: string;
  set: string;
  covariate: string;
  /** How many have both a score and a value. Where the covariate is constant within groups, those are counted. */
  rows: number;
  /** The effect size: the share of the ranks' variance that the covariate explains, less what chance would. */
  explained: number;
  /** For a number, a date or ordered levels: Spearman's correlation. */
  correlation?: number;
  /** For a category: the levels with the highest and the lowest mean rank. */
  highest?: string;
  lowest?: string;
  p: number;
  /** By Holm's method, over all the study's associations. */
  adjustedP: number;
}

/** A covariate, or a column of a fitted table. Each level of a list is one of its own. */
export interface StudyVariable {
  name: string;
  /** The table that it is from. A covariate has none. */
  view?: string;
  type: "number" | "date" | "category" | "ordered";
  levels?: string[];
  /** By id: a number, a time in milliseconds since 1970, or a place among the levels. */
  values: (number | null)[];
}

export interface StudySet {
  name: string;
  ids: Id[];
  /** By id, from the option `names`. */
  names?: (string | null)[];
  /** By id, to six digits. An entity without a cell in the factor's views has no score. A table's columns have loadings. */
  scores: { factor: string; values: (number | null)[] }[];
  variables: StudyVariable[];
}

export interface Study {
  /** What was fitted, what is missing and how well the fit did, in sentences. */
  summary: string[];
  /** What it holds of single entities, which decides who may see it. */
  contents: string;
  remarks: string[];
  views: StudyView[];
  /** The columns with the most gaps first. */
  draws: DrawnBesideObserved[];
  /** The strongest first. */
  factors: StudyFactor[];
  /** Each factor with each covariate, the least likely by chance first. */
  associations: Association[];
  /** Every entity's numbers, for the figures of rows. */
  sets: StudySet[];
}
