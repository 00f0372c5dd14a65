import type { GivenId, Id } from "../data/ids.js";
import { observationOf } from "../observe/kinds.js";
import { placeOfRole, rowDesignOf } from "./design.js";
import type { Fitted, FittedSet, FittedView } from "./fitted.js";
import type { Line } from "./lines.js";
import { lineOf } from "./lines.js";
import { findSet, placeOf, setOn, unknownId, variablesOf } from "./lookup.js";

/** An entity's observed cells by view, as `[id, value]` pairs: the form that `foldIn` takes. */
export type OwnCells = Record<string, [id: Id, value: number | string][]>;

/** The same, with each click's place in time where the model keeps that. */
export type OrderedCells = Record<string, [id: Id, value: number | string, order?: number][]>;

function pairsOf(
  fitted: Fitted,
  { view, side, neighbours, values, times }: Line,
  withOrder: boolean,
): OrderedCells[string] {
  const { ids } = setOn(fitted, view, 1 - side);
  if (withOrder && times) return Array.from(neighbours, (place, n) => [ids[place], values[n], times[n]]);
  if (side === 1 || !observationOf(view).hasVariables)
    return Array.from(neighbours, (place, n) => [ids[place], values[n]]);
  const observed = new Map(Array.from(neighbours, (place, n) => [place, values[n]]));
  return [...variablesOf(view, fitted).values()]
    .filter(({ places }) => observed.has(places[0]))
    .map(({ id, codec, places }) => [id, codec.decode(places.map((place) => observed.get(place) as number))]);
}

function designPairs(set: FittedSet, { schema }: FittedView, place: number): OwnCells[string] {
  return schema.variables.flatMap(({ id, roles: [role] = [], holds }) => {
    const value = role && rowDesignOf(set, place)[placeOfRole(set, role, role === "adjust" ? id : undefined)];
    return value === undefined ? [] : [[id, holds === "date" ? new Date(value).toISOString() : value]];
  });
}

export function cellsOf(fitted: Fitted, name: string, id: GivenId, withOrder: boolean): OrderedCells {
  const set = fitted.sets[findSet(fitted, name)];
  const place = placeOf(set, id);
  if (place < 0) throw unknownId(set, id);
  return Object.fromEntries(
    fitted.views.flatMap((view) => {
      const side = [0, 1].findIndex((own) => setOn(fitted, view, own).name === name);
      if (side < 0) return [];
      const pairs = pairsOf(fitted, lineOf(fitted, view, side, place), withOrder);
      return [[view.name, side === 0 ? [...pairs, ...designPairs(set, view, place)] : pairs]];
    }),
  );
}
