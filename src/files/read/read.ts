import { sum } from "../../arrays.js";
import { cellsIn, countPerColumn } from "../../data/cells.js";
import type { DesignRole } from "../../data/schema.js";
import { categoriesOf, isFitted, type Variable, variablesById } from "../../data/schema.js";
import type { View, ViewData, ViewKind, Views } from "../../data/view.js";
import { show } from "../../errors.js";
import { recogniseCodes } from "../../input/codes.js";
import { checkViewCount } from "../../input/read-views.js";
import { withUsedTexts } from "../../input/used-texts.js";
import { createView } from "../../input/view.js";
import { placeVariables } from "../../observe/variables.js";
import type { FileLink } from "../base/errors.js";
import { optionError } from "../base/errors.js";
import { type InputFile, viewName } from "../base/options.js";
import { checkRowCount } from "../formats/columnar.js";
import { detectLayout } from "../layout/layout.js";
import { splitByView } from "../layout/split.js";
import { linkReadings } from "../links/links.js";
import { blamingDamage, openFile, viewFiles } from "../sheets/open.js";
import type { Sheet } from "../sheets/sheet.js";
import { readLong } from "../views/long.js";
import { readMatrixMarket } from "../views/matrix-market.js";
import type { Context, Reading } from "../views/reading.js";
import { readCells, readWide } from "../views/wide.js";
import { withZeros } from "../views/zeros.js";
import { advised } from "./advise.js";

/** How one file was read. */
export interface FileReport {
  path: string;
  view: string;
  layout: "long" | "wide" | "matrix market";
  kind: ViewKind;
  rowSet: string;
  columnSet?: string;
  /** The column that a long file's values came from. */
  value?: string;
  rows: number;
  /** A category is one column, with one cell in a row. */
  columns: number;
  cells: number;
  categories: string[];
  /** Its columns of text, tags and embeddings by which rows are compared. */
  content: string[];
  /** The columns of its design, with what each is for. */
  design: { column: string; role: DesignRole }[];
  unused: string[];
  /** How it departs from plain CSV, such as "decimal commas". */
  notes: string[];
}

export interface ReadFiles {
  views: Views;
  files: FileReport[];
  links: FileLink[];
  /** @internal */
  readings: Reading[];
}

async function readSheet(sheet: Sheet, context: Context): Promise<Reading> {
  const layout = await detectLayout(sheet, context.linkedNames ?? []);
  const { halfLife, asOf } = sheet.file.options ?? {};
  if (halfLife !== undefined && !(layout.layout === "long" && layout.time !== undefined))
    throw optionError(
      sheet.file,
      "a half-life needs times. Name their column with `time`, or give the half-life to another view.",
    );
  if (asOf !== undefined && halfLife === undefined)
    throw optionError(sheet.file, "`asOf` says from when ages count. Give `halfLife` too.");
  if (layout.layout === "wide" || !context.storeLines)
    for (const { file, columnar } of sheet.parts ?? [sheet]) checkRowCount(file, columnar?.rows ?? 0);
  return layout.layout === "wide" ? readWide(sheet, layout, context) : readLong(sheet, layout, context);
}

/** `sheet` is from `openFile`, with any options that have been settled since. */
export function readOpened(file: InputFile, sheet: Sheet | undefined, context: Context): Promise<Reading> {
  return blamingDamage(file, async () => {
    // Zeros are added in memory.
    const own = file.options?.zeros ? { ...context, storeLines: undefined } : context;
    const reading = await (sheet ? readSheet({ ...sheet, file }, own) : readMatrixMarket(file));
    return file.options?.zeros ? { ...reading, data: withZeros(reading) } : reading;
  });
}

/** The views of a file that has been opened. Matrix Market has no sheet. */
export async function viewsIn(
  file: InputFile,
  sheet?: Sheet,
  known?: string[],
): Promise<{ file: InputFile; sheet?: Sheet }[]> {
  const sheets = sheet ? await splitByView({ ...sheet, file }, known) : [undefined];
  return sheets.map((each) => ({ file: each?.file ?? file, sheet: each }));
}

/** All the levels of a category are observed together, so the cells of its first are its own. */
function countCells(data: ViewData): number {
  const { variables, columnIds, columns } = data;
  if (variables.length === 0) return cellsIn(data);
  const counts = countPerColumn(columns, columnIds.length);
  return sum(placeVariables(variables, columnIds).map(({ places }) => counts[places[0]] ?? 0));
}

