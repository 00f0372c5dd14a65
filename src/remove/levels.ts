// A level is a value too, such as a rare diagnosis or a name. Once no row has it, its column is taken out of the model.
import { range } from "../arrays.js";
import type { Variable } from "../data/schema.js";
import { packUnits, unitAt } from "../data/units.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { variablesOf } from "../model/lookup.js";
import { withIds } from "../update/changes.js";

/** The places that are kept, in order. */
type Kept = number[];

function picked(array: Float32Array, kept: Kept): Float32Array {
  return Float32Array.from(kept, (place) => array[place]);
}

/** What a table holds by column, besides its cells and its members. */
function narrowedTable(fitted: Fitted, view: FittedView, kept: Kept): Partial<FittedView> {
  const { schema, noise, sharpening } = view;
  const isKept = new Set(kept);
  const narrowedVariable = (variable: Variable): Variable => {
    const places = levelPlacesOf(fitted, view, variable);
    return places
      ? { ...variable, levels: variable.levels?.filter((_, level) => isKept.has(places[level])) }
      : variable;
  };
  return {
    schema: {
      variables: schema.variables.map(narrowedVariable),
      units: packUnits(kept.map((column) => unitAt(schema.units, column))),
    },
    noise: { ...noise, columnPrecisions: noise.columnPrecisions && picked(noise.columnPrecisions, kept) },
    sharpening: sharpening && { ...sharpening, weights: picked(sharpening.weights, kept) },
  };
}

/** The column of each level, if a variable is fitted as one for each. */
function levelPlacesOf(fitted: Fitted, view: FittedView, { id, type }: Variable): number[] | undefined {
  return type === "category" || type === "list" ? variablesOf(view, fitted).get(String(id))?.places : undefined;
}

/** By set: the places of the levels that no row has. */
function emptyLevelsOf(fitted: Fitted): Set<number>[] {
  const empty = fitted.sets.map(() => new Set<number>());
  for (const view of fitted.views)
    for (const variable of view.schema.variables)
      for (const place of levelPlacesOf(fitted, view, variable) ?? []) empty[view.placements[1].set].add(place);
  for (const { placements, columns, values } of fitted.views) {
    const levels = empty[placements[1].set];
    for (let cell = 0; levels.size > 0 && cell < values.length; cell++) if (values[cell]) levels.delete(columns[cell]);
  }
  return empty;
}

export function withoutEmptyLevels(fitted: Fitted): Fitted {
  const empty = emptyLevelsOf(fitted);
  if (empty.every(({ size }) => size === 0)) return fitted;
  const keptBy = fitted.sets.map(({ ids }, set) => range(ids.length).filter((place) => !empty[set].has(place)));
  const rest = withIds(
    fitted,
    fitted.sets.map(({ ids }, set) => keptBy[set].map((place) => ids[place])),
  );
  const views = fitted.views.map((view, index) => ({
    ...rest.views[index],
    ...(view.schema.variables.length > 0 && narrowedTable(fitted, view, keptBy[view.placements[1].set])),
  }));
  return { ...rest, views };
}
