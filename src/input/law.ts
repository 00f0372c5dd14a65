// The normal or log-normal law of a column that has censored readings, by expectation–maximisation of Tobit's likelihood.
import { mean, sum } from "../arrays.js";
import type { Censored, Law, Variable } from "../data/schema.js";
import { toScale } from "../data/units.js";
import { toNumber } from "../data/values.js";
import { censoredIn, standIn, tailOf, toCensored } from "../observe/censored.js";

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

/** The different censored readings among some values. */
function tailsOf(values: readonly unknown[], read: (value: unknown) => Censored | undefined): Tail[] {
  const tails = new Map<string, Tail>();
  for (const censored of values.map(read)) {
    if (!censored) continue;
    const key = `${censored.side} ${censored.limit}`;
    tails.set(key, { ...censored, count: (tails.get(key)?.count ?? 0) + 1 });
  }
  return [...tails.values()];
}

/** Undefined unless some values are censored. */
export function lawOf(values: readonly unknown[], all = tailsOf(values, toCensored)): Law | undefined {
  if (all.length === 0) return undefined;
  const exact = values.map(toNumber).filter(Number.isFinite) as number[];
  const stride = Math.ceil(all.length / MOST_LIMITS);
  const tails = all.flatMap((tail, n) => (n % stride ? [] : { ...tail, count: tail.count * stride }));
  const least = [...exact, ...all.map(({ limit }) => limit)].reduce((found, value) => Math.min(found, value));
  const [straight, logarithmic] = [0, Math.max(least, 0) * PIVOT_SHARE].map((pivot) => fitLaw(exact, tails, pivot));
  return (logarithmic.logLikelihood > straight.logLikelihood ? logarithmic : straight).law;
}

/** A column of numbers with its censored readings, and with a law if it has any. One that has a law keeps it. */
export function withCensored({ censored, ...variable }: Variable, values: readonly unknown[]): Variable {
  const tails = tailsOf(values, (value) => censoredIn(variable, value));
  const law = variable.law ?? lawOf(values, tails);
  if (!law) return variable;
  const readings = tails.map(({ limit, side }) => ({ limit, side, standIn: standIn(law, { limit, side }) }));
  return { ...variable, law, censored: readings.sort((a, b) => a.side - b.side || a.limit - b.limit) };
}
