import type { ViewKind } from "../data/view.js";
import { PcmfError } from "../errors.js";
import type { DeclaredType } from "../input/classify.js";
import type { Duplicates } from "../input/compress.js";

/** Says how to read a file where it cannot be told, or should not be guessed. Messages name these as the command line's flags. */
export interface FileOptions {
  /** The view's name. Default: the file's name without folder and extension. */
  name?: string;
  layout?: "long" | "wide";
  /** A wide file has its samples in columns. */
  transpose?: boolean;
  header?: boolean;
  /** The number of non-empty lines above the header. */
  skip?: number;
  delimiter?: string;
  decimal?: "." | ",";
  /** The order of day, month and year, in dates such as 03/04/2024. */
  dates?: "dmy" | "mdy" | "ymd";
  /** A label that `TextDecoder` knows. Default UTF-8. */
  encoding?: string;
  /** Columns, by name or by position from 1. Naming `column` or `value` makes the file long. */
  row?: string;
  column?: string;
  value?: string;
  cellWeight?: string;
  time?: string;
  /** An event log's column of kinds, such as `view` and `buy`, and the weight of each kind. Default: all 1. */
  event?: string;
  eventWeights?: Readonly<Record<string, number>>;
  /** The age at which an event counts half: a number in the unit of the times, or such as `"30d"`. */
  halfLife?: number | string;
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

export const FILE_OPTIONS = [
  "name",
  "layout",
  "transpose",
  "header",
  "skip",
  "delimiter",
  "decimal",
  "dates",
  "encoding",
  "row",
  "column",
  "value",
  "cellWeight",
  "time",
  "event",
  "eventWeights",
  "halfLife",
  "ignore",
  "categories",
  "numbers",
  "types",
  "rowSet",
  "columnSet",
  "duplicates",
  "kind",
  "weight",
];

export interface InputFile {
  path: string;
  /** The text, the bytes, or a function that streams the bytes from the start each time it is called. */
  content: string | Uint8Array | (() => AsyncIterable<Uint8Array>);
  options?: FileOptions;
}

export function baseName(path: string): string {
  return path.replace(/^.*[\\/]/, "");
}

export function viewName({ path, options }: Pick<InputFile, "path" | "options">): string {
  return options?.name ?? baseName(path).replace(/(?<=.)\.[^.]*$/, "");
}

export function fileError(
  file: InputFile,
  line: number | undefined,
  problem: string,
  code: PcmfError["code"] = "bad-input",
): PcmfError {
  return new PcmfError(code, `${file.path}${line === undefined ? "" : `, line ${line}`}: ${problem}`);
}

export function ambiguous(file: InputFile, line: number | undefined, problem: string): PcmfError {
  return fileError(file, line, problem, "ambiguous-file");
}
