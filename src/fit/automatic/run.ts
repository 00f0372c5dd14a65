// Learns the factors of an automatic fit, with and without the cells that validation hides.
import type { Fitted, FittedSet, Pattern } from "../../model/fitted.js";
import { learnerOf, observationOf } from "../../observe/kinds.js";
import { hasRowSizes } from "../../observe/skewed.js";
import { createRandom, type Random } from "../../random.js";
import type { Executor } from "../../solve/executor.js";
import { makeClaims } from "../claims/run.js";
import { copyOut, type FittedParameters, finish } from "../finish.js";
import { type Job, type Outcome, runJob, type Setup } from "../job.js";
import { planFit } from "../plan.js";
import { Tracker } from "../progress.js";
import { type Hidden, hiddenCells } from "../validation/hide.js";
import { findPatterns, patternFeatures, savedPrior } from "./pattern.js";
import type { AutomaticPlan } from "./plan.js";
import { emptyPosterior, freePosterior, type Posterior } from "./posterior.js";
import { Stages } from "./stages.js";
import { claimedCoordinates, copyPosterior, earlierPatterns } from "./warm-start.js";

async function startStages(
  executor: Executor,
  { data, earlier, tracker }: Job,
  plan: AutomaticPlan,
  patterns: Pattern[],
): Promise<Stages> {
  const { dataset, graph, scalings } = data;
  const views = dataset.views.map(({ kind, weight }, view) => ({
    kind,
    weight,
    noise: learnerOf({ kind }).startNoise(scalings[view], executor.counts[view]),
    noiseGroups: scalings[view].noiseGroups,
  }));
  const rowSizes =
    earlier?.views.map(({ placements: [rows] }) => rows.offset >= 0) ??
    dataset.views.map(({ variables }) => hasRowSizes(variables));
  const posterior = emptyPosterior(
    executor.workspace,
    graph,
    dataset.sets.map(({ ids }) => ids.length),
    views,
    await patternFeatures(executor, graph, patterns),
    { rowSizes, sharesAll: data.sharesAll },
  );
  if (earlier) copyPosterior(executor.workspace, dataset, posterior, earlier);
  const nullErrors = scalings.map(({ nullError }) => nullError);
  return new Stages(posterior, plan, tracker, nullErrors);
}

function priorsOf({ sets }: Posterior): FittedSet["prior"][] {
  return sets.map(({ regression, means }) => regression && savedPrior(regression, means.columns));
}

/** A model to ask questions of, before its report is known. */
export function provisional({ settings }: Pick<Job, "settings">, parameters: FittedParameters): Fitted {
  return { settings, report: { converged: false, sweeps: 0, objective: 0 }, remarks: [], ...parameters };
}

function snapshot(job: Job, { posterior }: Stages): Fitted {
  return provisional(job, copyOut(job.executor.workspace, job.data, posterior, priorsOf(posterior)));
}

async function patternsIn(executor: Executor, { data, earlier }: Job, plan: AutomaticPlan, random: Random) {
  return earlier ? earlierPatterns(data.dataset, earlier) : findPatterns(executor, plan, random);
}

function learn(stages: Stages, executor: Executor, { earlier }: Job, random: Random): Promise<void> {
  return earlier ? stages.resume(executor) : stages.learn(executor, random);
}

/** Once the bound has stopped rising, more rounds only sort out the structure of measured views, which a trial does not need. */
function forPrediction({ data }: Job, plan: AutomaticPlan): AutomaticPlan {
  return data.dataset.views.every((view) => observationOf(view).isMeasured) ? { ...plan, leastRounds: () => 1 } : plan;
}

/** A fit of its own without the `hidden` cells, of which only the result is kept. */
export function runTrial(job: Job, plan: AutomaticPlan, hidden: Hidden[], random: Random): Promise<Fitted> {
  const { workspace } = job.executor;
  return workspace.scopedAsync(() =>
    job.executor.without(hidden.map(hiddenCells), async (shown) => {
      const stages = await startStages(
        shown,
        job,
        forPrediction(job, plan),
        await patternsIn(shown, job, plan, random),
      );
      await learn(stages, shown, job, random);
      const fitted = snapshot(job, stages);
      freePosterior(workspace, stages.posterior);
      return fitted;
    }),
  );
}

/** The factors of a setup's one view, from all its cells or without the `hidden` ones. Its sweeps are not reported. */
export function learnFactors(setup: Setup, hidden?: Hidden): Promise<Fitted> {
  const { data, settings, backend } = setup;
  const options = { ...setup.options, maxFactors: undefined, onProgress: undefined };
  const plan = planFit(data, settings, options, setup.earlier);
  const earlier = plan.obstacle ? undefined : setup.earlier;
  const random = createRandom(settings.seed, "start");
  const work = async (job: Job) => {
    const { executor } = job;
    const automatic = plan as AutomaticPlan;
    if (hidden) return runTrial(job, automatic, [hidden], random);
    const stages = await startStages(executor, job, automatic, await patternsIn(executor, job, automatic, random));
    await learn(stages, executor, job, random);
    await stages.conclude(executor, 0);
    return snapshot(job, stages);
  };
  return runJob({ data, settings, earlier, firstRows: 0 }, plan, options, work, backend);
}

/** `trials` holds what each hides, by view. The outcome has a model for each, which never saw those cells. */
export async function fitAutomatic(job: Job, plan: AutomaticPlan, trials: Hidden[][]): Promise<Outcome> {
  const { data, settings, tracker, earlier, executor } = job;
  const forTrials = createRandom(settings.seed, "start");
  // The trials take nothing from it, so a view's lone fit in a stack is that view's own fit.
  const random = createRandom(settings.seed, "start");
  const isInline = plan.validation?.way === "inline" && trials.length > 0;
  const trialModels: Fitted[] = [];
  const trialSweeps = Math.floor(tracker.left / 2);
  for (const [n, hidden] of isInline ? [] : trials.entries()) {
    // Only tiny data have several trials, and the first stands for them all in the count of sweeps.
    const counted = n === 0 ? tracker.trial(trialSweeps) : new Tracker(trialSweeps, tracker.pause);
    trialModels.push(await runTrial({ ...job, tracker: counted }, plan, hidden, forTrials));
  }
  const withoutHidden = <T>(work: (shown: Executor) => Promise<T>) =>
    isInline ? executor.without(trials[0].map(hiddenCells), work) : work(executor);
  const findIn = (shown: Executor) => patternsIn(shown, job, plan, random);
  // A pattern that had seen the hidden cells would seem to foresee them.
  const patterns = await (!earlier && plan.patternDirections.some(Boolean) ? withoutHidden(findIn) : findIn(executor));
  const stages = await startStages(executor, job, plan, patterns);
  await withoutHidden((shown) => learn(stages, shown, job, random));
  if (isInline) trialModels.push(snapshot(job, stages));
  await stages.conclude(executor, job.firstRows);
  const parameters = await finish(executor, data, stages.posterior, { priors: priorsOf(stages.posterior) });
  const supported = earlier ? claimedCoordinates(earlier) : stages.supported;
  await makeClaims(
    executor,
    stages.posterior,
    provisional(job, parameters),
    supported,
    createRandom(settings.seed, "spans"),
  );
  return { parameters, trialModels, converged: stages.converged, capped: stages.capped };
}
