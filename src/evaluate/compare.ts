import { clamp, range, sum } from "../arrays.js";
import { knownOptions } from "../checks.js";
import { countOccupied, countPerRow } from "../data/cells.js";
import type { ViewData, Views } from "../data/view.js";
import { badInput } from "../errors.js";
import { type FitOptions, fit, fitAlong } from "../fit/fit.js";
import { byContent } from "../fit/view-order.js";
import { readViews } from "../input/read-views.js";
import { studentCriticalValue } from "../model/critical-values.js";
import type { Model } from "../update/model.js";
import { isRanked, lossOf, type RowLoss, rowLosses } from "./loss.js";
import { checkOneWayToSplit, type Split, type SplitOptions, splitInFolds, splitOnce } from "./split.js";

export interface CompareOptions
  extends SplitOptions,
    Pick<FitOptions, "threads" | "signal" | "maxFactors" | "members" | "confidence"> {
  /** Cross-validate with this many folds. Default: 5, or one split if every tested view has 2,000 rows and 20,000 cells. */
  folds?: number;
  onProgress?: (done: number, total: number) => void;
}

/** A loss less the separate model's, with its 95% confidence interval. Below 0, sharing helps. */
export interface Difference {
  value: number;
  lower: number;
  upper: number;
}

export interface Comparison {
  view: string;
  /** What the losses are. Lower is better. A table's RMSE is in standard deviations of its columns. */
  metric: "rmse" | "1 - ndcg";
  baseline: number;
  separate: number;
  fullyShared: number;
  partlyShared: number;
  fullyVersusSeparate: Difference;
  partlyVersusSeparate: Difference;
  partlyVersusFully: Difference;
  /** Whether partial sharing beats fitting the view alone, by a clear margin of at least 0.5%. */
  verdict: "helps" | "hurts" | "unclear";
  /** Whether forcing all factors to be shared is clearly worse than fitting the view alone. */
  negativeTransfer: boolean;
  summary: string;
}

const METHODS = ["separate", "fullyShared", "partlyShared"] as const;
const LEAST_MARGIN = 0.005;
const FOLDS = 5;
/** A tiny study is folded again in other ways, until about this many cells have been tested. */
const REPEATS = { cells: 5000, most: 4 };
/** With this much in every tested view, one split says as much as folds would. */
const AMPLE = { rows: 2000, cells: 20_000 };

interface FoldLoss extends RowLoss {
  fold: number;
}

type Losses = Record<(typeof METHODS)[number], FoldLoss[]>;

/** The standard error of the difference between two losses by the delta method, if the given groups of cells are independent. */
function standardError(
  pair: FoldLoss[][],
  ranked: boolean,
  groupOf: (loss: FoldLoss) => unknown,
): { error: number; freedom: number } {
  const count = sum(pair[0].map((loss) => loss.count));
  const influences = new Map<unknown, number>();
  pair.forEach((own, which) => {
    const total = lossOf(own, ranked);
    const [mean, slope] = ranked ? [total, 1] : [total ** 2, 0.5 / (total || 1)];
    for (const loss of own) {
      const influence = ((which ? -slope : slope) * (loss.model - mean * loss.count)) / count;
      influences.set(groupOf(loss), (influences.get(groupOf(loss)) ?? 0) + influence);
    }
  });
  const freedom = Math.max(influences.size - 1, 1);
  const squares = sum([...influences.values()].map((influence) => influence ** 2));
  return { error: Math.sqrt((squares * influences.size) / freedom), freedom };
}

/** The cells of one row go together, and so do those of one fold, which share the luck of its fits. The larger error counts. */
function difference(first: FoldLoss[], second: FoldLoss[], ranked: boolean): Difference {
  const { error, freedom } = standardError([first, second], ranked, ({ row }) => row);
  const spread = Math.max(error, standardError([first, second], ranked, ({ fold }) => fold).error);
  const halfWidth = studentCriticalValue(0.95, Math.min(freedom, AMPLE.rows)) * spread;
  const value = lossOf(first, ranked) - lossOf(second, ranked);
  return { value, lower: value - halfWidth, upper: value + halfWidth };
}

