import { listOf } from "../checks.js";
import { findId, type GivenId, type Id } from "../data/ids.js";
import { PcmfError, show } from "../errors.js";
import { findSet, placeOf, setOn } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { isSelfView } from "../model/self-view.js";
import { patcher, settled, unchanged } from "../update/changes.js";
import { Model } from "../update/model.js";
import { holdsVariables } from "../update/new-rows.js";
import { withSoundRegressions } from "../update/regressions.js";

/**
 * A new model without some entities: their ids, their vectors, and their cells in every view. The others' vectors stay as they are.
 *
 * @example
 * const next = remove(model, "user", ["u17"]);
 */
export function remove(model: ReadOnlyModel, set: string, ids: Iterable<GivenId>): Model {
  const fitted = settled(fittedOf(model));
  const own = fitted.sets[findSet(fitted, set)];
  if (holdsVariables(fitted, set))
    throw new PcmfError("bad-option", `Set ${show(set)} holds the columns of a table. Fit again without them.`);
  const gone = listOf("The ids to remove", ids).map((id): Id => {
    const place = placeOf(own, id);
    if (place < 0) throw new PcmfError("unknown-id", `Set ${show(set)} has no id ${show(id)} to remove.`);
    return own.ids[place];
  });
  // Someone's friends know them by another column.
  const mirrors = fitted.views.map((view) =>
    isSelfView(view, fitted) ? [0, 1].map((side) => setOn(fitted, view, side).name) : [],
  );
  const names = [set, ...mirrors.filter((pair) => pair.includes(set)).flat()];
  const changes = unchanged(fitted);
  changes.ids = fitted.sets.map(({ name, ids: all }) => {
    const places = new Set(names.includes(name) ? gone.map((id) => findId(all, id)) : []);
    return all.filter((_, place) => !places.has(place));
  });
  const rest = settled(patcher(changes)());
  const remarks = fitted.report.remarks.filter((remark) => !gone.some((id) => remark.includes(`row ${show(id)},`)));
  rest.report = { ...fitted.report, remarks };
  withSoundRegressions(fitted, rest);
  for (const kept of rest.sets) kept.landmarks = kept.landmarks?.filter((row) => row >= 0);
  return new Model(rest);
}
