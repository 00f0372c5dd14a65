import { range } from "../arrays.js";
import type { LinkedView } from "../data/dataset.js";
import type { Dense } from "../engine/dense.js";
import type { ViewLayout } from "./fitted.js";

/** The vectors of one entity set during a fit. */
export interface SetState {
  means: Dense;
  variances?: Dense;
  covariances?: Dense;
  priorMeans?: Dense;
  ridge: Float64Array;
}

export interface ViewState extends ViewLayout {
  precision: number;
  columnPrecisions?: Float32Array;
  pooledNoise?: number;
}

export interface State {
  sets: SetState[];
  views: ViewState[];
  /** Whether tables take the shortcut of pooled-correlations.ts. */
  manyFactors?: boolean;
}

/** Rows of a table have no offset, since its columns have no unit in common. */
export function hasOffset({ kind }: Pick<LinkedView, "kind">, side: number, offsets: boolean): boolean {
  return offsets && (kind === "matrix" || (kind === "table" && side === 1));
}

/** The own coordinates of a link: the view's factors, then its offset. */
export function linkCoordinates({ coordinates, offset }: { coordinates: number[]; offset: number }): number[] {
  return offset < 0 ? coordinates : [...coordinates, offset];
}

export function triangleSize(size: number): number {
  return (size * (size + 1)) / 2;
}

export function identity(size: number): Float64Array[] {
  return range(size).map((row) => Float64Array.from(range(size), (column) => Number(row === column)));
}
