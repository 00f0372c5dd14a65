import type { Variable } from "../data/schema.js";
import type { ViewData } from "../data/view.js";
import type { DeclaredType } from "../input/classify.js";
import type { Decimal } from "./numbers.js";
import type { InputFile } from "./options.js";
import type { Sheet } from "./sheet.js";

/** A wide file as it was typed, for writing it back. A transposed file is held with its samples in rows. */
export interface TypedTable {
  sheet: Sheet;
  names: string[];
  records: string[][];
  row: number;
  variables: number[];
  /** The types that the options give some of `variables`. */
  declared: Map<number, DeclaredType>;
  lineOf(record: number, column: number): number | undefined;
  decimal: Decimal;
}

/** One file, read but not yet linked to the others. */
export interface Reading {
  file: InputFile;
  layout: "long" | "wide" | "matrix market";
  data: ViewData;
  /** Reads a wide file's cells again, with the types that a model has for them. */
  readAs?(known: readonly Variable[]): ViewData;
  /** What the file calls its row ids and its column ids, where it does. */
  idNames: [row?: string, column?: string];
  value?: string;
  unused: string[];
  /** How it departs from plain CSV. */
  notes: string[];
  table?: TypedTable;
}

export function dialectNotes({ dialect, header, above, file }: Sheet, decimal: Decimal): string[] {
  const titles = above.length - Number(header);
  return [
    dialect.delimiter !== "," &&
      `separated by ${{ "\t": "tabs", ";": "semicolons", " ": "spaces" }[dialect.delimiter] ?? dialect.delimiter}`,
    decimal === "," && "decimal commas",
    !header && "no header",
    titles > 0 && `${titles} ${titles > 1 ? "lines" : "line"} above the table skipped`,
    file.options?.transpose && "samples in columns",
  ].filter((note) => typeof note === "string");
}
