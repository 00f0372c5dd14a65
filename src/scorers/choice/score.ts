// A rating says how much someone liked what they chose, and a list of items that they would never choose is no use. This is the
// logarithm of the chance of being chosen, which comes from the pattern of cells and from popularity.
import type { Fitted, FittedView, Pattern } from "../../model/fitted.js";
import { countsOf, sizeOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { patternSums } from "../../model/pattern-features.js";
import { productsWith } from "../../model/score.js";
import { lineIn } from "../../model/subject.js";
import type { Scorer } from "../scorer.js";

export const CHOICE = "choice";

export interface Choice {
  /** The pattern's share in the chance, beside popularity's. Below 1. */
  taste: number;
}

export function patternOf(fitted: Fitted, view: FittedView): Pattern | undefined {
  return setOn(fitted, view, 0).prior?.patterns.find((own) => fitted.views[own.view] === view);
}

/**
 * For a column that `count` of the `rows` have. Its affinity times √(1 + count) is its cell in the pattern's reconstruction.
 * That is exactly 0 for a row or a column of which the pattern knows nothing, which leaves popularity.
 */
export function logChance(taste: number, count: number, rows: number, affinity = 0): number {
  const share = (1 + count) / (1 + rows);
  return Math.log(affinity ? taste * Math.max(affinity, 0) * Math.sqrt(1 + count) + (1 - taste) * share : share);
}

export const choice: Scorer<Choice> = {
  ofRow: ({ taste }, context, { line }) => ({
    choice() {
      const { fitted, view } = context;
      const pattern = patternOf(fitted, view);
      const rows = sizeOf(fitted, view, 0);
      const [, counts] = countsOf(view, fitted);
      const values = pattern
        ? new Float64Array(productsWith(fitted, pattern.projection, patternSums(pattern, line.neighbours)))
        : new Float64Array(counts.length);
      for (let column = 0; column < values.length; column++)
        values[column] = logChance(taste, counts[column], rows, values[column]);
      return {
        values,
        ofFolded: (column) => logChance(taste, lineIn(fitted, column, view, 1)?.values.length ?? 0, rows),
      };
    },
  }),

  isValid: ({ taste }) => taste >= 0 && taste < 1,
};
