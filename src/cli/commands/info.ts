import type { Command } from "commander";
import { isLogarithmic } from "../../data/schema.js";
import { showAll } from "../../errors.js";
import { formatNumber } from "../../files/text/numbers.js";
import type { FittedView, HeldOutScores, RankingScore } from "../../model/fitted.js";
import { fittedOf, type ReadOnlyModel, type ViewInfo } from "../../model/model.js";
import { lacksCells } from "../../model/without-cells.js";
import { observationOf } from "../../observe/kinds.js";
import { sizeOf } from "../../report/views.js";
import { count, percent } from "../../words.js";
import { describeObeyed } from "../describe-gaps.js";
import { addFileFlags, type FileFlags, inputFiles, SETTLED_FLAGS } from "../file-flags.js";
import { command, JSON_FLAG, OUTPUT_FILE_FLAG, VERBATIM_FLAG } from "../flags.js";
import { foldInFiles, namedSet } from "../model-files.js";
import { aligned, report } from "../output.js";
import { writePlot } from "../plot-file.js";
import { type RecordFlags, writeRecords } from "../record-writer.js";
import { loadModel } from "../saved-model.js";
import { checkOutput } from "../write-files.js";

export function summaryOf(model: ReadOnlyModel) {
  const { settings, report: fitReport, views, structure } = model;
  const types = Object.fromEntries(views.map(({ name }) => [name, model.types(name)]));
  return { settings, report: fitReport, views, types, structure };
}

function describeGain(ratio: number): string {
  const gain = Math.round(100 * (1 - ratio));
  return gain === 0 ? "no better" : `${Math.abs(gain)}% ${gain > 0 ? "better" : "worse"}`;
}

/** Such as "protein: 12% better than column means on scattered gaps, 4% better on absent rows." */
function describeScores(scores: HeldOutScores, views: ViewInfo[]): string {
  const { view, scatteredGaps, absentRows, newGroups, emptyRows, ranking } = scores;
  if (ranking && ranking.ndcg === ranking.popularity)
    return `${view}: no better than popularity, whose NDCG@10 on hidden pairs is ${ranking.popularity.toFixed(3)}.`;
  if (ranking)
    return `${view}: NDCG@10 of ${ranking.ndcg.toFixed(3)} on hidden pairs, and ${ranking.popularity.toFixed(3)} by popularity.`;
  if (scatteredGaps === undefined && absentRows === undefined)
    return `${view}: too few rows have several pairs to hide any.`;
  const baseline = views.some((own) => own.name === view && observationOf(own).hasVariables)
    ? "column means"
    : "the mean";
  const parts = Object.entries({
    [newGroups === undefined ? "scattered gaps" : "gaps in a known group"]: scatteredGaps,
    "gaps in a new group": newGroups,
    "absent rows": absentRows,
    "empty rows": emptyRows,
  })
    .flatMap(([where, score]) => (score === undefined ? [] : [{ where, score }]))
    .map(({ where, score }, index) => `${describeGain(score)}${index === 0 ? ` than ${baseline}` : ""} on ${where}`);
  return `${view}: ${parts.join(", ")}.`;
}

/** With fewer repeats than this share of what comes next, lists do well to leave them out. */
const COMMON_REPEATS = 0.1;

function describeSituations({ newRows, newColumns, withRepeats }: HeldOutScores): string[] {
  const beside = ({ ndcg, popularity }: RankingScore) =>
    `${ndcg.toFixed(3)}, and ${popularity.toFixed(3)} by popularity`;
  return [
    newRows && `  rows known only from other views: ${beside(newRows)}`,
    newColumns && `  among columns known only from their content: ${beside(newColumns)}`,
    withRepeats &&
      withRepeats.share >= COMMON_REPEATS &&
      `  ${percent(withRepeats.share)} of what came next were repeats. With --include-seen: ${beside(withRepeats)}`,
  ].filter((line) => typeof line === "string");
}

