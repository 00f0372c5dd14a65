import { cellCount, type Dataset, joinViews } from "../data/dataset.js";
import type { Views } from "../data/view.js";
import { createPause, type Pause } from "../engine/pause.js";
import { badInput, PcmfError, showAll } from "../errors.js";
import { checkedViews, readViewsWithPauses } from "../input/read-views.js";
import type { Fitted } from "../model/fitted.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { allFinite } from "../model/validate.js";
import { Model } from "../update/model.js";
import type { AutomaticPath } from "./automatic/constants.js";
import { fitAutomatic } from "./automatic/run.js";
import { fitFixed } from "./fixed/run.js";
import { type Backend, type Job, MEMORY, runJob } from "./job.js";
import { type CommonOptions, resolveSettings } from "./options.js";
import { planFit } from "./plan.js";
import { prepare, type Tuning } from "./prepare.js";
import { tune } from "./ranking/tuning.js";
import { dataRemarks, fitRemarks, modelRemarks } from "./remarks.js";
import { checkLinks } from "./unlinked.js";
import { arrange, givenOrder, orderByContent, restoreOrder } from "./view-order.js";
import { checkSameViews, earlierVariables, inEarlierOrder } from "./warm-start.js";

export interface FitOptions extends CommonOptions {
  /** An earlier model of the same views to start from. Ids are matched, and its types and settings are the defaults. */
  start?: ReadOnlyModel;
}

async function readInput(
  views: Views,
  pause: Pause,
  earlier?: Fitted,
): Promise<{ dataset: Dataset; linkRemarks: string[] }> {
  const read = await readViewsWithPauses(views, pause, earlier && ((name) => earlierVariables(earlier, name)));
  const dataset = joinViews(earlier ? inEarlierOrder(read, earlier) : read);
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
  const asked = resolveSettings(input, given?.views.map(({ name }) => name) ?? names, given?.settings);
  const [pause, options] = [createPause(input.signal), { ...input }];
  const { dataset, linkRemarks } = await readInput(views, pause, given);
  const learnsAll = asked.mode === "automatic" && !given;
  const order = learnsAll ? orderByContent(dataset) : givenOrder(dataset);
  const arranged = arrange(dataset, order);
  const planFor = async (tuning?: Tuning) => {
    const settings = { ...asked, confidence: tuning?.confidence ?? asked.confidence };
    const data = await prepare(arranged, settings, pause, { earlier: given, sharesAll, tuning, scale: backend.scale });
    return { settings, data, plan: planFit(data, settings, options, given, path) };
  };
  // A fit that will be refused is refused before any tuning.
  const untuned = await planFor();
  const tuning = learnsAll && (await tune(arranged, asked, options));
  const { settings, data, plan } = tuning ? await planFor(tuning) : untuned;
  await pause();
  const remarks = [...linkRemarks, ...dataRemarks(dataset)];
  await pause();
  const earlier = plan.summary.start === "warm" ? given : undefined;
  const work = async (job: Job) => {
    const outcome = restoreOrder(await (plan.path === "fixed" ? fitFixed(job, plan) : fitAutomatic(job, plan)), order);
    const fitted = {
      settings: plan.path === "fixed" ? { ...settings, lambda: plan.lambda } : settings,
      report: {
        plan: { ...plan.summary, backend: backend.name },
        converged: outcome.converged,
        sweeps: job.tracker.sweeps,
        objective: job.tracker.objective,
        ...(outcome.heldOut && { heldOut: outcome.heldOut }),
        remarks: [...remarks, ...fitRemarks(plan, outcome, settings)],
      },
      ...outcome.parameters,
    };
    checkFinite(fitted);
    await pause();
    fitted.report.remarks.push(...modelRemarks(fitted));
    return new Model(fitted);
  };
  return runJob({ data, settings, earlier, firstRows: order.sets.indexOf(0) }, plan, options, work, backend);
}

/**
 * Fits linked views. Without `ranks`, it learns how many factors there are and which views share each.
 *
 * @example
 * const model = await fit({ genes: table(genes, { row: "id" }), lipids: table(lipids, { row: "id" }) });
 */
export function fit(views: Views, options: FitOptions = {}): Promise<Model> {
  return fitAlong({}, views, options);
}
