import { mkdir } from "node:fs/promises";
import { dirname, join } from "node:path";
import { type Command, Option } from "commander";
import { badOption, fraction, wholeNumber } from "../../checks.js";
import type { ViewData } from "../../data/view.js";
import { badInput, PcmfError } from "../../errors.js";
import { FileError } from "../../files/base/errors.js";
import type { FileFormat } from "../../files/base/options.js";
import { FORMATS } from "../../files/base/options.js";
import { readCohort } from "../../files/read/cohort.js";
import type { ReadFiles } from "../../files/read/read.js";
import { reportOf } from "../../files/read/read.js";
import { proposeAsTable } from "../../files/views/long-faults.js";
import type { WriteOptions } from "../../files/write/write-filled.js";
import { encodeFilled, outputFormatOf, outputName, tableFiles } from "../../files/write/write-filled.js";
import { LIMITS } from "../../limits.js";
import { formulasOf } from "../../model/draw/formula.js";
import { shiftsOf } from "../../model/draw/shift.js";
import { checkFillSize } from "../../model/fill.js";
import type { ReadOnlyModel } from "../../model/model.js";
import { fittedOf } from "../../model/model.js";
import type { NamedVariables } from "../../model/table-columns.js";
import { namedVariablesOf } from "../../model/table-columns.js";
import { noEffectsError } from "../../model/without-effects.js";
import { DrawTally } from "../../report/draws.js";
import type { Cohort } from "../../update/cohort.js";
import { count, listed } from "../../words.js";
import { describeFile, readAndDescribe } from "../describe-files.js";
import { describeDraws } from "../describe-gaps.js";
import { onDisk } from "../disk.js";
import { addFileFlags, type FileFlags, inputFiles, SETTLED_FLAGS } from "../file-flags.js";
import { addFitFlags, FIT_FLAGS, type FitFlags, fitWithFlags } from "../fit-flags.js";
import { command, JSON_FLAG, number, ROUND_FLAG, repeated, TYPICAL_FLAG, VERBATIM_FLAG } from "../flags.js";
import { inFlags } from "../option-flags.js";
import { remark, report } from "../output.js";
import { isModelFile, loadModel } from "../saved-model.js";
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
async function checkFillSizes({ readings }: ReadFiles, format?: FileFormat): Promise<void> {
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
    const { columns } = reportOf(readings[index]);
    checkFillSize(name, height * columns);
    if (format !== "xlsx") continue;
    const sizes = [height + 1, columns + 1] as [number, number];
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
  return (["interval", "probabilities", "removeEffects", "draws"] as const).find((name) => flags[name] !== undefined);
}

