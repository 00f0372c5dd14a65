import { range } from "../../arrays.js";
import { wholeNumber } from "../../checks.js";
import { show } from "../../errors.js";
import type { Header } from "../base/columns.js";
import { fileError } from "../base/errors.js";
import type { FileOptions } from "../base/options.js";
import { formatOf, type InputFile } from "../base/options.js";
import type { Patchable } from "../formats/columnar.js";
import { type Columnar, isColumnar, textOfValue } from "../formats/columnar.js";
import { openColumnar } from "../formats/load.js";
import { cleanField } from "../text/csv.js";
import { commonWidth, type Dialect, detectDialect, isBlank, looksCommented, PLAIN_CSV } from "../text/dialect.js";
import { foreignError, headOf } from "../text/encoding.js";
import { cleaned, countLabelRows, countTitles, hasHeader } from "../text/header.js";
import { type Batch, batchesOf } from "../text/records.js";

/** Some columns of consecutive records. A value is a field as typed, or as a typed format holds it. */
export interface ColumnGroup {
  columns: ArrayLike<unknown>[];
  lineOf(record: number): number;
}

/** A file whose form is known, and whose records can be streamed any number of times. */
export interface Sheet extends Header {
  dialect: Dialect;
  /** The titles, the header and the rows of labels, as typed. */
  above: string[][];
  /** How many of those are titles. */
  titles: number;
  header: boolean;
  /** The first records of data, cleaned. */
  sample: Batch;
  /** The records of data, as typed. None has fewer fields than `names`. Those of only empty fields come on request. */
  batches(keepsEmpty?: boolean): AsyncIterable<Batch>;
  /** The same by column, which spares a typed format the making of text. */
  groups(columns: number[]): AsyncIterable<ColumnGroup>;
  /** By line: the comments that have been met around and within the table, as typed. */
  comments: Map<number, string>;
  /** The lines of `above`. */
  aboveLines: number[];
  /** Of a typed format. */
  columnar?: Columnar;
  /** Of a typed format or a workbook, whose row n is line n + 1. */
  patchable?: Patchable;
  /** The sheets that a stack stands for. */
  parts?: Sheet[];
}

export const SAMPLE_SIZE = 2000;

type Source = (keepsEmpty?: boolean) => AsyncIterable<Batch> | Batch[];

function usedWidth(fields: readonly string[]): number {
  return fields.findLastIndex((field) => field.trim() !== "") + 1;
}

export function recordsWhere({ records, lines }: Batch, passes: (fields: string[], line: number) => boolean): Batch {
  const kept = range(records.length).filter((index) => passes(records[index], lines[index]));
  return { records: kept.map((index) => records[index]), lines: kept.map((index) => lines[index]) };
}

export async function firstRecords(batches: ReturnType<Source>): Promise<Batch> {
  const first: Batch = { records: [], lines: [] };
  for await (const { records, lines, asTyped = [] } of batches) {
    first.asTyped = new Map([...(first.asTyped ?? []), ...asTyped]);
    const wanted = SAMPLE_SIZE - first.records.length;
    first.records.push(...records.slice(0, wanted));
    first.lines.push(...lines.slice(0, wanted));
    if (first.records.length === SAMPLE_SIZE) break;
  }
  return first;
}

