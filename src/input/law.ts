// The normal or log-normal law of a column that has censored readings, by expectation–maximisation of Tobit's likelihood.
import { mean, sum } from "../arrays.js";
import type { Law } from "../data/schema.js";
import { toScale } from "../data/units.js";
import { toNumber } from "../data/values.js";
import { type Censored, tailOf, toCensored } from "../observe/censored.js";

const STEPS = 200;

/** Enough to learn two numbers from, and few enough that a limit for each row stays quick. */
const MOST_LIMITS = 100;

/** The pivot of a log-normal law, as a share of the least value: small enough to leave a plain logarithm. */
const PIVOT_SHARE = 1e-3;

type Tail = Censored & { count: number };

function fitLaw(exact: number[], tails: Tail[], pivot: number): { law: Law; logLikelihood: number } {
  const scaled = exact.map((value) => toScale(pivot, value));
  const exactMean = mean(scaled) || 0;
  const squares = sum(scaled.map((value) => (value - exactMean) ** 2));
  const [known, count] = [
    { count: exact.length, mean: exactMean, variance: squares / exact.length || 0 },
    exact.length + sum(tails.map((tail) => tail.count)),
  ];
  const lawOf = (parts: (typeof known)[]): Law => {
    const centre = sum(parts.map((part) => part.count * part.mean)) / count;
    const variance = sum(parts.map((part) => part.count * (part.variance + (part.mean - centre) ** 2))) / count;
    return { centre, scale: Math.sqrt(variance), pivot };
  };
  let law = lawOf([known, ...tails.map((tail) => ({ ...tail, mean: toScale(pivot, tail.limit), variance: 0 }))]);
  for (let step = 0; step < STEPS && law.scale > 0; step++)
    law = lawOf([known, ...tails.map((tail) => ({ ...tail, ...tailOf(law, tail) }))]);
  const logDensity = (value: number, n: number) =>
    -(((scaled[n] - law.centre) / law.scale) ** 2) / 2 - Math.log(law.scale * (pivot > 0 ? value + pivot : 1));
  const logMasses = tails.map((tail) => tail.count * tailOf(law, tail).logMass);
  return { law, logLikelihood: sum(exact.map(logDensity)) + sum(logMasses) };
}

/** Undefined unless some values are censored. */
export function lawOf(values: readonly unknown[]): Law | undefined {
  const byText = new Map<unknown, Tail>();
  for (const value of values) {
    const censored = toCensored(value);
    if (censored) byText.set(value, { ...censored, count: (byText.get(value)?.count ?? 0) + 1 });
  }
  if (byText.size === 0) return undefined;
  const [all, exact] = [[...byText.values()], values.map(toNumber).filter(Number.isFinite) as number[]];
  const stride = Math.ceil(all.length / MOST_LIMITS);
  const tails = all.flatMap((tail, n) => (n % stride ? [] : { ...tail, count: tail.count * stride }));
  const least = [...exact, ...all.map(({ limit }) => limit)].reduce((found, value) => Math.min(found, value));
  const [straight, logarithmic] = [0, Math.max(least, 0) * PIVOT_SHARE].map((pivot) => fitLaw(exact, tails, pivot));
  return (logarithmic.logLikelihood > straight.logLikelihood ? logarithmic : straight).law;
}
