// The terms that each column's regression may have.
import { sum } from "../../arrays.js";
import { PcmfError, show } from "../../errors.js";
import type { Fitted } from "../fitted.js";
import { isDecided } from "../rules/rules.js";
import { keyOf, placesByName } from "../table-columns.js";
import type { Completion, Setting } from "./completion.js";
import { FEW_CODES, mainFeatures, observedFeatures, register, rescaledFeature, type Term } from "./features.js";
import type { Factor, Formula } from "./formula.js";
import { addScores, outsideFeatures } from "./scores.js";
import { screen } from "./screen.js";
import { type Group, ROWS_PER_TERM } from "./selection.js";

/** Whole tables are offered, from the narrowest on, while they have this many terms together. The others are screened. */
const MOST_OFFERED = 100;

/** The most levels of groups that get a slope in time of their own without showing it. */
const MOST_COURSES = 6;

/** Under a pivot this far below the least value, ln(1 + value / pivot) is a plain logarithm. */
const PLAIN_PIVOT = 1e-6;

export class Predictors {
  /** By column: the terms that stand for it. */
  readonly mains: Term[][];
  /** By table: its columns that may predict others. A sum of others adds nothing to them. */
  readonly #tables: number[][];
  readonly #offered: number;
  readonly #outside: Term[];
  /** The design's. They are always taken. */
  readonly #given: Term[];
  readonly #scores: Term[] = [];
  readonly #rescaled = new Map<string, Term[]>();
  readonly #observed = new Map<number, Term[]>();
  #shortlists = new Map<number, Term[]>();

