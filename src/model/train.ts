import { type Dataset, link, readViews } from "../data/dataset.js";
import type { Views } from "../data/matrix.js";
import { dataRemarks } from "../data/remarks.js";
import { Runner } from "../engine/runner.js";
import { PcmfError, showAll } from "../errors.js";
import { chooseHidden, isCheckable, withoutHidden } from "../fit/automatic/hold-out.js";
import { AutomaticFit } from "../fit/automatic/run.js";
import { isLarge, isSmall } from "../fit/automatic/size.js";
import { finish } from "../fit/finish.js";
import type { Calibration, Fitted, Settings } from "../fit/fitted.js";
import { fitFixed } from "../fit/fixed.js";
import { type CommonOptions, settle } from "../fit/options.js";
import { chooseScaling, planFixed, planRunner, type Scaling } from "../fit/plan.js";
import { cellCount, layOut } from "../fit/problem.js";
import { Tracker } from "../fit/progress.js";
import { checkSameViews, copyPosterior, copyVectors, earlierPatterns, inEarlierOrder } from "../fit/warm-start.js";
import { createRandom } from "../random.js";
import { calibrate } from "./calibrate.js";
import { Model } from "./model.js";
import { allFinite } from "./validate.js";

export interface FitOptions extends CommonOptions {
  /** An earlier model of the same views to start from. Ids are matched, and its settings are the defaults. */
  start?: Model;
}

interface Job {
  runner: Runner;
  tracker: Tracker;
  dataset: Dataset;
  scaling: Scaling;
  earlier?: Fitted;
}

function assemble(
  { tracker, dataset, scaling }: Job,
  settings: Settings,
  body: Awaited<ReturnType<typeof finish>>,
  converged: boolean,
  remarks: string[] = [],
): Fitted {
  const unfinished = converged
    ? []
    : [`The fit stopped at its limit of ${settings.maxSweeps} sweeps before it converged.`];
  const report = {
    converged,
    sweeps: tracker.sweeps,
    objective: tracker.objective,
    remarks: [...dataRemarks(dataset), ...remarks, ...unfinished],
  };
  return { settings, report, factorScale: Math.sqrt(scaling.divisor), ...body };
}

async function trainFixed(
  job: Job,
  settings: Settings & { mode: "fixed" },
  solver: FitOptions["solver"],
): Promise<Fitted> {
  const { runner, tracker, dataset, scaling, earlier } = job;
  const problem = await layOut(runner, dataset, scaling);
  const plan = planFixed(problem, settings, scaling.divisor, solver);
  const random = createRandom(settings.seed, "start");
  const { state, converged, errors } = await fitFixed(
    problem,
    plan,
    tracker,
    random,
    earlier && ((start) => copyVectors(problem, start, earlier)),
  );
  const lambda = Number.isNaN(settings.lambda) ? plan.lambda * scaling.divisor : settings.lambda;
  return assemble(job, { ...settings, lambda }, await finish(problem, state, errors), converged);
}

async function trainAutomatic(job: Job, settings: Settings & { mode: "automatic" }): Promise<Fitted> {
  const { runner, tracker, dataset, scaling, earlier } = job;
  const problem = await layOut(runner, dataset, scaling);
  const random = createRandom(settings.seed, "start");
  let calibrations: (Calibration | undefined)[] = earlier?.views.map(({ calibration }) => calibration) ?? [];
  /** Fits without some cells, and checks the intervals on them. */
  const checkedFit = async (ownTracker: Tracker) => {
    const marks = chooseHidden(dataset, createRandom(settings.seed, "hold out"));
    const partial = await layOut(runner, withoutHidden(dataset, marks), scaling);
    const checked = await AutomaticFit.create(problem, settings, ownTracker, random);
    await checked.use(partial).learn(random);
    calibrations = calibrate(assemble(job, settings, await finish(partial, checked.posterior), true), dataset, marks);
    return checked.use(problem);
  };
  let run: AutomaticFit;
  if (earlier) {
    run = await AutomaticFit.create(problem, settings, tracker, random, (view) =>
      earlierPatterns(problem, earlier, view),
    );
    copyPosterior(problem, run.posterior, earlier);
    await run.resume();
  } else if (!isCheckable(dataset) || isLarge(problem) || isSmall(problem)) {
    // A large fit learns its noise well enough to go unchecked. A small one cannot spare the cells, and is cheap to do twice.
    const mark = runner.workspace.mark();
    if (isCheckable(dataset) && isSmall(problem)) await checkedFit(new Tracker(settings.maxSweeps, runner));
    runner.workspace.release(mark);
    run = await AutomaticFit.create(problem, settings, tracker, random);
    await run.learn(random);
  } else {
    run = await checkedFit(tracker);
  }
  await run.conclude();
  const body = await finish(problem, run.posterior);
  const views = body.views.map((view, index) => ({ ...view, calibration: calibrations[index] }));
  const remarks = run.capped
    ? [`The cap of ${settings.maxFactors} factors was reached. A higher one may fit better.`]
    : [];
  return assemble(job, settings, { ...body, views }, run.converged, remarks);
}

function checkSameShape(settings: Settings, earlier: Settings): void {
  const shape = (own: Settings) => JSON.stringify([own.offsets, own.mode === "fixed" && [own.shared, own.private]]);
  if (shape(settings) === shape(earlier)) return;
  throw new PcmfError(
    "bad-option",
    "A warm start keeps the earlier model's ranks and offsets. Leave those options out, or fit without a start.",
  );
}

/**
 * Fits linked views. Without `ranks`, it learns how many factors there are and which views share each.
 *
 * @example
 * const model = await fit({ genes: table(genes, { row: "id" }), lipids: table(lipids, { row: "id" }) });
 */
export async function fit(views: Views, options: FitOptions = {}): Promise<Model> {
  const earlier = options?.start === undefined ? undefined : Model.fittedOf(options.start);
  const read = readViews(views);
  const matrices = earlier ? inEarlierOrder(read, earlier) : read;
  const dataset = link(matrices, earlier ? earlier.settings.mode === "automatic" : options?.ranks === undefined);
  if (earlier) checkSameViews(dataset, earlier);
  const settings = settle(
    options,
    matrices.map(({ name }) => name),
    earlier?.settings,
  );
  if (earlier) checkSameShape(settings, earlier.settings);
  if (cellCount({ dataset }) === 0)
    throw new PcmfError(
      "bad-input",
      `There is nothing to fit: no cell of ${showAll(Object.keys(views))} holds a number or a category.`,
    );
  options.signal?.throwIfAborted();
  const runner = new Runner(planRunner(dataset, settings, options));
  try {
    const job = {
      runner,
      dataset,
      earlier,
      scaling: chooseScaling(dataset, settings),
      tracker: new Tracker(settings.maxSweeps, runner, options.onProgress),
    };
    const fitted = await (settings.mode === "fixed"
      ? trainFixed(job, settings, options.solver)
      : trainAutomatic(job, settings));
    if (
      Number.isFinite(fitted.report.objective) &&
      fitted.sets.every(({ means, variances }) => allFinite(means) && allFinite(variances ?? []))
    )
      return new Model(fitted);
    throw new PcmfError(
      "limit",
      "The fit overflowed single precision. Raise lambda, or bring the weights closer to 1.",
    );
  } finally {
    await runner.close();
  }
}
