// The command line's name for each option. Remedies are worded in these.
import Papa from "papaparse";
import { quote } from "shlex";
import { markersByColumn } from "./missing.js";
import { baseName, type FileOptions, type InputFile, viewName } from "./options.js";

/** Flags that take a view, and what they set. */
export const SWITCHES: Record<string, [FileOptions, help: string]> = {
  long: [{ layout: "long" }, "each line is one cell"],
  wide: [{ layout: "wide" }, "an id column, then one column per variable"],
  "no-id": [{ noId: true }, "a table has no id column: its rows are its lines"],
  implicit: [{ kind: "implicit" }, "counts or clicks: an absent cell is a weak zero"],
  zeros: [{ zeros: true }, "the cells that a long or Matrix Market file does not list are zeros"],
  transpose: [{ transpose: true }, "samples are in columns"],
  header: [{ header: true }, "the first line names the columns"],
  headerless: [{ header: false }, "the first line is data"],
  gzip: [{ gzip: true }, "the file is gzipped, whatever its name"],
  stack: [{ stack: true }, "the files of this name, or else all the files, form one view"],
};

/** Flags that take VIEW=VALUE, or just VALUE. */
export const SETTINGS: Record<string, [keyof FileOptions, value: string, help: string]> = {
  name: ["name", "name", "the view's name"],
  row: ["row", "columns", "the column of row ids, by name or position, or several that together name a row"],
  column: ["column", "column", "a long file's column of column ids"],
  value: ["value", "column", "a long file's column of values"],
  "cell-weight": ["cellWeight", "column", "a long file's column of weights"],
  time: ["time", "column", "a long file's column of times: recent clicks may count for more"],
  event: ["event", "column", "an event log's column of kinds, such as view and buy"],
  "half-life": ["halfLife", "age", "the age at which an event counts half, such as 30d"],
  "as-of": ["asOf", "time", "with a half-life: the time from which ages count (default: the latest event's)"],
  keep: ["keep", "columns", "the only columns to use: names, ranges such as 3-7 or age:weight, patterns such as Q*"],
  ignore: ["ignore", "columns", "columns to leave out"],
  category: ["categories", "columns", "columns to fit as categories"],
  number: ["numbers", "columns", "columns to fit as numbers"],
  "row-set": ["rowSet", "set", "the entity set of the row ids"],
  "column-set": ["columnSet", "set", "the entity set of the column ids"],
  "by-position": ["byPosition", "view", "the rows are those of this other table, in its order"],
  duplicates: ["duplicates", "how", "merge repeated cells: sum, mean or last"],
  kind: ["kind", "kind", "table (a unit per column), matrix (one unit) or implicit"],
  weight: ["weight", "number", "how much the view counts"],
  format: ["format", "format", "csv, parquet, arrow, json, ndjson or xlsx (default: by the extension)"],
  sheet: ["sheet", "sheets", "a workbook's sheet, or several, which each become a view"],
  delimiter: ["delimiter", "text", 'the field separator, or "tab"'],
  decimal: ["decimal", "mark", "the decimal mark: . or ,"],
  dates: ["dates", "order", "the order in dates such as 03/04/2024: dmy, mdy or ymd"],
  encoding: ["encoding", "name", "such as windows-1252 or utf-16le"],
  skip: ["skip", "lines", "non-empty lines above the header"],
  "label-rows": ["labelRows", "lines", "lines of labels, units or types below the header"],
};

export const FILE_OPTIONS = [
  ...new Set([
    ...Object.values(SWITCHES).flatMap(([options]) => Object.keys(options)),
    ...Object.values(SETTINGS).map(([key]) => key),
    ...["eventWeights", "types", "missing"],
  ]),
];

/** A list in a flag is one line of CSV. */
export function splitList(text: string): string[] {
  return Papa.parse<string[]>(text, { delimiter: "," }).data[0] ?? [""];
}

export function joinList(items: readonly string[]): string {
  return Papa.unparse([[...items]]);
}

/** What a flag may call a file. */
export function labelsOf(file: InputFile): string[] {
  return [viewName(file), viewName({ path: file.path }), baseName(file.path), file.path];
}

/** The shortest label that means this file and no other, or its whole stack. */
function labelOf(file: InputFile, files: readonly InputFile[], isStacked?: boolean): string {
  const isOwn = (label: string) => files.every((other) => other === file || !labelsOf(other).includes(label));
  return isStacked ? viewName(file) : (labelsOf(file).find(isOwn) ?? file.path);
}

/** The flags that add these options to one of the `files`, each quoted for the shell. */
export function flagsFor(
  file: InputFile,
  files: readonly InputFile[],
  added: FileOptions,
  isStacked?: boolean,
): string[] {
  const label = labelOf(file, files, isStacked);
  const switches = Object.entries(SWITCHES)
    .filter(([, [options]]) =>
      Object.entries(options).every(([key, value]) => added[key as keyof FileOptions] === value),
    )
    .map(([flag]) => `--${flag} ${quote(label)}`);
  const settings = Object.entries(SETTINGS).flatMap(([flag, [key]]) => {
    const value = key === "sheet" && added.sheet ? [added.sheet] : added[key];
    return value === undefined ? [] : [[flag, Array.isArray(value) ? joinList(value) : String(value)]];
  });
  for (const [column, markers] of markersByColumn(added))
    settings.push(["missing", `${column === "*" ? "" : `${joinList([column])}=`}${joinList(markers)}`]);
  for (const [column, type] of Object.entries(added.types ?? {}))
    settings.push(
      typeof type === "string"
        ? ["type", `${joinList([column])}=${type}`]
        : ["order", `${joinList([column])}=${joinList(type.map(String))}`],
    );
  for (const [kind, weight] of Object.entries(added.eventWeights ?? {})) settings.push(["events", `${kind}=${weight}`]);
  return [...switches, ...settings.map(([flag, text]) => `--${flag} ${quote(`${label}=${text}`)}`)];
}
