// Adds cells to a model. The entities that they touch are solved again, and everything that the fit learned stays as it is.
import { mean, sum } from "../arrays.js";
import { copyById, findId, type Id, unitedIds } from "../data/ids.js";
import type { ViewData } from "../data/view.js";
import { show, showAll } from "../errors.js";
import { fadesOf } from "../model/companions.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { countsOf, lineOf } from "../model/lines.js";
import { findView, setOn } from "../model/lookup.js";
import { isSelfView } from "../model/self-view.js";
import { checkHasCells } from "../model/without-cells.js";
import { observationOf } from "../observe/kinds.js";
import { type AgedView, onOneClock } from "./ageing.js";
import { areMany, type Cell, type Changes, type Patch, patcher, settled, unchanged } from "./changes.js";
import { changeMembers } from "./members.js";
import { type NewCell, newRows } from "./new-rows.js";
import { solveTouched } from "./solve.js";

const changesOf = new WeakMap<Fitted, Changes>();

/** Changes to go on from, which leave `fitted` as it is. */
function continued(fitted: Fitted): Changes {
  const earlier = changesOf.get(fitted);
  if (!earlier || areMany(earlier)) return unchanged(earlier ? settled(fitted) : fitted);
  return {
    ...earlier,
    vectors: earlier.vectors.map((own) => own.following()),
    patches: earlier.patches.map((own) => own.map((patch) => patch.following())),
  };
}

/** A row's cells that change, and the columns that are new to it. Counts add up, and other values replace the earlier ones. */
function changedCells(fitted: Fitted, view: FittedView, id: Id, given: NewCell[]): [Map<string, Cell>, NewCell[]] {
  const [rowIds, columnIds] = [0, 1].map((side) => setOn(fitted, view, side).ids);
  const [place, earlier] = [findId(rowIds, id), new Map<string, Cell>()];
  const line = place < 0 ? undefined : lineOf(fitted, view, 0, place);
  line?.neighbours.forEach((column, cell) => {
    earlier.set(String(columnIds[column]), [line.values[cell], line.weights?.[cell] ?? 1]);
  });
  const decay = view.ranking?.decay ?? 0;
  // The new cells are the latest, so the earlier ones fade by their number. One that the clock shows to be old counts for less.
  const fades = fadesOf(new Float64Array(given.map(({ time }) => time)), decay);
  const changed = new Map(decay ? earlier : []);
  const fading =
    (largest(fades) / largest(line?.weights ?? [1])) * (1 - decay) ** sum(given.map((cell) => cell.freshness));
  for (const cell of changed.values()) cell[1] *= fading;
  const fresh = given.filter(({ column }) => !earlier.has(String(column)));
  given.forEach(({ column, value, weight, freshness }, n) => {
    const count = observationOf(view).absentIsZero ? (earlier.get(String(column))?.[0] ?? 0) : 0;
    const recency = decay ? Math.max(freshness * fades[n], changed.get(String(column))?.[1] ?? 0) : 1;
    changed.set(String(column), [count + value, weight * recency]);
  });
  const typical = decay ? mean(Array.from(changed.values(), (cell) => cell[1])) : 1;
  for (const cell of changed.values()) cell[1] /= typical;
  return [changed, fresh];
}

function largest(values: Iterable<number>): number {
  return [...values].reduce((a, b) => Math.max(a, b), 0);
}

function addTo(patch: Patch, id: Id, cells: Iterable<[string, Cell]>): void {
  patch.set(String(id), new Map([...(patch.get(String(id)) ?? []), ...cells]));
}

export function update(earlier: Fitted, views: ViewData[]): Fitted {
  earlier.views.forEach(checkHasCells);
  let fitted = earlier;
  const agedViews: AgedView[] = [];
  for (const view of views) {
    const aged = onOneClock(fitted, view);
    fitted = aged.fitted;
    agedViews.push(aged.data);
  }
  return addCells(fitted, agedViews);
}

function addCells(fitted: Fitted, views: AgedView[]): Fitted {
  const changes = continued(fitted);
  const given = views.map((data) => {
    const view = findView(fitted, data.name);
    const index = fitted.views.indexOf(view);
    return { view, index, ...newRows(fitted, view, changes.base.views[index], data) };
  });
  changes.ids = fitted.sets.map(({ name, ids }) =>
    unitedIds(
      ids,
      given.flatMap(({ view, rows }) => [
        ...(setOn(fitted, view, 0).name === name ? rows.map(([id]) => id) : []),
        ...(setOn(fitted, view, 1).name === name ? rows.flatMap(([, cells]) => cells.map(({ column }) => column)) : []),
      ]),
    ),
  );
  const counts = fitted.views.map((view) =>
    view.placements.map(({ set }, side) =>
      copyById(
        countsOf(view, fitted)[side],
        fitted.sets[set].ids,
        new Int32Array(changes.ids[set].length),
        changes.ids[set],
        1,
      ),
    ),
  );
  const touched = given.map(({ view, index, rows }) => {
    const [byRow, byColumn]: Map<string, Map<string, Cell>>[] = [new Map(), new Map()];
    for (const [id, cells] of rows) {
      const [changed, fresh] = changedCells(fitted, view, id, cells);
      byRow.set(String(id), changed);
      for (const column of cells.map((cell) => String(cell.column)))
        byColumn.set(column, (byColumn.get(column) ?? new Map()).set(String(id), changed.get(column)));
      for (const { column } of fresh)
        for (const [side, own] of [id, column].entries())
          counts[index][side][findId(changes.ids[view.placements[side].set], own)]++;
    }
    const sides = [byRow, byColumn].map((patch, side) => {
      for (const [id, cells] of patch) addTo(changes.patches[index][side], id, cells);
      return [...patch.keys()];
    });
    return { index, sides };
  });
  const patch = patcher(changes);
  const current = () => {
    const model = patch();
    for (const [index, view] of model.views.entries()) countsOf.results.set(view, counts[index]);
    return model;
  };
  const steps = solveTouched(fitted, changes, current, touched);
  const updated = current();
  if (!areMany(changes))
    for (const [index, view] of updated.views.entries())
      isSelfView.results.set(view, isSelfView(fitted.views[index], fitted));
  const leftOut = given
    .filter(({ ignored }) => ignored.size > 0)
    .map(({ view, ignored }) => ({
      text: `The last update left out ${showAll([...ignored])} in view ${show(view.name)}, which only a fit can add.`,
      quotesCells: true,
      isOfUpdate: true,
    }));
  updated.remarks = [...fitted.remarks.filter(({ isOfUpdate }) => !isOfUpdate), ...leftOut];
  changeMembers(fitted, updated, { solvedIn: (view) => steps.filter(({ index }) => index === view) });
  changesOf.set(updated, changes);
  return updated;
}
