// The flags that say how to read each file. VIEW is a file's name without its extension, or its path.

import type { Command } from "commander";
import Papa from "papaparse";
import { badOption, oneOf } from "../checks.js";
import { PcmfError, show, showAll } from "../errors.js";
import { cleanField } from "../files/csv.js";
import { rolesByName } from "../files/events.js";
import { baseName, type FileOptions, type InputFile, viewName } from "../files/options.js";
import { type FileReport, type ReadFiles, readFilesAs } from "../files/read.js";
import { openSheet, type Sheet } from "../files/sheet.js";
import { headOf } from "../files/text.js";
import { earlierVariables } from "../fit/warm-start.js";
import { DECLARED_TYPES, type DeclaredType } from "../input/classify.js";
import { Model } from "../model/model.js";
import { observationOf } from "../observe/kinds.js";
import { inputFile } from "./disk.js";
import { repeated } from "./flags.js";
import { count, remark } from "./output.js";

/** Flags that take a view, and what they set. */
const SWITCHES: Record<string, [FileOptions, string]> = {
  long: [{ layout: "long" }, "each line is one cell"],
  wide: [{ layout: "wide" }, "an id column, then one column per variable"],
  implicit: [{ kind: "implicit" }, "counts or clicks: an absent cell is a weak zero"],
  transpose: [{ transpose: true }, "samples are in columns"],
  header: [{ header: true }, "the first line names the columns"],
  headerless: [{ header: false }, "the first line is data"],
};

/** Flags that take VIEW=VALUE, or just VALUE for every file. */
const SETTINGS: Record<string, [keyof FileOptions, string, string]> = {
  row: ["row", "column", "the column of row ids, by name or position"],
  column: ["column", "column", "a long file's column of column ids"],
  value: ["value", "column", "a long file's column of values"],
  "cell-weight": ["cellWeight", "column", "a long file's column of weights"],
  time: ["time", "column", "a long file's column of times: recent clicks may count for more"],
  event: ["event", "column", "an event log's column of kinds, such as view and buy"],
  "half-life": ["halfLife", "age", "the age at which an event counts half, such as 30d"],
  ignore: ["ignore", "columns", "columns to leave out"],
  category: ["categories", "columns", "columns to fit as categories"],
  number: ["numbers", "columns", "columns to fit as numbers"],
  "row-set": ["rowSet", "set", "the entity set of the row ids"],
  "column-set": ["columnSet", "set", "the entity set of the column ids"],
  duplicates: ["duplicates", "how", "merge repeated cells: sum, mean or last"],
  kind: ["kind", "kind", "table (a unit per column), matrix (one unit) or implicit"],
  weight: ["weight", "number", "how much the view counts"],
  name: ["name", "name", "the view's name"],
  delimiter: ["delimiter", "text", 'the field separator, or "tab"'],
  decimal: ["decimal", "mark", "the decimal mark: . or ,"],
  dates: ["dates", "order", "the order in dates such as 03/04/2024: dmy, mdy or ymd"],
  encoding: ["encoding", "name", "such as windows-1252 or utf-16le"],
  skip: ["skip", "lines", "non-empty lines above the header"],
};

const COUNT_NAMES = /^(quantity|qty|units|count|plays|clicks|views|purchases|orders|listens)$/i;

export type FileFlags = Record<string, unknown>;

/** Adds all the flags, or only the named ones. */
export function addFileFlags(command: Command, only?: string[]): Command {
  command.optionsGroup("Reading files (repeatable; without view=, a setting holds for every file):");
  const wanted = ([name]: [string, unknown]) => !only || only.includes(name);
  for (const [name, [, help]] of Object.entries(SWITCHES).filter(wanted))
    command.option(`--${name} <view>`, help, repeated);
  for (const [name, [, value, help]] of Object.entries(SETTINGS).filter(wanted))
    command.option(`--${name} <[view=]${value}>`, help, repeated);
  if (wanted(["type", undefined]))
    command
      .option(
        "--type <[view=]columns=type>",
        `the type of columns, or of * for the rest: ${DECLARED_TYPES.join(", ")}`,
        repeated,
      )
      .option(
        "--order <[view=]columns=levels>",
        "make columns ordered, with these levels from the lowest on",
        repeated,
      );
  if (wanted(["events", undefined]))
    command.option(
      "--events <[view=]kind=weight,…>",
      "the weight of each kind of event, such as view=1,cart=3,buy=10",
      repeated,
    );
  return command.optionsGroup("Options:");
}

function given(flags: FileFlags, name: string): string[] {
  return (flags[name.replace(/-(.)/, (_, letter) => letter.toUpperCase())] as string[] | undefined) ?? [];
}

function apply(options: FileOptions, key: keyof FileOptions, text: string): void {
  const list = key === "ignore" || key === "categories" || key === "numbers";
  const plain = key === "delimiter" && (text === "tab" || text === "\\t") ? "\t" : text;
  Object.assign(options, {
    [key]: list
      ? [...(options[key] ?? []), ...text.split(",")]
      : key === "weight" || key === "skip"
        ? Number(text)
        : plain,
  });
}

/** The files whose first lines pass a test. If none does, all are returned, so that reading them says what they lack. */
async function filesWhere<File extends InputFile>(files: File[], passes: (sheet: Sheet) => boolean): Promise<File[]> {
  const passing: File[] = [];
  for (const file of files.length > 1 ? files : [])
    if (passes(await openSheet(file, await headOf(file)))) passing.push(file);
  return passing.length > 0 ? passing : files;
}