function checkedOptions(flags: Flags): WriteOptions {
  const {
    interval,
    typical,
    round,
    probabilities,
    removeEffects,
    draws,
    terms,
    oneFile,
    verbatim,
    outputFormat: format,
  } = flags;
  if (interval !== undefined) fraction("--interval", interval);
  if (draws === undefined) refuseFlags(flags, ["terms", "shift", "one-file"], "is for --draws, which is not given");
  else wholeNumber("--draws", draws, 1, LIMITS.draws);
  const extra = extraFlag(flags);
  if (draws !== undefined && (extra !== "draws" || typical))
    throw new PcmfError(
      "bad-option",
      "--draws takes none of --interval, --probabilities, --remove-effects and --typical. Run fill once more for those.",
    );
  if (extra && extra !== "removeEffects" && (flags.shared ?? flags.private ?? flags.lambda) !== undefined)
    throw new PcmfError(
      "bad-option",
      `--${extra} needs the noise that an automatic fit learns. Leave out the ranks and --lambda.`,
    );
  const shift = flags.shift && shiftsIn(flags.shift);
  return { interval, typical, round, probabilities, removeEffects, draws, terms, shift, oneFile, verbatim, format };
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

function hasGaps({ readings }: ReadFiles, model: ReadOnlyModel, { draws }: WriteOptions): boolean {
  return readings.some(({ table, data }) => {
    const view = table && model.views.find(({ name }) => name === data.name);
    const hasLowReadings = data.variables.some(
      ({ censored, detectionLimit }) => censored?.length && (draws || detectionLimit !== undefined),
    );
    return view && (hasLowReadings || view.cells < view.rows * view.columns);
  });
}

/** What has been read, and how to get what fills it once the output is known to be writable. */
interface Job {
  read: ReadFiles;
  tables: NamedVariables[];
  run(): Promise<{ source: ReadOnlyModel | Cohort; model: ReadOnlyModel; result: object; lines: string[] }>;
}

async function fitting(paths: string[], flags: Flags, options: WriteOptions): Promise<Job> {
  const start = flags.start === undefined ? undefined : await loadModel(flags.start);
  const read = await readAndDescribe(paths, flags, start, { check: checkHasTable });
  const tables = read.readings.map(({ data }) => data);
  if (options.removeEffects && !tables.some(({ design }) => design?.some(({ role }) => role === "adjust")))
    throw noEffectsError();
  const run = async () => {
    const model = await fitWithFlags(read.views, flags, start);
    if (!hasGaps(read, model, options) && !options.removeEffects)
      remark("Nothing was filled, since no table has a gap.");
    return { source: model, model, result: summaryOf(model), lines: describeFit(model) };
  };
  return { read, tables, run };
}

async function fromModel([path, ...paths]: string[], flags: Flags): Promise<Job> {
  const fitFlags = { ...flags, offsets: flags.offsets ? undefined : false };
  refuseFlags(fitFlags, [...FIT_FLAGS, ...SETTLED_FLAGS], `is for a fit, and ${path} has been fitted`);
  if (paths.length === 0) throw new PcmfError("bad-option", `Give the files of the new rows after ${path}.`);
  const model = await loadModel(path);
  const { cohort, ...read } = await readCohort(model, await inputFiles(paths, flags));
  if (cohort.tables.length === 0)
    throw new PcmfError(
      "bad-option",
      `${path} has no table of these rows, so there is nothing to fill. Use pcmf predict.`,
    );
  const { remarks } = cohort;
  for (const text of [...read.files.map((file) => describeFile(file)), ...remarks.map(inFlags)]) remark(text);
  const sets = [...new Set(model.views.filter(({ name }) => cohort.tables.includes(name)).map(({ rowSet }) => rowSet))];
  const lacking = cohort.tables.filter((name) => !(name in read.views));
  const lines = [
    `Filled ${listed(sets.map((set) => count(cohort.ids(set).length, "new row")))} from ${path}, which learned nothing from them.`,
    ...(lacking.length > 0
      ? [`They lack ${listed(lacking)}, which ${lacking.length > 1 ? "were" : "was"} predicted whole.`]
      : []),
  ];
  const result = { remarks, unlike: Object.fromEntries(sets.map((set) => [set, cohort.unlike(set)])) };
  return {
    read,
    tables: namedVariablesOf(fittedOf(model)),
    run: async () => ({ source: cohort, model: cohort.model, result, lines }),
  };
}

async function runFill(paths: string[], flags: Flags): Promise<void> {
  const options = checkedOptions(flags);
  const { read, tables, run } = await ((await isModelFile(paths[0]))
    ? fromModel(paths, flags)
    : fitting(paths, flags, options));
  formulasOf(tables, options.terms);
  shiftsOf(tables, options.shift);
  await checkFillSizes(read, options.format);
  const piped = await prepareOutput(read, paths, flags);
  for (const { path, layout } of read.files)
    if (layout !== "wide") remark(`${path} informs the fit but is not written, since it is no wide table.`);
  const { source, model, result, lines } = await run();
  const tally = new DrawTally();
  const encoded = await encodeFilled(read, source, { ...options, onDraw: (view, drawn) => tally.add(view, drawn) });
  const filled = encoded.map((file) => ({
    ...file,
    path: piped ? flags.output : join(flags.output, file.name),
    content: file.bytes,
  }));
  if (options.probabilities && !filled.some(({ name }) => name.includes(".probabilities")))
    remark("No probabilities were written, since no column has levels. Declare those that do with --type.");
  for (const { path } of filled) await checkOutput(path, paths);
  for (const file of filled) if (file.remark) remark(`${file.path} ${file.remark}.`);
  await writeFiles(filled);
  const written = filled.map(({ path }) => path);
  const draws = options.draws === undefined ? undefined : tally.compare(fittedOf(model));
  await report(flags, { written, ...result, draws, files: read.files, links: read.links }, () => [
    ...lines,
    ...describeDraws(draws ?? []),
    ...(piped ? [] : written.map((path) => `Wrote ${path}.`)),
  ]);
}

export function addFillCommand(program: Command): void {
  const fill = command(
    program,
    "fill <files...>",
    "write each wide table with its gaps filled: by a fit of the files, or by a saved model that comes before them",
    "fill genes.csv lipids.csv -o filled --interval 0.9",
  )
    .requiredOption("-o, --output <folder>", "where to write the tables, or - for one table on standard output")
    .option("--interval <level>", "also write NAME.lower and NAME.upper, with bounds for this coverage", number)
    .option("--probabilities", "also write NAME.probabilities, with those of each level of each gap")
    .option("--remove-effects", "also write NAME.adjusted, without the effects of the columns of --adjust")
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
