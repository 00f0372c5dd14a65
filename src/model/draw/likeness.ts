// What a regression leaves is alike within a group, and from one time to the next. In units of the noise, a row's residual is
//
//   level + slope · time + drift + noise
//
// where the level and the slope are its group's, and the drift fades with the time between rows: a linear mixed model. A Kalman
// filter over those three turns a group's rows into independent ones, in one pass.
import { concatenated, deviation, mean, range, sumOfSquares } from "../../arrays.js";
import type { Random } from "../../random.js";
import { type Series, usualStepOf } from "../design.js";

/** The parameters: the Cholesky factor of the covariance of level and slope, and the drift's deviation, each as its inverse hyperbolic sine. Then the log of the drift's length in usual steps. */
const [LEVEL, MIXED, SLOPE, DRIFT, LENGTH] = range(5);

/** Each has a normal prior with this deviation, and slice sampling starts from an interval of this width. */
const [PRIOR_DEVIATION, SLICE_WIDTH] = [2, 1.5];

const MOST_SHRINKINGS = 30;

/** A series as the filter walks it. */
export interface Walk {
  /** The set's rows, group by group. The rest is in this order. */
  rows: Int32Array;
  /** 1 for a group's first row. */
  isFirst: Uint8Array;
  /** Standardised, and 0 where it is missing. */
  times: Float64Array;
  /** From the row before, in usual steps. It is Infinity if either has no time. */
  steps: Float64Array;
  /** The parameters that this series can have. */
  free: number[];
}

export function walkOf(series: Series): Walk {
  const { members, groups, hasGroups, hasTimes } = series;
  const rows = concatenated(members, Int32Array);
  const given = [...series.times.filter(Number.isFinite)];
  const [centre, spread, usual] = [mean(given), deviation(given), usualStepOf(series)];
  const stepTo = (n: number) => (series.times[rows[n]] - series.times[rows[n - 1]]) / usual;
  return {
    rows,
    isFirst: Uint8Array.from(rows, (row, n) => Number(groups[row] !== groups[rows[n - 1]])),
    times: Float64Array.from(rows, (row) => (series.times[row] - centre) / spread || 0),
    steps: Float64Array.from(rows, (_, n) => (stepTo(n) >= 0 ? stepTo(n) : Infinity)),
    free: [
      ...(hasGroups ? [LEVEL] : []),
      ...(hasGroups && hasTimes ? [MIXED, SLOPE] : []),
      ...(hasTimes ? [DRIFT, LENGTH] : []),
    ],
  };
}

/** The filter's part that does not depend on the values. For each row of the walk: | the drift's fading | the gains of the three | the innovation's variance | */
const [FADING, GAINS, VARIANCE, ENTRIES] = [0, 1, 4, 5];

/** One column's likeness, as far as a chain has learned it. */
export class Likeness {
  readonly #parameters = [0, 0, 0, 0, 1];
  readonly #filter: Float64Array;
  /** By row of the walk: its place in the sample, or −1. */
  #places = new Int32Array();
  #weights?: Float32Array;

  constructor(readonly walk: Walk) {
    this.#filter = new Float64Array(ENTRIES * walk.rows.length);
    for (const parameter of walk.free.filter((each) => each !== MIXED)) this.#parameters[parameter] = 0.5;
  }

  /** Says which rows the values will be of. */
  sample(rows: Int32Array, weights?: Float32Array): void {
    const places = new Int32Array(this.walk.rows.length).fill(-1);
    for (const [place, row] of rows.entries()) places[row] = place;
    this.#places = this.walk.rows.map((row) => places[row]);
    this.#weights = weights;
    this.#prepare();
  }

