import { badOption, knownOptions } from "../checks.js";
import { PcmfError, show, showAll } from "../errors.js";
import { classifyColumn, levelsOf } from "./columns.js";
import { checkCellCount, compress } from "./compress.js";
import { type FlatTable, type Grid, toGrid } from "./grid.js";
import { Growing } from "./growing.js";
import { type Id, sortIds } from "./ids.js";
import { type Category, levelColumn, type Matrix, type View } from "./matrix.js";
import { badCell, type CellValue, cellPlace, toNumber } from "./values.js";
import { settleViewOptions, VIEW_OPTIONS, type ViewOptions } from "./view-options.js";

export interface TableOptions extends ViewOptions {
  /** For records: the field that holds the row's id. `columnIds` then picks the fields to use. */
  row?: string;
  /** Columns to fit as categories, whatever they hold. */
  categories?: readonly Id[];
  /** Columns to fit as numbers, whatever they look like. */
  numbers?: readonly Id[];
}

/** A word or an infinity in a column of numbers. `row` and `column` are positions in the input. */
export class StrayCell extends PcmfError {
  constructor(
    grid: Grid,
    view: string,
    readonly row: number,
    readonly column: number,
  ) {
    const wayOut = "Correct it, leave the cell empty, or list the column in the option categories.";
    super(
      "bad-input",
      badCell(cellPlace(view, grid.rowIds[row], grid.columnIds[column]), grid.column(column)[row], wayOut).message,
    );
  }
}

function declaredTypes(grid: Grid, options: TableOptions, view: string): Map<string, "number" | "category"> {
  const known = new Set(grid.columnIds.map(String));
  const declared = new Map<string, "number" | "category">();
  for (const [option, type] of [
    ["numbers", "number"],
    ["categories", "category"],
  ] as const) {
    const columns = options[option] ?? [];
    if (!Array.isArray(columns)) throw badOption(option, "an array of column ids", columns);
    for (const column of columns) {
      if (!known.has(String(column))) {
        throw new PcmfError(
          "bad-option",
          `View ${show(view)} has no column ${show(column)}. It has ${showAll(grid.columnIds)}.`,
        );
      }
      declared.set(String(column), type);
    }
  }
  return declared;
}

function readTable(grid: Grid, options: TableOptions, view: string): Matrix {
  const [settled, duplicates] = settleViewOptions(options, { kind: "table", rowSet: options.row ?? "rows" });
  const declared = declaredTypes(grid, options, view);
  const [rowCodes, columnCodes, values] = [new Growing(Int32Array), new Growing(Int32Array), new Growing(Float64Array)];
  const [columnIds, unused, categories]: [Id[], Id[], Category[]] = [[], [], []];
  const addColumn = (id: Id, numbers: number[]) => {
    const code = columnIds.push(id) - 1;
    numbers.forEach((number, row) => {
      if (Number.isNaN(number)) return;
      rowCodes.push(row);
      columnCodes.push(code);
      values.push(number);
    });
    checkCellCount(values.length, view);
  };
  grid.columnIds.forEach((id, index) => {
    const column = grid.column(index);
    const found = classifyColumn(column, settled.kind === "table" ? declared.get(String(id)) : "number");
    if (found.type === "stray") throw new StrayCell(grid, view, found.row, index);
    if (found.type === "text") unused.push(id);
    if (found.type === "number") addColumn(id, column.map(toNumber) as number[]);
    if (found.type !== "category") return;
    categories.push({ column: id, levels: found.levels, list: found.list });
    const named = column.map((value) => levelsOf(value, found.list).map(String));
    for (const level of found.levels) {
      addColumn(
        levelColumn(id, level),
        named.map((levels) => (levels.length ? Number(levels.includes(String(level))) : Number.NaN)),
      );
    }
  });
  const rows = { ...sortIds(grid.rowIds), codes: rowCodes.finish() };
  const columns = { ...sortIds(columnIds), codes: columnCodes.finish() };
  if (duplicates === "error") {
    refuseRepeats(view, "row", grid.rowIds, rows.places);
    refuseRepeats(view, "column", columnIds, columns.places);
  }
  const cells = compress({
    view,
    rows,
    columns,
    values: values.finish(),
    duplicates,
    implicit: settled.kind === "implicit",
  });
  const numbered = options.row === undefined;
  return {
    name: view,
    ...settled,
    ...cells,
    rowIds: rows.ids,
    columnIds: columns.ids,
    positional: [numbered && !options.rowIds, numbered && !options.columnIds],
    categories,
    unused,
    mayBeCodes: settled.kind === "table" && !declared.has(String(columnIds[0])),
  };
}

function refuseRepeats(view: string, side: string, ids: Id[], places: Int32Array): void {
  const seen = new Uint8Array(places.length);
  const repeat = places.findIndex((place) => seen[place]++ > 0);
  if (repeat < 0) return;
  const wayOut = `Remove the repeat, or set duplicates to "sum", "mean" or "last".`;
  throw new PcmfError(
    "duplicate-cell",
    `View ${show(view)} has ${side} ${show(ids[repeat])} more than once. ${wayOut}`,
  );
}

/**
 * A view given as a table: records with an id field, an array of rows, or a flat array and its shape.
 * Text columns with few distinct values are categories; other text is reported as unused.
 *
 * @example
 * table(patients, { row: "id" })
 * table([[1, 2], [3, null]], { rowIds: ["a", "b"], columnIds: ["x", "y"] })
 */
export function table(records: readonly object[], options: TableOptions & { row: string }): View;
export function table(rows: readonly ArrayLike<CellValue>[] | FlatTable, options?: Omit<TableOptions, "row">): View;
export function table(data: unknown, options: TableOptions = {}): View {
  knownOptions("table()", options, [...VIEW_OPTIONS, "row", "categories", "numbers"]);
  return { isView: true, read: (view) => readTable(toGrid(data, options, view), options, view) };
}
