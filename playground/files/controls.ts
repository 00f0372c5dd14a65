// A control for each option of a file, in plain words.
import { joinList, splitList } from "../../src/files/flags.js";
import { markersByColumn } from "../../src/files/missing.js";
import { type FileOptions, FORMATS } from "../../src/files/options.js";

/** How an option is typed. */
interface Syntax {
  hint: string;
  read(text: string): unknown;
  write(value: never, options: FileOptions): string;
}

export interface Control {
  id: keyof FileOptions;
  label: string;
  /** The command line's names for it. Messages use these. */
  flags: string[];
  /** Choices by their labels, the model's or the files' sets, the other tables, or else a text. */
  input: Record<string, unknown> | "sets" | "views" | Syntax;
}

const items = (text: string) =>
  splitList(text)
    .map((item) => item.trim())
    .filter((item) => item !== "");
const text = (hint: string): Syntax => ({ hint, read: (own) => own, write: String });
const list = (hint: string): Syntax => ({ hint, read: items, write: joinList });

/** A text that is no number goes on as it is, so that the message quotes it. */
const numberOr = (own: string) => (Number.isNaN(Number(own)) ? own : Number(own));
const number = (hint: string): Syntax => ({ hint, read: numberOr, write: String });

const weights: Syntax = {
  hint: "view=1, buy=10",
  read: (own) =>
    Object.fromEntries(
      items(own)
        .map((pair) => pair.split("="))
        .map(([kind, weight]) => [kind.trim(), numberOr(weight || "?")]),
    ),
  write: (value: Record<string, number>) =>
    Object.entries(value)
      .map((pair) => pair.join("="))
      .join(", "),
};

/** Markers for all columns, or `COLUMN=` before those of one, with semicolons between the groups. */
const markers: Syntax = {
  hint: "-999, .",
  read: (own) =>
    Object.fromEntries(
      own.split(";").map((group) => {
        const [, column = "*", rest] = /^(?:(.+)=)?(.*)$/s.exec(group) as string[];
        return [column.trim(), splitList(rest).map((marker) => marker.trim())];
      }),
    ),
  write: (_, options) =>
    markersByColumn(options)
      .map(([column, own]) => (column === "*" ? "" : `${column}=`) + joinList(own))
      .join("; "),
};

const named = (...names: string[]) => Object.fromEntries(names.map((name) => [name, name]));

function control(id: Control["id"], label: string, flags: string, input: Control["input"]): Control {
  return { id, label, flags: flags.split(" "), input };
}

export const CONTROLS: Record<string, Control[]> = {
  "What it holds": [
    control("layout", "Each line is", "long wide", { "one cell": "long", "a row of a table": "wide" }),
    control("kind", "The values are", "kind implicit", {
      "in a unit for each column": "table",
      "in one unit, as ratings are": "matrix",
      "clicks or purchases": "implicit",
    }),
    control("transpose", "Samples are", "transpose", { "in columns": true }),
    control("noId", "Row ids", "no-id", { "none: rows are lines": true }),
    control("missing", "Marks for missing", "missing", markers),
    control("duplicates", "Repeated cells", "duplicates", {
      "add up": "sum",
      average: "mean",
      "keep the last": "last",
    }),
    control("zeros", "Unlisted cells", "zeros", { "are zeros": true }),
    control("row", "Columns that name a row", "row", text("patient,visit")),
    control("keep", "Use only columns", "keep", list("3-7, age:weight, Q*")),
    control("ignore", "Leave out columns", "ignore", list("3-7, age:weight, Q*")),
    control("eventWeights", "Weights of events", "events", weights),
    control("halfLife", "Half-life of events", "half-life", text("30d")),
    control("asOf", "Ages count from", "as-of", text("2024-01-31")),
  ],
  "How it joins the others": [
    control("name", "Name of the view", "name", text("the file's")),
    control("stack", "Files of this view name", "stack", { "are parts of one table": true }),
    control("rowSet", "The rows are", "row-set", "sets"),
    control("columnSet", "The columns are", "column-set", "sets"),
    control("byPosition", "Rows go line by line with", "by-position", "views"),
    control("weight", "Weight of the view", "weight", number("1")),
  ],
  "How it was saved": [
    control("skip", "Lines above the header", "skip", number("automatic")),
    control("header", "The first line", "header headerless", { "names the columns": true, "is data": false }),
    control("labelRows", "Lines of labels below it", "label-rows", number("automatic")),
    control("delimiter", "Fields are separated by", "delimiter", {
      commas: ",",
      semicolons: ";",
      tabs: "\t",
      spaces: " ",
      bars: "|",
    }),
    control("decimal", "Decimal mark", "decimal", { point: ".", comma: "," }),
    control("dates", "Dates", "dates", { "day first": "dmy", "month first": "mdy", "year first": "ymd" }),
    control("encoding", "Encoding", "encoding", text("utf-8")),
    control("sheet", "Sheet of the workbook", "sheet", text("a name or a number")),
    control("format", "Format", "format", named(...FORMATS)),
    control("gzip", "Packing", "gzip", { gzip: true }),
  ],
};

/** These are set above each column of the preview. */
export const PREVIEW_FLAGS = ["column", "value", "cell-weight", "time", "event", "category", "number", "type", "order"];

export function isSyntax(input: Control["input"]): input is Syntax {
  return typeof input === "object" && typeof input.read === "function";
}
