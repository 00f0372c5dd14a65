import Papa from "papaparse";
import { badOption } from "../../checks.js";
import { ambiguous, fileError, propose } from "../base/errors.js";
import type { InputFile } from "../base/options.js";

export interface Dialect {
  delimiter: string;
  newline: string;
  byteOrderMark: boolean;
}

export const PLAIN_CSV: Dialect = { delimiter: ",", newline: "\n", byteOrderMark: false };

/** In order of preference: a file of semicolons may hold as many commas, as decimal marks. */
const DELIMITERS = ["\t", ";", ",", "::", "|", " "];

/** Splits text into records. With `more`, the last one may be unfinished and is left for later. */
export function parseRecords(
  text: string,
  { delimiter, newline }: Omit<Dialect, "byteOrderMark">,
  more = false,
): Papa.ParseResult<string[]> {
  // Splitting at \n and trimming fields also reads files whose line ends are mixed.
  const result: Papa.ParseResult<string[]> = new Papa.Parser({
    delimiter,
    newline: newline === "\r" ? "\r" : "\n",
  }).parse(text, 0, more);
  if (delimiter === " ")
    result.data = result.data.map((fields) =>
      fields.filter((field, place) => field.trim() !== "" || (place === 0 && text.startsWith('""'))),
    );
  return result;
}

export function looksCommented([first]: readonly string[]): boolean {
  return first[0] === "#" || first[0] === "!";
}

export function isBlank(fields: readonly string[]): boolean {
  return fields.every((field) => field.trim() === "");
}

/** The commonest number of fields above 1, and how many records have it. */
export function commonWidth(records: readonly string[][]): [width: number, count: number] {
  const counts = new Map<number, number>();
  for (const { length } of records) if (length > 1) counts.set(length, (counts.get(length) ?? 0) + 1);
  return [...counts].reduce((best, entry) => (entry[1] >= best[1] ? entry : best), [1, 0]);
}

/** The delimiter is the one that cuts the most lines into the same number of fields. */
export function detectDialect(file: InputFile, head: string): Dialect {
  const newline = /\r\n|\n/.exec(head)?.[0] ?? (head.includes("\r") ? "\r" : "\n");
  const common = {
    newline: head.split("\r").length > 2 * head.split("\n").length ? "\r" : newline,
    byteOrderMark: head.startsWith("\uFEFF"),
  };
  const given = file.options?.delimiter;
  if (given !== undefined && !/^[^"\r\n]+$/.test(given))
    throw badOption("delimiter", "a character other than a quote or a line break", given);
  if (head.trim() === "") throw fileError(file, undefined, "the file is empty.");
  if (given !== undefined) return { ...common, delimiter: given };
  // Comments may be longer than the table, and be prose.
  const text = head.replace(/^\uFEFF/, "");
  const uncommented = text.replace(/^[#!].*/gm, "");
  const table = uncommented.trim() ? uncommented : text;
  const counts = DELIMITERS.map((delimiter) => {
    const { data } = parseRecords(table, { ...common, delimiter });
    const [, count] = commonWidth(data.filter((fields) => !isBlank(fields)));
    // Spaces and bars occur within fields, so they must do clearly better than the usual delimiters.
    return delimiter === " " || delimiter === "|" ? 0.6 * count : count;
  });
  const most = Math.max(...counts);
  if (most === 0 && (file.options?.noId || file.options?.byPosition)) return { ...common, delimiter: "," };
  if (most === 0) {
    const lines = head.trim().split("\n");
    const delimiter = [..."^~:#!"].find((rare) => lines.every((line) => line.includes(rare)));
    const error = ambiguous(file, undefined, "only one column was found, and a view needs ids and values.");
    const parting = delimiter !== undefined && propose(file, `"${delimiter}" separates the fields`, { delimiter });
    throw error.suggesting(parting || propose(file, "it is one column of values, without ids", { noId: true }));
  }
  return { ...common, delimiter: DELIMITERS[counts.indexOf(most)] };
}
