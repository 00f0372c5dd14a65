// Which terms a regression has. That is uncertain too, so it is drawn again at every visit, by Gibbs sampling.
import { range } from "../../arrays.js";
import { addFrom } from "../../linalg/cholesky.js";
import type { Small } from "../../linalg/small.js";
import type { Random } from "../../random.js";
import type { Term } from "./features.js";

/** Terms of one sort, such as the columns of one table. */
export interface Group {
  terms: Term[];
  /** How many of that sort they were picked from. The more rivals a term has, the more it must show. */
  rivals: number;
  /** Named terms are always taken, and curves never without evidence. Scores only stand in for the columns that are not taken. */
  sort?: "named" | "curves" | "scores";
}

export interface Candidate {
  term: Term;
  /** The deviance that it must gain to be as likely in as out. It is −Infinity if it is always taken. */
  penalty: number;
  /** Whether the others are chosen before it comes in. */
  isLate: boolean;
}

/** Leaving out a weak predictor biases its effect toward 0. So whole tables are taken while each term has this many rows. */
export const ROWS_PER_TERM = 6;

/** Above the rounding errors of float32, so that a term which others make needless gains nothing. */
const RIDGE = 1e-5;

/** About the most that any of so many useless terms gains. A lone one must still gain what Akaike's criterion asks. */
export function penaltyAmong(rivals: number): number {
  return 2 * Math.log(2 + rivals);
}

/** `rows` is the number that count toward the terms which are always taken. */
export function candidatesOf(groups: Group[], rows: number): Candidate[] {
  let room = rows / ROWS_PER_TERM;
  return groups.flatMap(({ terms, rivals, sort }) => {
    const isTaken = sort === "named" || (sort !== "curves" && terms.length === rivals && rivals <= room);
    if (isTaken) room -= terms.length;
    return terms.map((term) => ({
      term,
      penalty: isTaken ? -Infinity : penaltyAmong(rivals),
      isLate: sort === "scores",
    }));
  });
}

/** A Gram matrix under Goodnight's sweep operator, which also undoes itself. Only its diagonal and the swept rows are kept. */
class Swept {
  readonly diagonal: Float64Array;
  readonly #rows = new Map<number, Float64Array>();

  constructor(readonly gram: Small) {
    this.diagonal = Float64Array.from(gram, (line, k) => line[k] + RIDGE * (line[k] + 1));
  }

  #unsweptRow(k: number): Float64Array {
    const line = this.gram[k].slice();
    for (const [place, row] of this.#rows) addFrom(0, line, -this.gram[k][place], row);
    for (const [place, row] of this.#rows) line[place] = row[k];
    return line;
  }

  sweep(k: number): void {
    const { diagonal } = this;
    const line = this.#rows.get(k) ?? this.#unsweptRow(k);
    const wasSwept = this.#rows.delete(k);
    const pivot = diagonal[k];
    for (const [place, row] of this.#rows) {
      addFrom(0, row, -line[place] / pivot, line);
      row[k] = line[place] / Math.abs(pivot);
    }
    for (let i = 0; i < line.length; i++) {
      diagonal[i] -= (line[i] * line[i]) / pivot;
      line[i] /= Math.abs(pivot);
    }
    line[k] = diagonal[k] = -1 / pivot;
    if (!wasSwept) this.#rows.set(k, line);
  }
}

/** Least squares as terms come and go. The Gram matrix is of the intercept, the terms, and then the responses. */
export class Stepwise {
  readonly chosen = new Set<number>();
  /** Swept on the chosen terms, and on those and the responses. */
  readonly #matrices: Swept[];

  constructor(
    gram: Small,
    readonly responses: number,
    readonly rows: number,
  ) {
    this.#matrices = [new Swept(gram), new Swept(gram)];
    for (const k of range(responses, gram.length - responses)) this.#matrices[1].sweep(k);
    this.toggle(0);
  }

  toggle(k: number): void {
    for (const matrix of this.#matrices) matrix.sweep(k);
    if (!this.chosen.delete(k)) this.chosen.add(k);
  }

  /** The deviance that a term gains beside the other chosen ones: Wilks's statistic, less what further responses gain by chance. */
  gainOf(k: number): number {
    const ratio = this.#matrices[0].diagonal[k] / this.#matrices[1].diagonal[k];
    const gain = (this.rows - this.chosen.size) * Math.log(this.chosen.has(k) ? 1 / ratio : ratio);
    return (gain || 0) - 2 * (this.responses - 1);
  }

  /** At least half of the rows are left to measure the noise. */
  get hasRoom(): boolean {
    return 2 * this.chosen.size < this.rows;
  }
}

/** The places in the Gram matrix of the terms to use, from the intercept on. `remembered` has the last choice, and gets this one. */
export function drawSelection(
  gram: Small,
  candidates: Candidate[],
  rows: number,
  remembered: Set<Term>,
  random: Random,
): number[] {
  const stepwise = new Stepwise(gram, gram.length - 1 - candidates.length, rows);
  for (const areLate of [false, true]) {
    const turn = candidates
      .map(({ term, penalty, isLate }, n) => ({ term, penalty, isLate, place: n + 1 }))
      .filter(({ isLate }) => isLate === areLate);
    for (const { term, penalty, place } of turn)
      if (penalty === -Infinity || (remembered.has(term) && stepwise.hasRoom)) stepwise.toggle(place);
    for (const { term, penalty, place } of turn.filter((candidate) => candidate.penalty > -Infinity)) {
      const wasIn = stepwise.chosen.has(place);
      const isIn =
        (wasIn || stepwise.hasRoom) && random.uniform() * (1 + Math.exp((penalty - stepwise.gainOf(place)) / 2)) < 1;
      if (isIn !== wasIn) stepwise.toggle(place);
      if (isIn) remembered.add(term);
      else remembered.delete(term);
    }
  }
  return [...stepwise.chosen].sort((a, b) => a - b);
}

export function hasChoice(candidates: Candidate[]): boolean {
  return candidates.some(({ penalty }) => penalty > -Infinity);
}