  #prepare(): void {
    const { isFirst, times, steps } = this.walk;
    const [level, mixed, slope, drift] = this.#parameters.map(Math.sinh);
    const length = Math.exp(this.#parameters[LENGTH]);
    const filter = this.#filter;
    // The state's covariance, whose entries are named by the level, the slope and the drift.
    let [ll, ls, ld, ss, sd, dd] = [0, 0, 0, 0, 0, 0];
    for (let n = 0, at = 0; n < times.length; n++, at += ENTRIES) {
      const fading = isFirst[n] || steps[n] === Infinity ? 0 : Math.exp(-steps[n] / length);
      if (isFirst[n]) {
        ll = level * level;
        ls = level * mixed;
        ss = mixed * mixed + slope * slope;
      }
      ld *= fading;
      sd *= fading;
      dd = fading * fading * (dd - drift * drift) + drift * drift;
      filter[at + FADING] = fading;
      if (this.#places[n] < 0) continue;
      const l = ll + times[n] * ls + ld;
      const s = ls + times[n] * ss + sd;
      const d = ld + times[n] * sd + dd;
      const variance = l + times[n] * s + d + 1 / (this.#weights?.[this.#places[n]] ?? 1);
      filter[at + GAINS] = l / variance;
      filter[at + GAINS + 1] = s / variance;
      filter[at + GAINS + 2] = d / variance;
      filter[at + VARIANCE] = variance;
      ll -= (l * l) / variance;
      ls -= (l * s) / variance;
      ld -= (l * d) / variance;
      ss -= (s * s) / variance;
      sd -= (s * d) / variance;
      dd -= (d * d) / variance;
    }
  }

  /** Overwrites the sample's values, which lie `stride` apart, with their standardised innovations. */
  whiten(values: Float32Array, stride = 1): Float32Array {
    const { isFirst, times } = this.walk;
    const [filter, places] = [this.#filter, this.#places];
    let [level, slope, drift] = [0, 0, 0];
    for (let n = 0, at = 0; n < times.length; n++, at += ENTRIES) {
      if (isFirst[n]) level = slope = 0;
      drift *= filter[at + FADING];
      if (places[n] < 0) continue;
      const innovation = values[places[n] * stride] - level - times[n] * slope - drift;
      values[places[n] * stride] = innovation / Math.sqrt(filter[at + VARIANCE]);
      level += filter[at + GAINS] * innovation;
      slope += filter[at + GAINS + 1] * innovation;
      drift += filter[at + GAINS + 2] * innovation;
    }
    return values;
  }

  /** With the noise's variance integrated out. */
  #logPosterior(residuals: Float32Array): number {
    this.#prepare();
    let total = residuals.length * Math.log(sumOfSquares(this.whiten(residuals.slice())) + Number.EPSILON);
    for (let n = 0; n < this.#places.length; n++)
      if (this.#places[n] >= 0) total += Math.log(this.#filter[ENTRIES * n + VARIANCE]);
    return -(total + sumOfSquares(this.#parameters) / PRIOR_DEVIATION ** 2) / 2;
  }

  /** Draws each parameter again, by slice sampling (Neal 2003). */
  learn(residuals: Float32Array, random: Random): void {
    let height = this.#logPosterior(residuals);
    for (const k of this.walk.free) {
      const [present, level] = [this.#parameters[k], height + Math.log(1 - random.uniform())];
      let from = present - SLICE_WIDTH * random.uniform();
      for (let to = from + SLICE_WIDTH, tries = 0; tries <= MOST_SHRINKINGS; tries++) {
        this.#parameters[k] = tries < MOST_SHRINKINGS ? from + (to - from) * random.uniform() : present;
        height = this.#logPosterior(residuals);
        if (height >= level) break;
        if (this.#parameters[k] < present) from = this.#parameters[k];
        else to = this.#parameters[k];
      }
    }
  }

  /** By row of the walk: level + slope · time + drift, from each group's level and slope and from the drift's steps. */
  #follow(startOf: (n: number) => number[], driftOf: (n: number, variance: number) => number): Float64Array {
    const { isFirst, times } = this.walk;
    const drifting = Math.sinh(this.#parameters[DRIFT]) ** 2;
    let [level, slope, drift] = [0, 0, 0];
    return times.map((time, n) => {
      const fading = this.#filter[ENTRIES * n + FADING];
      if (isFirst[n]) [level, slope] = startOf(n);
      drift = fading * drift + driftOf(n, drifting * (1 - fading * fading));
      return level + time * slope + drift;
    });
  }

  /** By row of the walk: what is expected of it, given the sample's residuals, which are overwritten. */
  #smooth(residuals: Float32Array): Float64Array {
    const { isFirst, times } = this.walk;
    const [filter, places] = [this.#filter, this.#places];
    const innovations = this.whiten(residuals);
    const weights = new Float64Array(3 * times.length);
    let [l, s, d] = [0, 0, 0];
    for (let n = times.length - 1, at = ENTRIES * n; n >= 0; n--, at -= ENTRIES) {
      const explained = filter[at + GAINS] * l + filter[at + GAINS + 1] * s + filter[at + GAINS + 2] * d;
      const surprise = places[n] < 0 ? 0 : innovations[places[n]] / Math.sqrt(filter[at + VARIANCE]) - explained;
      l += surprise;
      s += times[n] * surprise;
      d += surprise;
      weights.set([l, s, d], 3 * n);
      d *= filter[at + FADING];
      if (isFirst[n]) l = s = 0;
    }
    const [level, mixed, slope] = this.#parameters.map(Math.sinh);
    const startOf = (n: number) => {
      const along = level * weights[3 * n] + mixed * weights[3 * n + 1];
      return [level * along, mixed * along + slope * slope * weights[3 * n + 1]];
    };
    return this.#follow(startOf, (n, variance) => variance * weights[3 * n + 2]);
  }

  /** Draws what each of the set's rows has in common with its neighbours, by the simulation smoother of Durbin and Koopman (2002). */
  draw(residuals: Float32Array, noise: number, random: Random, out: Float32Array): void {
    const [level, mixed, slope] = this.#parameters.map((parameter) => noise * Math.sinh(parameter));
    const startOf = () => {
      const along = random.normal();
      return [level * along, mixed * along + slope * random.normal()];
    };
    const simulated = this.#follow(startOf, (_, variance) =>
      variance > 0 ? noise * Math.sqrt(variance) * random.normal() : 0,
    );
    const left = residuals.slice();
    for (const [n, place] of this.#places.entries())
      if (place >= 0) left[place] -= simulated[n] + (noise * random.normal()) / Math.sqrt(this.#weights?.[place] ?? 1);
    const smoothed = this.#smooth(left);
    for (const [n, row] of this.walk.rows.entries()) out[row] = simulated[n] + smoothed[n];
  }
}
