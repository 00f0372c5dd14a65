// Chained equations: each column in turn is regressed on the others, and its gaps are drawn again.
//
// An outcome is a column with curves or products among its terms. It is no predictor of the columns before it. Their draws
// are weighted by its likelihood instead, so that they agree with those terms: substantive-model-compatible imputation.
import { mean, sum } from "../../arrays.js";
import { withScratch } from "../../engine/scratch.js";
import type { Workspace } from "../../engine/workspace.js";
import type { Random } from "../../random.js";
import type { Series } from "../design.js";
import { allowanceOf, demandedOf, narrowed } from "../rules/allowance.js";
import { balanceRows } from "./balance.js";
import { Completion, type Setting } from "./completion.js";
import { type Conditional, drawConditional, type Memory, newMemory, placeOfCode } from "./conditional.js";
import { type Form, predictOne } from "./design.js";
import type { Term } from "./features.js";
import type { Walk } from "./likeness.js";
import { Likeness } from "./likeness.js";
import type { Mixed } from "./mixed.js";
import { calibrateCodes, drawCode, type OpenCell, weighCodes } from "./sampling.js";
import type { Group } from "./selection.js";

export interface Plan extends Setting {
  /** The columns that are visited, in order, each with the terms that it may have. */
  groups: Map<number, Group[]>;
  outcomes: number[];
  sweeps: number;
  /** Where rows have groups or times. `terms` has each column's features for what its rows have in common. */
  alike?: { series: Series; walk: Walk; terms: Map<number, Term[]> };
  start(random: Random): Float64Array[];
}

/** An outcome, with the parts of its forms that follow one column. */
interface Dependent {
  outcome: number;
  conditional: Conditional;
  parts: Form[];
}

/** With fewer rows to learn from, a column keeps the values that it started with. */
const FEWEST_ROWS = 3;

class Chain {
  readonly completion: Completion;
  readonly #conditionals = new Map<number, Conditional>();
  readonly #deviations = new Map<number, number | undefined>();
  readonly #memories = new Map<number, Memory>();
  /** By column: its turn in a sweep. */
  readonly #turns: Map<number, number>;
  /** The columns that any outcome may depend on. */
  readonly #informed: Set<number>;
  /** Those of the column that has last been learned. */
  #inputs: Float32Array[] = [];

  constructor(
    readonly plan: Plan,
    readonly workspace: Workspace,
    readonly random: Random,
  ) {
    this.completion = new Completion(plan, plan.start(random));
    this.#turns = new Map([...plan.groups.keys()].map((place, turn) => [place, turn]));
    const features = plan.outcomes.flatMap(
      (outcome) => plan.groups.get(outcome)?.flatMap(({ terms }) => terms.flat()) ?? [],
    );
    this.#informed = new Set(features.map((feature) => plan.features[feature].column));
  }

