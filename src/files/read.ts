import { sum } from "../arrays.js";
import { flag, knownOptions, oneOf } from "../checks.js";
import { countPerColumn } from "../data/cells.js";
import { categoriesOf, unusedOf, type Variable, variablesById } from "../data/schema.js";
import type { View, ViewData, ViewKind, Views } from "../data/view.js";
import { PcmfError } from "../errors.js";
import { recogniseCodes } from "../input/codes.js";
import { checkViewCount } from "../input/read-views.js";
import { createView } from "../input/view.js";
import { placeVariables } from "../observe/variables.js";
import { advised } from "./advice/advise.js";
import { checkPacking } from "./bytes.js";
import { DATE_ORDERS } from "./dates.js";
import { fileError } from "./errors.js";
import { FILE_OPTIONS } from "./flags.js";
import { checkRowCount } from "./formats/columnar.js";
import { detectLayout } from "./layout.js";
import { type FileLink, linkReadings } from "./links.js";
import { readLong } from "./long.js";
import { isMatrixMarket, readMatrixMarket } from "./matrix-market.js";
import { appliesTo, FORM_OPTIONS, FORMATS, formatOf, type InputFile, viewName } from "./options.js";
import type { Context, Reading } from "./reading.js";
import { openSheet, type Sheet } from "./sheet.js";
import { stackFiles, stackSheets } from "./stack.js";
import { withIdLists } from "./ten-x.js";
import { readCells, readWide } from "./wide.js";
import { withZeros } from "./zeros.js";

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

function checkOptions(file: InputFile): void {
  const { options = {} } = file;
  knownOptions(file.path, options, FILE_OPTIONS);
  oneOf("layout", options.layout ?? "long", ["long", "wide"]);
  oneOf("decimal", options.decimal ?? ".", [".", ","]);
  oneOf("dates", options.dates ?? "dmy", DATE_ORDERS);
  oneOf("format", options.format ?? "csv", FORMATS);
  for (const key of ["stack", "gzip", "noId", "zeros"] as const) flag(key, options[key]);
  const foreign = FORM_OPTIONS.find((key) => options[key] !== undefined && !appliesTo(key, formatOf(file)));
  if (foreign)
    throw fileError(
      file,
      undefined,
      `the format ${formatOf(file)} has no use for ${foreign}. Leave it out.`,
      "bad-option",
    );
}

/** A fault in a gzipped file's text is put down to damage, if there is any. */
async function blamingDamage<T>(file: InputFile, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    if (error instanceof PcmfError && error.code !== "limit") await checkPacking(file);
    throw error;
  }
}

/** The sheet of a file or a stack. Undefined for Matrix Market. */
export function openFile(file: InputFile): Promise<Sheet | undefined> {
  return blamingDamage(file, async () => {
    const sheets: Sheet[] = [];
    for (const part of file.parts ?? [file]) {
      checkOptions(part);
      if (!(await isMatrixMarket(part))) sheets.push(await openSheet(part));
      else if (file.parts) throw fileError(part, undefined, "Matrix Market files cannot be stacked.", "bad-option");
    }
    return file.parts ? stackSheets(file, sheets) : sheets[0];
  });
}

async function readSheet(sheet: Sheet, context: Context): Promise<Reading> {
  const layout = await detectLayout(sheet, context.linkedNames ?? []);
  if (sheet.file.options?.halfLife !== undefined && !(layout.layout === "long" && layout.time !== undefined)) {
    const problem = "a half-life needs times. Name their column with --time, or give the half-life to another view.";
    throw fileError(sheet.file, undefined, problem, "bad-option");
  }
  if (sheet.file.options?.asOf !== undefined && sheet.file.options.halfLife === undefined)
    throw fileError(sheet.file, undefined, "--as-of says from when ages count. Give --half-life too.", "bad-option");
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

/** One file for each view. */
export function viewFiles(files: readonly InputFile[]): InputFile[] {
  return stackFiles(withIdLists(files));
}

/** All the levels of a category are observed together, so the cells of its first are its own. */
function countCells({ variables, columnIds, columns }: ViewData): number {
  if (variables.length === 0) return columns.length;
  const counts = countPerColumn(columns, columnIds.length);
  return sum(placeVariables(variables, columnIds).map(({ places }) => counts[places[0]] ?? 0));
}

export function reportOf({ file, layout, data, value, unused, notes, stored }: Reading): FileReport {
  const { name, kind, rowSet, columnSet, rowIds, columnIds, variables } = data;
  const categories = categoriesOf(variables);
  const width = variables.length > 0 ? variables.length - unusedOf(variables).length : columnIds.length;
  const sizes = { rows: rowIds.length, columns: width, cells: stored?.lines.totals.kept ?? countCells(data) };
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
      const formOf = ({ type, levels, law }: Variable) => JSON.stringify([type, levels, law]);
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
  const [opened, read] = [new Map<string, Promise<Sheet | undefined>>(), new Map<string, Promise<Reading>>()];
  return advised(given, async (own) => {
    const [files, sheets, readings] = [viewFiles(own), [] as (Sheet | undefined)[], [] as Reading[]];
    checkViewCount(files.length);
    for (const file of files) sheets.push(await remembered(opened, readingKey(file), () => openFile(file)));
    for (const [n, file] of files.entries()) {
      const others = sheets.flatMap((sheet, other) => (other === n ? [] : (sheet?.names.slice(0, 2) ?? [])));
      const context = { known: known(viewName(file)), linkedNames: others, storeLines };
      const reading = await remembered(read, readingKey(file, others), () => readOpened(file, sheets[n], context));
      readings.push({ ...reading, file, data: { ...reading.data }, notes: [...reading.notes] });
    }
    const links = linkReadings(readings, known);
    const all = readings.map(({ data }) => data);
    for (const reading of readings) reading.data = recogniseCodes(reading.data, all);
    const result = {
      views: Object.fromEntries(readings.map((reading) => [reading.data.name, viewOfReading(reading)])),
      files: readings.map(reportOf),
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
