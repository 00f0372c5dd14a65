// Learns the weights of a ranker's signals from the shortlists of hidden pairs, one situation at a time.
import { sum } from "../../arrays.js";
import type { SignalWeights } from "../../model/fitted.js";
import { kindOf } from "../../model/ranker.js";
import { RELATIVE } from "../../scorers/forms.js";
import { SCORER_TRAINERS, servesNew } from "../../scorers/trainers.js";
import type { Answers } from "./collect.js";
import { type Gains, gainsOf } from "./gains.js";
import type { Shortlist, Term } from "./shortlists.js";
import { logSumExp, type Regressor, regress, scoresOf } from "./softmax.js";

const LEVEL = "popularity level";

/** Other signals hold some popularity, which its own may have to take back. Beside other scores it may not: a late column would sink as it sold. */
const MAY_SUBTRACT = ["popularity", "popularity log"];

/** A scorer with less of the spread is not worth its bytes and its time. */
const LEAST_SHARE = 0.01;

export interface Learned {
  weights: SignalWeights;
  /** Each list's, by weights that did not learn from it. */
  gains: Gains;
  /** By kind of scorer: its share in the spread of the scores. */
  shares: Record<string, number>;
}

type Uses = (signal: string) => boolean;

function regressorsOf({ table }: Answers, uses: Uses, maySubtract = MAY_SUBTRACT): (Regressor & Term)[] {
  return table.terms
    .map((term, column) => ({
      ...term,
      column,
      maySubtract: maySubtract.includes(term.signal),
      isIntercept: term.signal === LEVEL,
    }))
    .filter(({ signal }) => uses(signal));
}

/** Gives the scores of a list's candidates. */
function scorerBy(answers: Answers, weights: SignalWeights): (list: Shortlist) => Float64Array {
  const terms = regressorsOf(answers, (signal) => signal in weights);
  const numbers = terms.map(({ signal, form }) => weights[signal][form] ?? 0);
  return (list) => scoresOf(answers.table.widened(list), terms, numbers);
}

export function gainsBy(answers: Answers, lists: Shortlist[], weights: SignalWeights): Gains {
  return gainsOf(lists, scorerBy(answers, weights));
}

/** Of the signals that it `uses`. */
export async function learnWeights(answers: Answers, given: Shortlist[], uses: Uses): Promise<Learned> {
  const lists = given.map((list) => answers.table.widened(list));
  const terms = lists[0].outside
    ? regressorsOf(answers, (signal) => signal === LEVEL || uses(signal), [LEVEL])
    : regressorsOf(answers, (signal) => signal !== LEVEL && uses(signal));
  const { weights: numbers, crossFitted, covariance } = await regress(lists, terms, answers.pause);
  const weights: SignalWeights = {};
  for (const [k, { signal, form }] of terms.entries()) {
    if (numbers[k] === 0) continue;
    weights[signal] ??= new Array(RELATIVE + 1).fill(0);
    weights[signal][form] = numbers[k];
  }
  const kinds = [...new Set(Object.keys(weights).map(kindOf))];
  const spreads = kinds.map((kind) => {
    const part = numbers.map((weight, k) => (kindOf(terms[k].signal) === kind ? weight : 0));
    return Math.sqrt(
      Math.max(sum(covariance.map((row, a) => part[a] * sum(row.map((entry, b) => entry * part[b])))), 0),
    );
  });
  const shares = kinds.map((kind, n) => [kind, spreads[n] / sum(spreads) || 0] as const);
  const idle = shares.filter(([kind, share]) => share < LEAST_SHARE && kind !== kindOf(LEVEL)).map(([kind]) => kind);
  return {
    weights: Object.fromEntries(Object.entries(weights).filter(([signal]) => !idle.includes(kindOf(signal)))),
    gains: gainsOf(lists, (list, n) => scoresOf(list, terms, crossFitted[n % 2])),
    shares: Object.fromEntries(shares.filter(([kind]) => !idle.includes(kind))),
  };
}

/**
 * The weights for columns that only some scorers know. They rank the same candidates, and must hold their own beside the
 * `known` scores of those, which puts both on one scale. Undefined if those scorers are all that is used anyway.
 */
export async function learnLateWeights(
  answers: Answers,
  lists: Shortlist[],
  known: SignalWeights,
): Promise<SignalWeights | undefined> {
  const servesLate = (signal: string) => SCORER_TRAINERS[kindOf(signal)].servesLate === true;
  if (Object.keys(known).every(servesLate)) return undefined;
  const score = scorerBy(answers, known);
  const beside = lists
    .filter(({ labels }) => labels.some((label) => label > 0))
    .map((list) => ({ ...list, outside: { score: logSumExp(score(list)), label: sum(list.labels) } }));
  return beside.length > 0 ? (await learnWeights(answers, beside, servesLate)).weights : undefined;
}

/**
 * The weights for columns without cells. Together, those score as the `settled` weights would have them. Any higher, and a
 * column's first cell would count against it.
 */
export async function learnNewWeights(answers: Answers, settled: SignalWeights): Promise<Learned> {
  const shared = Object.entries(settled).filter(([signal]) => servesNew(signal) || signal === LEVEL);
  const score = scorerBy(answers, Object.fromEntries(shared));
  const beside = answers.ofNewColumns.map((list) => ({
    ...list,
    outside: { score: logSumExp(score(list)), label: sum(list.labels) },
  }));
  const learned = await learnWeights(answers, beside, servesNew);
  return { ...learned, weights: { ...Object.fromEntries(shared.map(([signal]) => [signal, []])), ...learned.weights } };
}