function describeWeights(weights: Record<string, number>): string {
  return Object.entries(weights)
    .map(([kind, weight]) => `${kind} ${weight.toFixed(2)}`)
    .join(", ");
}

/** The lines below a view's scores: what linking gained, and the weights of its members. */
function describeStacks({ linkingGain, weights = {} }: HeldOutScores): string[] {
  const { scatteredGaps, ranking, absentRows } = weights;
  const present = scatteredGaps ?? ranking;
  const gain = linkingGain === undefined ? undefined : (100 * linkingGain).toFixed(1);
  return [
    gain && `  linking: ${Number(gain) > 0 ? `${gain}% better` : "no better"} than this view alone`,
    present && `  weights: ${describeWeights(present)}`,
    absentRows && `  weights in absent rows: ${describeWeights(absentRows)}`,
  ].filter((line) => line !== undefined);
}

function describeTypes(model: ReadOnlyModel, view: string): string[] {
  const { unused } = model.views.find(({ name }) => name === view) as ViewInfo;
  const types = model.types(view).map(({ column, type }) => ({
    column,
    label: `${type}${isLogarithmic(type) ? " (log scale)" : unused.includes(column) ? " (unused)" : ""}`,
  }));
  const parts = [...new Set(types.map(({ label }) => label))]
    .sort()
    .map((label) => `  ${label}: ${showAll(types.filter((each) => each.label === label).map(({ column }) => column))}`);
  return parts.length > 0 ? [`Types in ${view}:`, ...parts] : [];
}

function describeEffects({ name, effects }: FittedView): string[] {
  const parts = effects?.terms.map(
    ({ column, fittedLevels, share }) =>
      `${column} (${fittedLevels ? count(fittedLevels, "level") : "a slope"}) ${percent(share)}`,
  );
  return parts ? [`Known effects in ${name}, with their shares of its variance: ${parts.join(", ")}.`] : [];
}

export function describeFit(model: ReadOnlyModel): string[] {
  const { settings, views, structure } = model;
  const fitted = fittedOf(model);
  const { converged, sweeps, plan, heldOut = [] } = model.report;
  const how = settings.mode === "fixed" ? `Fixed ranks, lambda ${formatNumber(settings.lambda)}` : "Automatic fit";
  const way = plan ? ` (${plan.solver ?? `${plan.path} data`}, ${plan.start} start)` : "";
  const isChecked = structure.views.some(({ explainedHeldOut }) => explainedHeldOut !== undefined);
  const rows = structure.views.map((own, index) => {
    const { kind, rows: height } = views[index];
    const { columns, cells } = sizeOf(fitted, fitted.views[index]);
    const checked = own.explainedHeldOut === undefined ? "-" : percent(own.explainedHeldOut);
    return [
      own.name,
      kind,
      height,
      columns,
      cells,
      own.shared,
      own.private,
      percent(own.explained),
      ...(isChecked ? [checked] : []),
    ];
  });
  return [
    `${how}${way}: ${count(structure.factors.length, "factor")}, ${structure.shared} shared. ${converged ? "Converged" : "Not converged"} after ${count(sweeps, "sweep")}.`,
    ...aligned([
      [
        "view",
        "kind",
        "rows",
        "columns",
        "cells",
        "shared",
        "private",
        "explained",
        ...(isChecked ? ["held out"] : []),
      ],
      ...rows,
    ]),
    ...views.flatMap(({ name }) => describeTypes(model, name)),
    ...fitted.views.flatMap(describeEffects),
    ...describeObeyed(fitted),
    ...heldOut.flatMap((scores) => [
      describeScores(scores, views),
      ...describeSituations(scores),
      ...describeStacks(scores),
    ]),
  ];
}