export function reportOf(reading: Reading, variables = reading.data.variables): FileReport {
  const { file, layout, data, value, notes, stored } = reading;
  const { name, kind, rowSet, columnSet, rowIds, columnIds } = data;
  const categories = categoriesOf(variables);
  const content = variables.filter(({ isUsed }) => isUsed).map(({ id }) => String(id));
  const unused = reading.unused.filter((column) => !content.includes(column));
  const width =
    variables.length > 0 ? variables.filter((each) => isFitted(each) || each.isUsed).length : columnIds.length;
  // Stored lines are counted as cells only once they have been merged.
  const cells = stored && !data.census ? stored.lines.totals.kept : countCells(data);
  const sizes = { rows: rowIds.length, columns: width, cells };
  return {
    path: file.path,
    view: name,
    layout,
    kind,
    rowSet,
    columnSet,
    value,
    ...sizes,
    categories: categories.map(({ column }) => String(column)),
    content,
    design: (data.design ?? []).map(({ id, role }) => ({ column: String(id), role })),
    unused,
    notes,
  };
}

/** A view that is read again if a model has other types or levels for it. */
function viewOfReading({ data, table }: Reading): View {
  const { rowSet, columnSet, variables } = data;
  const read = (name: string, known: readonly Variable[] = []) => {
    const own = variablesById(variables);
    const differs = (variable: Variable) => {
      const formOf = ({ type, levels, law, form, isUsed, roles }: Variable) =>
        JSON.stringify([type, levels, law, form, isUsed, roles]);
      return formOf(variable) !== formOf(own.get(String(variable.id)) ?? variable);
    };
    return {
      ...(table && known.some(differs) ? readCells(table, known) : data),
      name,
      rowSet,
      columnSet,
      hasDefaultSet: undefined,
    };
  };
  return createView(read);
}

/** Trials of advice read a view again only if they change how, which its sets do not. */
function readingKey({ path, options, parts }: InputFile, linkedNames: string[] = []): string {
  const own = { ...options, rowSet: undefined, columnSet: undefined };
  return JSON.stringify([path, own, parts?.map((part) => readingKey(part)), linkedNames]);
}

async function remembered<T>(results: Map<string, Promise<T>>, key: string, make: () => Promise<T>): Promise<T> {
  if (!results.has(key)) results.set(key, make());
  return results.get(key) as Promise<T>;
}

export interface ReadingHooks extends Pick<Context, "storeLines"> {
  /** The last step, which advice must pass too. */
  check?(read: ReadFiles): void | Promise<void>;
}

/** `known` gives the variables that a model has for the view of a name. */
export function readFilesAs(
  given: readonly InputFile[],
  known: (view: string) => readonly Variable[],
  { check, storeLines }: ReadingHooks = {},
): Promise<ReadFiles> {
  const opened = new Map<string, Promise<Sheet | undefined>>();
  const read = new Map<string, Promise<Reading>>();
  return advised(given, async (trial) => {
    const files = viewFiles(trial);
    checkViewCount(files.length);
    const views: Awaited<ReturnType<typeof viewsIn>> = [];
    for (const file of files)
      views.push(...(await viewsIn(file, await remembered(opened, readingKey(file), () => openFile(file)))));
    const readings: Reading[] = [];
    for (const { file, sheet } of views) {
      if (readings.some(({ data }) => data.name === viewName(file)))
        throw optionError(file, `another view is called ${show(viewName(file))} too. Give one file another \`name\`.`);
      const linkedNames = views.flatMap((other) =>
        other.sheet === sheet ? [] : (other.sheet?.names.slice(0, 2) ?? []),
      );
      const context = { known: known(viewName(file)), linkedNames, storeLines };
      const reading = await remembered(read, readingKey(file, linkedNames), () => readOpened(file, sheet, context));
      readings.push({ ...reading, file, data: { ...reading.data }, notes: [...reading.notes] });
    }
    const links = linkReadings(readings, known);
    const all = readings.map(({ data }) => data);
    for (const reading of readings) reading.data = recogniseCodes(reading.data, all);
    // A fit decides again which text it uses, since that depends on its other views.
    const reports = readings.map((reading) => reportOf(reading, withUsedTexts(reading.data, all)));
    const result = {
      views: Object.fromEntries(readings.map((reading) => [reading.data.name, viewOfReading(reading)])),
      files: reports,
      links,
      readings,
    };
    await check?.(result);
    return result;
  });
}

/** Reads files as linked views, each named after its file. Rejects with a `FileError` if they need other options. */
export function readFiles(files: readonly InputFile[]): Promise<ReadFiles> {
  return readFilesAs(files, () => []);
}
