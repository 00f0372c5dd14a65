// Softmax regression: of each list's candidates, the one that was chosen has a chance that goes as exp(features · weights).
// Newton's method finds the weights, under a ridge, and with most held at 0 or above: a reason for a candidate never counts against it.
import { padded, range, sum } from "../../arrays.js";
import type { Pause } from "../../engine/pause.js";
import { withScratch } from "../../engine/scratch.js";
import { allocateDense, crossProduct, floatsOf } from "../../linalg/dense.js";
import type { Small } from "../../linalg/small.js";

const SOFTMAX = {
  /** In lists, for weights on features of unit spread. */
  ridge: 10,
  mostSteps: 12,
  /** A gain in log-likelihood that changes no list. */
  tolerance: 0.5,
  /** Less likely candidates hardly bend the likelihood, and are left out of its curvature. */
  leastChance: 5e-4,
  rowsPerProduct: 2048,
  listsPerPause: 64,
} as const;

/** One list's candidates. */
export interface Choices {
  /** A row for each candidate, of which the `terms` are used. */
  features: Float32Array;
  /** By candidate: how often it was chosen. */
  labels: Float32Array;
  /** One more candidate, whose score is given. */
  outside?: { score: number; label: number };
}

/** A column of the features that gets a weight. */
export interface Regressor {
  column: number;
  maySubtract: boolean;
  /** An intercept has no ridge. */
  isIntercept: boolean;
}

/** The log-likelihood near some weights. `curvature` is minus its Hessian. */
interface Expansion {
  value: number;
  gradient: Float64Array;
  curvature: Small;
}

export function scoresOf({ features, labels }: Choices, terms: Regressor[], weights: ArrayLike<number>): Float64Array {
  const width = features.length / labels.length;
  const scores = new Float64Array(labels.length);
  for (const [k, { column }] of terms.entries()) {
    const weight = weights[k];
    for (let n = 0; weight !== 0 && n < scores.length; n++) scores[n] += weight * features[n * width + column];
  }
  return scores;
}

export function logSumExp(scores: Float64Array, more = -Infinity): number {
  let most = more;
  for (const score of scores) if (score > most) most = score;
  let total = Math.exp(more - most);
  for (const score of scores) total += Math.exp(score - most);
  return most + Math.log(total);
}

/** Sums outer products, a buffer at a time. */
class Gram {
  readonly total: Small;
  readonly #stride: number;
  readonly #buffer: Float32Array;
  #rows = 0;

  constructor(readonly size: number) {
    this.total = range(size).map(() => new Float64Array(size));
    this.#stride = padded(size);
    this.#buffer = new Float32Array(SOFTMAX.rowsPerProduct * this.#stride);
  }

