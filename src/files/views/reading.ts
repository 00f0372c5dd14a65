import type { Clock } from "../../data/clock.js";
import type { Variable } from "../../data/schema.js";
import type { ViewData } from "../../data/view.js";
import type { DeclaredType } from "../../input/classify.js";
import type { Duplicates } from "../../input/compress.js";
import { count } from "../../words.js";
import type { Header } from "../base/columns.js";
import { formatOf, type InputFile, isGzipped } from "../base/options.js";
import type { LongLayout, WideLayout } from "../layout/roles.js";
import { KEY_SEPARATOR } from "../layout/row-ids.js";
import type { Sheet } from "../sheets/sheet.js";
import type { Markers } from "../text/missing.js";
import type { Decimal } from "../text/numbers.js";
import type { Batch } from "../text/records.js";
import type { LineReader, LineTotals } from "./long-lines.js";

/** What other files, or a model, say about a file. */
export interface Context {
  /** A model's variables keep their types. */
  known?: readonly Variable[];
  /** The names of other files' id columns. */
  linkedNames?: readonly string[];
  /** A model has ids such as `1.0`. */
  keepsFloatIds?: boolean;
  /** A model adds up the repeats in an implicit view. */
  addsRepeats?: boolean;
  /** The number of the first row of a table without ids. Default 1. */
  firstRow?: number;
  /** Reads all of a long file. If its lines are too many, it keeps them elsewhere, and otherwise leaves them with the reader. */
  storeLines?(reader: LineReader): Promise<StoredLines | undefined>;
}

/** The lines of a long file that are not in memory: see src/blocks. */
export interface StoredLines {
  totals: LineTotals;
  /** By side, then by code: the lines that have it. */
  counts: ArrayLike<number>[];
  clock?: Clock;
  /** Turns codes into `places`, and deals the lines into the blocks of rows that `bounds` gives. Returns their collection. */
  deal(places: Int32Array[], bounds: number[]): Promise<number>;
  drop(): void;
}

/** A wide file's fields as they were typed, with its samples in rows. */
export interface TypedTable extends Header {
  sheet: Sheet;
  layout: WideLayout;
  /** The records as the file has them, for writing it back. */
  stored: Batch;
  records: string[][];
  /** By record. */
  ids: string[];
  key: number[];
  variables: number[];
  /** The types that the options give some of `variables`. */
  declared: Map<number, DeclaredType>;
  markers: Markers;
  lineOf(record: number, column: number): number | undefined;
  decimal: Decimal;
}

/** One view, read but not yet linked to the others. */
export interface Reading {
  file: InputFile;
  layout: "long" | "wide" | "matrix market";
  data: ViewData;
  /** What the file calls its row ids and its column ids, where it does. */
  idNames: [row?: string, column?: string];
  value?: string;
  unused: string[];
  /** How it departs from plain CSV. */
  notes: string[];
  table?: TypedTable;
  list?: { sheet: Sheet; layout: LongLayout; decimal: Decimal };
  /** If the lines were stored, `data` has their ids and no cells. `ids` gives that of each code, by side. */
  stored?: { lines: StoredLines; ids: string[][]; duplicates: Duplicates };
}

export function keyName({ names }: Header, key: number[]): string | undefined {
  return key.map((column) => names[column]).join(KEY_SEPARATOR) || undefined;
}

export function dialectNotes(
  { dialect, header, above, titles, comments, aboveLines, file, parts }: Sheet,
  decimal: Decimal,
): string[] {
  const [labels, own] = [above.length - titles - Number(header), parts?.[0].file ?? file];
  const lines = (number: number) => count(number, "line");
  const later = [...comments.keys()].filter((line) => !aboveLines.includes(line)).length;
  return [
    parts && `${parts.length} files stacked`,
    formatOf(own) !== "csv" && formatOf(own),
    isGzipped(own) && "gzipped",
    dialect.delimiter !== "," &&
      `separated by ${{ "\t": "tabs", ";": "semicolons", " ": "spaces" }[dialect.delimiter] ?? dialect.delimiter}`,
    decimal === "," && "decimal commas",
    !header && "no header",
    titles > 0 && `${lines(titles)} above the table skipped`,
    later > 0 && `${lines(later)} of comment below skipped`,
    labels > 0 && `${lines(labels)} of labels below the header skipped (see \`labelRows\`)`,
    file.options?.transpose && "samples in columns",
  ].filter((note) => typeof note === "string");
}
