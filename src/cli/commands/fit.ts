import type { Command } from "commander";
import { PcmfError, showAll } from "../../errors.js";
import type { ReadFiles } from "../../files/read/read.js";
import type { ReadOnlyModel } from "../../model/model.js";
import { observationOf } from "../../observe/kinds.js";
import { count } from "../../words.js";
import { addFileFlags, type FileFlags } from "../file-flags.js";
import { fitFiles } from "../fit-files.js";
import { addFitFlags, type FitFlags } from "../fit-flags.js";
import { command, JSON_FLAG } from "../flags.js";
import { report } from "../output.js";
import { isSavedOver, openModel, saveModel } from "../saved-model.js";
import { holdsFile } from "../standard-output.js";
import { SPARK_FLAG } from "../stores.js";
import { checkOutput } from "../write-files.js";
import { describeFit, summaryOf } from "./info.js";

type Flags = FitFlags & FileFlags & { output: string; cells?: boolean; spark?: string; json?: boolean };

/** Refuses to replace a model by a fit of files that lack most of its ids, as a file of only the newest cells does. */
function checkKeepsIds(start: ReadOnlyModel, read: ReadFiles, flags: Flags): void {
  const lacking = start.views.map(({ name }) => name).filter((name) => !Object.hasOwn(read.views, name));
  if (lacking.length > 0)
    throw new PcmfError(
      "bad-option",
      `${flags.output} has ${showAll(lacking)}, but the files give ${showAll(Object.keys(read.views))}. To add these cells to the model, use pcmf update. To fit it again, give all its cells, and name their views with --name.`,
    );
  // A table's columns are no ids, and levels may come and go.
  const sets = start.views.flatMap((view) => [
    view.rowSet,
    ...(observationOf(view).hasVariables ? [] : [view.columnSet]),
  ]);
  for (const set of new Set(sets)) {
    const given = start.views.flatMap(({ name, rowSet, columnSet }) => {
      const data = read.readings.find((own) => own.data.name === name)?.data;
      return [rowSet === set ? data?.rowIds : [], columnSet === set ? data?.columnIds : []];
    });
    const [had, kept] = [
      start.ids(set).length,
      new Set(given.flatMap((ids = []) => ids.filter((id) => start.has(set, id)).map(String))).size,
    ];
    if (2 * kept >= had) continue;
    const problem = `${flags.output} would keep only ${kept} of its ${count(had, `${set} value`)}, since a warm start holds only the cells that it is given.`;
    throw new PcmfError(
      "bad-option",
      `${problem} To add these cells to the model, use pcmf update. To replace it, save under another name.`,
    );
  }
}

async function runFit(paths: string[], flags: Flags): Promise<void> {
  await checkOutput(flags.output, paths);
  const origin = flags.start === undefined ? undefined : await openModel(flags.start);
  const { model, files, links } = await fitFiles({
    paths,
    flags,
    start: origin?.model,
    async accept(read) {
      if (origin && (await isSavedOver(origin, flags.output))) checkKeepsIds(origin.model, read, flags);
    },
    save: (content) => saveModel(flags.output, content, origin),
  });
  await report(flags, { output: flags.output, ...summaryOf(model), files, links }, () => [
    ...describeFit(model),
    ...(holdsFile() ? [] : [`Saved ${flags.output}.`]),
  ]);
}

export function addFitCommand(program: Command): void {
  const fit = command(
    program,
    "fit <files...>",
    "fit linked files and save the model",
    "fit ratings.csv movies.csv -o shop.pcmf",
  )
    .requiredOption("-o, --output <model>", "where to save the model, or - for standard output")
    .option("--no-cells", "leave the cells of ratings and clicks out of the model, as a fit in blocks always does")
    .option(...SPARK_FLAG)
    .option(...JSON_FLAG);
  addFileFlags(addFitFlags(fit)).action(runFit);
}
