// How each kind of scorer is trained. The kinds are those of scorers.ts.
import { kindOf } from "../model/ranker.js";
import { observationOf } from "../observe/kinds.js";
import { patternOf } from "./choice/score.js";
import { contentTrainer } from "./content/train.js";
import { LINEAR, ROOT } from "./forms.js";
import { friendsTrainer } from "./friends/train.js";
import {
  basketsTrainer,
  followsTrainer,
  neighboursTrainer,
  precedesTrainer,
  togetherTrainer,
} from "./neighbours/train.js";
import { profileTrainer } from "./profile/train.js";
import type { ScorerTrainer } from "./trainer.js";
import { trendTrainer } from "./trend/train.js";

const linear = () => [LINEAR];

export const SCORER_TRAINERS: Record<string, ScorerTrainer> = {
  factors: { train: () => ({}), formsOf: linear, isLinked: true, servesLate: true },
  alone: {
    train: ({ view }) => (view.members?.alone && !observationOf(view).isMeasured ? {} : undefined),
    formsOf: linear,
  },
  popularity: {
    train: () => ({}),
    formsOf: (signal, { view }) =>
      signal === "popularity"
        ? [ROOT]
        : signal === "popularity discount" && !observationOf(view).isMeasured
          ? []
          : [LINEAR],
    servesLate: true,
  },
  trend: trendTrainer,
  choice: {
    train: ({ fitted, view }) => (patternOf(fitted, view) ? { taste: 0.98 } : undefined),
    formsOf: linear,
    servesLate: true,
  },
  neighbours: neighboursTrainer,
  together: togetherTrainer,
  baskets: basketsTrainer,
  follows: followsTrainer,
  precedes: precedesTrainer,
  repeats: { train: ({ likes }) => likes.events && { decays: [0.01, 0.05] }, formsOf: linear, servesLate: true },
  content: contentTrainer,
  profile: profileTrainer,
  friends: friendsTrainer,
};

/** Whether a signal can speak of a column that has no cells. */
export function servesNew(signal: string): boolean {
  return SCORER_TRAINERS[kindOf(signal)].servesNew === true;
}
