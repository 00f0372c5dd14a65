import type { Command } from "commander";
import type { View, ViewData } from "../../data/view.js";
import { showAll } from "../../errors.js";
import { type CompareOptions, type Comparison, compare, type Difference } from "../../evaluate/compare.js";
import { type Evaluation, evaluate, type ListEvaluation, type Scores } from "../../evaluate/evaluate.js";
import { search } from "../../evaluate/search.js";
import { viewOf } from "../../input/view.js";
import type { ReadOnlyModel, ViewInfo } from "../../model/model.js";
import { codecOf } from "../../observe/variables.js";
import { count } from "../../words.js";
import { readAndDescribe } from "../describe-files.js";
import { addFileFlags, type FileFlags, inputFiles, SETTLED_FLAGS } from "../file-flags.js";
import { CAP_FLAG, CONFIDENCE_FLAG, MEMBERS_FLAG, THREADS_FLAG } from "../fit-flags.js";
import { command, JSON_FLAG, number, numbers, repeated, SEED_FLAG } from "../flags.js";
import { readAndDescribeFor } from "../model-files.js";
import { aligned, remark, report, withProgress } from "../output.js";
import { loadModel } from "../saved-model.js";
import { checkOutput, writeFiles } from "../write-files.js";

type SplitFlags = FileFlags & Omit<CompareOptions, "views"> & { view?: string[]; json?: boolean };

function addSplitFlags(own: Command): Command {
  return own
    .option("--by <unit>", "hold out by cell, row, column or time (default: cell)")
    .option("--fraction <share>", "the share to hold out (default: 0.2)", number)
    .option("--folds <count>", "cross-validate instead", number)
    .option("--view <name>", "hold cells out of this view only (repeatable)", repeated)
    .option(...CONFIDENCE_FLAG)
    .option(...SEED_FLAG)
    .option(...THREADS_FLAG)
    .option(...JSON_FLAG);
}

function splitOptions({ by, fraction, folds, view, seed, threads, confidence }: SplitFlags) {
  return { by, fraction, folds, views: view, seed, threads, confidence };
}

function describeScores(model: Scores, baseline: Scores, length: number, more: string[][] = []): string[] {
  const rows = (Object.keys(model) as (keyof Scores)[]).map((key) => {
    const name = ["rmse", "mae", "accuracy"].includes(key) ? key : `${key}@${length}`;
    return [name, ...[model, baseline].map((scores) => (scores[key] as number).toFixed(4))];
  });
  return rows.length > 0 ? aligned([["", "model", "baseline"], ...rows, ...more]) : [];
}

function describeEvaluation(evaluation: Evaluation, length: number): string[] {
  const { view, cells, model, baseline, coverage, newRows, newColumns, unknownRows } = evaluation;
  const covered = coverage && [[`coverage@${length}`, coverage.model.toFixed(4), coverage.baseline.toFixed(4)]];
  const apart = (lists: ListEvaluation | undefined, what: string) =>
    lists
      ? [`${view}: ${count(lists.rows, "list")} ${what}`, ...describeScores(lists.model, lists.baseline, length)]
      : [];
  return [
    `${view}: ${count(cells, "test cell")}`,
    ...describeScores(model, baseline, length, covered),
    ...(unknownRows
      ? [
          `Nothing is known of ${count(unknownRows, "row")}, for which the model gives the baseline. To score new rows, give their other tables too.`,
        ]
      : []),
    ...apart(newRows, "for rows without training cells"),
    ...apart(newColumns, "of only columns without training cells"),
  ];
}

/** Names the columns and levels of a test table that the model never met, which may be misspelt. */
function remarkUnknown(model: ReadOnlyModel, view: ViewInfo, { variables }: ViewData): void {
  const unknown = variables
    .flatMap((variable) => codecOf(variable).columns)
    .filter((id) => !model.has(view.columnSet, id));
  if (unknown.length > 0)
    remark(
      `The model lacks ${showAll(unknown)}. Such a column is not scored, and such a level counts as a wrong guess.`,
    );
}

