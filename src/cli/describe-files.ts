import { quote } from "shlex";
import { cellsIn } from "../data/cells.js";
import { show, showAll } from "../errors.js";
import type { FileLink } from "../files/base/errors.js";
import { isQuantityName } from "../files/base/names.js";
import type { InputFile } from "../files/base/options.js";
import { type FileReport, type ReadFiles, type ReadingHooks, readFilesAs, reportOf } from "../files/read/read.js";
import { earlierVariables } from "../fit/warm-start.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { observationOf } from "../observe/kinds.js";
import { count, digits } from "../words.js";
import { type FileFlags, inputFiles } from "./file-flags.js";
import { inFlags } from "./option-flags.js";
import { remark } from "./output.js";
import { refuseFlags } from "./unused-flags.js";

/** Stored lines are not yet merged into cells, so their `unit` is the line. */
export function describeFile(file: FileReport, unit: "cell" | "line" = "cell"): string {
  const { path, view, layout, kind, rowSet, columnSet, value, rows, columns, cells, categories, unused, notes } = file;
  const size = `${rows.toLocaleString("en-US")} ${rowSet} × ${columnSet ? `${columns.toLocaleString("en-US")} ${columnSet}` : count(columns, "column")}`;
  const values = value ? ` of ${value}` : "";
  const lines = [
    `${path}: ${[layout, ...notes.map(inFlags)].join(", ")}. View ${show(view)} (${kind}): ${size}, ${count(cells, unit)}${values}.`,
  ];
  if (categories.length > 0) lines.push(`  Categories: ${showAll(categories)}.`);
  if (file.content.length > 0) lines.push(`  Content: ${showAll(file.content)}.`);
  for (const [role, label] of Object.entries({ adjust: "Adjusted for", group: "Groups", time: "Time" })) {
    const named = file.design.filter((each) => each.role === role).map(({ column }) => column);
    if (named.length > 0) lines.push(`  ${label}: ${showAll(named)}.`);
  }
  if (unused.length > 0) lines.push(`  Unused columns: ${showAll(unused)}.`);
  return lines.join("\n");
}

export function describeLink({ set, views, counts, common }: FileLink): string {
  return `${views.join(" and ")} have ${count(common, `${set} value`)} in common, of ${counts.map(digits).join(" and ")}.`;
}

export interface Reader extends ReadingHooks {
  /** Opens a path that is not this machine's, and leaves the others. */
  open?(path: string): Promise<InputFile> | undefined;
}

/** Reads and links files, with the types of the model to `start` from if there is one, and says how each was read. */
export async function readAndDescribe(
  paths: readonly string[],
  flags: FileFlags,
  start?: ReadOnlyModel,
  reader: Reader = {},
): Promise<ReadFiles> {
  const known = (view: string) => (start ? earlierVariables(fittedOf(start), view) : []);
  const read = await readFilesAs(await inputFiles(paths, flags, reader.open), known, reader);
  if (!read.files.some((file) => observationOf(file).absentIsZero))
    refuseFlags(flags, ["confidence"], "weighs the cells of implicit views, and there are none (see --implicit)");
  // Fixed ranks use no text unless its type is declared.
  const isFixed = ["shared", "private", "lambda"].some((name) => name in flags) || start?.settings.mode === "fixed";
  for (const file of isFixed ? read.readings.map((reading) => reportOf(reading)) : read.files)
    remark(describeFile(file));
  for (const { file, data, value = "" } of read.readings) {
    const areCounts =
      isQuantityName(value) || (data.values.length > 1 && data.values.every((own) => own === data.values[0]));
    if (value && areCounts && !file.options?.kind && observationOf(data).isMeasured && cellsIn(data) > 1)
      remark(
        `${file.path}: ${show(value)} is fitted as ratings, where an absent pair says nothing. For purchases or clicks, pass --implicit ${quote(data.name)}.`,
      );
    // The fit would say it again, in the library's words.
    data.valueName = undefined;
  }
  const headers = read.readings.flatMap(({ list, file }) =>
    list && !file.origin ? [[list.sheet.names.join(), file.path]] : [],
  );
  const alike = headers.filter(([names]) => names === headers[0][0]);
  if (alike.length > 1)
    remark(
      `${alike.map(([, path]) => path).join(" and ")} have one header, but are fitted as different views. If they are parts of one, see --stack.`,
    );
  for (const link of read.links) remark(describeLink(link));
  return read;
}