  #newMixed(place: number): Mixed[] {
    const { walk, terms } = this.plan.alike ?? {};
    return terms?.get(place)?.map((term) => ({ likeness: new Likeness(walk as Walk), term, chosen: new Set() })) ?? [];
  }

  /** The rows of each group, if the column is constant within them. It is then drawn once for each, from the means of its predictors. */
  #groupsOf(place: number): Int32Array[] | undefined {
    return this.plan.book.constants.has(place) ? this.plan.alike?.series.members : undefined;
  }

  #inputsFor(place: number): Float32Array[] {
    const groups = this.#groupsOf(place);
    const used = new Set(groups && this.plan.groups.get(place)?.flatMap(({ terms }) => terms.flat()));
    if (!groups) return this.completion.inputs;
    return this.completion.inputs.map((input, feature) => {
      const means = used.has(feature) ? input.slice() : input;
      for (const rows of means === input ? [] : groups) means[rows[0]] = mean(Array.from(rows, (row) => input[row]));
      return means;
    });
  }

  #isDemanded(place: number, row: number): boolean {
    return demandedOf(this.plan.book, place, (other) => this.completion.values[other][row]) !== undefined;
  }

  /**
   * A column learns from its observed cells, but not from those that a rule decides. Where its gaps are drawn with evidence
   * that its own regression does not see, the observed cells are no fair sample, and it learns from the drawn ones too.
   */
  learn(place: number): Conditional | undefined {
    const { plan, completion, workspace, random } = this;
    const column = plan.columns[place];
    const values = completion.values[place];
    this.#inputs = this.#inputsFor(place);
    const usesDraws = (this.#informed.has(place) && !this.#groupsOf(place)) || column.censored.size > 0;
    const units = this.#groupsOf(place)?.map(([first]) => first);
    const all = Int32Array.from(units ?? completion.rows).filter(
      (row) => (usesDraws || !column.isGap[row]) && !Number.isNaN(values[row]),
    );
    const free = plan.book.conditions[place].length > 0 ? all.filter((row) => !this.#isDemanded(place, row)) : all;
    const rows = free.filter((row) => !column.spikes.includes(values[row])).length < FEWEST_ROWS ? all : free;
    if (column.observed.length < FEWEST_ROWS || column.codes?.length === 1) return undefined;
    const memory = this.#memories.get(place) ?? newMemory(this.#newMixed(place));
    this.#memories.set(place, memory);
    const weights = column.weights && Float32Array.from(rows, (row) => column.weights?.[row] || 1);
    return drawConditional({
      column,
      sample: { workspace, inputs: this.#inputs, rows, weights },
      values: new Float64Array(rows.length).map((_, n) => values[rows[n]]),
      groups: plan.groups.get(place) as Group[],
      memory,
      random,
    });
  }

  learnOutcome(place: number): Conditional | undefined {
    const conditional = this.learn(place);
    if (conditional) this.#conditionals.set(place, conditional);
    return conditional;
  }

  #dependentsOf(place: number): Dependent[] {
    const follows = (term: number[]) => term.some((feature) => this.plan.features[feature].column === place);
    return [...this.#conditionals].flatMap(([outcome, conditional]) => {
      const parts = conditional.forms.map(({ terms, coefficients }) => ({
        terms: terms.filter(follows),
        coefficients: coefficients.filter((_, k) => follows(terms[k])),
      }));
      return parts.some(({ terms }) => terms.length > 0) ? [{ outcome, conditional, parts }] : [];
    });
  }

  /** An outcome that is itself about to be drawn, and that informs no other, says nothing. */
  #evidenceIn(row: number, place: number, dependents: Dependent[]): OpenCell["evidence"] {
    const { completion } = this;
    const { inputs, values } = completion;
    const telling = dependents
      .filter(({ outcome }) => !Number.isNaN(values[outcome][row]) && !this.#isDemanded(outcome, row))
      .filter(({ outcome }) => this.#informed.has(outcome) || this.#settledIn(row, place)(outcome) !== undefined)
      .map(({ outcome, conditional, parts }) => {
        const rest = conditional.forms.map(
          (form, n) => predictOne(inputs, form, row) - predictOne(inputs, parts[n], row),
        );
        return { conditional, parts, rest, predictions: rest.slice(), value: values[outcome][row] };
      });
    if (telling.length === 0) return undefined;
    return (tried) => {
      completion.set(place, row, tried);
      let total = 0;
      for (const { conditional, parts, rest, predictions, value } of telling) {
        for (let n = 0; n < parts.length; n++) predictions[n] = rest[n] + predictOne(inputs, parts[n], row);
        total += conditional.logLikelihood(predictions, value);
      }
      return total;
    };
  }

  /** Rules bind a gap only to the cells that this sweep will not change again, or two gaps could hold each other still. */
  #settledIn(row: number, place: number): (other: number) => number | undefined {
    const turn = this.#turns.get(place) as number;
    return (other) => {
      const { isGap, censored } = this.plan.columns[other];
      const isSettled = !isGap[row] || censored.has(row) || (this.#turns.get(other) as number) < turn;
      return isSettled ? this.completion.values[other][row] : undefined;
    };
  }

  /** A list keeps at least one level. */
  #isLastLevel(place: number, row: number): boolean {
    const { columns } = this.plan;
    const { variable, places } = columns[place];
    if (variable.type !== "list") return false;
    const first = place - variable.places.indexOf(places[0]);
    return variable.places.every((_, n) => first + n === place || this.completion.values[first + n][row] !== 1);
  }

  #openCell(row: number, place: number, dependents: Dependent[]): OpenCell {
    const { book, columns } = this.plan;
    const allowance = allowanceOf(book, place, this.#settledIn(row, place));
    const reading = columns[place].censored.get(row);
    const { low, high } = reading ? narrowed(allowance, reading) : allowance;
    return {
      low,
      high,
      excluded: this.#isLastLevel(place, row) ? [...allowance.excluded, 0] : allowance.excluded,
      present: this.completion.values[place][row],
      evidence: dependents.length > 0 ? this.#evidenceIn(row, place, dependents) : undefined,
    };
  }

  #predict({ forms }: Conditional, row: number): number[] {
    return forms.map((form) => predictOne(this.#inputs, form, row));
  }

  /** Where outcomes weigh a column's codes, its law is corrected by how well that does on the observed cells. */
  #calibrated(conditional: Conditional, place: number, dependents: Dependent[]): Conditional {
    const { completion, random } = this;
    const { codes, isObserved } = this.plan.columns[place];
    const { chances } = conditional;
    if (!codes || !chances || dependents.length === 0) return conditional;
    const rows = completion.rows.filter((row) => isObserved[row] === 1 && !this.#isDemanded(place, row));
    const cells = Array.from(rows, (row) => {
      const cell = this.#openCell(row, place, dependents);
      const weights = weighCodes(codes, chances(this.#predict(conditional, row)), cell);
      completion.set(place, row, cell.present);
      return { weights, place: placeOfCode(codes, cell.present) };
    });
    const factors = calibrateCodes(
      cells.filter(({ weights }) => sum(weights) > 0),
      codes.length,
      random,
    );
    const corrected = (predictions: number[]) => chances(predictions).map((chance, k) => factors[k] * chance);
    return { ...conditional, draw: (predictions, cell) => drawCode(codes, corrected(predictions), cell, random) };
  }

  visit(place: number): void {
    const { plan, completion } = this;
    const column = plan.columns[place];
    completion.addToScores(place, -1);
    const learned = plan.outcomes.includes(place) ? this.learnOutcome(place) : this.learn(place);
    this.#deviations.set(place, learned?.deviation);
    const groups = this.#groupsOf(place);
    const dependents = groups ? [] : this.#dependentsOf(place);
    const conditional = learned && this.#calibrated(learned, place, dependents);
    const valueIn = (row: number) => {
      const demanded = column.censored.has(row) ? undefined : demandedOf(plan.book, place, this.#settledIn(row, place));
      if (demanded !== undefined) return demanded;
      const cell = this.#openCell(row, place, dependents);
      if (conditional) return conditional.draw(this.#predict(conditional, row), cell);
      return Number.isNaN(cell.present) ? column.observed[0] : cell.present;
    };
    for (const row of groups ? [] : column.gaps) completion.set(place, row, valueIn(row));
    for (const rows of groups?.filter(([first]) => column.isGap[first]) ?? []) {
      const value = valueIn(rows[0]);
      for (const row of rows) completion.set(place, row, value);
    }
    completion.addToScores(place, 1);
  }

  /** Each cell gives way as far as its own regression leaves it uncertain. */
  balance(): void {
    const { plan, completion } = this;
    const members = new Set(plan.book.equations.flatMap(({ places }) => places));
    const domainAt = (place: number, value: number) => {
      const { low, high, step, scale } = plan.columns[place];
      const slope = scale.pivot > 0 ? value + scale.pivot : 1;
      return { low, high, step, deviation: (this.#deviations.get(place) ?? 1) * scale.spread * slope };
    };
    for (const place of members) completion.addToScores(place, -1);
    balanceRows(plan, completion.values, domainAt, (place, row, value) => completion.set(place, row, value));
    for (const place of members) completion.addToScores(place, 1);
  }
}

export function runChain(plan: Plan, random: Random): Completion {
  return withScratch((workspace) => {
    const chain = new Chain(plan, workspace, random);
    for (const outcome of plan.outcomes) chain.learnOutcome(outcome);
    for (let sweep = 0; sweep < plan.sweeps; sweep++) {
      for (const place of plan.groups.keys()) chain.visit(place);
      chain.balance();
    }
    return chain.completion;
  });
}
