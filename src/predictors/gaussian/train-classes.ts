// The class means of a category's levels.
import { sum } from "../../arrays.js";
import { picked } from "./columns.js";

export const CLASSES = {
  /** The multiply-adds for a row that lacks the category, and the cells to learn from. */
  mostRowWork: 5e5,
  mostCells: 1e7,
  /** The normal's prior has each column's whole variance, of which a level may leave little. */
  shrinkage: 0.05,
} as const;

/** The least variance within the levels, which keeps a level of one row from dividing by 0. */
const LEAST_WITHIN = 1e-6;

/** By level: its mean in a column, drawn toward 0 as the analysis of variance says. Overwrites each number with what the others of its level miss it by. */
function centreByLevel(rows: Float64Array[], column: number, levelOf: number[], levels: number): Float64Array {
  const counts = new Float64Array(levels);
  const sums = new Float64Array(levels);
  let squares = 0;
  for (const [row, { [column]: number }] of rows.entries()) {
    if (Number.isNaN(number)) continue;
    counts[levelOf[row]]++;
    sums[levelOf[row]] += number;
    squares += number * number;
  }
  const between = sum(sums.map((total, level) => (total * total) / (counts[level] || 1)));
  const within = Math.max((squares - between) / (sum(counts) - sum(counts.map(Math.sign))) || 1, LEAST_WITHIN);
  const ridge = within / Math.max(squares / sum(counts) - within || 0, 0);
  for (const [row, numbers] of rows.entries())
    numbers[column] -= (sums[levelOf[row]] - numbers[column]) / (counts[levelOf[row]] - 1 + ridge);
  return sums.map((total, level) => total / (counts[level] + ridge));
}

/** A row of `columns` for each level, and what those leave of the examples that have a level. */
export function learnClassMeans(
  examples: Float64Array[],
  levels: number[],
  columns: number[],
): { centres: Float32Array; residuals: Float64Array[] } {
  const labelled = examples.filter((row) => levels.some((column) => row[column] > 0));
  const levelOf = labelled.map((row) => levels.findIndex((column) => row[column] > 0));
  const residuals = labelled.map((row) => picked(row, columns));
  const byColumn = columns.map((_, column) => centreByLevel(residuals, column, levelOf, levels.length));
  const centres = Float32Array.from(levels.flatMap((_, level) => byColumn.map((means) => means[level])));
  return { centres, residuals };
}
