// The scorers that a ranker can have, by kind. Each also has a line in trainers.ts.
import { choice } from "./choice/score.js";
import { content } from "./content/score.js";
import { alone, factors } from "./factors/score.js";
import { friends } from "./friends/score.js";
import { neighboursNamed } from "./neighbours/score.js";
import { popularity } from "./popularity/score.js";
import { profile } from "./profile/score.js";
import { repeats } from "./repeats/score.js";
import type { Scorer } from "./scorer.js";
import { trend } from "./trend/score.js";

export const SCORERS: Record<string, Scorer> = {
  factors,
  alone,
  popularity,
  trend,
  choice,
  neighbours: neighboursNamed("neighbours"),
  together: neighboursNamed("together"),
  baskets: neighboursNamed("baskets"),
  follows: neighboursNamed("follows"),
  precedes: neighboursNamed("precedes"),
  repeats,
  content,
  profile,
  friends,
};
