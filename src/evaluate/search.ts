import { mean } from "../arrays.js";
import { badOption, knownOptions } from "../checks.js";
import type { Views } from "../data/view.js";
import { badInput } from "../errors.js";
import { type FitOptions, fit } from "../fit/fit.js";
import { readViews } from "../input/read-views.js";
import { withinLimit } from "../limits.js";
import { isRanked, lossOf, rowLosses } from "./loss.js";
import { checkOneWayToSplit, folds, type SplitOptions, split } from "./split.js";

export interface SearchOptions
  extends SplitOptions,
    Pick<FitOptions, "threads" | "signal" | "offsets" | "confidence" | "maxSweeps"> {
  /** The values to try. Every combination is fitted. A rank left out is 0. */
  shared?: readonly number[];
  private?: readonly number[];
  lambda: readonly number[];
  /** Cross-validate with this many folds instead of one split. */
  folds?: number;
  onProgress?: (done: number, total: number) => void;
}

export interface Trial {
  ranks: { shared: number; private: number };
  lambda: number;
  /** The held-out loss over the trivial baseline's, averaged over views. Lower is better. */
  score: number;
}

/** Tries fixed ranks and ridges on held-out cells. Returns every trial, best first. */
export async function search(views: Views, options: SearchOptions): Promise<Trial[]> {
  knownOptions("search()", options, [
    "shared",
    "private",
    "lambda",
    "folds",
    "by",
    "views",
    "seed",
    "fraction",
    "threads",
    "signal",
    "offsets",
    "confidence",
    "maxSweeps",
    "onProgress",
  ]);
  checkOneWayToSplit(options);
  const {
    shared = [0],
    private: own = [0],
    lambda,
    folds: count,
    by,
    views: names,
    fraction,
    onProgress,
    ...common
  } = options;
  for (const [name, values] of Object.entries({ shared, private: own, lambda })) {
    if (!Array.isArray(values) || values.length === 0) throw badOption(name, "a list of the values to try", values);
  }
  withinLimit("Too many combinations", shared.length * own.length * lambda.length, 10_000, "Try fewer values.");
  const how = { by, views: names, seed: common.seed };
  const splits = (count === undefined ? [split(views, { ...how, fraction })] : folds(views, count, how)).map(
    ({ train, test }) => ({ train, test: readViews(test) }),
  );
  const grid = shared.flatMap((c) =>
    own.flatMap((k) => lambda.map((ridge) => ({ ranks: { shared: c, private: k }, lambda: ridge }))),
  );
  const trials: Trial[] = [];
  for (const settings of grid) {
    const ratios: number[] = [];
    for (const { train, test } of splits) {
      const model = await fit(train, { ...common, ...settings });
      for (const data of test) {
        const [losses, ranked] = [rowLosses(model, data), isRanked(data)];
        ratios.push(lossOf(losses, ranked) / lossOf(losses, ranked, "baseline"));
      }
    }
    if (!ratios.some(Number.isFinite))
      throw badInput("Too few cells could be held out to score a fit. Give more data, or a larger fraction.");
    trials.push({ ...settings, score: mean(ratios.filter(Number.isFinite)) });
    onProgress?.(trials.length, grid.length);
  }
  return trials.sort((a, b) => a.score - b.score);
}
