// A Gaussian process over the rows of one group. Two rows that are Δ apart in time have the correlation
//
//   grouped + timed · (1 + smoothness · r) · exp(−r)        r = Δ / length
//
// which is Matérn's of order 1/2 or 3/2. The rest of the variance is each row's own.
import { range } from "../../arrays.js";

export interface Kernel {
  grouped: number;
  timed: number;
  length: number;
  smoothness: number;
}

/** The rows before a gap, and after it, that count one by one. */
export const NEAREST = 3;

/** What the other rows of a group have in one column. */
export interface Surroundings {
  /** Of the nearest: their times less the gap's, and their numbers. */
  distances: number[];
  numbers: number[];
  /** The others count together. `span` is the time that the group takes. */
  restMean: number;
  restCount: number;
  span: number;
}

function correlationAt({ grouped, timed, length, smoothness }: Kernel, distance: number): number {
  const r = Math.abs(distance) / length;
  return grouped + timed * (1 + smoothness * r) * Math.exp(-r);
}

/** The rows of a Cholesky factor, each followed by the gap's and the numbers' entries. */
const factor = range(2 * NEAREST + 1).map(() => new Float64Array(2 * NEAREST + 3));

/** The gap's expected number, and the share of the variance that is left. */
export function krige(kernel: Kernel, around: Surroundings): { mean: number; left: number } {
  const { distances, numbers, restMean, restCount, span } = around;
  const { grouped, timed, length } = kernel;
  const near = distances.length;
  const size = near + Number(restCount > 0 && grouped > 0);
  let [mean, left] = [0, 1];
  for (let a = 0; a < size; a++) {
    const row = factor[a];
    for (let b = a + 1; b < size; b++) row[b] = b < near ? correlationAt(kernel, distances[a] - distances[b]) : grouped;
    // Rows that are close in time do not average their common part away.
    row[a] =
      a < near ? 1 : grouped + (1 - grouped) / restCount + timed * (1 - 1 / restCount) * (length / (length + span / 2));
    row[size] = a < near ? correlationAt(kernel, distances[a]) : grouped;
    row[size + 1] = a < near ? numbers[a] : restMean;
    for (let earlier = 0; earlier < a; earlier++) {
      const above = factor[earlier];
      for (let b = a; b < size + 2; b++) row[b] -= above[a] * above[b];
    }
    const root = Math.sqrt(Math.max(row[a], 1e-9));
    for (let b = a; b < size + 2; b++) row[b] /= root;
    mean += row[size] * row[size + 1];
    left -= row[size] * row[size];
  }
  return { mean, left: Math.max(left, 1 - grouped - timed) };
}
