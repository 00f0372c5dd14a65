// A reading such as `<0.01` says only on which side of a limit the value lies. It is fitted as the mean of its column's law there.
import erfc from "@stdlib/math-base-special-erfc";
import { clamp } from "../arrays.js";
import type { Censored, Law, Variable } from "../data/schema.js";
import { fromScale, toScale } from "../data/units.js";
import { toNumber } from "../data/values.js";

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

/** What a value says, if it is censored or is a gap that stands for a low reading. */
export function censoredIn({ detectionLimit }: Variable, value: unknown): Censored | undefined {
  const isUndetected = detectionLimit !== undefined && Number.isNaN(toNumber(value));
  return isUndetected ? { limit: detectionLimit, side: -1 } : toCensored(value);
}

/** Beyond this many standard deviations the normal's tail underflows. It is exponential by then, with a scale of 1 / z. */
const FURTHEST = 30;

/** The logarithm of a law's mass beyond a limit, short of ln √2π, and its mean and variance there, on the law's scale. */
export function tailOf({ centre, scale, pivot }: Law, { limit, side }: Censored) {
  const start = (side * (toScale(pivot, limit) - centre)) / scale;
  const z = clamp(start, -FURTHEST, FURTHEST);
  const mass = Math.sqrt(Math.PI / 2) * erfc(z / Math.SQRT2);
  const hazard = Math.exp(-(z ** 2) / 2) / mass;
  const beyond = Math.max(start, z);
  const shrinking = start > z ? z / start : 1;
  return {
    logMass: Math.log(mass * shrinking) - (beyond ** 2 - z ** 2) / 2,
    mean: centre + side * scale * (beyond + shrinking * (hazard - z)),
    variance: (scale * shrinking) ** 2 * (1 + hazard * (z - hazard)),
  };
}

/** The number that stands for a reading. Below a positive limit it is not negative, as no amount is. */
export function standIn(law: Law, censored: Censored): number {
  const value = law.scale > 0 ? fromScale(law.pivot, tailOf(law, censored).mean) : censored.limit;
  return censored.limit > 0 ? Math.max(value, 0) : value;
}
