import { range } from "../../arrays.js";
import { knownOptions, oneOf, wholeNumber } from "../../checks.js";
import { PcmfError, showAll } from "../../errors.js";
import { LIMITS } from "../../limits.js";
import type { Filled, FillOptions } from "../../model/fill.js";
import { findView } from "../../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../../model/model.js";
import { ESTIMATE_OPTIONS } from "../../model/present.js";
import { observationOf } from "../../observe/kinds.js";
import { columnName } from "../base/columns.js";
import { fileError } from "../base/errors.js";
import { type FileFormat, FORMATS, formatOf, type InputFile, isGzipped, splitPath } from "../base/options.js";
import type { Column, Field, Rounding } from "../formats/columnar.js";
import { textOfField } from "../formats/columnar.js";
import { encodeColumns } from "../formats/load.js";
import type { ReadFiles } from "../read/read.js";
import { gzipped } from "../text/bytes.js";
import { formatCsv, looksLikeFormula } from "../text/csv.js";
import { parseRecords } from "../text/dialect.js";
import { encodeText } from "../text/encoding.js";
import { formatNumber } from "../text/numbers.js";
import { keyName, type Reading, type TypedTable } from "../views/reading.js";
import { filledRecords, type SheetRecords } from "./filled-records.js";

export interface EncodedFile {
  view: string;
  /** The input's file name, after its folders if another has the same. Interval bounds go to NAME.lower.EXT and NAME.upper.EXT, probabilities to NAME.probabilities.EXT, and draws to NAME.1.EXT and on. */
  name: string;
  bytes: Uint8Array;
  /** What to know of how it is saved, to follow its name. */
  remark?: string;
}

type WriteOptions = Omit<FillOptions, "draw"> & { draws?: number; verbatim?: boolean };

/** One file to write. */
interface Output extends SheetRecords {
  reading: Reading;
  /** Goes before the extension. */
  suffix: string;
  /** Without these, the records are the sheet's. */
  names?: string[];
}

/** Bounds in a column of whole numbers are rounded outward. */
const ROUNDINGS: Record<string, Rounding> = { ".lower": Math.floor, ".upper": Math.ceil };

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
  return { sheet: sheet.parts?.[0] ?? sheet, suffix: ".probabilities", names, above: [names], records, lines: [] };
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

/** Comments are written as they were typed, unless a spreadsheet would run a part of one. */
function textOf({ sheet, above, records, lines, names }: Output, verbatim?: boolean): string {
  const { dialect, aboveLines, comments } = sheet;
  const format = (some: Field[][], blank = "") =>
    formatCsv(
      some.map((fields) => fields.map((field) => textOfField(field) || blank)),
      { ...dialect, verbatim },
    );
  const commented = (text: string) => {
    const [fields] = parseRecords(text, dialect).data;
    return fields.some(looksLikeFormula) && !verbatim ? format([fields]) : text + dialect.newline;
  };
  const blank = dialect.delimiter === " " ? "NA" : "";
  if (names) return format(above) + format(records, blank);
  const pieces = above.map((fields, n) =>
    comments.has(aboveLines[n]) ? commented(comments.get(aboveLines[n]) as string) : format([fields]),
  );
  let written = 0;
  for (const [line, text] of [...comments].filter(([each]) => !aboveLines.includes(each))) {
    const from = written;
    while (lines[written] < line) written++;
    pieces.push(format(records.slice(from, written), blank), commented(text));
  }
  return (dialect.byteOrderMark ? "\uFEFF" : "") + pieces.join("") + format(records.slice(written), blank);
}

/** The files of the wide tables. */
export function tableFiles({ readings }: ReadFiles): InputFile[] {
  return readings.flatMap(({ table, file }) => (table ? (file.parts ?? file) : []));
}

export function outputFormatOf(file: InputFile, format?: FileFormat): FileFormat {
  const own = formatOf(file);
  return format ?? (own === "xlsx" ? "csv" : own);
}

/** The end of a file's path that tells it from the other tables', with the extension of the `format`. */
export function outputName(read: ReadFiles, file: InputFile, format: FileFormat, suffix = ""): string {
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
    nameOf(file, range(8, 1 + (file.partition?.length ?? 0)).find(isOwn) ?? 1) +
    suffix +
    (isSame ? extension : `.${format}`) +
    (isSame ? packing : "")
  );
}