function judge(view: ViewData, losses: Losses): Comparison {
  const [name, ranked] = [view.name, isRanked(view)];
  const [separate, fullyShared, partlyShared] = METHODS.map((method) => lossOf(losses[method], ranked));
  const [fully, partly] = [losses.fullyShared, losses.partlyShared].map((own) =>
    difference(own, losses.separate, ranked),
  );
  const scale = ranked ? 1 - separate : separate;
  const clearly = ({ value, lower, upper }: Difference) =>
    lower * upper > 0 && Math.abs(value) >= LEAST_MARGIN * scale ? Math.sign(value) : 0;
  const change = ({ value }: Difference) =>
    `${ranked === value > 0 ? "lowers" : "raises"} its ${ranked ? "NDCG" : "error"} by ${((100 * Math.abs(value)) / scale).toFixed(1)}%`;
  const verdict = (["helps", "unclear", "hurts"] as const)[clearly(partly) + 1];
  const opening = {
    helps: `Sharing helps ${name}: it ${change(partly)}.`,
    hurts: `Sharing hurts ${name}: it ${change(partly)}. Fit this view alone.`,
    unclear: `Sharing makes no clear difference to ${name}.`,
  }[verdict];
  const negativeTransfer = clearly(fully) > 0;
  return {
    view: name,
    metric: ranked ? "1 - ndcg" : "rmse",
    baseline: lossOf(losses.separate, ranked, "baseline"),
    separate,
    fullyShared,
    partlyShared,
    fullyVersusSeparate: fully,
    partlyVersusSeparate: partly,
    partlyVersusFully: difference(losses.partlyShared, losses.fullyShared, ranked),
    verdict,
    negativeTransfer,
    summary: negativeTransfer
      ? `${opening} Forcing every factor to be shared ${change(fully)}: negative transfer.`
      : opening,
  };
}

/** Splits that depend on neither the names of the views nor their order. */
function splitsFor(
  views: Views,
  all: ViewData[],
  { by, views: names, seed, fraction, folds }: CompareOptions,
): Split[] {
  const rankOf = (data: ViewData, others: ViewData[]) => `${byContent(others).indexOf(others.indexOf(data))}`;
  const tested = all.filter(({ name }) => names?.includes(name) ?? true);
  const isAmple = tested.every(
    ({ starts, columns }) => columns.length >= AMPLE.cells && countOccupied(countPerRow(starts)) >= AMPLE.rows,
  );
  const how = { by, views: names, seed };
  if (folds !== undefined) return splitInFolds(views, folds, how, rankOf);
  if (isAmple || fraction !== undefined || by === "time") return [splitOnce(views, { ...how, fraction }, rankOf)];
  const repeats = clamp(Math.floor(REPEATS.cells / sum(all.map(({ columns }) => columns.length))), 1, REPEATS.most);
  return range(repeats).flatMap((repeat) => splitInFolds(views, FOLDS, how, (...own) => `${rankOf(...own)} ${repeat}`));
}

/** Answers "does sharing help?" by fitting separate, fully shared and partly shared models on the same splits. */
export async function compare(views: Views, options: CompareOptions = {}): Promise<Comparison[]> {
  knownOptions("compare()", options, [
    "by",
    "views",
    "seed",
    "fraction",
    "folds",
    "threads",
    "signal",
    "maxFactors",
    "members",
    "confidence",
    "onProgress",
  ]);
  checkOneWayToSplit(options);
  const { seed, threads, signal, maxFactors, members, confidence, onProgress } = options;
  const common = { seed, threads, signal, maxFactors, members, confidence };
  const all = readViews(views);
  if (all.length < 2)
    throw badInput("Comparing needs at least two views. Give the source that you want to test beside the first.");
  const splits = splitsFor(views, all, options);
  const tested = all.filter(({ name, columns }) => name in splits[0].test && columns.length > 1);
  const losses = tested.map((): Losses => ({ separate: [], fullyShared: [], partlyShared: [] }));
  let done = 0;
  const counted = async (model: Promise<Model>) =>
    model.finally(() => onProgress?.(++done, splits.length * (tested.length + 2)));
  for (const [fold, { train, test }] of splits.entries()) {
    const partlyShared = await counted(fit(train, common));
    const fullyShared = await counted(fitAlong({ sharesAll: true }, train, common));
    for (const view of range(tested.length)) {
      const { name } = tested[view];
      const models = {
        separate: await counted(fit({ [name]: train[name] }, common)),
        fullyShared,
        partlyShared,
      };
      for (const method of METHODS)
        losses[view][method] = losses[view][method].concat(
          rowLosses(models[method], test[name].read(name)).map((loss) => ({ ...loss, fold })),
        );
    }
  }
  return tested.map((data, view) => judge(data, losses[view])).filter(({ separate }) => Number.isFinite(separate));
}
