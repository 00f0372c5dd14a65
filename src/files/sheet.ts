import { range } from "../arrays.js";
import { wholeNumber } from "../checks.js";
import { show, showAll } from "../errors.js";
import { commonWidth, type Dialect, detectDialect, isBlank } from "./dialect.js";
import { cleaned, countTitles, hasHeader } from "./header.js";
import { fileError, type InputFile, viewName } from "./options.js";
import { type Batch, batchesOf } from "./records.js";

/** A delimited file whose form is known, and whose records can be streamed any number of times. */
export interface Sheet {
  file: InputFile;
  dialect: Dialect;
  /** The titles and the header, as typed. */
  above: string[][];
  header: boolean;
  /** One per column, empty where the file gives none. */
  names: string[];
  /** The first records below the header, cleaned. */
  sample: Batch;
  /** The records below the header, as typed. None has fewer fields than `names`. */
  batches(): AsyncIterable<Batch>;
}

function usedWidth(fields: readonly string[]): number {
  return fields.findLastIndex((field) => field.trim() !== "") + 1;
}

async function* body(file: InputFile, dialect: Dialect, skipped: number, width: number): AsyncGenerator<Batch> {
  let left = skipped;
  for await (const { records, lines } of batchesOf(file, dialect)) {
    const dropped = Math.min(left, records.length);
    left -= dropped;
    const batch = dropped > 0 ? { records: records.slice(dropped), lines: lines.slice(dropped) } : { records, lines };
    const stray = batch.records.findIndex(
      (fields) => fields.length !== width && (fields.length < width || !isBlank(fields.slice(width))),
    );
    if (stray >= 0) {
      const wayOut = `Quote fields that hold ${show(dialect.delimiter)}, mark missing cells as empty fields, or set --delimiter or --skip for ${viewName(file)}.`;
      throw fileError(
        file,
        batch.lines[stray],
        `expected ${width} fields but found ${batch.records[stray].length}. ${wayOut}`,
      );
    }
    yield batch;
  }
}

async function firstRecords(file: InputFile, dialect: Dialect, count: number): Promise<Batch> {
  const first: Batch = { records: [], lines: [] };
  for await (const { records, lines } of batchesOf(file, dialect)) {
    const wanted = count - first.records.length;
    first.records.push(...records.slice(0, wanted));
    first.lines.push(...lines.slice(0, wanted));
    if (first.records.length === count) break;
  }
  return first;
}

export async function openSheet(file: InputFile, head: string): Promise<Sheet> {
  const dialect = detectDialect(file, head);
  const first = await firstRecords(file, dialect, 2000);
  const records = cleaned(first);
  const titles = wholeNumber("skip", file.options?.skip ?? countTitles(records), 0, 1000);
  if (titles >= records.length) throw fileError(file, undefined, "there are no rows to read.");
  const header = file.options?.header ?? hasHeader(file, records.slice(titles), first.lines[titles]);
  const skipped = titles + Number(header);
  const sample = { records: records.slice(skipped), lines: first.lines.slice(skipped) };
  const [common] = commonWidth(sample.records);
  let names = header ? records[titles].slice(0, usedWidth(records[titles])) : [];
  // R's write.table gives the column of row names no header field at all.
  if (header && records[titles].length === common - 1 && sample.records.some((fields) => fields[common - 1]))
    names = ["", ...names];
  const width = header ? names.length : Math.min(common, Math.max(...sample.records.map(usedWidth)));
  names = range(width).map((column) => names[column] ?? "");
  return {
    file,
    dialect,
    above: first.records.slice(0, skipped),
    header,
    names,
    sample,
    batches: () => body(file, dialect, skipped, width),
  };
}

export function columnName({ names }: Pick<Sheet, "names">, column: number): string {
  return names[column] || `column${column + 1}`;
}

export function sameName(first: string, second: string): boolean {
  return first.normalize().toLowerCase() === second.normalize().toLowerCase();
}

/** A column by its name, in any letter case, or by its position from 1. */
export function findColumn(sheet: Pick<Sheet, "names" | "file">, wanted: string): number {
  const names = sheet.names.map((_, column) => columnName(sheet, column));
  const found = [names.indexOf(wanted), names.findIndex((name) => sameName(name, wanted)), Number(wanted) - 1].find(
    (column) => column in names,
  );
  if (found !== undefined) return found;
  throw fileError(
    sheet.file,
    undefined,
    `there is no column ${show(wanted)}. The columns are ${showAll(names)}.`,
    "bad-option",
  );
}
