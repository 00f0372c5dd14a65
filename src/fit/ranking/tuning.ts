// Quick fits of a sample of the largest implicit view choose its rank, ridge and confidence, by how their mixes rank hidden pairs.
import { range, sum } from "../../arrays.js";
import { cellsIn, countsIn } from "../../data/cells.js";
import { type Dataset, joinViews } from "../../data/dataset.js";
import type { ViewData } from "../../data/view.js";
import { createPause } from "../../engine/pause.js";
import { cells } from "../../input/cells.js";
import type { Settings } from "../../model/fitted.js";
import { observationOf } from "../../observe/kinds.js";
import { createRandom } from "../../random.js";
import type { AutomaticPlan } from "../automatic/plan.js";
import { runTrial } from "../automatic/run.js";
import { runJob } from "../job.js";
import type { CommonOptions } from "../options.js";
import { type FitPlan, planFit } from "../plan.js";
import { prepare, type Tuning } from "../prepare.js";
import { trialOf } from "../validation/hidden-rows.js";
import { chooseHidden } from "../validation/hide.js";
import { VALIDATION, type ValidationPlan } from "../validation/plan.js";
import { mixesFor, mixOutcomes } from "./mix.js";
import { averageOfBest, gainsOf } from "./pairs.js";

const TUNING = {
  /** Powers of 2, by which the rank, the ridge and the confidence depart from the usual ones. */
  candidates: [
    [0, 0, 0],
    [-2, 0, 0],
    [0, 1.3, 0],
    [0, -1.3, 0],
    [0, 0, 1.6],
    [0, 1.5, 1.6],
    [0, -1, -1.6],
  ] as number[][],
  /** Fewer cells cannot tell them apart. More add time, and so do rare columns, which are seldom recommended. */
  fewestCells: 10_000,
  mostCells: 100_000,
  mostRows: 10_000,
  mostColumns: 3000,
  /** Enough for growth and one round of refinement. */
  sweeps: 12,
  /** Of the mixes, only the factors' share bears on the choice. */
  mixes: { decays: [0.07] as number[], popularities: [0.3] as number[] },
} as const;

/** Tuning takes one row in `step`, and the columns whose `counts` of cells reach `least`. */
export function tuningSample(view: ViewData): { step: number; counts: Int32Array; least: number } {
  const [, counts] = countsIn(view, view.columnIds.length);
  const popular = counts.slice().sort().slice(-TUNING.mostColumns);
  const step = Math.ceil(Math.max(sum(popular) / TUNING.mostCells, view.starts.length / TUNING.mostRows));
  return { step, counts, least: popular[0] };
}

function sampleOf(view: ViewData): Dataset {
  const { name, starts, columns, values, times } = view;
  const { step, counts, least } = tuningSample(view);
  const [rows, kept]: number[][] = [[], []];
  for (let row = 0; row + 1 < starts.length; row += step)
    for (let cell = starts[row]; cell < starts[row + 1]; cell++)
      if (counts[columns[cell]] >= least) rows[kept.push(cell) - 1] = row;
  const pick = (array: ArrayLike<number>) => kept.map((cell) => array[cell]);
  const sample = { rows, columns: pick(columns), values: pick(values), times: times && pick(times) };
  return joinViews([cells(sample, { kind: "implicit" }).read(name)]);
}

/** Undefined if there is no such view, or too few cells or sweeps to tell candidates apart. A confidence that was given stands. */
export async function tune(
  { views }: Dataset,
  settings: Settings & { mode: "automatic" },
  options: CommonOptions,
): Promise<Tuning | undefined> {
  const [largest] = views.filter((view) => observationOf(view).absentIsZero).sort((a, b) => cellsIn(b) - cellsIn(a));
  const sample =
    largest?.columns.length >= TUNING.fewestCells &&
    settings.maxSweeps >= 2 * VALIDATION.fewestSweeps &&
    sampleOf(largest);
  if (!sample || sample.views[0].columns.length < TUNING.fewestCells) return undefined;
  const mostFactors = Math.min(settings.maxFactors, ...sample.sets.map(({ ids }) => ids.length));
  const tuningOf = ([rank, ridge, confidence]: readonly number[]) => ({
    view: largest.name,
    rank: mostFactors * 2 ** rank,
    ridge: 2 ** ridge,
    confidence: options.confidence ?? settings.confidence * 2 ** confidence,
  });
  const places: number[][] = [];
  const trial = { mixes: mixesFor(sample.views[0], TUNING.mixes) };
  const quiet = { ...options, onProgress: undefined };
  const pause = createPause(options.signal);
  for (const candidate of TUNING.candidates) {
    const tuning = tuningOf(candidate);
    const quick = { ...settings, confidence: tuning.confidence, maxSweeps: TUNING.sweeps };
    const data = await prepare(sample, quick, pause, { tuning });
    const plan = planFit(data, quick, quiet, undefined, "large") as FitPlan & AutomaticPlan;
    const random = createRandom(settings.seed, "tuning");
    const [hidden] = await chooseHidden(data.dataset, plan.validation as ValidationPlan, random, pause);
    const fitted = await runJob({ data, settings: quick, firstRows: 0 }, plan, quiet, (job) =>
      runTrial(job, plan, hidden, random),
    );
    const outcomes = await mixOutcomes(trialOf(fitted, hidden), 0, { all: data.dataset.views[0], pause }, trial);
    if (outcomes.length < VALIDATION.enoughToScore) return undefined;
    const gains = gainsOf(outcomes);
    places.push(outcomes.map((byMix) => byMix[gains.indexOf(Math.max(...gains))]));
  }
  const outcomes = range(places[0].length).map((pair) => places.map((byPair) => byPair[pair]));
  return tuningOf(Object.values(averageOfBest(TUNING.candidates, outcomes)));
}