async function runEvaluate(
  path: string,
  paths: string[],
  flags: FileFlags & { view?: string; count?: number; includeSeen?: boolean; json?: boolean },
): Promise<void> {
  const model = await loadModel(path);
  // Files of different views are scored together, so that each can place the others' new ids.
  const groups: Map<string, View>[] = [];
  for (const { view, reading } of await readAndDescribeFor(model, await inputFiles(paths, flags), {
    view: flags.view,
  })) {
    remarkUnknown(model, view, reading.data);
    if (groups.at(-1)?.has(view.name) ?? true) groups.push(new Map());
    groups[groups.length - 1].set(view.name, viewOf(reading.data));
  }
  const options = { count: flags.count, includeSeen: flags.includeSeen };
  const results = groups.flatMap((views) => evaluate(model, Object.fromEntries(views), options));
  const note =
    "The baseline is the training mean for errors, the most popular columns for ranking, and the commonest level for accuracy.";
  await report(flags, { results }, () => [
    ...results.flatMap((result) => describeEvaluation(result, flags.count ?? 10)),
    note,
  ]);
}

function comparisonRows(results: Comparison[]): string[][] {
  const interval = ({ value, lower, upper }: Difference) =>
    `${value.toFixed(4)} [${lower.toFixed(4)}, ${upper.toFixed(4)}]`;
  const rows = results.map((own) => {
    const losses = [own.baseline, own.separate, own.fullyShared, own.partlyShared].map((loss) => loss.toFixed(4));
    return [
      own.view,
      own.metric,
      ...losses,
      ...[own.fullyVersusSeparate, own.partlyVersusSeparate, own.partlyVersusFully].map(interval),
    ];
  });
  return [
    [
      "view",
      "loss",
      "baseline",
      "separate",
      "fully",
      "partly",
      "fully − separate",
      "partly − separate",
      "partly − fully",
    ],
    ...rows,
  ];
}

async function runCompare(paths: string[], flags: SplitFlags & { report?: string }): Promise<void> {
  if (flags.report !== undefined) await checkOutput(flags.report, paths);
  const { views } = await readAndDescribe(paths, flags);
  const results = await withProgress("Fit", (onProgress) =>
    compare(views, { ...splitOptions(flags), maxFactors: flags.maxFactors, members: flags.members, onProgress }),
  );
  if (flags.report !== undefined) {
    const { comparisonPage } = await import("../drawing.js");
    await writeFiles([{ path: flags.report, content: comparisonPage(results, comparisonRows(results)) }]);
    remark(`Wrote ${flags.report}.`);
  }
  await report(flags, { results }, () => [
    ...aligned(comparisonRows(results)),
    "",
    ...results.map(({ summary }) => summary),
  ]);
}

async function runSearch(
  paths: string[],
  flags: SplitFlags & { shared?: number[]; private?: number[]; lambda: number[] },
): Promise<void> {
  const { views } = await readAndDescribe(paths, flags);
  const grid = { shared: flags.shared, private: flags.private, lambda: flags.lambda };
  const results = await withProgress("Trial", (onProgress) =>
    search(views, { ...splitOptions(flags), ...grid, onProgress }),
  );
  const [best] = results;
  await report(flags, { results }, () => [
    ...aligned([
      ["shared", "private", "lambda", "loss / baseline"],
      ...results.map(({ ranks, lambda, score }) => [ranks.shared, ranks.private, lambda, score.toFixed(4)]),
    ]),
    `Best: --shared ${best.ranks.shared} --private ${best.ranks.private} --lambda ${best.lambda}`,
  ]);
}

export function addEvaluateCommands(program: Command): void {
  const scoring = command(
    program,
    "evaluate <model> <tests...>",
    "score a model on held-out files, beside a trivial baseline",
    "evaluate shop.pcmf ratings-test.csv",
  )
    .option("--view <name>", "the view (default: the one that the header picks)")
    .option("--count <n>", "the length of the ranked lists (default: 10)", number)
    .option("--include-seen", "score lists that may repeat what a row has had")
    .option(...JSON_FLAG);
  addFileFlags(scoring, SETTLED_FLAGS).action(runEvaluate);
  const comparing = command(
    program,
    "compare <files...>",
    "test whether sharing helps each view",
    "compare genes.csv lipids.csv --report sharing.html",
  )
    .option("--report <file.html>", "write a self-contained page with a plot")
    .option(...CAP_FLAG)
    .option(...MEMBERS_FLAG);
  addFileFlags(addSplitFlags(comparing)).action(runCompare);
  const searching = command(
    program,
    "search <files...>",
    "try fixed ranks and ridges on held-out cells",
    "search ratings.csv --private 10,30 --lambda 5,10,20",
  )
    .option("--shared <ranks>", "shared ranks to try, separated by commas", numbers)
    .option("--private <ranks>", "private ranks to try", numbers)
    .requiredOption("--lambda <ridges>", "ridges to try", numbers);
  addFileFlags(addSplitFlags(searching)).action(runSearch);
}
