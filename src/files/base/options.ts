import type { ViewKind } from "../../data/view.js";
import type { DeclaredType } from "../../input/classify.js";
import type { Duplicates } from "../../input/compress.js";
import { STATED_OPTIONS, type StatedOptions } from "../../input/stated.js";

export const FORMATS = ["csv", "parquet", "arrow", "json", "ndjson", "xlsx"] as const;

/** `csv` is any delimited text, or Matrix Market. */
export type FileFormat = (typeof FORMATS)[number];

type ByColumn = readonly string[] | Readonly<Record<string, readonly string[]>>;

/** Says how to read a file where it cannot be told, or should not be guessed. Messages name these in backticks. */
export interface FileOptions extends StatedOptions {
  /** The view's name. Default: the file's name without folder and extension. */
  name?: string;
  /** Files of one name that all have this form one view. */
  stack?: boolean;
  /** Default: by the extension. */
  format?: FileFormat;
  /** Default: whether the path ends in `.gz`. */
  gzip?: boolean;
  /** A workbook's sheet, by name or by position from 1. */
  sheet?: string;
  layout?: "long" | "wide";
  /** A table has no id column: its rows are its lines. */
  noId?: boolean;
  /** The name of a table whose ids this one's rows take, line by line. */
  byPosition?: string;
  /** A wide file has its samples in columns. */
  transpose?: boolean;
  header?: boolean;
  /** The number of non-empty lines above the header. */
  skip?: number;
  /** The number of lines of labels, units or types below the header. */
  labelRows?: number;
  delimiter?: string;
  decimal?: "." | ",";
  /** The order of day, month and year, in dates such as 03/04/2024. */
  dates?: "dmy" | "mdy" | "ymd";
  /** A label that `TextDecoder` knows. Default UTF-8. */
  encoding?: string;
  /** Columns, by name or by position from 1. Naming `column` or `value` makes the file long. `row` may be several, with commas between. */
  row?: string;
  column?: string;
  value?: string;
  cellWeight?: string;
  /** In a list of cells, when each happened. In a table, the column by which a row borrows from its neighbours. */
  time?: string;
  /** A table's column that says which rows belong together. */
  group?: string;
  /** A table's columns whose effects are known. */
  adjust?: readonly string[];
  /** A long file's column that names each line's view. Default: one that is called so, or `assay` or `modality`. */
  viewColumn?: string;
  /** An event log's column of kinds, such as `view` and `buy`, and the weight of each kind. Default: all 1. */
  event?: string;
  eventWeights?: Readonly<Record<string, number>>;
  /** The age at which an event counts half: a number in the unit of the times, or such as `"30d"`. */
  halfLife?: number | string;
  /** With a half-life: the time from which ages count, as an ISO 8601 date or in the unit of the times. Default: the latest event's. */
  asOf?: number | string;
  /** More texts that stand for a missing value: in all columns, or by column with `"*"` for all. */
  missing?: ByColumn;
  /** Numbers that look like codes for a missing value, such as 999, but are real. */
  notMissing?: ByColumn;
  /** The cells that a long or Matrix Market file does not list are zeros. */
  zeros?: boolean;
  /** Lists of columns also take ranges, such as `"3-7"` and `"age:weight"`, and patterns, such as `"Q*"`. */
  keep?: readonly string[];
  ignore?: readonly string[];
  categories?: readonly string[];
  numbers?: readonly string[];
  /** By column, with `"*"` for all the others. An array of levels makes a column ordered. */
  types?: Readonly<Record<string, DeclaredType>>;
  rowSet?: string;
  columnSet?: string;
  duplicates?: Duplicates;
  kind?: ViewKind;
  weight?: number;
}

/** These say how one file is saved, and so may differ within a stack. */
export const FORM_OPTIONS = [
  "format",
  "gzip",
  "sheet",
  "header",
  "skip",
  "labelRows",
  "delimiter",
  "encoding",
] as const;

