import type { Command } from "commander";
import { show } from "../../errors.js";
import type { InspectedColumn, Role } from "../../files/read/inspect.js";
import { inspectFiles } from "../../files/read/inspect.js";
import { count } from "../../words.js";
import { describeError } from "../describe-error.js";
import { describeFile, describeLink } from "../describe-files.js";
import type { FileFlags } from "../file-flags.js";
import { addFileFlags, inputFiles } from "../file-flags.js";
import { command, JSON_FLAG } from "../flags.js";
import { flagsFor } from "../option-flags.js";
import { aligned, report } from "../output.js";

/** A table of more columns shows only these, and any others that are no plain variables. */
const SHOWN_COLUMNS = 40;

const ROLE_NAMES: Record<Role, string> = {
  row: "row ids",
  column: "column ids",
  value: "value",
  cellWeight: "cell weight",
  time: "time",
  event: "event",
  view: "view",
  variable: "variable",
  unused: "unused",
};

function describeColumns(columns: InspectedColumn[]): string[] {
  const shown = columns
    .filter(({ role = "variable" }, n) => n < SHOWN_COLUMNS || role !== "variable")
    .slice(0, 2 * SHOWN_COLUMNS);
  if (shown.length === 0) return [];
  const rows = shown.map(({ name, role, type, gaps }) => [name, role ? ROLE_NAMES[role] : "-", type, gaps]);
  const examples = [
    "values",
    ...shown.map((column) =>
      column.examples.map((text) => show(text.length > 24 ? `${text.slice(0, 21)}...` : text)).join(", "),
    ),
  ];
  const table = aligned([["column", "role", "type", "gaps"], ...rows], 3).map((line, n) => `  ${line}  ${examples[n]}`);
  return columns.length > shown.length
    ? [...table, `  and ${count(columns.length - shown.length, "more column")}, which --json lists`]
    : table;
}

async function runInspect(paths: string[], flags: FileFlags & { json?: boolean }): Promise<void> {
  const given = await inputFiles(paths, flags);
  const inspection = await inspectFiles(given);
  const files = inspection.files.map(({ file, error, ...inspected }) => {
    const stated = given.find(({ path, options }) => path === file.path && options?.sheet === file.options?.sheet);
    const { name, stack, format, sheet, ...options } = inspected.options ?? {};
    const stating = inspected.options && flagsFor(stated ?? file, given, options, !stated).join(" ");
    return { ...inspected, flags: stating, error: error && describeError(error, false) };
  });
  const { links } = inspection;
  const error = inspection.error && describeError(inspection.error, false);
  await report(flags, { files, links, error }, () => [
    ...files.flatMap((file) => [
      file.report ? describeFile(file.report).split("\n")[0] : `${file.path}: ${count(file.lines, "line")}.`,
      ...describeColumns(file.columns),
      file.error ? `  It cannot be fitted as it is: ${file.error}` : `  To state this reading: ${file.flags}`,
      "",
    ]),
    ...links.map(describeLink),
    ...(error ? [`They cannot be fitted together as they are: ${error}`] : []),
  ]);
}

export function addInspectCommand(program: Command): void {
  const inspect = command(
    program,
    "inspect <files...>",
    "show how files are read and linked, without a fit",
    "inspect orders.csv products.csv",
  );
  addFileFlags(inspect.option(...JSON_FLAG)).action(runInspect);
}