  /** Adds that of scale · (features[from + column] − centre). */
  add(scale: number, features: Float32Array, from: number, columns: Int32Array, centre: Float64Array): void {
    const buffer = this.#buffer;
    for (let k = 0, at = this.#rows * this.#stride; k < columns.length; k++)
      buffer[at + k] = scale * (features[from + columns[k]] - centre[k]);
    if (++this.#rows === SOFTMAX.rowsPerProduct) this.flush();
  }

  flush(): Small {
    withScratch((workspace) => {
      const matrix = allocateDense(workspace, this.#rows, this.size);
      floatsOf(workspace, matrix).set(this.#buffer.subarray(0, this.#rows * this.#stride));
      for (const [a, row] of crossProduct(workspace, matrix, matrix).entries())
        for (let b = 0; b < row.length; b++) this.total[a][b] += row[b];
    });
    this.#rows = 0;
    return this.total;
  }
}

async function expand(lists: Choices[], terms: Regressor[], weights: Float64Array, pause: Pause): Promise<Expansion> {
  const columns = Int32Array.from(terms, ({ column }) => column);
  const gradient = new Float64Array(terms.length);
  const expected = new Float64Array(terms.length);
  const gram = new Gram(terms.length);
  let value = 0;
  for (const [index, list] of lists.entries()) {
    const { features, labels, outside } = list;
    const width = features.length / labels.length;
    const scores = scoresOf(list, terms, weights);
    const normaliser = logSumExp(scores, outside?.score);
    const chances = scores.map((score) => Math.exp(score - normaliser));
    const chosen = sum(labels) + (outside?.label ?? 0);
    expected.fill(0);
    for (let n = 0; n < labels.length; n++) {
      const chance = chances[n];
      for (let k = 0, from = n * width; k < columns.length; k++) expected[k] += chance * features[from + columns[k]];
      if (labels[n] === 0) continue;
      value += labels[n] * (scores[n] - normaliser);
      for (let k = 0; k < columns.length; k++) gradient[k] += labels[n] * features[n * width + columns[k]];
    }
    for (let k = 0; k < columns.length; k++) gradient[k] -= chosen * expected[k];
    const least = SOFTMAX.leastChance * sum(chances);
    for (let n = 0; n < labels.length; n++)
      if (chances[n] > least) gram.add(Math.sqrt(chosen * chances[n]), features, n * width, columns, expected);
    if (outside) {
      value += outside.label * (outside.score - normaliser);
      gram.add(Math.sqrt(chosen * Math.exp(outside.score - normaliser)), new Float32Array(width), 0, columns, expected);
    }
    if (index % SOFTMAX.listsPerPause === 0) await pause();
  }
  return { value, gradient, curvature: gram.flush() };
}

/** The weights that are best by the quadratic `parts` around `weights`, by coordinate descent. */
function newtonStep(parts: Expansion[], weights: Float64Array, terms: Regressor[], ridges: number[]): Float64Array {
  const curvature = terms.map((_, a) =>
    weights.map((_, b) => sum(parts.map((part) => part.curvature[a][b])) + (a === b ? ridges[a] : 0)),
  );
  const slopes = weights.map((weight, k) => sum(parts.map(({ gradient }) => gradient[k])) - ridges[k] * weight);
  const next = weights.slice();
  for (let sweep = 0, gain = Infinity; sweep < 2000 && gain > 1e-6; sweep++) {
    gain = 0;
    for (const [k, { maySubtract }] of terms.entries()) {
      if (!(curvature[k][k] > 0)) continue;
      const change = Math.max(slopes[k] / curvature[k][k], maySubtract ? -Infinity : -next[k]);
      next[k] += change;
      gain += change * change * curvature[k][k];
      for (let other = 0; other < slopes.length; other++) slopes[other] -= change * curvature[k][other];
    }
  }
  return next;
}

export interface Regression {
  weights: Float64Array;
  /** For the even lists and for the odd ones: the weights that the others would have given. */
  crossFitted: Float64Array[];
  /** The covariance of the features among a list's candidates. */
  covariance: Small;
}

/** Lists in which nothing was chosen teach nothing, but keep their turn. */
export async function regress(lists: Choices[], terms: Regressor[], pause: Pause): Promise<Regression> {
  const halves = [0, 1].map((half) =>
    lists.filter(({ labels }, n) => n % 2 === half && labels.some((label) => label > 0)),
  );
  const expandAt = async (at: Float64Array) => [
    await expand(halves[0], terms, at, pause),
    await expand(halves[1], terms, at, pause),
  ];
  const beside = halves
    .flat()
    .flatMap(({ labels, outside }) =>
      outside ? outside.score + Math.log(sum(labels) / outside.label / labels.length) : [],
    );
  let weights: Float64Array = Float64Array.from(
    terms,
    ({ isIntercept }) => (isIntercept && sum(beside) / beside.length) || 0,
  );
  let parts = await expandAt(weights);
  const chosen = sum(halves.flat().map(({ labels }) => sum(labels))) || 1;
  const covariance = parts[0].curvature.map((row, a) =>
    row.map((entry, b) => (entry + parts[1].curvature[a][b]) / chosen),
  );
  const ridges = terms.map(({ isIntercept }, k) => (isIntercept ? 0 : SOFTMAX.ridge * covariance[k][k]));
  const objective = (at: Float64Array, [first, second]: Expansion[]) =>
    first.value + second.value - sum(ridges.map((ridge, k) => ridge * at[k] ** 2)) / 2;
  let aim = newtonStep(parts, weights, terms, ridges);
  for (let step = 0; step < SOFTMAX.mostSteps; step++) {
    const tried = await expandAt(aim);
    const gain = objective(aim, tried) - objective(weights, parts);
    if (gain >= 0) {
      weights = aim;
      parts = tried;
    }
    if (Math.abs(gain) < SOFTMAX.tolerance) break;
    // A step that overshoots is shortened.
    const from = weights;
    aim = gain > 0 ? newtonStep(parts, from, terms, ridges) : aim.map((weight, k) => from[k] + (weight - from[k]) / 3);
  }
  const crossFitted = [1, 0].map((other) =>
    newtonStep(
      [parts[other]],
      weights,
      terms,
      ridges.map((ridge) => ridge / 2),
    ),
  );
  return { weights, crossFitted, covariance };
}
