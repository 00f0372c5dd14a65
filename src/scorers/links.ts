// Links lead from each of some sources to a few columns of the fit. Their size follows the sources, never the columns squared.
import type { PlacedSparse, Sparse } from "../linalg/sparse.js";
import type { FittedSet } from "../model/fitted.js";
import { remembered, setOn } from "../model/lookup.js";
import { residentOf } from "../model/resident.js";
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

/** Σ weight · the row of a source, as a signal. A source of −1 has none. `places` are those of `placesNow`. */
export function sumOfRows(
  { fitted, view }: Context,
  { starts, columns, values }: PlacedSparse,
  sources: ArrayLike<number>,
  weights: ArrayLike<number>,
  places?: Int32Array,
): Signal {
  const { length: width } = setOn(fitted, view, 1).ids;
  const resident = residentOf(fitted);
  const { workspace } = resident;
  const [sums, outPlaces, outValues] = ["sums", "places", "values"].map((name) =>
    resident.keep(`linked ${name} ${width}`, () => new Float32Array(width + 2)),
  );
  const moved = places ? resident.integers(places) : 0;
  return workspace.scoped(() => {
    const [rows, scales] = [workspace.putIntegers(sources), workspace.putFloats(weights)];
    const { followLinks } = workspace.kernels;
    const count = followLinks(
      starts,
      columns,
      values,
      moved,
      rows,
      scales,
      sources.length,
      sums + 4,
      outPlaces,
      outValues,
    );
    return { places: workspace.integers(outPlaces, count).slice(), values: workspace.floats(outValues, count).slice() };
  });
}

export function followLinks(
  context: Context,
  links: Sparse,
  sources: ArrayLike<number>,
  weights: ArrayLike<number>,
): Signal {
  const { fitted, view } = context;
  return sumOfRows(
    context,
    residentOf(fitted).sparse(links),
    sources,
    weights,
    placesNow(setOn(fitted, view, 1), fitted),
  );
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
