// A reading such as `<0.01` says only on which side of a limit the value lies. It is fitted as the mean of its column's law there.
import type { Law } from "../data/schema.js";
import { fromScale, toScale } from "../data/units.js";
import { toNumber } from "../data/values.js";

export interface Censored {
  limit: number;
  /** −1 below the limit, and 1 above it. */
  side: number;
}

const CENSORED = /^(?:([<≤>≥])=?\s*(.+)|(.+)\+)$/;

/** Splits `<0.01`, `≥ 5` or `90+` into the text of its limit and its side. */
export function splitCensored(text: string): [limit: string, side: number] | undefined {
  const [found, sign = "", after, before] = CENSORED.exec(text.trim()) ?? [];
  return found ? [after ?? before, /[<≤]/.test(sign) ? -1 : 1] : undefined;
}

export function toCensored(value: unknown): Censored | undefined {
  const [text, side = 0] = (typeof value === "string" && splitCensored(value)) || [];
  const limit = toNumber(text);
  return Number.isFinite(limit) ? { limit: limit as number, side } : undefined;
}

/** The logarithm of a law's mass beyond a limit, short of ln √2π, and its mean and variance there, on the law's scale. */
export function tailOf({ centre, scale, pivot }: Law, { limit, side }: Censored) {
  // By the midpoint rule in t, the distance past the limit in standard deviations.
  const start = Math.max((side * (toScale(pivot, limit) - centre)) / scale, -8);
  const step = (Math.sqrt(start ** 2 + 36) - start) / 200;
  let [mass, first, second] = [0, 0, 0];
  for (let t = step / 2; t < 200 * step; t += step) {
    const weight = step * Math.exp(-t * (start + t / 2));
    [mass, first, second] = [mass + weight, first + weight * t, second + weight * t * t];
  }
  return {
    logMass: Math.log(mass) - start ** 2 / 2,
    mean: centre + side * scale * (start + first / mass),
    variance: scale ** 2 * (second / mass - (first / mass) ** 2),
  };
}

/** The number that stands for a reading. Below a positive limit it is not negative, as no amount is. */
export function standIn(law: Law, censored: Censored): number {
  const value = law.scale > 0 ? fromScale(law.pivot, tailOf(law, censored).mean) : censored.limit;
  return censored.limit > 0 ? Math.max(value, 0) : value;
}
