// Factors catch a row's broad tastes, and miss what goes with one particular column. So in an implicit view each of a row's
// cells also adds its weight times a slope to the scores of a few other columns.
import type { Cells } from "../data/cells.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted } from "./fitted.js";
import type { Line } from "./lines.js";

/** Calls `add` with each of a row's cells, a column whose score it moves, and by how much. A typical cell has the weight 1. */
export function visitCompanions(
  { settings }: Fitted,
  { starts, columns, values: slopes }: Cells,
  { view, neighbours, values, weights: fades }: Line,
  add: (cell: number, column: number, shift: number) => void,
): void {
  const extra = new Float32Array(values.length);
  observationOf(view).encode(view.schema.units, { columns: neighbours, values }, extra);
  neighbours.forEach((own, cell) => {
    const weight = ((fades?.[cell] ?? 1) * (1 + extra[cell])) / (1 + settings.confidence);
    for (let at = starts[own]; at < starts[own + 1]; at++) add(cell, columns[at], weight * slopes[at]);
  });
}