  constructor(
    readonly fitted: Fitted,
    readonly set: number,
    readonly setting: Setting,
  ) {
    const { book, columns, features } = setting;
    this.mains = columns.map((column, place) => register(features, mainFeatures(column, place)));
    const following = new Set(book.equations.flatMap(({ places, isProduct }) => (isProduct ? [] : places[0])));
    const views = [...new Set(book.columns.map(({ view }) => view))];
    this.#tables = views.map((view) =>
      [...book.columns.keys()].filter((place) => columns[place].view === view && !following.has(place)),
    );
    const sizes = this.#tables.map((table) => sum(table.map((place) => this.mains[place].length)));
    this.#offered = sizes.filter((_, n) => sum(sizes.slice(0, n + 1)) <= MOST_OFFERED).length;
    for (const place of book.ruled.filter((each) => book.conditions[each].some(({ places }) => places[1] === each))) {
      const mains = this.mains[place].map(([feature]) => features[feature]);
      this.#observed.set(place, register(features, observedFeatures(columns[place], mains)));
    }
    // Whether groups of different kinds change differently is what such a study asks.
    const [time] = this.mains[columns.findIndex(({ variable }) => variable.roles?.includes("time"))] ?? [];
    const kinds = [...book.constants.keys()].filter((place) => columns[place].codes).map((place) => this.mains[place]);
    const courses = kinds
      .sort((a, b) => a.length - b.length)
      .flat()
      .slice(0, time ? MOST_COURSES : 0);
    this.#given = [...this.mains.slice(book.columns.length).flat(), ...courses.map((kind) => [...kind, ...time])];
    this.#outside = register(features, outsideFeatures(fitted, set));
    if (
      this.#offered === sizes.length &&
      columns.every(({ observed }) => ROWS_PER_TERM * sum(sizes) <= observed.length)
    )
      return;
    // A column that follows from others would show them their own values.
    const summed = this.#tables.flat().filter((place) => !isDecided(book, place));
    addScores(fitted, set, setting, new Map(summed.map((place) => [place, this.mains[place]])));
    this.#scores = setting.scores.map((score) => [score]);
  }

  /** Makes the shortlists of some columns from a first completion. */
  screen(completion: () => Completion, targets: number[]): void {
    const pool = this.#tables.slice(this.#offered).flatMap((table) => table.flatMap((place) => this.mains[place]));
    if (pool.length > 0)
      this.#shortlists = screen(completion(), pool, new Map(targets.map((place) => [place, this.mains[place]])));
  }

  /** Takes an outcome out of the scores. */
  withdraw(place: number): void {
    for (const [feature] of this.mains[place]) this.setting.features[feature].loadings = undefined;
  }

  #onScale(place: number, pivot: number): Term[] {
    const column = this.setting.columns[place];
    if (column.variable.levels || (pivot === column.scale.pivot && column.spikes.length === 0))
      return this.mains[place];
    const key = `${place} ${pivot}`;
    if (!this.#rescaled.has(key))
      this.#rescaled.set(key, register(this.setting.features, [rescaledFeature(column, place, pivot)]));
    return this.#rescaled.get(key) as Term[];
  }

  /** A column's square, and the column as it was given if it is on a log scale. */
  bendsOf(place: number): Term[] {
    const { variable, codes, scale } = this.setting.columns[place];
    if (variable.type === "category" || (codes && codes.length <= FEW_CODES)) return [];
    const [[feature]] = this.mains[place];
    return [[feature, feature], ...(scale.pivot > 0 ? this.#onScale(place, 0) : [])];
  }

  /** A formula's terms, and the place of its outcome. Undefined if it is of another set. */
  named({ outcome, terms }: Formula): [place: number, group: Group] | undefined {
    const { columns } = this.setting;
    const places = placesByName(columns);
    const [place] = places.get(keyOf(outcome)) ?? [];
    if (place === undefined) return undefined;
    const termsOf = (factor: Factor) => {
      const refusal = (problem: string) =>
        new PcmfError("bad-option", `\`terms\`: ${show(factor.column)} ${problem}. Leave it out.`);
      const found = places.get(keyOf(factor));
      if (!found)
        throw refusal(
          `is not among the predictors of ${show(outcome.column)}: it has no cells in those rows, or is drawn as groups are`,
        );
      const least = columns[found[0]].observed[0];
      if (factor.isLogarithm && least <= 0) throw refusal(`has the value ${least}, which has no logarithm`);
      return found.flatMap((each) => this.#onScale(each, factor.isLogarithm ? PLAIN_PIVOT * least : 0));
    };
    const products = terms.flatMap((factors) =>
      factors.map(termsOf).reduce((left, right) => left.flatMap((a) => right.map((b) => [...a, ...b]))),
    );
    const distinct = new Map(products.map((term) => [term.toSorted().join(), term]));
    return [place, { terms: [...distinct.values()], rivals: distinct.size, sort: "named" }];
  }

  /** A column that another decides is seen by that one only as it was observed, and by its own factors not at all, or the two would hold each other still. */
  #asSeenBy(target: number, term: Term): Term[] {
    const { book, features } = this.setting;
    const place = features[term[0]].column;
    if (book.equations.some(({ places }) => places[0] === place && places.includes(target))) return [];
    if (!book.conditions[target].some(({ places }) => places[0] === target && places[1] === place)) return [term];
    return term === this.mains[place][0] ? (this.#observed.get(place) as Term[]) : [];
  }

  /** The groups of a column, without the `barred` columns and the terms that are already `named`. */
  groupsOf(target: number, barred: Set<number>, named?: Group): Group[] {
    const { columns, features } = this.setting;
    const columnOf = ([feature]: Term) => features[feature].column;
    const taken = new Set(named?.terms.map(String));
    const open = (terms: Term[]) =>
      terms
        .filter((term) => columnOf(term) !== target && !barred.has(columnOf(term)) && !taken.has(String(term)))
        .flatMap((term) => this.#asSeenBy(target, term));
    const whole = (terms: Term[]) => ({ terms, rivals: terms.length });
    const tables = this.#tables.map((table, n) =>
      n < this.#offered
        ? whole(open(table.flatMap((place) => this.mains[place])))
        : {
            terms: open(
              (this.#shortlists.get(target) ?? []).filter(
                (term) => columns[columnOf(term)].view === columns[table[0]]?.view,
              ),
            ),
            rivals: table.length,
          },
    );
    const areAllTaken =
      this.#offered === tables.length &&
      ROWS_PER_TERM * sum(tables.map(({ rivals }) => rivals)) <= columns[target].observed.length;
    const scores: Group = { ...whole(areAllTaken ? [] : this.#scores), sort: "scores" };
    const groups = [...tables, whole(this.#outside), scores].sort((a, b) => a.rivals - b.rivals);
    const given: Group = { ...whole(open(this.#given)), sort: "named" };
    return [...(named ? [named] : []), ...[given, ...groups].filter(({ terms }) => terms.length > 0)];
  }
}
