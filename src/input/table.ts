import { badOption, isRecord, knownOptions, oneOf } from "../checks.js";
import type { DesignColumn } from "../data/design.js";
import { Growing } from "../data/growing.js";
import { compareIds, type GivenId, type Id, sortIds } from "../data/ids.js";
import { type Variable, variablesById } from "../data/schema.js";
import { type CellValue, isUsable } from "../data/values.js";
import type { Texts, View, ViewData } from "../data/view.js";
import { mapWithPauses, type Pause } from "../engine/pause.js";
import { PcmfError, show } from "../errors.js";
import { levelsOf } from "../observe/category.js";
import { observationOf } from "../observe/kinds.js";
import { codecOf } from "../observe/variables.js";
import { type ArrowTable, noSuchField } from "./arrow.js";
import { classifyColumn, DECLARED_TYPES, type DeclaredType, OTHER_COLUMNS } from "./classify.js";
import { checkCellCount, compress, MERGING } from "./compress.js";
import { DESIGN_OPTIONS, type DesignOptions, designColumnsOf, designedGrid, designVariable } from "./design.js";
import { type FlatTable, type Grid, toGrid } from "./grid.js";
import { checkInRange, checkStated, STATED_OPTIONS, type StatedOptions, withStated } from "./stated.js";
import { type Fault, StrayCell, thirdLevel, unreadable, unsuitable } from "./strays.js";
import { createView } from "./view.js";
import { resolveViewOptions, VIEW_OPTIONS, type ViewOptions } from "./view-options.js";

export interface TableOptions extends ViewOptions, StatedOptions, DesignOptions {
  /** For records: the field that holds the row's id. `columnIds` then picks the fields to use. */
  row?: string;
  /** Columns to fit as categories, whatever they hold. */
  categories?: readonly GivenId[];
  /** Columns to fit as numbers, whatever they look like. */
  numbers?: readonly GivenId[];
  /** The types of columns, by id, in place of those that their values suggest. `"*"` stands for all the others. An array of levels makes a column ordered. */
  types?: Readonly<Record<string, DeclaredType>>;
}

function declaredTypes(
  grid: Grid,
  { numbers = [], categories = [], types = {} }: TableOptions,
  view: string,
): Map<string, DeclaredType> {
  for (const [option, columns] of Object.entries({ numbers, categories }))
    if (!Array.isArray(columns)) throw badOption(option, "an array of column ids", columns);
  if (!isRecord(types)) throw badOption("types", "an object with a type for each column", types);
  const declared = new Map<string, DeclaredType>([
    ...numbers.map((column) => [String(column), "number"] as const),
    ...categories.map((column) => [String(column), "category"] as const),
    ...Object.entries(types),
  ]);
  const known = new Set(grid.columnIds.map(String));
  for (const [column, type] of declared) {
    const what = `The type of view ${show(view)}, column ${show(column)}`;
    if (!Array.isArray(type)) oneOf(what, type, DECLARED_TYPES);
    else if (type.length < 2 || new Set(levelsOf(type, false).map(String)).size !== type.length)
      throw badOption(what, "two levels or more, each given once", type);
    if (!known.has(column) && column !== OTHER_COLUMNS) throw noSuchField(view, column, grid.columnIds, "column");
  }
  const rest = declared.get(OTHER_COLUMNS);
  for (const column of known) if (rest && !declared.has(column)) declared.set(column, rest);
  return declared;
}

/** The row in which a category's third level first appears, or −1. */
function rowOfThirdLevel(values: readonly unknown[]): number {
  const seen = new Set<string>();
  return values.findIndex((value) => levelsOf(value, true).some((level) => seen.add(String(level)).size > 2));
}

/** Reads a table in two steps: each of its columns in turn, then the whole. */
interface TableReader {
  columnIds: Id[];
  readColumn(id: Id, index: number): Variable;
  finish(variables: Variable[]): ViewData;
}

