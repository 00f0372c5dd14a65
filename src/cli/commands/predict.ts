import type { Command } from "commander";
import { range } from "../../arrays.js";
import { show, showAll } from "../../errors.js";
import { findKey } from "../../files/base/columns.js";
import { fileError } from "../../files/base/errors.js";
import { FORM_OPTIONS } from "../../files/base/options.js";
import { keyOf } from "../../files/layout/row-ids.js";
import { advised } from "../../files/read/advise.js";
import { modelVariables, viewFor } from "../../files/read/for-model.js";
import { idColumns } from "../../files/read/id-columns.js";
import { openFile } from "../../files/sheets/open.js";
import { formatNumber } from "../../files/text/numbers.js";
import { idsAsKept } from "../../files/views/kept-reading.js";
import { keyName } from "../../files/views/reading.js";
import { unknownColumn } from "../../model/columns.js";
import { findView } from "../../model/lookup.js";
import { fittedOf } from "../../model/model.js";
import type { EstimateOptions } from "../../model/present.js";
import { observationOf } from "../../observe/kinds.js";
import { codecOf } from "../../observe/variables.js";
import { count } from "../../words.js";
import { addFileFlags, type FileFlags, FORM_FLAGS, fileFlagsBut, inputFiles, SETTLED_FLAGS } from "../file-flags.js";
import { command, number, OUTPUT_FILE_FLAG, ROUND_FLAG, repeated, TYPICAL_FLAG, VERBATIM_FLAG } from "../flags.js";
import { modelId } from "../lookup-files.js";
import { foldInFiles } from "../model-files.js";
import { remark } from "../output.js";
import { type RecordFlags, recordWriter } from "../record-writer.js";
import { loadModel } from "../saved-model.js";
import { refuseFlags } from "../unused-flags.js";

type Flags = FileFlags & EstimateOptions & RecordFlags & { view?: string; new?: string[]; set?: string };

/** The list of cells to predict has only ids. */
const NEW_FILE_FLAGS = ["set", ...fileFlagsBut([...FORM_FLAGS, "long", "name", "row", "column", "ignore"])];

async function runPredict(modelPath: string, path: string, flags: Flags): Promise<void> {
  if (!flags.new) refuseFlags(flags, NEW_FILE_FLAGS, "is for the files of --new, and none is given");
  const model = await loadModel(modelPath);
  const [file, ...newFiles] = await inputFiles([path, ...(flags.new ?? [])], flags);
  const folded = newFiles.length > 0 ? await foldInFiles(model, newFiles, flags.set) : undefined;
  const writer = await recordWriter(flags, [modelPath, path, ...(flags.new ?? [])]);
  const opened = await advised([file], ([own]) => openFile(own), FORM_OPTIONS);
  if (!opened) throw fileError(file, undefined, "expected two columns of ids, but this is Matrix Market.");
  const view = viewFor(model, opened, flags.view);
  const sheet = {
    ...opened,
    file: { ...file, options: idsAsKept(opened, findView(fittedOf(model), view.name).reading) },
  };
  const [columns, sets, { interval, typical, round }] = [
    idColumns(sheet, model, view),
    [view.rowSet, view.columnSet],
    flags,
  ];
  const keys = [findKey(sheet) ?? [columns[0]], [columns[1]]];
  const inOrder = <T>(pair: T[]) => (columns[0] < columns[1] ? pair : [pair[1], pair[0]]);
  const header = [
    [
      ...inOrder(keys.map((key, side) => keyName(sheet, key) ?? sets[side])),
      "prediction",
      ...(interval === undefined ? [] : ["lower", "upper"]),
    ],
  ];
  let [total, unseen, blanks] = [0, 0, 0];
  // Nothing can be said of a table's column that has no cells, not even its unit.
  const needsColumn = observationOf(view).hasVariables;
  const dates = new Map(
    modelVariables(model, view.name)
      .filter(({ type }) => type === "date")
      .map((variable) => [String(variable.id), codecOf(variable)]),
  );
  const unknownColumns = new Set<string>();
  for await (const { records, lines } of sheet.batches()) {
    const pairs = records.map((fields) => keys.map((key) => keyOf(fields, key)));
    const blank = pairs.findIndex((ids) => ids.includes(""));
    if (blank >= 0) throw fileError(file, lines[blank], "an id is empty. Give the cell both ids, or remove the line.");
    const out: string[][] = [];
    // An interval takes a solve per row, so a row's cells are taken together.
    const order =
      interval === undefined
        ? pairs.keys()
        : range(pairs.length).sort((a, b) => (pairs[a][0] < pairs[b][0] ? -1 : Number(pairs[a][0] > pairs[b][0])));
    for (const index of order) {
      const [row, column] = pairs[index].map(
        (id, side) => (folded?.set === sets[side] && folded.entities.get(id)) || modelId(model, sets[side], id),
      );
      const { value, lower, upper, isBlank, unseenRow, unseenColumn } = model.estimate(view.name, row, column, {
        interval,
        typical,
        round,
      });
      const isEmpty = needsColumn && unseenColumn;
      const bounds = [lower, upper].map((own) =>
        own === undefined ? own : (dates.get(pairs[index][1])?.decode([own]) ?? own),
      );
      const results = (interval === undefined ? [value] : [value, ...bounds]).map((own) =>
        isEmpty || isBlank ? "" : (own ?? ""),
      );
      out[index] = [
        ...inOrder(pairs[index]),
        ...results.map((result) => (typeof result === "number" ? formatNumber(result) : result)),
      ];
      if (isEmpty) unknownColumns.add(pairs[index][1]);
      else if (isBlank) blanks++;
      else {
        total++;
        unseen += Number(unseenRow || unseenColumn);
      }
    }
    if (out.length > 0) await writer.write([...header.splice(0), ...out]);
  }
  await writer.write(header);
  await writer.end();
  remark(
    `Predicted ${count(total, "cell")} of view ${show(view.name)}.${unseen > 0 ? ` ${count(unseen, "cell")} had an unseen id, and got the mean plus what is known of the other id.` : ""}`,
  );
  if (blanks > 0) remark(`A rule leaves ${count(blanks, "cell")} blank. pcmf info lists the rules.`);
  if (unknownColumns.size === 0) return;
  const [first] = unknownColumns;
  const { message } = unknownColumn(findView(fittedOf(model), view.name), first);
  remark(`The predictions for ${showAll([...unknownColumns])} are empty: no such column was fitted. ${message}`);
}

export function addPredictCommand(program: Command): void {
  const predict = command(
    program,
    "predict <model> <cells.csv>",
    "predict the cells that a file lists, as CSV",
    "predict shop.pcmf wanted.csv --interval 0.9",
  )
    .option("--view <name>", "the view (default: the one that the header's id names pick)")
    .option("--interval <level>", "add lower and upper columns for this coverage, such as 0.9", number)
    .option(...TYPICAL_FLAG)
    .option(...ROUND_FLAG)
    .option("--new <file>", "fold in the entities of this file first (repeatable)", repeated)
    .option("--set <name>", "the set of the new entities (default: the first new file's rows)")
    .option(...OUTPUT_FILE_FLAG)
    .option(...VERBATIM_FLAG);
  addFileFlags(predict, SETTLED_FLAGS).action(runPredict);
}
