import { listOf } from "../checks.js";
import { countDislikes } from "../data/cells.js";
import { withOnlyIds } from "../data/design.js";
import { copyById, type GivenId, type Id } from "../data/ids.js";
import { PcmfError, show } from "../errors.js";
import { learnEffects } from "../fit/effects.js";
import { withoutCells } from "../model/census.js";
import type { Fitted } from "../model/fitted.js";
import { findSet, placeOf, setOn } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { isSelfView } from "../model/self-view.js";
import { checkHasCells } from "../model/without-cells.js";
import { withOnlyRows } from "../observe/content.js";
import { observationOf } from "../observe/kinds.js";
import { TRAINERS } from "../predictors/trainers.js";
import { settled, withIds } from "../update/changes.js";
import { changeMembers, stacksWithout } from "../update/members.js";
import { Model } from "../update/model.js";
import { holdsVariables } from "../update/new-rows.js";
import { changeRankers } from "../update/rankers.js";
import { withoutEmptyLevels } from "./levels.js";
import { rulesOfRemainingCells } from "./rules.js";
import { schemaOfRemainingCells } from "./units.js";

function checkHoldsEntities(fitted: Fitted, set: string): void {
  findSet(fitted, set);
  if (holdsVariables(fitted, set))
    throw new PcmfError("bad-option", `Set ${show(set)} holds the columns of a table. Fit again without them.`);
}

/** A set's name, and those by which friendships know the same entities. */
function namesOf(fitted: Fitted, set: string): string[] {
  const pairs = fitted.views
    .filter((view) => isSelfView(view, fitted))
    .map((view) => [0, 1].map((side) => setOn(fitted, view, side).name));
  return [set, ...pairs.filter((pair) => pair.includes(set)).flat()];
}

/** Besides their cells, a table may hold copies of its rows' values: as bounds, as levels, in effects, in rules, and in its members. */
function withoutCopies(earlier: Fitted, rest: Fitted): Fitted {
  const hasLost = (model: Fitted, index: number, side: number) =>
    observationOf(model.views[index]).hasVariables &&
    setOn(model, model.views[index], side).ids.length < setOn(earlier, earlier.views[index], side).ids.length;
  for (const [index, view] of rest.views.entries())
    if (hasLost(rest, index, 0)) view.schema = schemaOfRemainingCells(rest, view);
  const changesTables = rest.views.some((_, index) => hasLost(rest, index, 0));
  const narrowed = changesTables ? withoutEmptyLevels(rest) : rest;
  for (const view of narrowed.views.filter(({ effects }, index) => effects && hasLost(narrowed, index, 0)))
    view.effects = learnEffects(setOn(narrowed, view, 0), view, view.schema.units);
  const fitted = changeMembers(earlier, narrowed);
  for (const view of fitted.views.filter((_, index) => hasLost(fitted, index, 0) || hasLost(fitted, index, 1))) {
    const { members = {} } = view;
    for (const [member, { afterRemoval }] of Object.entries(TRAINERS)) {
      if (!afterRemoval || !(member in members)) continue;
      members[member] = afterRemoval({ fitted, view, members });
      if (members[member] !== undefined) continue;
      delete members[member];
      view.stacks = stacksWithout(view.stacks ?? [], member);
    }
  }
  return changesTables ? { ...fitted, rules: rulesOfRemainingCells(fitted) } : fitted;
}

/** `isGone` is asked about the ids of the sets of these `names`. */
function withoutEntities(fitted: Fitted, names: string[], isGone: (id: Id) => boolean): Fitted {
  const rest = withIds(
    fitted,
    fitted.sets.map(({ name, ids }) => (names.includes(name) ? ids.filter((id) => !isGone(id)) : ids)),
  );
  for (const set of rest.sets.filter(({ name }) => names.includes(name)))
    set.design &&= set.design.map((column) => withOnlyIds(column, (id) => !isGone(id)));
  for (const [index, view] of rest.views.entries()) {
    const [rowIds, columnIds] = [0, 1].map((side) => setOn(rest, view, side).ids);
    const before = setOn(fitted, fitted.views[index], 1).ids;
    view.contents &&= view.contents.map((content) => withOnlyRows(content, rowIds));
    view.dislikes &&= view.census
      ? copyById(view.dislikes, before, new Int32Array(columnIds.length), columnIds, 1)
      : countDislikes(view, columnIds.length);
  }
  changeRankers(fitted, rest);
  return withoutCopies(fitted, { ...rest, remarks: fitted.remarks.filter(({ quotesCells }) => !quotesCells) });
}

/**
 * A new model without some entities: their ids, their vectors, and their cells in every view. The others' vectors stay as they are.
 *
 * @example
 * const next = remove(model, "user", ["u17"]);
 */
export function remove<Name extends string>(
  model: ReadOnlyModel<Name>,
  set: string,
  ids: Iterable<GivenId>,
): Model<Name> {
  const fitted = settled(fittedOf(model));
  checkHoldsEntities(fitted, set);
  const entities = fitted.sets[findSet(fitted, set)];
  const gone = new Set(
    listOf("The ids to remove", ids).map((id) => {
      const place = placeOf(entities, id);
      if (place < 0) throw new PcmfError("unknown-id", `Set ${show(set)} has no id ${show(id)} to remove.`);
      return String(entities.ids[place]);
    }),
  );
  fitted.views.forEach(checkHasCells);
  return new Model(withoutEntities(fitted, namesOf(fitted, set), (id) => gone.has(String(id))));
}

/**
 * A model for a server that must hold no customer. It has none of a set's entities, and none of the cells of ratings and clicks.
 * It keeps how many cells each item had, so it ranks as before for those who are folded in from their ratings and clicks.
 *
 * @example
 * const bytes = removeAll(model, "user").save();
 */
export function removeAll<Name extends string>(model: ReadOnlyModel<Name>, set: string): Model<Name> {
  const whole = settled(fittedOf(model));
  checkHoldsEntities(whole, set);
  const counted = withoutCells(whole);
  const rest = withoutEntities(counted, namesOf(whole, set), () => true);
  const views = rest.views.map((view) => {
    const { census } = view;
    if (!census) return view;
    const counts = census.counts.map((side, index) => side.slice(0, setOn(rest, view, index).ids.length));
    const sizes = census.sizes ?? census.counts.map(({ length }) => length);
    return { ...view, census: { ...census, counts, sizes } };
  });
  return new Model({ ...rest, views });
}
