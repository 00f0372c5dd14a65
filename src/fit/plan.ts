// All that a fit decides before it starts: its path, its start, its cap on factors, its threads and its memory.
import { sum } from "../arrays.js";
import { cellCount } from "../data/dataset.js";
import { createPause } from "../engine/pause.js";
import { availableThreads, type RunnerOptions } from "../engine/runner.js";
import { megabytes, outOfMemory } from "../engine/workspace.js";
import { LIMITS } from "../limits.js";
import type { Fitted, Plan, Settings } from "../model/fitted.js";
import { isOneLog } from "../observe/kinds.js";
import { GROWTH } from "./automatic/growth.js";
import type { AutomaticPath } from "./automatic/paths.js";
import { type AutomaticPlan, occupiedShapes, pathFor, planAutomatic } from "./automatic/plan.js";
import { storedRank } from "./automatic/warm-start.js";
import { type FixedPlan, planFixed } from "./fixed/plan.js";
import { memoryNeeded } from "./memory.js";
import type { CommonOptions } from "./options.js";
import type { Prepared } from "./prepare.js";
import { WARM_VALIDATION } from "./validation/plan.js";
import { warmStartObstacle } from "./warm-start.js";

export type FitPlan = (FixedPlan | AutomaticPlan) & {
  /** Why a start that was given is not used. */
  obstacle?: string;
  /** What to tell the user if the cap on factors binds. Nothing, where the data could not use more. */
  capRemark?: string;
  runner: RunnerOptions;
  /** The part that is reported. It leaves out the threads, which never change the result. */
  summary: Omit<Plan, "backend">;
};

/** Cells times factors below which starting a thread costs more than it saves. */
const THREADED_WORK = 4e6;

/** Beside its neighbours, one implicit view of fewer cells ranks as well with this default cap. */
const SMALL_LOG = { cells: 1e6, factors: 64 };

const MOST_DEFAULT_THREADS = 8;

export function allowedThreads({ threads }: CommonOptions): number {
  return threads ?? Math.min(availableThreads(), MOST_DEFAULT_THREADS);
}

/**
 * A view has no more factors than rows or columns. A cap that the user did not set also yields to the memory,
 * down to one round of growth.
 */
function planWithinCap(
  data: Prepared,
  settings: Settings & { mode: "automatic" },
  { limit, canYield, path, earlier }: { limit: number; canYield: boolean; path: AutomaticPath; earlier?: Fitted },
): AutomaticPlan & Pick<FitPlan, "capRemark"> {
  const shapes = occupiedShapes(data.dataset);
  const planFor = (maxFactors: number) => planAutomatic(data, shapes, { ...settings, path, maxFactors });
  if (earlier) return { ...planFor(storedRank(earlier)), validation: WARM_VALIDATION };
  const usable = sum(shapes.map((shape) => Math.min(...shape)));
  const isSmallLog = isOneLog(data.dataset) && cellCount(data.dataset) < SMALL_LOG.cells;
  const wanted = Math.min(settings.maxFactors, usable, canYield && isSmallLog ? SMALL_LOG.factors : Infinity);
  let plan = planFor(wanted);
  while (canYield && plan.maxFactors > GROWTH.roundFactors && memoryNeeded(data, plan, 1) > limit)
    plan = planFor(plan.maxFactors - 1);
  if (plan.maxFactors < wanted) {
    const capRemark = `The fit's ${megabytes(limit)} of memory had room for only ${plan.maxFactors} factors. More may fit better.`;
    return { ...plan, capRemark };
  }
  return wanted === settings.maxFactors && wanted < usable
    ? { ...plan, capRemark: `The cap of ${wanted} factors was reached. A higher one may fit better.` }
    : plan;
}

/** `path` overrides the choice by size in an automatic fit. */
export function planFit(
  data: Prepared,
  settings: Settings,
  options: CommonOptions,
  given?: Fitted,
  path = pathFor(data.dataset),
): FitPlan {
  const obstacle = given && warmStartObstacle(data.dataset, settings, given);
  const earlier = obstacle ? undefined : given;
  const limit = Math.min(options.memoryLimit ?? Infinity, LIMITS.memory);
  const plan =
    settings.mode === "fixed"
      ? planFixed(data, settings, options.solver)
      : planWithinCap(data, settings, { limit, path, earlier, canYield: options.maxFactors === undefined });
  const needed = memoryNeeded(data, plan, 1);
  if (needed > limit)
    throw outOfMemory(`This fit needs about ${megabytes(needed)} of memory, and may use ${megabytes(limit)}.`);
  const rank = plan.path === "fixed" ? plan.ranks.shared + sum(plan.ranks.private) : plan.maxFactors;
  const pays = cellCount(data.dataset) * rank >= THREADED_WORK;
  let threads = pays ? allowedThreads(options) : 1;
  while (memoryNeeded(data, plan, threads) > limit) threads--;
  // A shared memory reserves its whole maximum, which a phone may refuse. Powers of two let the next fit use it again.
  const memoryLimit = Math.min(limit, 2 ** Math.ceil(Math.log2(memoryNeeded(data, plan, threads)) + 1));
  const details = plan.path === "fixed" ? { solver: plan.solver } : { maxFactors: plan.maxFactors };
  return {
    ...plan,
    obstacle,
    runner: { threads, memoryLimit, pause: createPause(options.signal) },
    summary: { path: plan.path, start: earlier ? "warm" : "cold", ...details },
  };
}
