// What every member of a stack does in a fitted model. trainer.ts has what it does in a fit.
import type { Fitted, FittedView, Members } from "../model/fitted.js";
import type { Subject } from "../model/subject.js";

export interface Context {
  fitted: Fitted;
  view: FittedView;
  /** The states of the view's members. One may build on those that come before it in the registry. */
  members: Members;
}

/** For one row, in fitted numbers. Each is NaN where the member leaves a column to the linked factors. */
export interface RowPrediction {
  meanAt(column: number): number;
  deviationAt(column: number): number;
  /** A variance that adds to the whole stack's. */
  addedVarianceAt?(column: number): number;
  /** All the means, if that is quicker than asking for each. */
  allMeans?(): Float64Array;
}

/** An update or a removal. The context is that of the changed model. */
export interface Change extends Context {
  earlier: Context;
  /** By entity of the set on one side of a view: its place in the earlier model, or −1. */
  originsIn(view: FittedView, side: number): Int32Array;
  /** The entities of this view whose vectors were solved again, in order. */
  solved: { side: number; places: number[] }[];
}

export interface Predictor<State = unknown> {
  /** A correction's means are added to the others' average, and its deviations multiply theirs. */
  isCorrection?: boolean;
  /** Undefined if it cannot serve this row, which then gets the view's next stack. */
  predict(state: State, context: Context, row: Subject): RowPrediction | undefined;
  /** Whether a state that was loaded is safe to predict from. */
  isValid(state: State, context: Context): boolean;
  /** Undefined if the member no longer holds. Without this, the state stays. */
  afterChange?(state: State, change: Change): State | undefined;
  /** For a member that is a factor model of one view: that model and the row in it, by which a prediction is explained. */
  asFactors?(state: State, context: Context, row: Subject): { fitted: Fitted; row: Subject };
}

/** The new places of some entities of the earlier model, or −1 for those that are gone. */
export function placesAfter(origins: Int32Array, earlierPlaces: Int32Array): Int32Array {
  const places = new Map(Array.from(earlierPlaces, (place) => [place, -1]));
  for (let place = origins.length - 1; place >= 0; place--)
    if (places.has(origins[place])) places.set(origins[place], place);
  return earlierPlaces.map((place) => places.get(place) as number);
}