/** The options that name a list's columns, beside `row`. */
export const CELL_ROLES = ["column", "value", "cellWeight", "time", "event"] as const;

/** These say what the view is. A model settles them for the files that are read for it. */
export const SETTLED_OPTIONS = [
  "kind",
  "types",
  "categories",
  "numbers",
  "group",
  "adjust",
  ...STATED_OPTIONS,
  "rowSet",
  "columnSet",
  "weight",
  "byPosition",
];

export const FILE_OPTIONS: readonly string[] = [
  ...FORM_OPTIONS,
  ...CELL_ROLES,
  ...SETTLED_OPTIONS,
  ...["name", "stack", "layout", "noId", "transpose", "decimal", "dates", "row", "viewColumn", "keep", "ignore"],
  ...["eventWeights", "halfLife", "asOf", "missing", "notMissing", "zeros", "duplicates"],
];

/** Whether an option means anything in a format. */
export function appliesTo(key: keyof FileOptions, format: FileFormat): boolean {
  const formats: Partial<Record<keyof FileOptions, FileFormat[]>> = {
    sheet: ["xlsx"],
    delimiter: ["csv"],
    encoding: ["csv", "json", "ndjson"],
    header: ["csv", "xlsx"],
    skip: ["csv", "xlsx"],
    labelRows: ["csv", "xlsx"],
  };
  return formats[key]?.includes(format) ?? true;
}

export interface InputFile {
  path: string;
  /** The text, the bytes, or a function that streams the bytes from the start each time it is called. */
  content: string | Uint8Array | (() => AsyncIterable<Uint8Array>);
  options?: FileOptions;
  /** @internal For a file on a disk: any part of its bytes, so that Parquet need not be held whole. */
  ranges?: { byteLength: number; slice(start: number, end?: number): Promise<ArrayBuffer> };
  /** @internal The files that a stack stands for. */
  parts?: InputFile[];
  /** @internal For a part of a folder: the columns that its subfolders' names hold, as in `site=A/`. */
  partition?: [column: string, value: string][];
  /** @internal For one of several views in a file: that file, and its column that names them. */
  origin?: InputFile & { viewColumn: number };
  /** @internal The files that list a 10x matrix's row ids and column ids. */
  idLists?: InputFile[];
}

type Named = Pick<InputFile, "path" | "options">;

const EXTENSIONS: Record<string, FileFormat> = {
  parquet: "parquet",
  pq: "parquet",
  arrow: "arrow",
  arrows: "arrow",
  feather: "arrow",
  ipc: "arrow",
  json: "json",
  ndjson: "ndjson",
  jsonl: "ndjson",
  xlsx: "xlsx",
  xlsm: "xlsx",
};

export function baseName(path: string): string {
  return path.replace(/^.*[\\/]/, "");
}

/** A path as what comes before its extension, the extension, and `.gz` or nothing. */
export function splitPath(path: string): [stem: string, extension: string, packing: string] {
  const [, stem, extension = "", packing = ""] = /^(.*?[^\\/])(\.(?!gz$)[^.\\/]*)?(\.gz)?$/is.exec(path) ?? ["", path];
  return [stem, extension, packing];
}

export function viewName({ path, options }: Named): string {
  return options?.name ?? splitPath(baseName(path))[0];
}

/** What one file may call another. */
export function labelsOf(file: Named): string[] {
  return [viewName(file), viewName({ path: file.path }), baseName(file.path), file.path];
}

export function extensionOf(path: string): string {
  return splitPath(path)[1].slice(1).toLowerCase();
}

export function formatOf({ path, options }: Named): FileFormat {
  const extension = extensionOf(path);
  return options?.format ?? (Object.hasOwn(EXTENSIONS, extension) ? EXTENSIONS[extension] : "csv");
}

export function isGzipped({ path, options }: Named): boolean {
  return options?.gzip ?? splitPath(path)[2] !== "";
}
