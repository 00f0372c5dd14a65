import { filterCells } from "../data/cells.js";
import { withOnlyIds } from "../data/design.js";
import { findId } from "../data/ids.js";
import type { ViewData } from "../data/view.js";
import type { Fitted } from "../model/fitted.js";
import { findView } from "../model/lookup.js";
import { lacksCells } from "../model/without-cells.js";
import { update } from "../update/update.js";

/** The model with what the `others` of some test views say of the rows and columns of `test` that it does not know. */
export function withNewIds(fitted: Fitted, test: ViewData, others: ViewData[]): Fitted {
  const sets = findView(fitted, test.name).placements.map(({ set }) => set);
  const added = others.flatMap((other) => {
    const { set } = findView(fitted, other.name).placements[0];
    const isNew = other.rowIds.map((id) => findId(fitted.sets[set].ids, id) < 0);
    if (!sets.includes(set) || !isNew.includes(true) || other.positional[0] || other.weights) return [];
    const isKept = new Uint8Array(other.columns.length);
    for (const row of isNew.keys()) isKept.fill(Number(isNew[row]), other.starts[row], other.starts[row + 1]);
    const texts = other.texts?.map((column) => ({
      ...column,
      values: column.values.map((value, row) => (findId(fitted.sets[set].ids, column.rowIds[row]) < 0 ? value : null)),
    }));
    const design = other.design?.map((column) => withOnlyIds(column, (id) => findId(fitted.sets[set].ids, id) < 0));
    return { ...filterCells(other, (cell) => isKept[cell] === 1), texts, design, returns: undefined };
  });
  return added.length > 0 && !fitted.views.some(lacksCells) ? update(fitted, added) : fitted;
}