function describeFactors({ structure: { views, factors } }: ReadOnlyModel): string[] {
  if (factors.length === 0) return [];
  const isRated = factors[0].reproducibility !== undefined;
  const shares = factors.map(({ name, explains, views: active, reproducibility }) => [
    name,
    ...views.map((view, index) => (active.includes(view.name) ? percent(explains[index]) : "-")),
    ...(reproducibility === undefined ? [] : [reproducibility.toFixed(2)]),
  ]);
  const leading = factors.map(({ explains, leading: columns }) => {
    const strongest = views[explains.indexOf(Math.max(...explains))].name;
    return columns
      .filter(({ view }) => view === strongest)
      .map(({ column, loading }) => `${loading < 0 ? "-" : "+"}${column}`)
      .join(" ");
  });
  const table = aligned([
    ["factor", ...views.map(({ name }) => name), ...(isRated ? ["reproducibility"] : [])],
    ...shares,
  ]);
  return [
    "",
    "Variance explained:",
    ...table.map((line, row) => `${line}  ${row ? leading[row - 1] : "leading columns"}`),
  ];
}

async function runInfo(path: string, flags: { plot?: string; json?: boolean }): Promise<void> {
  const model = await loadModel(path);
  if (flags.plot !== undefined) {
    await checkOutput(flags.plot, [path]);
    await writePlot(flags.plot, (plots, options) => plots.plotStructure(model.structure, options));
  }
  const sets = model.views.map(({ name, rowSet, columnSet }) => `${name}: ${rowSet} × ${columnSet}`);
  const bare = fittedOf(model).views.filter(lacksCells);
  await report(flags, summaryOf(model), () => [
    ...describeFit(model),
    "",
    `Sets: ${sets.join("; ")}.`,
    ...(bare.length > 0 ? [`Saved without the cells of ${showAll(bare.map(({ name }) => name))}.`] : []),
    ...describeFactors(model),
    ...model.report.remarks,
  ]);
}

type FactorFlags = FileFlags & RecordFlags & { set?: string; weak?: boolean };

async function runFactors(path: string, files: string[], flags: FactorFlags): Promise<void> {
  const model = await loadModel(path);
  const folded = files.length > 0 ? await foldInFiles(model, await inputFiles(files, flags), flags.set) : undefined;
  const set = folded?.set ?? namedSet(model, flags.set ?? model.views[0].rowSet);
  const { factors, ids, values } = model.factors(set, { weak: flags.weak });
  const rows = folded
    ? [...folded.entities].map(([id, entity]) => [id, entity.factors] as const)
    : ids.map((id, place) => [id, values[place]] as const);
  await writeRecords(
    [
      [set, ...factors.map(({ name }) => name)],
      ...rows.map(([id, own]) => [id, ...own.map((value) => formatNumber(value))]),
    ],
    flags,
    [path, ...files],
  );
}

export function addInfoCommands(program: Command): void {
  command(
    program,
    "info <model>",
    "show a model's views and which factors they share",
    "info study.pcmf --plot structure.svg",
  )
    .option("--plot <file.svg>", "draw the view × factor heat map")
    .option(...JSON_FLAG)
    .action(runInfo);
  command(program, "factors <model>", "print a set's factors by id, as CSV", "factors study.pcmf > factors.csv")
    .option("--set <name>", "the entity set (default: the first view's rows)")
    .option("--weak", "also print the factors that help to predict but are not claimed")
    .option(...OUTPUT_FILE_FLAG)
    .option(...VERBATIM_FLAG)
    .action((path, flags) => runFactors(path, [], flags));
  const foldIn = command(
    program,
    "fold-in <model> <files...>",
    "print the factors of new rows or columns, as CSV",
    "fold-in study.pcmf cohort/genes.csv cohort/lipids.csv",
  )
    .option("--set <name>", "the set of the new entities (default: the first file's rows)")
    .option(...OUTPUT_FILE_FLAG)
    .option(...VERBATIM_FLAG);
  addFileFlags(foldIn, SETTLED_FLAGS).action(runFactors);
}
