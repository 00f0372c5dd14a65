import { countDislikes } from "../data/cells.js";
import { cellCount, type Dataset, joinViews } from "../data/dataset.js";
import type { Views } from "../data/view.js";
import { createPause, mapWithPauses, type Pause } from "../engine/pause.js";
import { badInput, PcmfError, showAll } from "../errors.js";
import { checkedViews, readViewsWithPauses } from "../input/read-views.js";
import { withContents, withUsedTexts } from "../input/used-texts.js";
import { designRemarks } from "../model/design.js";
import type { Fitted, Settings } from "../model/fitted.js";
import { setOn } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { allFinite } from "../model/soundness.js";
import { observationOf } from "../observe/kinds.js";
import { createRandom } from "../random.js";
import { Model } from "../update/model.js";
import type { AutomaticPath } from "./automatic/paths.js";
import { fitAutomatic } from "./automatic/run.js";
import { checkedDesigns } from "./design.js";
import { fitFixed } from "./fixed/run.js";
import { divideGauge, type Gauge, startGauge } from "./gauge.js";
import { type Backend, type Job, MEMORY, runJob, type Setup } from "./job.js";
import { measureMisfits } from "./misfits.js";
import { type CommonOptions, resolveSettings } from "./options.js";
import { allowedThreads, type FitPlan, planFit } from "./plan.js";
import { prepare } from "./prepare.js";
import type { Progress } from "./progress.js";
import { dataRemarks, fitRemarks, modelRemarks } from "./remarks.js";
import { findRules } from "./rules/find.js";
import { statementsOf } from "./rules/statements.js";
import { stackViews } from "./stacking/run.js";
import { checkLinks } from "./unlinked.js";
import { trialOf } from "./validation/hidden-rows.js";
import { chooseHidden, type Hidden } from "./validation/hide.js";
import { independentRows } from "./validation/independent.js";
import { hideUnseen } from "./validation/unseen.js";
import { arrange, givenOrder, orderByContent, restoreOrder } from "./view-order.js";
import { checkSameViews, earlierVariables, inEarlierOrder } from "./warm-start.js";

export interface FitOptions extends CommonOptions {
  /** An earlier model of the same views to start from. Ids are matched, and its types and settings are the defaults. */
  start?: ReadOnlyModel;
}

async function readInput(
  views: Views,
  pause: Pause,
  isAutomatic: boolean,
  earlier?: Fitted,
): Promise<{ dataset: Dataset; linkRemarks: string[] }> {
  const read = await readViewsWithPauses(views, pause, earlier && ((name) => earlierVariables(earlier, name)));
  const described = await mapWithPauses(pause, read, (view) =>
    withContents(view, isAutomatic ? withUsedTexts(view, read) : view.variables),
  );
  const dataset = checkedDesigns(joinViews(earlier ? inEarlierOrder(described, earlier) : described), isAutomatic);
  if (earlier) checkSameViews(dataset, earlier);
  if (cellCount(dataset) > 0) return { dataset, linkRemarks: checkLinks(read) };
  throw badInput(
    `There is nothing to fit: no cell of ${showAll(read.map(({ name }) => name))} holds a number or a category.`,
  );
}

function checkFinite({ report, sets, views }: Fitted): void {
  const arrays = [
    ...sets.flatMap(({ means, variances }) => [means, variances]),
    ...views.map(({ factorScales }) => factorScales),
  ];
  if (Number.isFinite(report.objective) && arrays.every((array) => allFinite(array ?? []))) return;
  throw new PcmfError("limit", "The fit overflowed single precision. Raise lambda, or bring the weights closer to 1.");
}

function chooseTrials({
  data: { dataset },
  settings,
  validation,
  earlier,
  pause,
}: Setup): Promise<Hidden[][]> | Hidden[][] {
  const random = createRandom(settings.seed, "hold out");
  if (!validation) return [];
  return earlier
    ? hideUnseen(dataset, earlier, validation, random, pause)
    : chooseHidden(dataset, validation, random, pause);
}

