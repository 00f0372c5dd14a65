import { range } from "../arrays.js";
import { knownOptions, oneOf, wholeNumber } from "../checks.js";
import { LIMITS } from "../limits.js";
import type { Filled, FillOptions } from "../model/fill.js";
import { findView } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { ESTIMATE_OPTIONS } from "../model/present.js";
import { observationOf } from "../observe/kinds.js";
import { gzipped } from "./bytes.js";
import { columnName } from "./columns.js";
import { formatCsv } from "./csv.js";
import { encodeColumns } from "./encode.js";
import { filledRecords, type SheetRecords } from "./filled-records.js";
import { isColumnar } from "./formats/columnar.js";
import { formatNumber } from "./numbers.js";
import { type FileFormat, FORMATS, formatOf, type InputFile, isGzipped, splitPath } from "./options.js";
import type { ReadFiles } from "./read.js";
import { keyName, type Reading, type TypedTable } from "./reading.js";
import { encodeText } from "./text.js";

export interface EncodedFile {
  view: string;
  /** The input's file name, after its folders if another has the same. Interval bounds go to NAME.lower.EXT and NAME.upper.EXT, probabilities to NAME.probabilities.EXT, and draws to NAME.1.EXT and on. */
  name: string;
  bytes: Uint8Array;
  /** Why it is not saved as its input was, if it is not. */
  remark?: string;
}

type WriteOptions = Omit<FillOptions, "draw"> & { draws?: number; verbatim?: boolean };
type OutputFormat = Exclude<FileFormat, "xlsx">;

export const OUTPUT_FORMATS = FORMATS.filter((format) => format !== "xlsx");

/** One file to write. */
interface Output extends SheetRecords {
  reading: Reading;
  /** Goes before the extension. */
  suffix: string;
  /** Without these, the records are the sheet's. */
  names?: string[];
}

/** One line for each level of each gap. */
function probabilityRecords({ sheet, layout, decimal, file }: TypedTable, filled: Filled): Omit<Output, "reading"> {
  const records = (filled.probabilities ?? []).flatMap((cells, place) =>
    cells.flatMap((levels, column) =>
      (levels ?? []).map(({ level, probability }) => [
        ...[filled.rows[place], filled.columns[column], level].map(String),
        formatNumber(probability, decimal),
      ]),
    ),
  );
  const id = layout.key.length === 0 && !file.options?.byPosition ? "line" : (keyName(sheet, layout.key) ?? "id");
  const names = [id, "column", "level", "probability"];
  return { sheet: sheet.parts?.[0] ?? sheet, suffix: ".probabilities", names, above: [names], records };
}

function outputsOf(reading: Reading, model: ReadOnlyModel, options: WriteOptions): Output[] {
  const { table, data } = reading;
  if (!table) return [];
  const { interval, typical, round, probabilities, draws } = options;
  const { variables } = findView(fittedOf(model), data.name).schema;
  const outputs = (suffix: string, filled: Filled, grid?: Filled["values"]) =>
    grid ? filledRecords(table, variables, filled, grid).map((own) => ({ ...own, reading, suffix })) : [];
  const wanted = { interval: observationOf(data).isMeasured ? interval : undefined, typical, round, probabilities };
  if (draws !== undefined)
    return range(wholeNumber("draws", draws, 1, LIMITS.draws), 1).flatMap((draw) => {
      const drawn = model.fill(data.name, { ...wanted, draw });
      return outputs(`.${draw}`, drawn, drawn.values);
    });
  const filled = model.fill(data.name, wanted);
  // A category has no bounds, so the files of bounds repeat its most likely level.
  const categories = new Set(
    model.views.find(({ name }) => name === data.name)?.categories.map(({ column }) => column),
  );
  const bound = (grid?: Filled["lower"]) =>
    grid?.map((cells, row) =>
      cells.map((value, column) => (categories.has(filled.columns[column]) ? filled.values[row][column] : value)),
    );
  const hasLevels = model.types(data.name).some(({ column, type }) => type === "binary" || categories.has(column));
  return [
    ...outputs("", filled, filled.values),
    ...outputs(".lower", filled, bound(filled.lower)),
    ...outputs(".upper", filled, bound(filled.upper)),
    ...(probabilities && hasLevels ? [{ ...probabilityRecords(table, filled), reading }] : []),
  ];
}

