import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Command, Option } from "commander";
import { badOption, fraction, wholeNumber } from "../../checks.js";
import type { ViewData } from "../../data/view.js";
import { badInput, PcmfError } from "../../errors.js";
import { FileError } from "../../files/base/errors.js";
import type { FileFormat } from "../../files/base/options.js";
import { FORMATS } from "../../files/base/options.js";
import type { ReadFiles } from "../../files/read/read.js";
import { proposeAsTable } from "../../files/views/long-faults.js";
import type { WriteOptions } from "../../files/write/write-filled.js";
import { encodeFilled, outputFormatOf, outputName, tableFiles } from "../../files/write/write-filled.js";
import { LIMITS } from "../../limits.js";
import { formulasOf } from "../../model/draw/formula.js";
import { shiftsOf } from "../../model/draw/shift.js";
import { checkFillSize } from "../../model/fill.js";
import type { ReadOnlyModel } from "../../model/model.js";
import { fittedOf } from "../../model/model.js";
import { DrawTally } from "../../report/draws.js";
import { readAndDescribe } from "../describe-files.js";
import { describeDraws } from "../describe-gaps.js";
import { onDisk } from "../disk.js";
import { addFileFlags, type FileFlags } from "../file-flags.js";
import { addFitFlags, type FitFlags, fitWithFlags } from "../fit-flags.js";
import { command, JSON_FLAG, number, ROUND_FLAG, repeated, TYPICAL_FLAG, VERBATIM_FLAG } from "../flags.js";
import { remark, report } from "../output.js";
import { loadModel } from "../saved-model.js";
import { isStandardOutput } from "../standard-output.js";
import { refuseFlags } from "../unused-flags.js";
import { checkOutput, writeFiles } from "../write-files.js";
import { describeFit, summaryOf } from "./info.js";

type Flags = FitFlags &
  FileFlags &
  Omit<WriteOptions, "shift" | "format"> & {
    output: string;
    shift?: string[];
    outputFormat?: FileFormat;
    json?: boolean;
  };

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

function shiftsIn(texts: string[]): Record<string, number> {
  return Object.fromEntries(
    texts.map((text) => {
      const [, column, amount] = /^(.+)=\s*(\S+)$/s.exec(text) ?? [];
      if (!Number.isFinite(Number(amount))) throw badOption("--shift", "COLUMN=AMOUNT", text);
      return [column, Number(amount)];
    }),
  );
}

/** The flags that ask for more than one filled table. */
function extraFlag(flags: Flags): string | undefined {
  return (["interval", "probabilities", "draws"] as const).find((name) => flags[name] !== undefined);
}

function checkedOptions(flags: Flags): WriteOptions {
  const { interval, typical, round, probabilities, draws, terms, oneFile, verbatim, outputFormat: format } = flags;
  if (interval !== undefined) fraction("--interval", interval);
  if (draws === undefined) refuseFlags(flags, ["terms", "shift", "one-file"], "is for --draws, which is not given");
  else wholeNumber("--draws", draws, 1, LIMITS.draws);
  const extra = extraFlag(flags);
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
  const shift = flags.shift && shiftsIn(flags.shift);
  return { interval, typical, round, probabilities, draws, terms, shift, oneFile, verbatim, format };
}

/** Refuses what could not be written, before the fit. Returns whether the one file goes to standard output. */
async function prepareOutput(read: ReadFiles, paths: string[], flags: Flags): Promise<boolean> {
  const { output, outputFormat: format, oneFile } = flags;
  const names = oneFile
    ? [`draws.${format ?? "csv"}`]
    : tableFiles(read).map((file) => outputName(read, file, outputFormatOf(file, format)));
  if (new Set(names).size < names.length)
    throw badInput("Two tables have the same file name, so one would overwrite the other. Rename one.");
  const piped = await onDisk("write", output, async () => isStandardOutput(output));
  const sets = new Set(read.readings.flatMap(({ table, data }) => (table ? data.rowSet : [])));
  if (piped && (oneFile ? sets.size > 1 : names.length > 1 || extraFlag(flags)))
    throw new PcmfError(
      "bad-option",
      "Standard output can take only one table, without bounds or probabilities, or its draws with --one-file. Give -o a folder.",
    );
  for (const path of piped ? [output] : names.map((name) => join(output, name))) {
    if (!piped) await onDisk("create", dirname(path), () => mkdir(dirname(path), { recursive: true }));
    await checkOutput(path, paths);
  }
  return piped;
}

function hasGaps(read: ReadFiles, model: ReadOnlyModel, { draws }: WriteOptions): boolean {
  return read.readings.some(({ table, data }) => {
    const view = table && model.views.find(({ name }) => name === data.name);
    const hasLowReadings = data.variables.some(
      ({ censored, detectionLimit }) => censored?.length && (draws || detectionLimit !== undefined),
    );
    return view && (hasLowReadings || view.cells < view.rows * view.columns);
  });
}

async function runFill(paths: string[], flags: Flags): Promise<void> {
  const options = checkedOptions(flags);
  const start = flags.start === undefined ? undefined : await loadModel(flags.start);
  const read = await readAndDescribe(paths, flags, start, { check: checkHasTable });
  const views = read.readings.map(({ data }) => data);
  formulasOf(views, options.terms);
  shiftsOf(views, options.shift);
  await checkFillSizes(read, options.format);
  const piped = await prepareOutput(read, paths, flags);
  for (const { path, layout } of read.files)
    if (layout !== "wide") remark(`${path} informs the fit but is not written, since it is no wide table.`);
  const model = await fitWithFlags(read.views, flags, start);
  const tally = new DrawTally();
  const encoded = await encodeFilled(read, model, { ...options, onDraw: (view, drawn) => tally.add(view, drawn) });
  const filled = encoded.map((file) => ({
    ...file,
    path: piped ? flags.output : join(flags.output, file.name),
    content: file.bytes,
  }));
  if (!hasGaps(read, model, options)) remark("Nothing was filled, since no table has a gap.");
  if (options.probabilities && !filled.some(({ name }) => name.includes(".probabilities")))
    remark("No probabilities were written, since no column has levels. Declare those that do with --type.");
  for (const { path } of filled) await checkOutput(path, paths);
  for (const file of filled) if (file.remark) remark(`${file.path} ${file.remark}.`);
  await writeFiles(filled);
  const written = filled.map(({ path }) => path);
  const draws = options.draws === undefined ? undefined : tally.compare(fittedOf(model));
  await report(flags, { written, ...summaryOf(model), draws, files: read.files, links: read.links }, () => [
    ...describeFit(model),
    ...describeDraws(draws ?? []),
    ...(piped ? [] : written.map((path) => `Wrote ${path}.`)),
  ]);
}

export function addFillCommand(program: Command): void {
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
    .option("--one-file", "write the tables joined and all their draws as draws.csv, with .imp and .id as in mice")
    .option("--terms <formula>", 'terms that draws must keep, such as "y ~ age + arm * dose" (repeatable)', repeated)
    .option(
      "--shift <column=amount>",
      "add this to a column's draws, for a sensitivity analysis (repeatable)",
      repeated,
    )
    .addOption(
      new Option("--output-format <format>", "default: each table's own, and csv for a workbook").choices(FORMATS),
    )
    .option(...TYPICAL_FLAG)
    .option(...ROUND_FLAG)
    .option(...VERBATIM_FLAG)
    .option(...JSON_FLAG);
  addFileFlags(addFitFlags(fill)).action(runFill);
}