/** Whether a file has a column of events or times. */
function isLog(sheet: Sheet): boolean {
  const { event, time } = sheet.file.options ?? {};
  return (event ?? time ?? rolesByName(sheet, [...sheet.names.keys()], true).event) !== undefined;
}

export async function inputFiles(paths: readonly string[], flags: FileFlags): Promise<InputFile[]> {
  const files: (InputFile & { options: FileOptions })[] = [];
  for (const path of paths) files.push({ ...(await inputFile(path)), options: {} });
  const matching = (view: string) =>
    files.filter((file) =>
      [viewName(file), viewName({ path: file.path }), baseName(file.path), file.path].includes(view),
    );
  const named = (flag: string, view: string) => {
    if (matching(view).length > 0) return matching(view);
    throw new PcmfError(
      "unknown-view",
      `--${flag} names ${show(view)}, but the views are ${showAll(files.map(viewName))}.`,
    );
  };
  for (const [name, [key]] of Object.entries(SETTINGS).sort(
    ([a], [b]) => Number(b === "name") - Number(a === "name"),
  )) {
    for (const text of given(flags, name)) {
      const cut = text.indexOf("=");
      // A side table has no events.
      const all = key === "halfLife" && cut <= 0 ? await filesWhere(files, isLog) : files;
      for (const file of cut > 0 ? named(name, text.slice(0, cut)) : all)
        apply(file.options, key, cut > 0 ? text.slice(cut + 1) : text);
    }
  }
  for (const [name, [options]] of Object.entries(SWITCHES)) {
    for (const file of given(flags, name).flatMap((view) => named(name, view))) Object.assign(file.options, options);
  }
  for (const text of given(flags, "events")) {
    const [, view, list] = /^(?:([^=,]+)=(?=[^=,]*=))?(.*)$/s.exec(text) as string[];
    const pairs = list.split(",").map((pair) => pair.split("=").map((own) => own.trim()));
    if (pairs.some((pair) => pair.length !== 2 || !pair[1] || !(Number(pair[1]) >= 0)))
      throw badOption("--events", "KIND=WEIGHT,KIND=WEIGHT,… with weights from 0 up", text);
    for (const { options } of view ? named("events", view) : await filesWhere(files, isLog))
      options.eventWeights = {
        ...options.eventWeights,
        ...Object.fromEntries(pairs.map(([kind, weight]) => [kind, Number(weight)])),
      };
  }
  const declare = async (flag: string, view: string | undefined, columns: string, type: DeclaredType) => {
    for (const column of columns.split(","))
      for (const { options } of view === undefined
        ? await filesWhere(files, ({ names }) => names.includes(column))
        : named(flag, view))
        options.types = { ...options.types, [column]: type };
  };
  for (const text of given(flags, "type")) {
    const [type, columns, ...view] = text.split("=").reverse();
    if (!columns) throw badOption("--type", "COLUMN=TYPE or VIEW=COLUMN=TYPE", text);
    await declare(
      "type",
      view.reverse().join("=") || undefined,
      columns,
      oneOf(`The type of ${show(columns)}`, type, DECLARED_TYPES),
    );
  }
  for (const text of given(flags, "order")) {
    // A level may hold an equals sign, and one that holds a comma is quoted.
    const parts = text.split("=");
    const [view, columns, ...rest] = parts.length > 2 && matching(parts[0]).length > 0 ? parts : [undefined, ...parts];
    if (!columns || rest.length === 0)
      throw badOption("--order", "COLUMN=LEVEL,LEVEL,… or VIEW=COLUMN=LEVEL,LEVEL,…", text);
    const [levels = []] = Papa.parse<string[]>(rest.join("="), { delimiter: "," }).data;
    await declare("order", view, columns, levels.map(cleanField));
  }
  return files;
}

export function describeFile({
  path,
  view,
  layout,
  kind,
  rowSet,
  columnSet,
  value,
  rows,
  columns,
  cells,
  categories,
  unused,
  notes,
}: FileReport): string {
  const size = `${rows.toLocaleString("en-US")} ${rowSet} × ${columnSet ? `${columns.toLocaleString("en-US")} ${columnSet}` : count(columns, "column")}`;
  const values = value ? ` of ${value}` : "";
  const lines = [
    `${path}: ${[layout, ...notes].join(", ")}. View ${show(view)} (${kind}): ${size}, ${count(cells, "cell")}${values}.`,
  ];
  if (categories.length > 0) lines.push(`  Categories: ${showAll(categories)}.`);
  if (unused.length > 0) lines.push(`  Unused columns: ${showAll(unused)}.`);
  return lines.join("\n");
}

/** Reads and links files, with the types of the model to `start` from if there is one, and says how each was read. */
export async function readAndDescribe(paths: readonly string[], flags: FileFlags, start?: Model): Promise<ReadFiles> {
  const known = (view: string) => (start ? earlierVariables(Model.fittedOf(start), view) : []);
  const read = await readFilesAs(await inputFiles(paths, flags), known);
  for (const file of read.files) remark(describeFile(file));
  for (const { file, data, value = "" } of read.readings) {
    const areCounts = COUNT_NAMES.test(value) || data.values.every((own) => own === data.values[0]);
    if (value && areCounts && !file.options?.kind && observationOf(data).isMeasured && data.values.length > 1)
      remark(
        `${file.path}: ${show(value)} is fitted as ratings, where an absent pair says nothing. For purchases or clicks, pass --implicit ${data.name}.`,
      );
  }
  for (const { set, views, counts, common } of read.links) {
    remark(
      `${views[0]} and ${views[1]} have ${count(common, `${set} value`)} in common, of ${counts.map((own) => own.toLocaleString("en-US")).join(" and ")}.`,
    );
  }
  return read;
}
