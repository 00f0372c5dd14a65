import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Command, Option } from "commander";
import { fraction, wholeNumber } from "../../checks.js";
import type { ViewData } from "../../data/view.js";
import { badInput, PcmfError, showAll } from "../../errors.js";
import { FileError } from "../../files/base/errors.js";
import type { FileFormat } from "../../files/base/options.js";
import { FORMATS } from "../../files/base/options.js";
import type { ReadFiles } from "../../files/read/read.js";
import { proposeAsTable } from "../../files/views/long-faults.js";
import { encodeFilled, outputFormatOf, outputName, tableFiles } from "../../files/write/write-filled.js";
import { LIMITS } from "../../limits.js";
import { checkFillSize, type FillOptions } from "../../model/fill.js";
import type { ReadOnlyModel } from "../../model/model.js";
import { observationOf } from "../../observe/kinds.js";
import { count } from "../../words.js";
import { readAndDescribe } from "../describe-files.js";
import { onDisk } from "../disk.js";
import { addFileFlags, type FileFlags } from "../file-flags.js";
import { fitFiles } from "../fit-files.js";
import { addFitFlags, type FitFlags, fitWithFlags } from "../fit-flags.js";
import { command, JSON_FLAG, number, ROUND_FLAG, TYPICAL_FLAG, VERBATIM_FLAG } from "../flags.js";
import { remark, report } from "../output.js";
import { isSavedOver, loadModel, openModel, saveModel } from "../saved-model.js";
import { holdsFile, isStandardOutput } from "../standard-output.js";
import { SPARK_FLAG } from "../stores.js";
import { checkOutput, writeFiles } from "../write-files.js";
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

function checkHasTable({ readings }: ReadFiles): void {
  if (readings.some(({ table }) => table)) return;
  const problem =
    "None of the files is a wide table, so there is nothing to fill. For a long file, use pcmf fit and pcmf predict.";
  const [{ list }] = readings;
  const error = new FileError("bad-input", problem);
  throw list ? proposeAsTable(error, list.sheet, list.layout) : error;
}

/** A filled table has a row for every id of its set, in whichever file. */
async function checkFillSizes({ readings, files }: ReadFiles, format?: FileFormat): Promise<void> {
  const all = readings.map(({ data }) => data);
  const heights = new Map<string, number>();
  for (const [index, { name, rowSet }] of all.entries()) {
    if (!readings[index].table) continue;
    const idsOf = (view: ViewData) => [
      view.rowSet === rowSet ? view.rowIds : [],
      view.columnSet === rowSet ? view.columnIds : [],
    ];
    const height = heights.get(rowSet) ?? new Set(all.flatMap(idsOf).flat().map(String)).size;
    heights.set(rowSet, height);
    checkFillSize(name, height * files[index].columns);
    if (format !== "xlsx") continue;
    const sizes = [height + 1, files[index].columns + 1] as [number, number];
    if (readings[index].file.options?.transpose) sizes.reverse();
    (await import("../../files/formats/excel.js")).checkSheetSize(...sizes);
  }
}

async function runFill(
  paths: string[],
  flags: Flags & FillOptions & { draws?: number; verbatim?: boolean; outputFormat?: FileFormat },
): Promise<void> {
  const { interval, typical, round, probabilities, draws, verbatim, outputFormat: format } = flags;
  if (interval !== undefined) fraction("--interval", interval);
  if (draws !== undefined) wholeNumber("--draws", draws, 1, LIMITS.draws);
  const extra = (["interval", "probabilities", "draws"] as const).find((name) => flags[name] !== undefined);
  if (draws !== undefined && (extra !== "draws" || typical))
    throw new PcmfError(
      "bad-option",
      "--draws takes none of --interval, --probabilities and --typical. Run fill once more for those.",
    );
  if (extra && (flags.shared ?? flags.private ?? flags.lambda) !== undefined)
    throw new PcmfError(
      "bad-option",
      `--${extra} needs the noise that an automatic fit learns. Leave out the ranks and --lambda.`,
    );
  const start = flags.start === undefined ? undefined : await loadModel(flags.start);
  const read = await readAndDescribe(paths, flags, start, { check: checkHasTable });
  await checkFillSizes(read, format);
  const names = tableFiles(read).map((file) => outputName(read, file, outputFormatOf(file, format)));
  if (new Set(names).size < names.length)
    throw badInput("Two tables have the same file name, so one would overwrite the other. Rename one.");
  const piped = await onDisk("write", flags.output, async () => isStandardOutput(flags.output));
  if (piped && (names.length > 1 || extra))
    throw new PcmfError(
      "bad-option",
      "Standard output can take only one table, without bounds, probabilities or draws. Give -o a folder.",
    );
  const pathOf = (name: string) => (piped ? flags.output : join(flags.output, name));
  for (const path of names.map(pathOf)) {
    if (!piped) await onDisk("create", dirname(path), () => mkdir(dirname(path), { recursive: true }));
    await checkOutput(path, paths);
  }
  for (const { path, layout } of read.files)
    if (layout !== "wide") remark(`${path} informs the fit but is not written, since it is no wide table.`);
  const model = await fitWithFlags(read.views, flags, start);
  const encoded = await encodeFilled(read, model, { interval, typical, round, probabilities, draws, verbatim, format });
  const filled = encoded.map((file) => ({ ...file, path: pathOf(file.name), content: file.bytes }));
  const tables = model.views.filter(({ name }) => filled.some(({ view }) => view === name));
  if (tables.every(({ rows, columns, cells }) => cells === rows * columns))
    remark("Nothing was filled, since no table has a gap.");
  if (probabilities && !filled.some(({ name }) => name.includes(".probabilities")))
    remark("No probabilities were written, since no column has levels. Declare those that do with --type.");
  for (const { path } of filled) await checkOutput(path, paths);
  for (const own of filled) if (own.remark) remark(`${own.path} ${own.remark}.`);
  await writeFiles(filled);
  const written = filled.map(({ path }) => path);
  await report(flags, { written, ...summaryOf(model), files: read.files, links: read.links }, () => [
    ...describeFit(model),
    ...(piped ? [] : written.map((path) => `Wrote ${path}.`)),
  ]);
}

export function addFitCommands(program: Command): void {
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
  const fill = command(
    program,
    "fill <files...>",
    "fit linked files and write each wide table with its gaps filled",
    "fill genes.csv lipids.csv -o filled --interval 0.9",
  )
    .requiredOption("-o, --output <folder>", "where to write the tables, or - for one table on standard output")
    .option("--interval <level>", "also write NAME.lower and NAME.upper, with bounds for this coverage", number)
    .option("--probabilities", "also write NAME.probabilities, with those of each level of each gap")
    .option("--draws <count>", "for multiple imputation: write NAME.1 and on, each filled with random draws", number)
    .addOption(
      new Option("--output-format <format>", "default: each table's own, and csv for a workbook").choices(FORMATS),
    )
    .option(...TYPICAL_FLAG)
    .option(...ROUND_FLAG)
    .option(...VERBATIM_FLAG)
    .option(...JSON_FLAG);
  addFileFlags(addFitFlags(fill)).action(runFill);
}
