// Each signal proposes its best columns for a row. Those are the candidates among which the ranker learns to find the hidden ones.

import { setOn } from "../../model/lookup.js";
import { BestList } from "../../model/many/best-list.js";
import { columnSignals, kindOf, rowSignals } from "../../model/ranker.js";
import { LINEAR, rootScales, signedRoot } from "../../scorers/forms.js";
import type { Context, Row, Signal } from "../../scorers/scorer.js";
import { SCORER_TRAINERS } from "../../scorers/trainers.js";
import type { Choices } from "./softmax.js";

/** By each signal of a row, and by each that is the same for all. */
const PROPOSED = 20;
const PROPOSED_FOR_ALL = 30;

/** A signal in one of its forms. */
export interface Term {
  signal: string;
  form: number;
}

/** A row, with the columns that were hidden from it and how much each counts. */
export interface Question {
  row: Row;
  hidden: Map<number, number>;
}

export interface Shortlist extends Choices {
  candidates: number[];
  /** The hidden columns that the list could have had. */
  wanted: number;
}

/** A way to make a shortlist. */
export interface Way {
  admits(column: number, isSeen: Uint8Array): boolean;
  /** The signals that propose. Default: all. */
  uses?(signal: string): boolean;
}

export const unseen: Way = { admits: (column, isSeen) => !isSeen[column] };

interface NamedSignal {
  name: string;
  signal: Signal;
}

/** Numbers the terms, so that the shortlists of several trials have the same columns. */
export class TermTable {
  readonly terms: Term[] = [];
  readonly #firsts = new Map<string, { first: number; forms: number[] }>();

  placeOf(signal: string, context: Context): { first: number; forms: number[] } {
    const known = this.#firsts.get(signal);
    if (known) return known;
    const place = { first: this.terms.length, forms: SCORER_TRAINERS[kindOf(signal)].formsOf(signal, context) };
    this.terms.push(...place.forms.map((form) => ({ signal, form })));
    this.#firsts.set(signal, place);
    return place;
  }

  /** A list that was made before some terms came up, with zeros for those. */
  widened(list: Shortlist): Shortlist {
    const width = list.features.length / list.labels.length;
    const { length } = this.terms;
    if (!(width < length)) return list;
    const features = new Float32Array(list.labels.length * length);
    for (const slot of list.labels.keys())
      features.set(list.features.subarray(slot * width, (slot + 1) * width), slot * length);
    return { ...list, features };
  }
}

/** Makes the shortlists of one model's rows. */
export class Shortlister {
  readonly #isSeen: Uint8Array;
  /** By column: its place among the candidates, or −1. */
  readonly #slots: Int32Array;
  readonly #common: (NamedSignal & { order?: Int32Array })[];

  constructor(
    readonly context: Context,
    readonly scorers: Record<string, unknown>,
    readonly table: TermTable,
  ) {
    const { length } = setOn(context.fitted, context.view, 1).ids;
    this.#isSeen = new Uint8Array(length);
    this.#slots = new Int32Array(length).fill(-1);
    this.#common = Object.entries(columnSignals(scorers, context)).map(([name, find]) => {
      const signal = find();
      const { values } = signal;
      const varies = values.some((value) => value !== values[0]) || name === "popularity";
      return {
        name,
        signal,
        order: varies ? Int32Array.from(values.keys()).sort((a, b) => values[b] - values[a]) : undefined,
      };
    });
  }

  #propose(signals: NamedSignal[], { admits, uses = () => true }: Way): number[] {
    const candidates: number[] = [];
    const isSeen = this.#isSeen;
    const take = (column: number) => {
      if (this.#slots[column] < 0) this.#slots[column] = candidates.push(column) - 1;
    };
    for (const { order = [] } of this.#common.filter(({ name }) => uses(name)))
      for (let n = 0, taken = 0; n < order.length && taken < PROPOSED_FOR_ALL; n++) {
        if (!admits(order[n], isSeen)) continue;
        take(order[n]);
        taken++;
      }
    for (const { signal } of signals.filter(({ name }) => uses(name))) {
      const { values, places } = signal;
      const best = new BestList(PROPOSED);
      for (let n = 0; n < values.length; n++) {
        const value = values[n];
        if (value > best.threshold && value !== 0 && admits(places ? places[n] : n, isSeen))
          best.offer(places ? places[n] : n, value);
      }
      best.places.forEach(take);
    }
    return candidates;
  }

  /** One for each of the ways. */
  shortlists({ row, hidden }: Question, ways: Way[]): Shortlist[] {
    const isSeen = this.#isSeen;
    const slots = this.#slots;
    for (const column of row.line.neighbours) isSeen[column] = 1;
    const ofRow = Object.entries(rowSignals(this.scorers, this.context, row)).map(([name, find]) => ({
      name,
      signal: find(),
    }));
    const placed = [...this.#common, ...ofRow].map(({ name, signal }) => {
      const { first, forms } = this.table.placeOf(name, this.context);
      return {
        signal,
        first,
        forms,
        scales: forms.some((form) => form !== LINEAR) ? [1, ...rootScales(signal, isSeen)] : [],
      };
    });
    const width = this.table.terms.length;
    const lists = ways.map((way) => {
      const candidates = this.#propose(ofRow, way);
      const labels = Float32Array.from(candidates, (column) => hidden.get(column) ?? 0);
      const features = new Float32Array(candidates.length * width);
      for (const { signal, first, forms, scales } of placed) {
        const { values, places } = signal;
        const put = (slot: number, value: number) => {
          for (let k = 0; k < forms.length; k++)
            features[slot * width + first + k] = forms[k] === LINEAR ? value : signedRoot(value) * scales[forms[k]];
        };
        if (!places) for (let slot = 0; slot < candidates.length; slot++) put(slot, values[candidates[slot]]);
        else for (let n = 0; n < places.length; n++) if (slots[places[n]] >= 0) put(slots[places[n]], values[n]);
      }
      for (const column of candidates) slots[column] = -1;
      return {
        candidates,
        features,
        labels,
        wanted: [...hidden.keys()].filter((column) => way.admits(column, isSeen)).length,
      };
    });
    for (const column of row.line.neighbours) isSeen[column] = 0;
    return lists;
  }
}
