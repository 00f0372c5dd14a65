// The noise about a linear prediction has the shape and the size of the residuals of rows with a like prediction.
import { clamp, lowerBound, mean, range, sumOfSquares } from "../../arrays.js";
import { normalCriticalValue } from "../critical-values.js";
import type { LinearDraw } from "./linear.js";

/** Rows are put in up to this many bands by their prediction. With fewer than the `fewest` rows in all, the noise is normal. */
const BANDS = { most: 8, rows: 80, fewest: 30 };

/** Past its outermost residuals, a law falls off exponentially with this share of its deviation, as a normal law does there. */
const TAIL = 0.35;

/** With this many degrees of freedom, Student's law is as good as normal. */
const MOST_DEGREES = 1000;

const NORMAL_POINTS = 400;

let normalScores: Float32Array | undefined;

/** A continuous law through some sorted standard scores, times a deviation. */
export class Band {
  constructor(
    readonly scores: Float32Array,
    readonly deviation: number,
  ) {}

  quantile(share: number): number {
    const { scores } = this;
    const last = scores.length - 1;
    const place = share * scores.length - 0.5;
    if (place <= 0) return this.deviation * (scores[0] + TAIL * Math.log(2 * share * scores.length));
    if (place >= last) return this.deviation * (scores[last] - TAIL * Math.log(2 * (1 - share) * scores.length));
    const below = Math.floor(place);
    return this.deviation * (scores[below] + (place - below) * (scores[below + 1] - scores[below]));
  }

  shareBelow(residual: number): number {
    const { scores } = this;
    const score = residual / this.deviation;
    const above = lowerBound(scores, score);
    if (above === 0) return Math.exp((score - scores[0]) / TAIL) / (2 * scores.length);
    if (above === scores.length) return 1 - Math.exp((scores[above - 1] - score) / TAIL) / (2 * scores.length);
    return (above - 0.5 + (score - scores[above - 1]) / (scores[above] - scores[above - 1])) / scores.length;
  }
}

export class Noise {
  /** The predictions at which one band ends and the next begins. */
  readonly #cuts: number[] = [];
  readonly #bands: Band[];
  /** Of the Student's law that has the residuals' kurtosis. */
  readonly #degrees: number = MOST_DEGREES;

  /** Residuals cannot show the shape beyond a detection limit, so there it `isNormal`. */
  constructor({ fitted, residuals, deviation }: LinearDraw, isNormal: boolean) {
    const size = Math.sqrt(sumOfSquares(residuals) / residuals.length);
    if (isNormal || residuals.length < BANDS.fewest || size === 0) {
      normalScores ??= Float32Array.from(range(NORMAL_POINTS), (n) =>
        normalCriticalValue((2 * n + 1) / NORMAL_POINTS - 1),
      );
      this.#bands = [new Band(normalScores, deviation)];
      return;
    }
    const sorted = fitted.slice().sort();
    const count = clamp(Math.floor(sorted.length / BANDS.rows), 1, BANDS.most);
    // Rows with one prediction stay together, and no band is left with few.
    for (let band = 1, from = 0; band < count; band++) {
      const to = lowerBound(sorted, sorted[Math.floor((band * sorted.length) / count)]);
      if (to - from < BANDS.rows / 2) continue;
      this.#cuts.push((sorted[to - 1] + sorted[to]) / 2);
      from = to;
    }
    const parts = range(this.#cuts.length + 1).map((): number[] => []);
    for (let n = 0; n < fitted.length; n++) parts[lowerBound(this.#cuts, fitted[n])].push(residuals[n]);
    let kurtosis = 0;
    this.#bands = parts.map((part) => {
      const centre = mean(part);
      const scores = new Float32Array(part).sort();
      const spread = Math.sqrt(Math.max(sumOfSquares(part) / part.length - centre ** 2, 0)) || size;
      for (let n = 0; n < scores.length; n++) {
        scores[n] = (scores[n] - centre) / spread;
        kurtosis += (scores[n] * scores[n]) ** 2 / fitted.length;
      }
      return new Band(scores, (deviation * Math.sqrt(sumOfSquares(part) / part.length) || size) / size);
    });
    if (kurtosis > 3) this.#degrees = Math.min(4 + 6 / (kurtosis - 3), MOST_DEGREES);
  }

  bandAt(prediction: number): Band {
    return this.#bands[lowerBound(this.#cuts, prediction)];
  }

  /** Up to a constant. */
  logDensity(prediction: number, value: number): number {
    const { deviation } = this.bandAt(prediction);
    const score = (value - prediction) / deviation;
    return -Math.log(deviation) - ((this.#degrees + 1) / 2) * Math.log1p((score * score) / (this.#degrees - 2));
  }
}
