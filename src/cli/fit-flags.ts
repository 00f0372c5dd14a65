import { Command } from "commander";
import { badOption } from "../checks.js";
import type { Views } from "../data/view.js";
import { splitList } from "../files/base/columns.js";
import { stageDescriber } from "../fit/describe-stage.js";
import { type FitOptions, fitAlong } from "../fit/fit.js";
import type { Backend } from "../fit/job.js";
import type { Blank } from "../model/fitted.js";
import type { ReadOnlyModel } from "../model/model.js";
import { PREDICTORS } from "../predictors/predictors.js";
import { number, repeated, SEED_FLAG } from "./flags.js";
import { remark, withProgress } from "./output.js";

export interface FitFlags
  extends Pick<
    FitOptions,
    "lambda" | "maxFactors" | "members" | "confidence" | "seed" | "maxSweeps" | "tolerance" | "solver" | "threads"
  > {
  shared?: number;
  private?: string[];
  offsets: boolean;
  memoryLimit?: number;
  start?: string;
  blank?: string[];
  ignoreRules?: string[];
}

export const THREADS_FLAG = [
  "--threads <count>",
  "the most threads to use (default: one per core, up to 8)",
  number,
] as const;
export const CAP_FLAG = [
  "--max-factors <count>",
  "cap on the factors of an automatic fit (default: 96)",
  number,
] as const;
export const MEMBERS_FLAG = [
  "--members <kinds>",
  `what an automatic fit may stack, separated by commas (default: ${Object.keys(PREDICTORS).join(",")})`,
  (text: string) => text.split(",").map((kind) => kind.trim()),
] as const;
export const CONFIDENCE_FLAG = [
  "--confidence <weight>",
  "extra weight of a typical present cell in an implicit view (default: 8)",
  number,
] as const;

/** All those that `addFitFlags` adds. */
export const FIT_FLAGS = addFitFlags(new Command()).options.map((option) => option.name().replace(/^no-/, ""));

export function addFitFlags(command: Command): Command {
  return command
    .optionsGroup("Fitting (without ranks, everything is learned):")
    .option("--shared <rank>", "factors shared by all views; a rank left out is 0", number)
    .option("--private <[view=]rank>", "factors private to each view (repeatable)", repeated)
    .option("--lambda <ridge>", "the ridge of a fit with fixed ranks", number)
    .option("--no-offsets", "with fixed ranks, fit the values as they are")
    .option("--solver <name>", "with fixed ranks: cholesky or gradient")
    .option(...CAP_FLAG)
    .option(...MEMBERS_FLAG)
    .option("--blank <rule>", 'gaps that are answers, as "COLUMNS if COLUMN=LEVELS" (repeatable)', repeated)
    .option("--ignore-rules <columns>", "find no rule for these columns, or with * for any (repeatable)", repeated)
    .option(...CONFIDENCE_FLAG)
    .option("--start <model>", "warm start from an earlier model of the same views")
    .option("--max-sweeps <count>", "stop after this many sweeps (default: 200)", number)
    .option("--tolerance <change>", "stop when a sweep gains less than this", number)
    .option(...SEED_FLAG)
    .option(...THREADS_FLAG)
    .option("--memory-limit <MiB>", "the most working memory to use (default: 4096)", number)
    .optionsGroup("Options:");
}

function listIn(text: string): string[] {
  return splitList(text).map((item) => item.trim());
}

function privateRanks(texts: string[], names: string[]): Record<string, number> {
  return Object.fromEntries(
    [...texts]
      .sort((a, b) => Number(a.includes("=")) - Number(b.includes("=")))
      .flatMap((text) => {
        const cut = text.lastIndexOf("=");
        if (!/^\d+$/.test(text.slice(cut + 1))) throw badOption("--private", "a whole number, or VIEW=NUMBER", text);
        return (cut < 0 ? names : [text.slice(0, cut)]).map((name) => [name, Number(text.slice(cut + 1))]);
      }),
  );
}

function blankOf(text: string): Blank {
  const [, columns, where, levels] = /^(.+?) if (.+?)=(.+)$/s.exec(text) ?? [];
  if (!columns) throw badOption("--blank", 'such as "age_at_move if moved=no"', text);
  return { columns: listIn(columns), where: where.trim(), is: listIn(levels) };
}

export function hasFixedRanks(flags: FitFlags, start?: ReadOnlyModel): boolean {
  return flags.shared !== undefined || flags.private !== undefined || (flags.lambda !== undefined && !start);
}

export function memoryLimitOf({ memoryLimit }: FitFlags): number | undefined {
  return memoryLimit === undefined ? undefined : Math.round(memoryLimit * 2 ** 20);
}

export async function fitWithFlags(
  views: Views,
  flags: FitFlags,
  start?: ReadOnlyModel,
  backend?: Backend,
): Promise<ReadOnlyModel> {
  const { shared, lambda, maxFactors, members, confidence, seed, maxSweeps, tolerance, solver, threads } = flags;
  const fixed = hasFixedRanks(flags, start);
  const options: FitOptions = {
    ...{ lambda, maxFactors, members, confidence, seed, maxSweeps, tolerance, solver, threads, start },
    ranks: fixed ? { shared, private: privateRanks(flags.private ?? [], Object.keys(views)) } : undefined,
    blanks: flags.blank?.map(blankOf),
    ignoreRules: flags.ignoreRules?.flatMap(listIn),
    offsets: flags.offsets ? undefined : false,
    memoryLimit: memoryLimitOf(flags),
  };
  if (fixed && shared === undefined && flags.private === undefined)
    remark("No rank was given with --lambda, so only offsets are fitted.");
  const describe = stageDescriber();
  const model = await withProgress("Fit", (update) =>
    fitAlong({ backend }, views, {
      ...options,
      onProgress: describe.onProgress,
      onStage: (stage) => update(Math.floor(100 * stage.share), 100, describe.textOf(stage)),
    }),
  );
  for (const text of model.report.remarks) remark(text);
  return model;
}
