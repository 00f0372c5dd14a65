import { padded, range } from "../arrays.js";
import { countPerColumn, countsIn, startsOf, type Values } from "../data/cells.js";
import type { RowEffects } from "../data/effects.js";
import { valuesLess } from "../data/effects.js";
import { type Unit, unitAt } from "../data/units.js";
import type { Content } from "../data/view.js";
import type { Terms } from "../observe/content.js";
import { observationOf } from "../observe/kinds.js";
import { effectsFor, rowDesignOf } from "./design.js";
import type { Fitted, FittedView, LineCells, PatchableCells } from "./fitted.js";
import { remembered, setOn } from "./lookup.js";
import { checkHasCells } from "./without-cells.js";

/** One entity's cells in one view: a row of it (side 0) or a column (side 1). */
export interface Line extends LineCells {
  view: FittedView;
  side: number;
  /** A table's column has a unit and a noise precision of its own. */
  unit?: Unit;
  precision?: number;
  /** For a folded-in row of a table. */
  terms?: Map<Content, Terms>;
  /** For a row of a table that has effects. */
  effects?: RowEffects;
}

/** Cells per row and per column. */
export const countsOf = remembered((view: FittedView, fitted) => countsIn(view, setOn(fitted, view, 1).ids.length));

/** By column: its cells, of which each dislike counts against it. */
export const likesOf = remembered((view: FittedView, fitted) => {
  const [, counts] = countsOf(view, fitted);
  const { dislikes } = view;
  return dislikes ? counts.map((count, column) => count - 2 * dislikes[column]) : counts;
});

/** The number of entities on one side of a view, as it was before any whole set was removed. */
export function sizeOf(fitted: Fitted, view: FittedView, side: number): number {
  return (view.census?.sizes?.[side] ?? countsOf(view, fitted)[side].length) || 1;
}

/** The cells in column order, built when a column's cells are first asked for. */
const byColumn = remembered((view: FittedView, fitted) => {
  const starts = startsOf(countPerColumn(view.columns, setOn(fitted, view, 1).ids.length));
  const [next, rows, cells] = [
    starts.slice(),
    new Int32Array(view.columns.length),
    new Int32Array(view.columns.length),
  ];
  for (let row = 0, cell = 0; cell < cells.length; cell++) {
    while (cell >= view.starts[row + 1]) row++;
    rows[next[view.columns[cell]]] = row;
    cells[next[view.columns[cell]]++] = cell;
  }
  return { starts, rows, cells };
});

/** Whether a column of a table has no cells, and so no unit. */
export function isEmptyVariable(fitted: Fitted, view: FittedView, column: number): boolean {
  return observationOf(view).hasVariables && countsOf(view, fitted)[1][column] === 0;
}

export function rowCells(cells: PatchableCells, row: number): LineCells {
  if (cells.cellsAt) return cells.cellsAt(0, row);
  const [from, to] = [cells.starts[row], cells.starts[row + 1]];
  const { columns, values, weights, times } = cells;
  return {
    neighbours: columns.subarray(from, to),
    values: values.subarray(from, to),
    weights: weights?.subarray(from, to),
    times: times?.subarray(from, to),
  };
}

function columnCells(fitted: Fitted, view: FittedView, column: number): LineCells {
  if (view.cellsAt) return view.cellsAt(1, column);
  const { starts, rows, cells } = byColumn(view, fitted);
  const [from, to] = [starts[column], starts[column + 1]];
  const pick = (array: Values) => new Float64Array(to - from).map((_, n) => array[cells[from + n]]);
  return {
    neighbours: rows.subarray(from, to),
    values: pick(view.values),
    weights: view.weights && pick(view.weights),
  };
}

/** An entity's training cells. */
export function lineOf(fitted: Fitted, view: FittedView, side: number, place: number): Line {
  if (view.census?.counts[side][place]) checkHasCells(view);
  if (side === 0) {
    const { neighbours, values, weights, times } = rowCells(view, place);
    const set = setOn(fitted, view, 0);
    const effects = view.effects && effectsFor(view.effects, set, rowDesignOf(set, place));
    return { view, side, neighbours, values, weights, times, effects };
  }
  return {
    view,
    side,
    ...columnCells(fitted, view, place),
    unit: observationOf(view).hasVariables ? unitAt(view.schema.units, place) : undefined,
    precision: view.noise.columnPrecisions?.[place],
  };
}

/** A line's values as the factors and the members see them: without any known effects. */
export function valuesToFit(line: Line): Values {
  const { effects, schema } = line.view;
  return effects && line.effects ? valuesLess(effects, schema.units, line) : line.values;
}

/** A row of a table as it is fitted, padded, with zeros in its gaps. */
export function denseNumbers(line: Line, width: number): Float32Array {
  const { view, neighbours } = line;
  const values = valuesToFit(line);
  const numbers = new Float32Array(values.length);
  const dense = new Float32Array(padded(width));
  observationOf(view).encode(view.schema.units, { columns: neighbours, values }, numbers);
  for (let cell = 0; cell < numbers.length; cell++) dense[neighbours[cell]] = numbers[cell];
  return dense;
}

/** The places of the rows that have cells in a view. */
export function occupiedRows(fitted: Fitted, view: FittedView): number[] {
  const [counts] = countsOf(view, fitted);
  return range(counts.length).filter((row) => counts[row] > 0);
}

export function findLine(lines: readonly Line[], view: FittedView, side: number): Line | undefined {
  return lines.find((line) => line.view === view && line.side === side);
}

export function emptyLine(view: FittedView, side: number): Line {
  return { view, side, neighbours: new Int32Array(), values: new Float64Array() };
}