/** The file's columns, with each field in the row that it has there. */
function patches({ sheet, above, records, lines }: Output): Column[] {
  const { columnar, patchable, aboveLines, titles } = sheet;
  if (columnar && new Set(columnar.names).size < columnar.names.length)
    throw fileError(
      sheet.file,
      undefined,
      "two of its columns have one name, so it cannot be written back. Rename one.",
    );
  return range(records[0]?.length ?? sheet.names.length).map((column) => {
    const heading = sheet.header ? above[titles][column] : "";
    const fields: Field[] = new Array(patchable?.rows);
    if (!columnar && typeof heading === "object") fields[aboveLines[titles] - 1] = heading;
    for (const [n, line] of lines.entries()) fields[line - 1] = records[n][column];
    return { name: columnar?.names[column] ?? textOfField(heading), fields };
  });
}

/** The columns of a file in another format than the table's. */
function newColumns({ sheet, reading, above, records, names }: Output): Column[] {
  const { decimal, variables, names: all } = reading.table as TypedTable;
  const width = names?.length ?? records[0]?.length ?? sheet.names.length;
  const header = names ?? (sheet.header && above[sheet.titles].length === width ? above[sheet.titles] : []);
  const numbers = new Set(reading.data.variables.filter(({ type }) => type === "number").map(({ id }) => id));
  const areAllNumbers = variables.every((column) => numbers.has(all[column]));
  return range(width).map((column) => {
    const name = textOfField(header[column]) || columnName(sheet, column);
    const isNumeric = names
      ? column === 3
      : reading.file.options?.transpose
        ? column > 0 && areAllNumbers
        : numbers.has(name);
    const stored = sheet.columnar?.types?.get(name)?.form;
    const holds = isNumeric ? { decimal } : stored === "text" || stored === "boolean" ? stored : undefined;
    return { name, holds, fields: records.map((fields) => fields[column]) };
  });
}

async function encode(
  output: Output,
  format: FileFormat,
  verbatim?: boolean,
): Promise<Pick<EncodedFile, "bytes" | "remark">> {
  const { sheet, names, suffix } = output;
  if (sheet.patchable && !names && format === formatOf(sheet.file)) {
    const columns = patches(output);
    const isRounded = ({ name, fields }: Column) => {
      const type = sheet.columnar?.types?.get(name);
      const isFraction = (field?: Field) =>
        typeof field === "object" && typeof field.value === "number" && field.value % 1 !== 0;
      return type?.form === "integer" && type.scale === 0 && fields.some(isFraction);
    };
    const rounded = suffix === "" ? columns.filter(isRounded).map(({ name }) => name) : [];
    return {
      bytes: await sheet.patchable.patched(columns, ROUNDINGS[suffix] ?? Math.round).catch((error) => {
        const problem = `it cannot be written back with its own types (${error.message}). Write it in another format.`;
        throw error instanceof PcmfError ? error : fileError(sheet.file, undefined, problem);
      }),
      remark:
        rounded.length > 0 ? `has whole numbers in ${showAll(rounded)}, so the fills there are rounded` : undefined,
    };
  }
  if (format !== "csv") return { bytes: await encodeColumns(format, newColumns(output)) };
  const text = textOf(output, verbatim);
  const { encoding } = sheet.file.options ?? {};
  const bytes = await encodeText(text, encoding);
  if (bytes) return { bytes };
  return {
    bytes: new TextEncoder().encode(text),
    remark: `is written in UTF-8, since ${encoding} cannot hold all the ids that were added`,
  };
}

/** Each wide file with its gaps filled by the model, in its own format, encoding and compression, or the given `format`. A workbook comes as CSV, unless that is `xlsx`. */
export async function encodeFilled(
  read: ReadFiles,
  model: ReadOnlyModel,
  options: WriteOptions & { format?: FileFormat } = {},
): Promise<EncodedFile[]> {
  knownOptions("encodeFilled()", options, [...ESTIMATE_OPTIONS, "probabilities", "draws", "verbatim", "format"]);
  oneOf("format", options.format ?? "csv", FORMATS);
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
