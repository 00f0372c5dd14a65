// A warm start can be validated only on cells that the earlier model never saw.
import { filterCells } from "../../data/cells.js";
import type { Dataset, JoinedView } from "../../data/dataset.js";
import { placesAmong } from "../../data/ids.js";
import type { Pause } from "../../engine/pause.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { lacksCells } from "../../model/without-cells.js";
import type { Random } from "../../random.js";
import { chooseHidden, type Hidden } from "./hide.js";
import { VALIDATION, type ValidationPlan } from "./plan.js";

/** The places of a view's new cells. Of a model without its cells, only those of new entities are known to be new. */
function unseenCells(view: JoinedView, earlier: Fitted, old: FittedView): number[] {
  const [rows, columns] = [view.rowIds, view.columnIds].map((ids, side) =>
    placesAmong(ids, setOn(earlier, old, side).ids),
  );
  const [rowCounts, columnCounts] = countsOf(old, earlier);
  const knowsCells = !lacksCells(old) && !old.census;
  const unseen: number[] = [];
  for (const [row, origin] of rows.entries()) {
    const end = old.starts[origin + 1];
    for (let cell = view.starts[row], seen = old.starts[origin]; cell < view.starts[row + 1]; cell++) {
      const column = columns[view.columns[cell]];
      while (seen < end && old.columns[seen] < column) seen++;
      const isKnown = rowCounts[origin] > 0 && columnCounts[column] > 0;
      if (!isKnown || (knowsCells && (seen === end || old.columns[seen] !== column))) unseen.push(cell);
    }
  }
  return unseen;
}

/** One trial, or none if no view has enough such cells. */
export async function hideUnseen(
  dataset: Dataset,
  earlier: Fitted,
  plan: ValidationPlan,
  random: Random,
  pause: Pause,
): Promise<Hidden[][]> {
  const unseen = dataset.views.map((view, index) => {
    const cells = unseenCells(view, earlier, earlier.views[index]);
    return cells.length < plan.folds * VALIDATION.enoughToScore ? [] : cells;
  });
  if (unseen.every(({ length }) => length === 0)) return [];
  const views = dataset.views.map((view, index) => {
    const marks = new Uint8Array(view.columns.length);
    for (const cell of unseen[index]) marks[cell] = 1;
    return filterCells(view, (cell) => marks[cell] === 1);
  });
  const [trial] = await chooseHidden({ ...dataset, views }, plan, random, pause, { wholeRows: false });
  const placed = (hidden: Hidden, index: number): Hidden =>
    new Map(Array.from(hidden, ([row, cells]) => [row, cells.map((cell) => unseen[index][cell])]));
  return [trial.map(placed)];
}
