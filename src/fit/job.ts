import type { Dataset } from "../data/dataset.js";
import type { Units } from "../data/units.js";
import type { Pause } from "../engine/pause.js";
import { Runner } from "../engine/runner.js";
import type { Fitted, Plan, Settings } from "../model/fitted.js";
import type { Learner } from "../observe/observation.js";
import type { Executor } from "../solve/executor.js";
import { memoryExecutor } from "../solve/memory-executor.js";
import { withoutEffects } from "./effects.js";
import type { FittedParameters } from "./finish.js";
import type { CommonOptions } from "./options.js";
import type { FitPlan } from "./plan.js";
import type { Prepared } from "./prepare.js";
import { Tracker } from "./progress.js";
import type { ValidationPlan } from "./validation/plan.js";

/** All that a fit goes by. */
export interface Setup {
  data: Prepared;
  settings: Settings;
  options: CommonOptions;
  /** The model to start from, if the start is warm. */
  earlier?: Fitted;
  validation?: ValidationPlan;
  backend: Backend;
  pause: Pause;
  /** For the work that follows the factors. */
  threads: number;
}

/** What `fit` gives to the path that its plan chose. */
export interface Job extends Pick<Setup, "data" | "settings" | "earlier"> {
  tracker: Tracker;
  executor: Executor;
  /** The set of the rows of the view that the user gave first. */
  firstRows: number;
}

/** What a path gives back. */
export interface Outcome {
  parameters: FittedParameters;
  converged: boolean;
  /** Whether the cap on factors held the fit back. */
  capped?: boolean;
  /** One for each trial of an automatic fit. */
  trialModels?: Fitted[];
}

/** Where a fit's cells are. */
export interface Backend {
  name: Plan["backend"];
  executor(runner: Runner, dataset: Dataset, units: Units[]): Promise<Executor>;
  /** Stands in for the learner of a view that has a census. */
  scale?: Learner["scale"];
}

export const MEMORY: Backend = { name: "memory", executor: memoryExecutor };

/** Gives a job its memory and threads for as long as `work` takes. */
export async function runJob<T>(
  given: Omit<Job, "tracker" | "executor">,
  plan: FitPlan,
  { onProgress }: CommonOptions,
  work: (job: Job) => Promise<T>,
  backend = MEMORY,
): Promise<T> {
  const [runner, { dataset, scalings }] = [new Runner(plan.runner), given.data];
  try {
    const tracker = new Tracker(given.settings.maxSweeps, runner.pause, onProgress);
    const units = scalings.map((scaling) => scaling.units);
    const views = dataset.views.map((view, n) => withoutEffects(view, dataset.sets[view.sets[0]], units[n]));
    const executor = await backend.executor(runner, { ...dataset, views }, units);
    return await work({ ...given, tracker, executor });
  } finally {
    await runner.close();
  }
}