function tableReader(given: Grid, options: TableOptions, view: string, known: readonly Variable[] = []): TableReader {
  const [resolved, duplicates] = resolveViewOptions(options, { kind: "table", rowSet: options.row ?? "rows" });
  const observation = observationOf(resolved);
  const { grid, roles } = observation.hasVariables
    ? designedGrid(given, options, view, known)
    : { grid: given, roles: undefined };
  const [declared, earlier] = [declaredTypes(grid, options, view), variablesById(known)];
  checkStated(grid, options, view);
  if (
    !observation.hasVariables &&
    (declared.size > 0 || [...STATED_OPTIONS, ...DESIGN_OPTIONS].some((option) => options[option]))
  )
    throw new PcmfError(
      "bad-option",
      `View ${show(view)} is of kind ${resolved.kind}, whose columns have no types, ranges, limits or roles. Leave them out, or make it a table.`,
    );
  const [rowCodes, columnCodes, values] = [new Growing(Int32Array), new Growing(Int32Array), new Growing(Float64Array)];
  const columnIds: Id[] = [];
  const texts: Texts[] = [];
  const design: DesignColumn[] = [];
  const readColumn = (id: Id, index: number) => {
    const column = grid.column(index);
    const role = roles?.get(String(id));
    if (role) {
      const own = designVariable(id, column, role, declared.get(String(id)), earlier.get(String(id)));
      design.push(...designColumnsOf(own, column, grid.rowIds, view));
      return own;
    }
    const known = earlier.get(String(id))?.roles ? undefined : earlier.get(String(id));
    const variable: Variable = observation.hasVariables
      ? withStated(classifyColumn(id, column, declared.get(String(id)), known), column, options, view)
      : { id, type: "number" };
    checkInRange(variable, column, grid, view);
    const [codec, stray] = [
      codecOf(variable),
      (row: number, fault: Fault) => new StrayCell(grid, view, row, index, ...fault),
    ];
    if (variable.type === "text") texts.push({ variable, rowIds: grid.rowIds, values: column });
    const third = variable.levels && declared.get(String(id)) === "binary" ? rowOfThirdLevel(column) : -1;
    if (third >= 0) throw stray(third, thirdLevel(variable));
    for (const [part, numbers] of codec.encode(column).entries()) {
      const code = columnIds.push(codec.columns[part]) - 1;
      for (let row = 0; row < numbers.length; row++) {
        const number = numbers[row];
        if (!isUsable(number)) throw stray(row, unreadable(variable, earlier.has(String(id))));
        if (Number.isNaN(number)) continue;
        const fault = variable.numberType && unsuitable(variable, column[row]);
        if (fault) throw stray(row, fault);
        rowCodes.push(row);
        columnCodes.push(code);
        values.push(number);
      }
      checkCellCount(values.length, view);
    }
    return variable;
  };
  const positional: ViewData["positional"] = [
    options.row === undefined && !options.rowIds,
    grid.columnIds[0] === 0 && !options.columnIds,
  ];
  const finish = (variables: Variable[]) => {
    const rows = { ...sortIds(grid.rowIds), codes: rowCodes.finish() };
    const columns = { ...sortIds(columnIds), codes: columnCodes.finish() };
    if (duplicates === "error") {
      refuseRepeats(view, "row", grid.rowIds, rows.places);
      refuseRepeats(view, "column", columnIds, columns.places);
    }
    return {
      name: view,
      ...resolved,
      ...compress({ view, observation, rows, columns, values: values.finish(), duplicates }),
      rowIds: rows.ids,
      columnIds: columns.ids,
      positional,
      variables: observation.hasVariables ? inFixedOrder(variables) : [],
      texts,
      ...(design.length > 0 && { design }),
      mayBeCodes: observation.hasVariables && ![declared, earlier].some((types) => types.has(String(columnIds[0]))),
    };
  };
  return { columnIds: grid.columnIds, readColumn, finish };
}

function readTable(grid: Grid, options: TableOptions, view: string, known?: readonly Variable[]): ViewData {
  const { columnIds, readColumn, finish } = tableReader(grid, options, view, known);
  return finish(columnIds.map(readColumn));
}

/** A copy holds every gap too, so a table larger than this is read without one, and without pauses. */
const MOST_COPIED_CELLS = 2 ** 24;

function beginTable(grid: Grid, options: TableOptions, view: string, known?: readonly Variable[]) {
  if (grid.rowIds.length * grid.columnIds.length > MOST_COPIED_CELLS) return readTable(grid, options, view, known);
  const columns = grid.columnIds.map((_, index) => grid.column(index));
  const { columnIds, readColumn, finish } = tableReader(
    { ...grid, column: (index) => columns[index] },
    options,
    view,
    known,
  );
  return async (pause: Pause) => finish(await mapWithPauses(pause, columnIds, readColumn));
}

/** Numbers come first and by id, so that a table gives the same model as its cells given one by one. */
function inFixedOrder(variables: Variable[]): Variable[] {
  const numbers = variables.filter(({ type }) => type === "number").sort((a, b) => compareIds(a.id, b.id));
  return [...numbers, ...variables.filter(({ type }) => type !== "number")];
}

function refuseRepeats(view: string, side: string, ids: Id[], places: Int32Array): void {
  const seen = new Uint8Array(places.length);
  const repeat = places.findIndex((place) => seen[place]++ > 0);
  if (repeat < 0) return;
  throw new PcmfError(
    "duplicate-cell",
    `View ${show(view)} has ${side} ${show(ids[repeat])} more than once. ${MERGING}`,
  );
}

/**
 * A view given as a table: records with an id field, an Arrow table, an array of rows, or a flat array and its shape.
 * Each column gets a type from its values. Free text, long lists and embeddings describe items that are recommended, and are otherwise unused.
 *
 * @example
 * table(patients, { row: "id" })
 * table([[1, 2], [3, null]], { rowIds: ["a", "b"], columnIds: ["x", "y"] })
 */
export function table(records: readonly object[], options: TableOptions & { row: string }): View;
export function table(arrow: ArrowTable, options?: TableOptions): View;
export function table(rows: readonly ArrayLike<CellValue>[] | FlatTable, options?: Omit<TableOptions, "row">): View;
export function table(data: unknown, options: TableOptions = {}): View {
  const { impliedRoles, ...named } = options ?? {};
  knownOptions("table()", options && named, [
    ...VIEW_OPTIONS,
    ...STATED_OPTIONS,
    ...DESIGN_OPTIONS,
    "row",
    "categories",
    "numbers",
    "types",
  ]);
  return createView(
    (view, known) => readTable(toGrid(data, options, view), options, view, known),
    (view, known) => beginTable(toGrid(data, options, view), options, view, known),
  );
}
