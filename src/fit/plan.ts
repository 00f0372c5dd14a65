// What a fit decides before it starts: units, ridges, solver, threads and whether it fits in memory.
import { sum } from "../arrays.js";
import type { Dataset, LinkedView } from "../data/dataset.js";
import { countOccupied, countPerRow } from "../data/matrix.js";
import { centredUnits, implicitUnits, summarise, uniformUnits } from "../data/units.js";
import { availableThreads, type RunnerOptions } from "../engine/runner.js";
import { megabytes, outOfMemory } from "../engine/workspace.js";
import { LIMITS } from "../limits.js";
import type { Settings } from "./fitted.js";
import type { FixedPlan } from "./fixed.js";
import { memoryNeeded } from "./memory.js";
import type { CommonOptions } from "./options.js";
import { cellCount, type Problem } from "./problem.js";

export interface Scaling extends Pick<Problem, "units" | "spreads" | "errorScales"> {
  /** With fixed ranks, all values are divided by this, and λ with them, which leaves the solution as it is. */
  divisor: number;
}

/** Beyond this size, or its reciprocal, float32 could not hold the products of values. */
const EXTREME = 2 ** 16;

export function chooseScaling({ views }: Dataset, { mode, offsets, confidence }: Settings): Scaling {
  const summaries = views.map((view) => (view.kind === "implicit" ? [] : summarise(view)));
  const sizes = views.map(({ kind }, view) => {
    const own = summaries[view];
    if (kind === "implicit" || (offsets && (kind === "table" || mode === "automatic"))) return 1;
    const squares = sum(
      own.map(({ count, deviation, rootMeanSquare }) => count * (offsets ? deviation : rootMeanSquare) ** 2),
    );
    return Math.sqrt(squares / Math.max(1, sum(own.map(({ count }) => count))));
  });
  const largest = Math.max(...sizes) || 1;
  const divisor = largest > EXTREME || largest < 1 / EXTREME ? 4 ** Math.round(Math.log2(largest) / 2) : 1;
  const units = views.map((view, index) => {
    if (view.kind === "implicit") return implicitUnits(view, confidence);
    if (!offsets) return uniformUnits(summaries[index].length, 0, divisor);
    return centredUnits(
      summaries[index],
      ({ deviation }) => (view.kind === "table" || mode === "automatic" ? deviation : 1) * divisor,
    );
  });
  const spreads = sizes.map((size, view) => (views[view].kind === "implicit" ? 1 : size / divisor));
  const errorScales = views.map(
    ({ kind }, view) => 1 / (kind === "implicit" ? 1 + confidence : spreads[view] ** 2 || 1),
  );
  return { units, divisor, spreads, errorScales };
}

/** About the largest singular value that a view's cells would have if they were all noise. */
function noiseEdge({ starts, columns, columnIds }: LinkedView, spread: number): number {
  const rows = countOccupied(countPerRow(starts));
  return spread * (Math.sqrt(columns.length / (rows || 1)) + Math.sqrt(columns.length / (columnIds.length || 1)));
}

export function planFixed(
  { dataset, spreads }: Problem,
  settings: Settings & { mode: "fixed" },
  divisor: number,
  solver: CommonOptions["solver"],
): FixedPlan {
  const edges = dataset.views.map(
    (view, index) =>
      view.weight *
      noiseEdge(view, spreads[index]) *
      (view.kind === "implicit" ? Math.sqrt(1 + settings.confidence) : 1),
  );
  const edge = Math.max(...edges) || 1;
  const lambda = Number.isNaN(settings.lambda) ? 0.7 * edge : Math.min(settings.lambda / divisor, 1e20);
  const ranks = { shared: settings.shared, private: dataset.views.map(({ name }) => settings.private[name]) };
  const rank = ranks.shared + Math.max(...ranks.private);
  // Conjugate gradient pays on large jobs, unless a small ridge leaves the systems ill-conditioned.
  const large = rank >= 12 && cellCount({ dataset }) * rank >= 2e6 && lambda >= 0.02 * edge;
  const chosen = solver ?? (large ? "gradient" : "cholesky");
  const entities = sum(dataset.sets.map(({ ids }) => ids.length));
  // Multiply-adds per factor.
  const [balanceWork, sweepWork] = [2 * entities * rank + 12 * rank ** 2, 12 * cellCount({ dataset }) + 40 * entities];
  return {
    ranks,
    offsets: settings.offsets,
    lambda,
    firstRidge:
      0.4 *
      Math.min(edge, ...edges.filter((own, view) => own > 0 && dataset.views[view].kind !== "implicit")) *
      Number(dataset.views.some(({ kind }) => kind !== "implicit")),
    objectiveScale: divisor ** 2,
    tolerance: settings.tolerance,
    solver: chosen,
    balancePeriod: chosen === "gradient" ? Math.ceil(balanceWork / sweepWork) || 1 : 1,
  };
}

function rankOf(settings: Settings, views: LinkedView[]): number {
  return settings.mode === "automatic"
    ? settings.maxFactors
    : settings.shared + sum(views.map(({ name }) => settings.private[name]));
}

/** Cells times factors below which starting a thread costs more than it saves. */
const THREADED_WORK = 4e6;

export function planRunner(
  dataset: Dataset,
  settings: Settings,
  { threads, memoryLimit, signal }: CommonOptions,
): RunnerOptions {
  const worthwhile = cellCount({ dataset }) * rankOf(settings, dataset.views) >= THREADED_WORK;
  const used = worthwhile ? (threads ?? Math.min(availableThreads(), 8)) : 1;
  const limit = Math.min(memoryLimit ?? Infinity, LIMITS.memory);
  const needed = memoryNeeded(dataset, settings, used);
  if (needed > limit)
    throw outOfMemory(`This fit needs about ${megabytes(needed)} of memory, and may use ${megabytes(limit)}.`);
  return { threads: used, memoryLimit: limit, signal };
}