/** Finds the header and what surrounds it, in delimited text or a workbook. */
async function openRecords(file: InputFile, dialect: Dialect, source: Source): Promise<Sheet> {
  const first = await firstRecords(source());
  const records = cleaned(first);
  const titles = wholeNumber("skip", file.options?.skip ?? countTitles(records), 0, SAMPLE_SIZE);
  if (titles >= records.length) throw fileError(file, undefined, "there are no rows to read.");
  const header = file.options?.header ?? hasHeader(file, records.slice(titles), first.lines[titles]);
  const labelRows = file.options?.labelRows ?? (header ? countLabelRows(records.slice(titles)) : 0);
  const skipped = titles + Number(header) + wholeNumber("labelRows", labelRows, 0, 100);
  const below = { records: records.slice(skipped), lines: first.lines.slice(skipped) };
  const [common] = commonWidth(below.records);
  // A line that begins as a comment does is data if it has the fields for that.
  const isComment = (fields: string[]) => looksCommented(fields) && fields.length < common;
  const sample = recordsWhere(below, (fields) => !isComment(fields));
  let names = header ? records[titles].slice(0, usedWidth(records[titles])) : [];
  // R's write.table gives the column of row names no header field at all.
  if (header && records[titles].length === common - 1 && sample.records.some((fields) => fields[common - 1]))
    names = ["", ...names];
  const width = header ? names.length : Math.min(common, Math.max(0, ...sample.records.map(usedWidth)));
  names = range(width).map((column) => names[column] ?? "");
  const aboveLines = first.lines.slice(0, skipped);
  const lastAbove = aboveLines.at(-1) ?? 0;
  const comments = new Map([...(first.asTyped ?? [])].filter(([line]) => aboveLines.slice(0, titles).includes(line)));

  async function* batches(keepsEmpty?: boolean): AsyncGenerator<Batch> {
    for await (const all of source(keepsEmpty)) {
      const isData = (fields: string[], line: number) => {
        if (line <= lastAbove || (fields.length < width && isBlank(fields))) return false;
        if (!isComment(fields)) return true;
        comments.set(line, all.asTyped?.get(line) ?? "");
        return false;
      };
      const batch = keepsEmpty || all.asTyped || all.lines[0] <= lastAbove ? recordsWhere(all, isData) : all;
      const stray = batch.records.findIndex(
        (fields) => fields.length !== width && (fields.length < width || !isBlank(fields.slice(width))),
      );
      if (stray >= 0) {
        const wayOut = `Quote fields that hold ${show(dialect.delimiter)}, and mark missing cells as empty fields.`;
        const problem = `expected ${width} fields but found ${batch.records[stray].length}.`;
        throw fileError(file, batch.lines[stray], `${problem} ${wayOut}`);
      }
      yield batch;
    }
  }
  async function* groups(wanted: number[]): AsyncGenerator<ColumnGroup> {
    for await (const { records, lines } of batches()) {
      const columns = wanted.map((column) => records.map((fields) => fields[column]));
      // Otherwise the records outlive the parsing of the next batch, and the collector copies them.
      records.length = 0;
      yield { columns, lineOf: (n) => lines[n] };
    }
  }
  const above = first.records.slice(0, skipped);
  return { file, dialect, above, aboveLines, comments, titles, header, names, sample, batches, groups };
}

async function openColumns(file: InputFile, columnar: Columnar): Promise<Sheet> {
  async function* groups(wanted: number[]): AsyncGenerator<ColumnGroup> {
    let count = 0;
    for await (const columns of columnar.groups(wanted)) {
      const first = count + 1;
      count += columns[0].length;
      yield { columns, lineOf: (record) => first + record };
    }
  }
  async function* batches(keepsEmpty?: boolean): AsyncGenerator<Batch> {
    for await (const { columns, lineOf } of groups(range(columnar.names.length)))
      for (let from = 0; from < columns[0].length; from += SAMPLE_SIZE) {
        const rows = range(Math.min(SAMPLE_SIZE, columns[0].length - from), from);
        const records = rows.map((row) => columns.map((values) => textOfValue(values[row], file.options?.decimal)));
        yield recordsWhere({ records, lines: rows.map(lineOf) }, (fields) => keepsEmpty || !isBlank(fields));
      }
  }
  if (columnar.names.length === 0) throw fileError(file, undefined, "it has no columns.");
  const names = columnar.names.map((name) => cleanField(name.replace(/^__index_level_0__$/, "")));
  const first = await firstRecords(batches());
  const sample = { ...first, records: cleaned(first) };
  const form = { dialect: PLAIN_CSV, above: [names], aboveLines: [0], comments: new Map(), titles: 0, header: true };
  return { file, ...form, names, sample, batches, groups, columnar, patchable: columnar };
}

export async function openSheet(file: InputFile): Promise<Sheet> {
  const format = formatOf(file);
  if (isColumnar(format)) return openColumns(file, await openColumnar(file, format));
  if (format === "xlsx") {
    const patchable = await (await import("../formats/excel.js")).openWorkbook(file);
    const source: Source = (keepsEmpty) => [recordsWhere(patchable, (fields) => keepsEmpty || !isBlank(fields))];
    return { ...(await openRecords(file, PLAIN_CSV, source)), patchable };
  }
  const head = await headOf(file);
  const foreign = /^@relation|<Workbook|<html/im.test(head) && foreignError(file);
  if (foreign) throw foreign;
  const dialect = detectDialect(file, head);
  return openRecords(file, dialect, (keepsEmpty) => batchesOf(file, dialect, keepsEmpty));
}

export function sampled({ sample }: Sheet, column: number): string[] {
  return sample.records.map((fields) => fields[column] ?? "");
}

/** The sheet, to be read with other options. */
export function withOptions(sheet: Sheet, options: FileOptions): Sheet {
  return { ...sheet, file: { ...sheet.file, options } };
}
