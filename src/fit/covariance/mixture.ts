// Learns the centres of a category's levels, and the normal about them: see model/mixture.ts.
import { sum } from "../../arrays.js";
import type { Fitted, Mixture } from "../../model/fitted.js";
import { learnNormal, standardNormal } from "../../model/normal.js";
import { MIXTURE } from "../automatic/constants.js";
import type { Hidden } from "../check/hold-out.js";
import { examplesOf } from "./learn.js";
import type { MixturePlan } from "./plan.js";

/** By level: its mean in a column, drawn toward 0 as the analysis of variance says. Overwrites each number with what the others of its level miss it by. */
function centreByLevel(rows: Float64Array[], column: number, levelOf: number[], levels: number): Float64Array {
  const [counts, sums] = [new Float64Array(levels), new Float64Array(levels)];
  let squares = 0;
  for (const [row, { [column]: number }] of rows.entries()) {
    if (Number.isNaN(number)) continue;
    counts[levelOf[row]]++;
    sums[levelOf[row]] += number;
    squares += number * number;
  }
  const between = sum(sums.map((total, level) => (total * total) / (counts[level] || 1)));
  const within = Math.max((squares - between) / (sum(counts) - sum(counts.map(Math.sign))) || 1, MIXTURE.leastWithin);
  const ridge = within / Math.max(squares / sum(counts) - within || 0, 0);
  for (const [row, own] of rows.entries())
    own[column] -= (sums[levelOf[row]] - own[column]) / (counts[levelOf[row]] - 1 + ridge);
  return sums.map((total, level) => total / (counts[level] + ridge));
}

export async function learnMixture(
  fitted: Fitted,
  plan: MixturePlan,
  hidden: Hidden[],
  pause: () => Promise<void>,
): Promise<Mixture> {
  const { levels, columns } = plan;
  const labelled = examplesOf(fitted, plan, hidden).filter((row) => levels.some((column) => row[column] > 0));
  const levelOf = labelled.map((row) => levels.findIndex((column) => row[column] > 0));
  const rows = labelled.map((row) => Float64Array.from(columns, (column) => row[column]));
  const byColumn = columns.map((_, column) => centreByLevel(rows, column, levelOf, levels.length));
  const { means, precision, shrinkage } = standardNormal(columns.length, MIXTURE.shrinkage);
  for (const _ of learnNormal({ means, precision, shrinkage }, rows, plan.stepWork)) await pause();
  const centres = Float32Array.from(levels.flatMap((_, level) => byColumn.map((own) => own[level])));
  return { levels, columns, centres, means, precision };
}
