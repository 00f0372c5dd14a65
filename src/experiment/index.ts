// The paper's simulation: IMF, CMF and pCMF recover the same planted matrices from the same samples.
import { deviation, mean, range, sum } from "../arrays.js";
import { badOption, fraction, knownOptions, nonNegative, oneOf, wholeNumber } from "../checks.js";
import { fit } from "../fit/fit.js";
import { readViews } from "../input/read-views.js";
import { table } from "../input/table.js";
import { viewOf } from "../input/view.js";
import { LIMITS, withinLimit } from "../limits.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { predictRow } from "../model/predict.js";
import { trainedSubject } from "../model/subject.js";
import { createRandom, type Seed } from "../random.js";
import { plantMatrices, sampleCells } from "./planted.js";

/** The defaults are the paper's. */
export interface ExperimentSettings {
  /** Default 200. */
  rows: number;
  /** One per matrix. Default [300, 500]. */
  columns: readonly number[];
  /** Default 20. */
  rank: number;
  /** Default 0.01. */
  lambda: number;
  /** Default `"identity"`. */
  factors: "identity" | "gaussian";
  /** The share of cells sampled. Default 0.1. */
  observed: number;
  /** The shared ranks to try. Default 0, 1, … up to the rank less 2. */
  shared: readonly number[];
  /** Samples per shared rank. Default 20. */
  trials: number;
  /** Sweeps for each method, its start included. Default 100. */
  sweeps: number;
  seed: Seed;
}

export interface ExperimentOptions extends Partial<ExperimentSettings> {
  onProgress?: (done: number, total: number) => void;
  signal?: AbortSignal;
}

/** The RMSE on unobserved cells, averaged over the matrices: its mean and standard deviation over the trials. */
export interface ExperimentResult {
  shared: number;
  method: "IMF" | "CMF" | "pCMF" | "zero";
  mean: number;
  sd: number;
}

export interface Experiment {
  settings: ExperimentSettings;
  results: ExperimentResult[];
}

function resolveOptions(options: ExperimentOptions): ExperimentSettings {
  knownOptions("runExperiment()", options, [
    "rows",
    "columns",
    "rank",
    "lambda",
    "factors",
    "observed",
    "shared",
    "trials",
    "sweeps",
    "seed",
    "onProgress",
    "signal",
  ]);
  const list = (name: string, values: readonly number[], least: number, most: number) => {
    if (!Array.isArray(values) || values.length === 0) throw badOption(name, "a list of whole numbers", values);
    return values.map((value) => wholeNumber(name, value, least, most));
  };
  const rows = wholeNumber("rows", options.rows ?? 200, 1);
  const columns = list("columns", options.columns ?? [300, 500], 1, LIMITS.entities);
  withinLimit("rows × columns is too large", rows * sum(columns), 20_000_000, "Use smaller matrices.");
  const rank = wholeNumber("rank", options.rank ?? 20, 1, Math.min(rows, ...columns));
  const shared = list("shared", options.shared ?? range(Math.max(1, rank - 1)), 0, rank);
  const factors = oneOf("factors", options.factors ?? "identity", ["identity", "gaussian"] as const);
  const needed = rank + (columns.length - 1) * (rank - Math.min(...shared));
  if (factors === "identity" && needed > rows)
    throw badOption("rows", `at least ${needed}, to hold the identity factors`, rows);
  const [lambda, observed] = [
    nonNegative("lambda", options.lambda ?? 0.01),
    fraction("observed", options.observed ?? 0.1),
  ];
  const smallest = rows * Math.min(...columns);
  if (Math.round(observed * smallest) % smallest === 0)
    throw badOption("observed", "a share that samples some cells and leaves some", observed);
  const [trials, sweeps] = [
    wholeNumber("trials", options.trials ?? 20, 1, 100_000),
    wholeNumber("sweeps", options.sweeps ?? 100, 1),
  ];
  return { rows, columns, rank, lambda, factors, observed, shared, trials, sweeps, seed: options.seed ?? 0 };
}

/** Without a model, the error of predicting zero. */
function recoveryRmse(truths: Float64Array[], samples: Float64Array[], rows: number, model?: ReadOnlyModel): number {
  const fitted = model && fittedOf(model);
  const errors = truths.map((truth, view) => {
    const width = truth.length / rows;
    let [squares, count] = [0, 0];
    for (let row = 0; row < rows; row++) {
      const guesses = fitted && predictRow(fitted, fitted.views[view], trainedSubject(fitted, 0, row), false).values;
      for (let column = 0; column < width; column++) {
        if (!Number.isNaN(samples[view][row * width + column])) continue;
        squares += (truth[row * width + column] - (guesses?.[column] ?? 0)) ** 2;
        count++;
      }
    }
    return Math.sqrt(squares / count);
  });
  return mean(errors);
}

export async function runExperiment(options: ExperimentOptions = {}): Promise<Experiment> {
  const settings = resolveOptions(options);
  const { rows, rank, lambda, trials, seed } = settings;
  const results: ExperimentResult[] = [];
  for (const [index, shared] of settings.shared.entries()) {
    const truths = plantMatrices(settings, shared, createRandom(seed, `matrices ${shared}`));
    const errors = { IMF: [] as number[], CMF: [] as number[], pCMF: [] as number[], zero: [] as number[] };
    for (const trial of range(trials)) {
      const random = createRandom(seed, `sample ${shared} ${trial}`);
      const samples = truths.map((truth) => sampleCells(truth, settings.observed, random));
      const tables = Object.fromEntries(
        samples.map((values, view) => [`X${view + 1}`, table({ values, shape: [rows, values.length / rows] })]),
      );
      const views = Object.fromEntries(readViews(tables).map((data) => [data.name, viewOf(data)]));
      const common = {
        lambda,
        offsets: false,
        maxSweeps: settings.sweeps,
        tolerance: 0,
        seed: `${seed} ${trial}`,
        signal: options.signal,
      };
      for (const [method, count] of [
        ["IMF", 0],
        ["CMF", rank],
        ["pCMF", shared],
      ] as const) {
        errors[method].push(
          recoveryRmse(
            truths,
            samples,
            rows,
            await fit(views, { ...common, ranks: { shared: count, private: rank - count } }),
          ),
        );
      }
      errors.zero.push(recoveryRmse(truths, samples, rows));
      options.onProgress?.(index * trials + trial + 1, settings.shared.length * trials);
    }
    for (const method of ["IMF", "CMF", "pCMF", "zero"] as const)
      results.push({ shared, method, mean: mean(errors[method]), sd: deviation(errors[method]) });
  }
  return { settings, results };
}
