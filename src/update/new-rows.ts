// Reads an update's view as rows of cells in the model's own terms.
import { range } from "../arrays.js";
import { countCommon, findId, type Id } from "../data/ids.js";
import type { ViewData } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { checkTypes } from "../model/columns.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { isEmptyVariable, rowCells } from "../model/lines.js";
import { setOn } from "../model/lookup.js";
import { observationOf } from "../observe/kinds.js";
import { columnGroups } from "../observe/variables.js";
import type { AgedView } from "./ageing.js";
import { checkScale } from "./scale.js";

export interface NewCell {
  column: Id;
  value: number;
  weight: number;
  time: number;
  freshness: number;
  /** It takes back some of a count, but makes no dislike. */
  isReturn?: boolean;
}

export interface NewRows {
  rows: [id: Id, cells: NewCell[]][];
  /** The ids of the cells that the model has no place for. */
  ignored: Set<Id>;
}

/** Whether a set holds the columns of a table. Those have units and types, which only a fit can give or take away. */
export function holdsVariables(fitted: Fitted, name: string): boolean {
  return fitted.views.some((view) => observationOf(view).hasVariables && setOn(fitted, view, 1).name === name);
}

/** Whether most of each side's ids are the other side's, and none its own. */
function holdsOppositeIds(fitted: Fitted, view: FittedView, { rowIds, columnIds }: ViewData): boolean {
  return [rowIds, columnIds].every(
    (ids, side) =>
      countCommon(ids, setOn(fitted, view, side).ids) === 0 &&
      2 * countCommon(ids, setOn(fitted, view, 1 - side).ids) > ids.length,
  );
}

function obstacle(fitted: Fitted, base: FittedView, data: ViewData): string | false | undefined {
  const [rows, columns] = [0, 1].map((side) => setOn(fitted, base, side).name);
  if (data.kind !== base.kind) return `is of kind ${data.kind}. Give it the model's, ${base.kind}`;
  if (data.positional[0]) return "has no row ids. Give them";
  if (rows !== columns && (data.rowSet === columns || data.columnSet === rows || holdsOppositeIds(fitted, base, data)))
    return "has its rows and columns swapped. Transpose it";
  if (data.reading?.event !== undefined && !data.reading.eventWeights && base.reading?.eventWeights)
    return `has events, but not the model's \`eventWeights\`. Give ${JSON.stringify(base.reading.eventWeights)}`;
  if (data.weight !== 1 && data.weight !== base.weight) return "keeps the model's weight. Leave it out";
  return (
    data.weights &&
    !(base.weights && base.weightUnit) &&
    "has cell weights, but the model has none to compare them with. Leave them out, or fit again"
  );
}

function returnsOf({ returns, columnIds }: AgedView, row: number): NewCell[] {
  if (!returns) return [];
  const { neighbours, values } = rowCells(returns, row);
  return Array.from(neighbours, (column, n) => ({
    column: columnIds[column],
    value: values[n],
    weight: 1,
    time: 0,
    freshness: 0,
    isReturn: true,
  }));
}

/** `base` is the view as it was before any updates. */
export function newRows(fitted: Fitted, view: FittedView, base: FittedView, data: AgedView): NewRows {
  const problem = obstacle(fitted, base, data);
  if (problem) throw badInput(`View ${show(data.name)} ${problem}.`);
  checkTypes(fitted, view, data);
  checkScale(base, data);
  const [ignored, groups] = [new Set<Id>(), columnGroups(data)];
  const [isRow, isColumn] = [0, 1].map((side) => {
    const { name, ids } = setOn(fitted, view, side);
    const isOpen = !holdsVariables(fitted, name);
    return (id: Id) => isOpen || (findId(ids, id) >= 0 && !(side && isEmptyVariable(fitted, view, findId(ids, id))));
  });
  const rows = data.rowIds.map((id, row): NewRows["rows"][number] => {
    const known = range(data.starts[row + 1] - data.starts[row], data.starts[row]).filter((cell) => {
      const column = data.columnIds[data.columns[cell]];
      if (isRow(id) && isColumn(column)) return true;
      if (data.values[cell] || groups[data.columns[cell]] < 0) ignored.add(isRow(id) ? column : id);
      return false;
    });
    // A category whose only level is new would be left with zeros, which name no level.
    const named = new Set(known.filter((cell) => data.values[cell]).map((cell) => groups[data.columns[cell]]));
    const isNamed = (group: number) => named.has(group) || !["category", "list"].includes(data.variables[group]?.type);
    const cells: NewCell[] = known
      .filter((cell) => isNamed(groups[data.columns[cell]]))
      .map((cell) => ({
        column: data.columnIds[data.columns[cell]],
        value: data.values[cell],
        weight: data.weights ? data.weights[cell] / (base.weightUnit as number) : 1,
        time: data.times?.[cell] ?? 0,
        freshness: data.freshness?.[cell] ?? 1,
      }));
    return [id, [...cells, ...returnsOf(data, row)]];
  });
  return { rows: rows.filter(([id]) => isRow(id)), ignored };
}