function textOf({ sheet: { dialect }, above, records, names }: Output, verbatim?: boolean): string {
  const spaced = dialect.delimiter === " " ? records.map((fields) => fields.map((field) => field || "NA")) : records;
  return (dialect.byteOrderMark && !names ? "\uFEFF" : "") + formatCsv([...above, ...spaced], { ...dialect, verbatim });
}

/** The files of the wide tables. */
export function tableFiles({ readings }: ReadFiles): InputFile[] {
  return readings.flatMap(({ table, file }) => (table ? (file.parts ?? file) : []));
}

export function outputFormatOf(file: InputFile, format?: OutputFormat): OutputFormat {
  const own = formatOf(file);
  return format ?? (own === "xlsx" ? "csv" : own);
}

/** The end of a file's path that tells it from the other tables', with the extension of the `format`. */
export function outputName(read: ReadFiles, file: InputFile, format: OutputFormat, suffix = ""): string {
  const files = tableFiles(read);
  const nameOf = (own: InputFile, depth: number) => {
    const folders = splitPath(own.path)[0]
      .split(/[\\/]/)
      .filter((part) => !/^\.{0,2}$|:$/.test(part));
    const hasSheets = files.filter(({ path }) => path === own.path).length > 1;
    return folders.slice(-depth).join("/") + (hasSheets ? `.${own.options?.sheet?.replace(/[\\/]/g, "-")}` : "");
  };
  const wholeName = (own: InputFile, depth: number) => nameOf(own, depth) + splitPath(own.path)[1];
  const isOwn = (depth: number) => files.filter((own) => wholeName(own, depth) === wholeName(file, depth)).length === 1;
  const [, extension, packing] = splitPath(file.path);
  const isSame = format === formatOf(file);
  return (
    nameOf(file, range(8, 1).find(isOwn) ?? 1) + suffix + (isSame ? extension : `.${format}`) + (isSame ? packing : "")
  );
}

async function encode(
  output: Output,
  format: OutputFormat,
  verbatim?: boolean,
): Promise<Pick<EncodedFile, "bytes" | "remark">> {
  const { sheet, reading, above, records } = output;
  if (isColumnar(format)) {
    const { decimal, variables, names: all } = reading.table as TypedTable;
    const width = output.names?.length ?? records[0]?.length ?? sheet.names.length;
    const header = output.names ?? (sheet.header && above[sheet.titles].length === width ? above[sheet.titles] : []);
    const names = range(width).map((column) => header[column] || columnName(sheet, column));
    const numbers = new Set(reading.data.variables.filter(({ type }) => type === "number").map(({ id }) => id));
    const isNumeric = (column: number) =>
      output.names
        ? column === 3
        : reading.file.options?.transpose
          ? column > 0 && variables.every((own) => numbers.has(all[own]))
          : numbers.has(names[column]);
    const origin = !output.names && format === formatOf(sheet.file) ? sheet.columnar : undefined;
    return {
      bytes: await encodeColumns(format, names, records, {
        origin,
        decimal,
        numeric: new Set(range(names.length).filter(isNumeric)),
      }),
    };
  }
  const [text, { encoding }] = [textOf(output, verbatim), sheet.file.options ?? {}];
  const bytes = await encodeText(text, encoding);
  if (bytes) return { bytes };
  return {
    bytes: new TextEncoder().encode(text),
    remark: `is written in UTF-8, since ${encoding} cannot hold all the ids that were added`,
  };
}

/** Each wide file with its gaps filled by the model, in its own format, encoding and compression, or the given `format`. A workbook comes as CSV. */
export async function encodeFilled(
  read: ReadFiles,
  model: ReadOnlyModel,
  options: WriteOptions & { format?: OutputFormat } = {},
): Promise<EncodedFile[]> {
  knownOptions("encodeFilled()", options, [...ESTIMATE_OPTIONS, "probabilities", "draws", "verbatim", "format"]);
  oneOf("format", options.format ?? "csv", OUTPUT_FORMATS);
  const files: EncodedFile[] = [];
  for (const output of read.readings.flatMap((reading) => outputsOf(reading, model, options))) {
    const { file } = output.sheet;
    const format = outputFormatOf(file, options.format);
    const { bytes, remark } = await encode(output, format, options.verbatim);
    files.push({
      view: output.reading.data.name,
      name: outputName(read, file, format, output.suffix),
      bytes: isGzipped(file) && format === formatOf(file) ? await gzipped(bytes) : bytes,
      remark,
    });
  }
  return files;
}
