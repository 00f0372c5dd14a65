// Links lead from each of some sources to a few columns of the fit. Their size follows the sources, never the columns squared.
import type { Sparse } from "../linalg/sparse.js";
import type { FittedSet } from "../model/fitted.js";
import { remembered, setOn } from "../model/lookup.js";
import { areSoundCells } from "../model/soundness.js";
import type { Context, Signal } from "./scorer.js";

/** The place that an entity had in the fit, or −1. */
export function originOf({ origins }: Pick<FittedSet, "origins">, place: number): number {
  return origins ? origins[place] : place;
}

/** By place in the fit: the entity's place now, or −1. Undefined if nothing has moved. */
export const placesNow = remembered(({ origins }: FittedSet) => {
  if (!origins) return undefined;
  const places = new Int32Array(origins.reduce((most, origin) => Math.max(most, origin + 1), 0)).fill(-1);
  for (let place = 0; place < origins.length; place++) if (origins[place] >= 0) places[origins[place]] = place;
  return places;
});

/** Sums by column, of which only those that were added to need to be read and cleared. */
class SparseSums {
  #sums = new Float64Array();
  #isUsed = new Uint8Array();
  #used = new Int32Array();
  #count = 0;

  /** For places below `size`. */
  start(size: number): this {
    if (size <= this.#sums.length) return this;
    this.#sums = new Float64Array(size);
    this.#isUsed = new Uint8Array(size);
    this.#used = new Int32Array(size);
    return this;
  }

  add(place: number, amount: number): void {
    if (!this.#isUsed[place]) {
      this.#isUsed[place] = 1;
      this.#used[this.#count++] = place;
    }
    this.#sums[place] += amount;
  }

  take(): { places: Int32Array; values: Float64Array } {
    const places = this.#used.slice(0, this.#count);
    const values = new Float64Array(places.length);
    for (let n = 0; n < places.length; n++) {
      values[n] = this.#sums[places[n]];
      this.#sums[places[n]] = this.#isUsed[places[n]] = 0;
    }
    this.#count = 0;
    return { places, values };
  }
}

/** Queries are synchronous, so one serves them all. */
export const sums = new SparseSums();

/** Σ weight · the links of a source. A source of −1 has none. */
export function followLinks(
  { fitted, view }: Context,
  { starts, columns, values }: Sparse,
  sources: ArrayLike<number>,
  weights: ArrayLike<number>,
): Signal {
  const set = setOn(fitted, view, 1);
  const places = placesNow(set, fitted);
  sums.start(set.ids.length);
  for (let n = 0; n < sources.length; n++) {
    if (sources[n] < 0 || weights[n] === 0) continue;
    for (let link = starts[sources[n]], end = starts[sources[n] + 1]; link < end; link++) {
      const place = places ? places[columns[link]] : columns[link];
      if (place >= 0) sums.add(place, weights[n] * values[link]);
    }
  }
  return sums.take();
}

/** The link from a source to the column that is now at `place`, or 0. */
export function linkTo(
  { fitted, view }: Context,
  { starts, columns, values }: Sparse,
  source: number,
  place: number,
): number {
  if (source < 0 || place < 0) return 0;
  const link = columns.subarray(starts[source], starts[source + 1]).indexOf(originOf(setOn(fitted, view, 1), place));
  return link < 0 ? 0 : values[starts[source] + link];
}

/** The number of columns that the fit had. */
export function fittedWidth({ view }: Context): number {
  return view.ranker?.isKnown.length ?? 0;
}

export function areValidLinks(links: Sparse, sources: number, context: Context): boolean {
  return areSoundCells(links, sources, fittedWidth(context));
}
