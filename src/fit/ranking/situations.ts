// Decides for each situation of a row whether it gets learned weights, and scores them.
import { mean, sum } from "../../arrays.js";
import type {
  FittedView,
  HeldOutScores,
  Ranker,
  RankingScore,
  RankingWeights,
  RowSituation,
  SignalWeights,
} from "../../model/fitted.js";
import { kindOf } from "../../model/ranker.js";
import { observationOf } from "../../observe/kinds.js";
import { SCORER_TRAINERS } from "../../scorers/trainers.js";
import { VALIDATION } from "../validation/plan.js";
import type { Answers } from "./collect.js";
import { type Gains, isClearlyBetter } from "./gains.js";
import type { Shortlist } from "./shortlists.js";
import { gainsBy, type Learned, learnLateWeights, learnNewWeights, learnWeights } from "./weights.js";

export type RankingScores = Omit<HeldOutScores, "view">;

/** As shortlists have it, and as users see it: the share of rows that have a column. */
const BY_POPULARITY = { "popularity log": [1] };
const AS_SHARE = { popularity: [1] };
const BY_PREDICTION = { factors: [1], "popularity discount": [1] };

/** A rating's prediction keeps at least this weight beside the logarithm of its chance, so that a list is never just the best known. */
const LEAST_PREDICTION = 0.4;

export function isEnough(lists: Shortlist[]): boolean {
  return sum(lists.map(({ wanted }) => wanted)) >= VALIDATION.enoughToScore;
}

function scoreOf(gains: Gains, baseline: Gains): RankingScore {
  return { ndcg: mean(gains.reported), popularity: mean(baseline.reported) };
}

/** Ratings are shown on their own scale, so the prediction's weight becomes 1. */
function onRatingScale(sets: RankingWeights): RankingWeights {
  const { known } = sets;
  const chance = (known.choice?.[0] ?? 0) + Math.max(known["popularity log"]?.[0] ?? 0, 0);
  const unit = Math.max(known.factors?.[0] ?? 0, LEAST_PREDICTION * chance) || 1;
  const scaled = (weights?: SignalWeights) =>
    weights &&
    Object.fromEntries(
      Object.entries(weights).map(([signal, forms]) => [signal, forms.map((weight) => weight / unit)]),
    );
  return { known: { ...scaled(known), factors: [1] }, late: scaled(sets.late), new: scaled(sets.new) };
}

/** The weights of all situations, with their scores. */
export class Lessons {
  readonly weights: Ranker["weights"] = {};
  readonly scores: RankingScores = {};
  /** What a row gets if nothing does clearly better. */
  #fallback: SignalWeights;

  constructor(
    readonly answers: Answers,
    readonly view: FittedView,
  ) {
    this.#fallback = observationOf(view).isMeasured ? BY_PREDICTION : BY_POPULARITY;
  }

  /** Learns what is popular now, which is then the baseline of an implicit view. */
  async learnTrend(): Promise<void> {
    const { unknown } = this.answers.lists;
    const { weights, gains } = await learnWeights(this.answers, unknown, (signal) =>
      /^(trend|popularity log)/.test(signal),
    );
    if (!isClearlyBetter(gains, gainsBy(this.answers, unknown, BY_POPULARITY))) return;
    this.#fallback = weights;
    this.weights.unknown = { known: weights };
  }

  get fallback(): RankingWeights {
    return { known: this.#fallback === BY_POPULARITY ? AS_SHARE : this.#fallback };
  }

  /** Undefined if the situation has too few hidden pairs. Unless `isClear`, it has got no weights. */
  async learn(situation: RowSituation, choose?: (learned: Learned) => Promise<Learned>) {
    const { answers } = this;
    const lists = answers.lists[situation];
    if (!isEnough(lists)) return undefined;
    const all = await learnWeights(answers, lists, (signal) => situation === "repeat" || kindOf(signal) !== "repeats");
    const { weights: known, gains, shares } = (await choose?.(all)) ?? all;
    const baseline = gainsBy(answers, lists, this.#fallback);
    if (!isClearlyBetter(gains, baseline))
      return { isClear: false, score: scoreOf(baseline, baseline), shares: undefined };
    const sets: RankingWeights = { known, late: await learnLateWeights(answers, lists, known) };
    if (isEnough(answers.ofNewColumns) && situation !== "linked") {
      const fresh = await learnNewWeights(answers, sets.late ?? known);
      sets.new = fresh.weights;
      this.scores.newColumns ??= scoreOf(
        fresh.gains,
        gainsBy(answers, answers.ofNewColumns, { "content appeal": [1] }),
      );
    }
    this.weights[situation] = observationOf(this.view).isMeasured ? onRatingScale(sets) : sets;
    return { isClear: true, score: scoreOf(gains, baseline), shares };
  }
}

export async function learnForRatings(lessons: Lessons): Promise<void> {
  if (!(await lessons.learn("history"))?.isClear) return;
  for (const situation of ["unknown", "linked"] as const) await lessons.learn(situation);
  lessons.weights.unknown ??= lessons.weights.history;
  lessons.weights.linked ??= lessons.weights.unknown;
}

/** `hasOnlyProfiles` if other views describe the rows, but none by their cells in these same columns. */
export async function learnForClicks(
  lessons: Lessons,
  scorers: Ranker["scorers"],
  hasOnlyProfiles: boolean,
): Promise<RankingScores> {
  const { answers, weights, scores, view } = lessons;
  if (scorers.trend) await lessons.learnTrend();
  // With the lone ranking to fall back on, linking can lose only by chance.
  const againstAlone = async (linked: Learned) => {
    const isLone = (signal: string) => !SCORER_TRAINERS[kindOf(signal)].isLinked && kindOf(signal) !== "repeats";
    const lone = await learnWeights(answers, answers.lists.history, isLone);
    const best = mean(lone.gains.long) > mean(linked.gains.long) ? lone : linked;
    scores.linkingGain = mean(best.gains.reported) / mean(lone.gains.reported) - 1 || 0;
    return best;
  };
  const history = await lessons.learn("history", scorers.alone ? againstAlone : undefined);
  const repeat = await lessons.learn("repeat");
  const linked = await lessons.learn("linked");
  await lessons.learn("basket");
  if (history && !history.isClear) {
    Object.assign(view, { isRankedByPopularity: true, claims: view.factors.map(() => null) });
    weights.history = lessons.fallback;
  }
  // Knowing more of a row must not be worse than knowing nothing. Rows too few to validate a profile are too few to learn it.
  if (linked ? !linked.isClear : history && hasOnlyProfiles) weights.linked = lessons.fallback;
  const [unseenPairs, allPairs] = [answers.lists.history, answers.lists.repeat].map((lists) =>
    sum(lists.map(({ wanted }) => wanted)),
  );
  return {
    ...scores,
    ranking: history?.score,
    withRepeats: repeat && { ...repeat.score, share: 1 - unseenPairs / allPairs },
    newRows: linked?.score,
    weights: history?.shares && { ranking: history.shares },
  };
}
