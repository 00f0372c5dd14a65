import { badOption, listOf } from "../checks.js";
import { findId, type GivenId, type Id, toId } from "../data/ids.js";
import { type Entity, foldedIn } from "./subject.js";

/** Some of a set: a list of ids, or a function that is asked about each. Ids that the model does not know are passed over. */
export type Filter<Member = GivenId> = Iterable<Member> | ((id: Id) => unknown);

/** A filter as one set sees it: a 1 at the place of each of its ids, and the folded-in entities that it lists. */
export interface Marked {
  marks: Uint8Array;
  entities: Entity[];
}

/** By prepared list, then by a set's ids. */
const prepared = new WeakMap<object, WeakMap<readonly Id[], Marked>>();

/**
 * A frozen copy of a list for `allow` or `deny`. Each model looks its ids up only once.
 *
 * @example
 * const inStock = prepareFilter(stockIds);
 * model.recommend("clicks", user, { allow: inStock });
 */
export function prepareFilter<Member extends GivenId | Entity>(ids: Iterable<Member>): readonly Member[] {
  const list = Object.freeze(listOf("A prepared filter", ids));
  prepared.set(list, new WeakMap());
  return list;
}

export function mark(name: string, filter: Filter<unknown>, ids: readonly Id[]): Marked {
  const known = prepared.get(filter);
  const marked = known?.get(ids);
  if (marked) return marked;
  const [marks, entities] = [new Uint8Array(ids.length), [] as Entity[]];
  if (typeof filter === "function")
    for (let place = 0; place < ids.length; place++) marks[place] = filter(ids[place]) ? 1 : 0;
  else
    for (const given of listOf(name, filter)) {
      const id = toId(given);
      if (id !== undefined) marks[findId(ids, id)] = 1;
      else if (foldedIn.has(given as object)) entities.push(given as Entity);
      else throw badOption(`Each entry of ${name}`, "an id or a folded-in entity", given);
    }
  known?.set(ids, { marks, entities });
  return { marks, entities };
}

/** The same filter, in a form that can be read many times. */
export function reusable<Member>(filter?: Filter<Member>): Filter<Member> | undefined {
  return filter === undefined || typeof filter === "function" || prepared.has(filter)
    ? filter
    : listOf("A filter", filter);
}
