import { padded } from "../arrays.js";
import { cellsIn } from "../data/cells.js";
import { checkedId, findId, type GivenId } from "../data/ids.js";
import { variablesById } from "../data/schema.js";
import { PcmfError, show, showAll } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { type PlacedVariable, placeVariables } from "../observe/variables.js";
import type { Fitted, FittedSet, FittedView, Patchable } from "./fitted.js";
import type { Entity } from "./subject.js";

export function findView({ views }: Fitted, name: string): FittedView {
  const view = views.find((candidate) => candidate.name === name);
  if (view) return view;
  throw new PcmfError(
    "unknown-view",
    `The model has no view ${show(name)}. It has ${showAll(views.map((known) => known.name))}.`,
  );
}

/** The first set of this name. Later ones hold a single view's own vectors for the same ids. */
export function findSet({ sets }: Fitted, name: string): number {
  const index = sets.findIndex((set) => set.name === name);
  if (index >= 0) return index;
  throw new PcmfError(
    "unknown-set",
    `The model has no set ${show(name)}. It has ${showAll([...new Set(sets.map((set) => set.name))])}.`,
  );
}

/** The place of an id in a set, or −1. */
export function placeOf(set: FittedSet, id: unknown): number {
  return findId(
    set.ids,
    checkedId(id, () => `Set ${show(set.name)}`),
  );
}

export function unknownId(set: FittedSet, id: unknown): PcmfError {
  return new PcmfError("unknown-id", `Set ${show(set.name)} has no id ${show(id)}. Fold it in if it is new.`);
}

/** One row of a matrix that has a padded row of `size` floats for each entity. It is zeros if the owner has no such matrix. */
export function vectorAt<Matrix extends string>(
  owner: Patchable<NoInfer<Matrix>> & Partial<Record<NoInfer<Matrix>, Float32Array>>,
  matrix: Matrix,
  size: number,
  place: number,
): Float32Array {
  return (
    owner.vectorAt?.(matrix, place) ??
    (owner[matrix] as Float32Array | undefined)?.subarray(place * padded(size), (place + 1) * padded(size)) ??
    new Float32Array(padded(size))
  );
}

/** Remembers one result per object for as long as the object lives. Its `results` can also be set beforehand. */
export function remembered<K extends object, V>(compute: (key: K, fitted: Fitted) => V) {
  const results = new WeakMap<K, V>();
  const resultOf = (key: K, fitted: Fitted) => {
    if (!results.has(key)) results.set(key, compute(key, fitted));
    return results.get(key) as V;
  };
  resultOf.results = results;
  return resultOf;
}

/** The set on one side of a view. */
export function setOn({ sets }: Fitted, view: FittedView, side: number): FittedSet {
  return sets[view.placements[side].set];
}

/** Whether another view that has cells shares one of a view's sets. */
export function isLinked({ views }: Fitted, view: FittedView): boolean {
  const isShared = ({ set }: { set: number }) => view.placements.some((placement) => placement.set === set);
  return views.some((other) => other !== view && cellsIn(other) > 0 && other.placements.some(isShared));
}

/** Only the factors can give cells different weights. */
export function isPlainTable(view: FittedView): boolean {
  return observationOf(view).hasVariables && view.columns.length > 0 && !view.weights && view.weight === 1;
}

/** A table's variables by the text of their ids. */
export const variablesOf = remembered((view: FittedView, fitted) =>
  variablesById(placeVariables(view.schema.variables, setOn(fitted, view, 1).ids)),
);

/** The variable of this id, if it is fitted as columns other than itself, as a category is. */
export function findCoded(fitted: Fitted, view: FittedView, column: GivenId | Entity): PlacedVariable | undefined {
  const variable = typeof column === "object" ? undefined : variablesOf(view, fitted).get(String(column));
  return variable && !variable.codec.isNumber && variable.places.length > 0 ? variable : undefined;
}
