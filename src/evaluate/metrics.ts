import { mean } from "../arrays.js";

export interface ErrorScores {
  rmse: number;
  mae: number;
}

/** Means over rows, for the first `count` recommendations. */
export interface RankingScores {
  precision: number;
  recall: number;
  ndcg: number;
  map: number;
}

export function errorScores(errors: readonly number[]): ErrorScores {
  return { rmse: Math.sqrt(mean(errors.map((error) => error * error))), mae: mean(errors.map(Math.abs)) };
}

/** Scores one ranked list. `hits[n]` says whether place n is one of the row's `relevant` items. */
export function rankingScores(hits: readonly boolean[], relevant: number, count: number): RankingScores {
  const reachable = Math.min(relevant, count);
  let [found, gain, ideal, precisions] = [0, 0, 0, 0];
  hits.forEach((hit, place) => {
    if (!hit) return;
    gain += 1 / Math.log2(place + 2);
    precisions += ++found / (place + 1);
  });
  for (let place = 0; place < reachable; place++) ideal += 1 / Math.log2(place + 2);
  return { precision: found / count, recall: found / relevant, ndcg: gain / ideal, map: precisions / reachable };
}

export function meanRankingScores(lists: readonly RankingScores[]): RankingScores {
  const over = (key: keyof RankingScores) => mean(lists.map((scores) => scores[key]));
  return { precision: over("precision"), recall: over("recall"), ndcg: over("ndcg"), map: over("map") };
}
