import { range } from "../arrays.js";
import { unusedOf, type Variable } from "../data/schema.js";
import type { ViewData } from "../data/view.js";
import { show } from "../errors.js";
import type { DeclaredType } from "../input/classify.js";
import { checkCellCount } from "../input/compress.js";
import { StrayCell } from "../input/strays.js";
import { OTHER_COLUMNS, table } from "../input/table.js";
import { splitCensored } from "../observe/censored.js";
import { typedColumns } from "./cells.js";
import { cleanField } from "./csv.js";
import { declaredColumns } from "./declared.js";
import type { Layout } from "./layout.js";
import { detectDecimal, looksNumeric, parseNumber } from "./numbers.js";
import { ambiguous, fileError, viewName } from "./options.js";
import { dialectNotes, type Reading, type TypedTable } from "./reading.js";
import { columnName, findColumn, type Sheet } from "./sheet.js";

type Turned = Omit<TypedTable, "decimal" | "declared">;

async function collect(sheet: Sheet, { row, variables }: Layout & { layout: "wide" }): Promise<Turned> {
  let [records, lines]: [string[][], number[]] = [[], []];
  for await (const batch of sheet.batches()) {
    [records, lines] = [records.concat(batch.records), lines.concat(batch.lines)];
    checkCellCount(records.length * variables.length, viewName(sheet.file));
  }
  if (records.length === 0) throw fileError(sheet.file, undefined, "there are no rows below the header.");
  if (!sheet.file.options?.transpose)
    return { sheet, names: sheet.names, records, row, variables, lineOf: (record) => lines[record] };
  return {
    sheet,
    names: [sheet.names[row], ...records.map((fields) => cleanField(fields[row]))],
    records: variables.map((column) => [columnName(sheet, column), ...records.map((fields) => fields[column])]),
    row: 0,
    variables: range(records.length, 1),
    lineOf: (_, column) => lines[column - 1],
  };
}

function checkIds({ sheet: { file }, row, lineOf }: Turned, ids: string[], columnIds: string[]): void {
  const view = viewName(file);
  const blank = ids.indexOf("");
  if (blank >= 0) throw fileError(file, lineOf(blank, row), "the id is empty. Give the row an id, or remove it.");
  if (new Set(columnIds).size < columnIds.length) {
    throw fileError(
      file,
      undefined,
      `two columns are named ${show(columnIds.find((name, place) => columnIds.indexOf(name) < place))}. Rename one, or pass --ignore ${view}=POSITION.`,
      "duplicate-cell",
    );
  }
  const last = ids.length - 1;
  if (!file.options?.layout && /^(grand )?(total|sum|mean|average)s?:?$/i.test(ids[last])) {
    throw ambiguous(
      file,
      lineOf(last, row),
      `${show(ids[last])} looks like a summary of the other rows. Remove it, or pass --wide ${view} to fit it as a row.`,
    );
  }
  const seen = new Map<string, number>();
  for (let record = 0; (file.options?.duplicates ?? "error") === "error" && record < ids.length; record++) {
    const earlier = seen.get(ids[record]);
    seen.set(ids[record], record);
    if (earlier === undefined) continue;
    const where = lineOf(earlier, row) === undefined ? "in the header twice" : `also on line ${lineOf(earlier, row)}`;
    throw ambiguous(
      file,
      lineOf(record, row),
      `id ${show(ids[record])} is ${where}. Remove the repeat, merge with --duplicates ${view}=mean (or sum, or last), or pass --long ${view} if each line is one cell.`,
    );
  }
}

/** The way out of a stray cell, in flags. */
function adviceFor({ remedy, wayOut }: StrayCell, view: string, name: string): string {
  const column = `${view}=${name}`;
  if (remedy === "category")
    return `Correct it, leave the cell empty, or pass --category ${column} or --ignore ${column}.`;
  if (remedy === "order") return `Correct it, or list the levels from the lowest on: --order ${column}=LEVEL,LEVEL,…`;
  return remedy === "model" || remedy === "date" ? wayOut : `Correct it, or pass --type ${column}=${remedy}.`;
}

function readCells(typed: TypedTable, rowIds: string[], known: readonly Variable[]): ViewData {
  const {
    sheet: { file },
    records,
    variables,
    declared,
    decimal,
    lineOf,
  } = typed;
  const { kind, weight, duplicates } = file.options ?? {};
  const [view, named] = [viewName(file), (columns: number[]) => columns.map((column) => columnName(typed, column))];
  const types = new Map([...declared].map(([column, type]) => [columnName(typed, column), type]));
  const declaredAs = (type: DeclaredType) => [...types.keys()].filter((id) => types.get(id) === type);
  // The lists are older than the types, and have always been allowed for any kind of view.
  const typeOptions = file.options?.types
    ? { types: Object.fromEntries(types) }
    : { categories: declaredAs("category"), numbers: declaredAs("number") };
  try {
    const columns = typedColumns(typed, known);
    const rows = records.map((_, row) => columns.map((values) => values[row]));
    return table(rows, { rowIds, columnIds: named(variables), kind, weight, duplicates, ...typeOptions }).read(
      view,
      known,
    );
  } catch (error) {
    if (!(error instanceof StrayCell)) throw error;
    const column = variables[error.column];
    const name = columnName(typed, column);
    const text = cleanField(records[error.row][column]);
    const place = `row ${show(rowIds[error.row])}, column ${show(name)}`;
    const isMixed =
      decimal === "," && parseNumber(text, ",") === undefined && looksNumeric(splitCensored(text)?.[0] ?? text);
    const problem =
      isMixed && text.includes(".")
        ? `${show(text)} has a decimal point, but the file has decimal commas.`
        : error.problem(text);
    throw fileError(file, lineOf(error.row, column), `${place}: ${problem} ${adviceFor(error, view, name)}`);
  }
}

export async function readWide(
  sheet: Sheet,
  layout: Layout & { layout: "wide" },
  known: readonly Variable[],
): Promise<Reading> {
  const { file } = sheet;
  const { transpose } = file.options ?? {};
  const turned = await collect(sheet, layout);
  const { records, row, variables, lineOf } = turned;
  const rowIds = records.map((fields) => cleanField(fields[row]));
  checkIds(
    turned,
    rowIds,
    variables.map((column) => columnName(turned, column)),
  );
  function* fields(): Generator<[string, number]> {
    for (const [record, typed] of records.entries())
      for (const column of variables)
        yield [splitCensored(typed[column])?.[0] ?? typed[column].trim(), lineOf(record, column) as number];
  }
  const decimal = detectDecimal(file, sheet.dialect.delimiter, fields());
  const declared = declaredColumns({ file, names: turned.names }, variables);
  const unfitted = Object.keys(file.options?.types ?? {}).find(
    (name) => name !== OTHER_COLUMNS && !variables.includes(findColumn({ file, names: turned.names }, name)),
  );
  if (unfitted !== undefined) {
    const problem = `column ${show(unfitted)} is given a type, but holds the ids or is ignored. Leave out its type, or name the ids with --row.`;
    throw fileError(file, undefined, problem, "bad-option");
  }
  const typed = { ...turned, decimal, declared };
  const readAs = (types: readonly Variable[]) => readCells(typed, rowIds, types);
  const data = readAs(known);
  return {
    file,
    layout: "wide",
    data,
    readAs,
    idNames: [transpose ? undefined : sheet.names[row] || undefined],
    unused: [...layout.unused.map((column) => columnName(sheet, column)), ...unusedOf(data.variables).map(String)],
    notes: dialectNotes(sheet, decimal),
    table: typed,
  };
}
