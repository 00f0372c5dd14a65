import { unusedOf, type Variable, variablesById } from "../../data/schema.js";
import type { ViewData } from "../../data/view.js";
import { show, showAll } from "../../errors.js";
import type { DeclaredType } from "../../input/classify.js";
import type { DesignOptions } from "../../input/design.js";
import { DESIGN_OPTIONS } from "../../input/design.js";
import type { StatedOptions } from "../../input/stated.js";
import { StrayCell } from "../../input/strays.js";
import { table } from "../../input/table.js";
import { observationOf } from "../../observe/kinds.js";
import { columnName, shownName } from "../base/columns.js";
import { optionError } from "../base/errors.js";
import { viewName } from "../base/options.js";
import { byColumnName } from "../layout/declared.js";
import { designOf } from "../layout/design.js";
import type { WideLayout } from "../layout/roles.js";
import type { Sheet } from "../sheets/sheet.js";
import { hasVariables, NOT_TICKED, typedColumns, typeIn } from "./cells.js";
import { checkCodes } from "./codes.js";
import { readingToKeep } from "./kept-reading.js";
import { type Context, dialectNotes, keyName, type Reading, type TypedTable } from "./reading.js";
import { straysError } from "./strays.js";
import { typedTable } from "./typed-table.js";

type OnRespelling = Parameters<typeof typedColumns>[2];

function viewDataOf(
  typed: TypedTable,
  known: readonly Variable[],
  stated: StatedOptions & DesignOptions = {},
  onRespelling?: OnRespelling,
): ViewData {
  const { file, records, variables, declared, ids } = typed;
  const { kind, weight, duplicates } = file.options ?? {};
  const columnIds = variables.map((column) => columnName(typed, column));
  const types = new Map(
    variables.flatMap((column, n) =>
      declared.has(column) ? [[columnIds[n], declared.get(column) as DeclaredType] as const] : [],
    ),
  );
  const byId = variablesById(known);
  const columns = typedColumns(typed, known, onRespelling);
  if (observationOf({ kind: kind ?? "table" }).isMeasured) {
    const isNumbers = (column: number) =>
      !declared.has(column) && (typeIn(byId.get(columnName(typed, column))) ?? "number") === "number";
    checkCodes(
      typed,
      variables.map((column, n) => ({ column, values: columns[n] })).filter(({ column }) => isNumbers(column)),
    );
  }
  const rows = records.map((_, row) => columns.map((values) => values[row]));
  const options = { rowIds: ids, columnIds, kind, weight, duplicates, types: Object.fromEntries(types), ...stated };
  return table(rows, options).read(viewName(file), known);
}

/** The table with those of its ids' columns that have a role among its variables. A group's names are kept as they were typed. */
export function withDesign(
  typed: TypedTable,
  known: readonly Variable[],
): { typed: TypedTable; options: DesignOptions } {
  if (!hasVariables(typed) && !DESIGN_OPTIONS.some((role) => typed.file.options?.[role])) return { typed, options: {} };
  const { columns, options } = designOf(typed, known);
  const byId = variablesById(known);
  const named = Object.values(columns).flat();
  const ignored = named.find((column) => ![...typed.key, ...typed.variables].includes(column));
  if (ignored !== undefined)
    throw optionError(
      typed.file,
      `column ${shownName(typed, ignored)} has a role, but is ignored. Leave out one or the other.`,
    );
  const ofIds = typed.key.filter((column) => named.includes(column) || byId.get(columnName(typed, column))?.roles);
  const declared = new Map([...typed.declared, ...columns.group.map((column) => [column, "category"] as const)]);
  return { typed: { ...typed, variables: [...typed.variables, ...ofIds], declared }, options };
}

/** A table's cells, with the types that a model has for the `known` variables. */
export function readCells(given: TypedTable, known: readonly Variable[] = [], onRespelling?: OnRespelling): ViewData {
  const { ranges, belowLimit } = given.file.options ?? {};
  const { typed, options } = withDesign(given, known);
  const stated = { ranges: byColumnName(typed, ranges), belowLimit: byColumnName(typed, belowLimit), ...options };
  try {
    return { ...viewDataOf(typed, known, stated, onRespelling), reading: readingToKeep(typed.sheet, typed.layout) };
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
  const ticks = data.variables.filter(({ levels }) => levels?.includes(NOT_TICKED)).map(({ id }) => id);
  const notes = [
    layout.key.length === 0 &&
      `rows are lines${noId || byPosition || data.design ? "" : `, since ${shownName(sheet, first)} holds measurements (see \`row\`)`}`,
    !row && layout.key[0] > first && `ids in ${shownName(sheet, layout.key[0])}`,
    respelled.length > 0 &&
      `read ${respelled[0]}${respelled.length > 1 ? ` and ${respelled.length - 1} more such` : ""} (see \`categories\`)`,
    ticks.length > 0 && `tick boxes in ${showAll(ticks)}, whose blanks stay`,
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
