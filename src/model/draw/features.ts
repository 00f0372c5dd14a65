// The inputs of the regressions. A feature is a function of one column, and a term is a product of features.
import { mean, range } from "../../arrays.js";
import { type DrawnColumn, scaleOf, standardScore } from "./columns.js";

export interface Feature {
  /** The column whose present values it follows, or −1. */
  column: number;
  of?(value: number): number;
  /** By row, if it is the same in every draw. A feature with neither this nor a column is a factor's score, or what rows have in common. */
  fixed?: Float32Array;
  /** What it adds to each score, for each of its units. */
  loadings?: Float32Array;
}

/** Places among the features. */
export type Term = number[];

export const INTERCEPT: Term = [];

/** With up to this many codes, each has an effect of its own. */
export const FEW_CODES = 3;

/** A blank counts as the column's mean, and the level that leaves it blank takes up the difference. */
function ofColumn(column: number, transform: (value: number) => number): Feature {
  return { column, of: (value) => (Number.isNaN(value) ? 0 : transform(value)) };
}

/** The commonest level of a category is the one that the others are compared with. */
export function contrastsOf({ codes = [], observed }: DrawnColumn): number[] {
  const counts = codes.map((code) => observed.lastIndexOf(code) - observed.indexOf(code));
  return codes.filter((_, n) => n !== counts.indexOf(Math.max(...counts)));
}

/** What stands for a column in every regression. */
export function mainFeatures(column: DrawnColumn, place: number): Feature[] {
  const { variable, codes, spikes, scale, observed } = column;
  const indicator = (code: number) => {
    const share = mean(observed.map((value) => Number(value === code)));
    return ofColumn(place, (value) => Number(value === code) - share);
  };
  if (variable.type === "category") return contrastsOf(column).map(indicator);
  if (codes?.length === 1) return [];
  if (codes)
    return [
      ofColumn(place, (value) => standardScore(scale, value)),
      ...(codes.length === FEW_CODES ? [indicator(codes[1])] : []),
    ];
  return [
    ofColumn(place, (value) => (spikes.includes(value) ? 0 : standardScore(scale, value))),
    ...spikes.map(indicator),
  ];
}

/** A number on a scale other than its own: as it was given, or with a pivot as its logarithm. */
export function rescaledFeature({ known, scale }: DrawnColumn, place: number, pivot: number): Feature {
  const other = scaleOf(known.filter(Number.isFinite), pivot, scale.tame);
  return ofColumn(place, (value) => standardScore(other, value));
}

/** What was observed of a column: whether a row has a value, and the features of that. */
export function observedFeatures({ known, isObserved, censored }: DrawnColumn, features: Feature[]): Feature[] {
  const observed = known.map((value, row) => (isObserved[row] || censored.has(row) ? value : Number.NaN));
  const transforms = [(value: number) => Number(!Number.isNaN(value)) - 0.5, ...features.map(({ of }) => of)];
  return transforms.map((transform) => ({
    column: -1,
    fixed: Float32Array.from(observed, (value) => transform?.(value) ?? 0),
  }));
}

/** Appends features to a list, and returns the terms that are each of them alone. */
export function register(list: Feature[], features: Feature[]): Term[] {
  return range(features.length).map((n) => [list.push(features[n]) - 1]);
}

export function valueOfTerm(inputs: Float32Array[], term: Term, row: number): number {
  let product = 1;
  for (let n = 0; n < term.length; n++) product *= inputs[term[n]][row];
  return product;
}