/** Learns the factors and then, once their memory is free again, the stacks. */
async function learn(setup: Setup, plan: FitPlan, firstRows: number, gauge: Gauge): Promise<Fitted> {
  const { data, settings, options, backend } = setup;
  const { afterSweep, rest } = divideGauge(gauge, plan, data.dataset, settings.maxSweeps);
  const onProgress = (progress: Progress) => {
    options.onProgress?.(progress);
    afterSweep(progress.sweep);
  };
  afterSweep(0);
  const hidden = await chooseTrials(setup);
  const work = async (job: Job) => {
    const outcome = await (plan.path === "fixed" ? fitFixed(job, plan) : fitAutomatic(job, plan, hidden));
    return { outcome, sweeps: job.tracker.sweeps, objective: job.tracker.objective };
  };
  const { outcome, sweeps, objective } = await runJob({ ...setup, firstRows }, plan, { onProgress }, work, backend);
  const fitted: Fitted = {
    settings: plan.path === "fixed" ? ({ ...settings, lambda: plan.lambda } as Settings) : settings,
    report: { plan: { ...plan.summary, backend: backend.name }, converged: outcome.converged, sweeps, objective },
    remarks: fitRemarks(plan, outcome, settings),
    ...outcome.parameters,
  };
  checkFinite(fitted);
  for (const view of fitted.views.filter((each) => observationOf(each).absentIsZero))
    view.dislikes = view.census ? view.census.dislikes : countDislikes(view, setOn(fitted, view, 1).ids.length);
  const trials = outcome.trialModels?.map((model, trial) => trialOf(model, hidden[trial]));
  if (trials) fitted.report.heldOut = await stackViews(setup, fitted, trials, rest);
  return fitted;
}

/** Ways to steer a fit that the library's users do not have. */
interface Variant {
  /** The path to take, whatever the size of the data. */
  path?: AutomaticPath;
  /** Holds every factor active, and equally strong, in all linked views. */
  sharesAll?: boolean;
  backend?: Backend;
}

/** `fit`, along a `Variant`. */
export async function fitAlong(
  { path, sharesAll, backend = MEMORY }: Variant,
  views: Views,
  input: FitOptions,
): Promise<Model> {
  const given = input?.start === undefined ? undefined : fittedOf(input.start);
  // What the caller owns is read before the first pause, after which it may be changed.
  const names = checkedViews(views).map(([name]) => name);
  const settings = resolveSettings(input, given?.views.map(({ name }) => name) ?? names, given?.settings);
  const pause = createPause(input.signal);
  const options = { ...input };
  const gauge = startGauge(options.onStage);
  gauge.report("preparing", 0);
  const { dataset, linkRemarks } = await readInput(views, pause, settings.mode === "automatic", given);
  const statements = statementsOf(dataset.views, settings);
  const learnsAll = settings.mode === "automatic" && !given;
  const order = learnsAll ? orderByContent(dataset) : givenOrder(dataset);
  const arranged = arrange(dataset, order);
  const prepared = await prepare(arranged, settings, pause, { earlier: given, sharesAll, scale: backend.scale });
  const { data, restore } = independentRows(prepared, settings);
  const plan = planFit(data, settings, options, given, path);
  await pause();
  const remarks = [
    ...linkRemarks.map((text) => ({ text })),
    ...dataRemarks(dataset),
    ...dataset.sets.flatMap((set) => designRemarks(set)),
  ];
  await pause();
  const earlier = plan.summary.start === "warm" ? given : undefined;
  const validation = plan.path === "fixed" ? undefined : plan.validation;
  const setup = { data, settings, options, earlier, validation, backend, pause, threads: allowedThreads(options) };
  const fitted = restoreOrder(restore(await learn(setup, plan, order.sets.indexOf(0), gauge)), order);
  gauge.report("finishing", 0);
  const rules = settings.mode === "automatic" ? await findRules(fitted, statements, pause) : undefined;
  await measureMisfits(fitted, pause);
  gauge.report("finishing", 1);
  return new Model({ ...fitted, rules, remarks: [...remarks, ...fitted.remarks, ...modelRemarks(fitted)] });
}

/**
 * Fits linked views. Without `ranks`, it learns how many factors there are and which views share each.
 *
 * @example
 * const model = await fit({ genes: table(genes, { row: "id" }), lipids: table(lipids, { row: "id" }) });
 */
export function fit<Given extends Views>(
  views: Given,
  options: FitOptions = {},
): Promise<Model<`${keyof Given & (string | number)}`>> {
  return fitAlong({}, views, options);
}
