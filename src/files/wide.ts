import { unusedOf, type Variable } from "../data/schema.js";
import type { ViewData } from "../data/view.js";
import { show } from "../errors.js";
import type { DeclaredType } from "../input/classify.js";
import { StrayCell } from "../input/strays.js";
import { table } from "../input/table.js";
import { straysError } from "./advice/strays.js";
import { typedColumns } from "./cells.js";
import { columnName } from "./columns.js";
import { readingToKeep } from "./kept-reading.js";
import type { WideLayout } from "./layout.js";
import { viewName } from "./options.js";
import { type Context, dialectNotes, keyName, type Reading, type TypedTable } from "./reading.js";
import type { Sheet } from "./sheet.js";
import { typedTable } from "./typed-table.js";

type OnRespelling = Parameters<typeof typedColumns>[2];

function viewDataOf(typed: TypedTable, known: readonly Variable[], onRespelling?: OnRespelling): ViewData {
  const { file, records, variables, declared, ids } = typed;
  const { kind, weight, duplicates } = file.options ?? {};
  const columnIds = variables.map((column) => columnName(typed, column));
  const types = new Map(
    variables.flatMap((column, n) =>
      declared.has(column) ? [[columnIds[n], declared.get(column) as DeclaredType] as const] : [],
    ),
  );
  const columns = typedColumns(typed, known, onRespelling);
  const rows = records.map((_, row) => columns.map((values) => values[row]));
  return table(rows, { rowIds: ids, columnIds, kind, weight, duplicates, types: Object.fromEntries(types) }).read(
    viewName(file),
    known,
  );
}

/** A table's cells, with the types that a model has for the `known` variables. */
export function readCells(typed: TypedTable, known: readonly Variable[] = [], onRespelling?: OnRespelling): ViewData {
  try {
    return { ...viewDataOf(typed, known, onRespelling), reading: readingToKeep(typed.sheet, typed.layout) };
  } catch (error) {
    if (!(error instanceof StrayCell)) throw error;
    const strays = typed.variables.slice(error.column).flatMap((column) => {
      try {
        viewDataOf({ ...typed, variables: [column] }, known);
        return [];
      } catch (stray) {
        return stray instanceof StrayCell ? [{ column, stray }] : [];
      }
    });
    throw straysError(typed, strays.length > 0 ? strays : [{ column: typed.variables[error.column], stray: error }]);
  }
}

export async function readWide(sheet: Sheet, layout: WideLayout, context: Context): Promise<Reading> {
  const { file } = sheet;
  const { transpose, noId, row, byPosition } = file.options ?? {};
  const typed = await typedTable(sheet, layout, context);
  const respelled: string[] = [];
  const data = readCells(typed, context.known, (text, level) => respelled.push(`${show(text)} as ${show(level)}`));
  const [first] = layout.variables;
  const notes = [
    layout.key.length === 0 &&
      `rows are lines${noId || byPosition ? "" : `, since ${show(columnName(sheet, first))} holds measurements (see --row)`}`,
    !row && layout.key[0] > first && `ids in ${show(columnName(sheet, layout.key[0]))}`,
    respelled.length > 0 &&
      `read ${respelled[0]}${respelled.length > 1 ? ` and ${respelled.length - 1} more such` : ""} (see --category)`,
  ];
  return {
    file,
    layout: "wide",
    data,
    idNames: [transpose ? undefined : keyName(sheet, layout.key)],
    unused: [...layout.unused.map((column) => columnName(sheet, column)), ...unusedOf(data.variables).map(String)],
    notes: [...dialectNotes(sheet, typed.decimal), ...notes.filter((note) => typeof note === "string")],
    table: typed,
  };
}
