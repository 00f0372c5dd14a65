// Format 1 had no schema, and no factor scales: a view on a cycle had a copy of its column set instead.
// Such copies stay, as those of views from a set to itself do.
import type { Id } from "../data/ids.js";
import { numberVariables, type Variable } from "../data/schema.js";
import type { Units } from "../data/units.js";
import { observationOf } from "../observe/kinds.js";
import { codecOf } from "../observe/variables.js";
import type { FittedSet, FittedView } from "./fitted.js";
import type { Format2 } from "./format-2.js";

interface OldView extends Omit<FittedView, "placements" | "noise" | "schema"> {
  ends: FittedView["placements"];
  precision: number;
  columnPrecisions?: Float32Array;
  pooledNoise?: number;
  units: Units;
  categories: { column: Id; levels: Id[]; list: boolean }[];
  unused: Id[];
  /** Which ids of the column set a table has, unless it has all. */
  listedColumns?: Uint8Array;
}

export interface Format1 extends Omit<Format2, "views" | "factorUnit"> {
  factorScale: number;
  views: OldView[];
}

function migrateView(old: OldView, sets: FittedSet[]): FittedView {
  const { ends, precision, columnPrecisions, pooledNoise, units, categories, unused, listedColumns, ...rest } = old;
  const others = [
    ...categories.map(
      ({ column, levels, list }): Variable => ({ id: column, type: list ? "list" : "category", levels }),
    ),
    ...unused.map((id): Variable => ({ id, type: "text" })),
  ];
  const levelColumns = new Set(others.flatMap((variable) => codecOf(variable).columns));
  const isNumber = (id: Id, place: number) => listedColumns?.[place] !== 0 && !levelColumns.has(id);
  const numbers = observationOf(old).hasVariables ? sets[ends[1].set].ids.filter(isNumber) : [];
  return {
    ...rest,
    placements: ends,
    noise: { precision, columnPrecisions, pooledVariance: pooledNoise },
    schema: { variables: [...numberVariables(numbers), ...others], units },
  };
}

export function fromFormat1({ factorScale, views, ...rest }: Format1): Format2 {
  return { ...rest, factorUnit: factorScale, views: views.map((view) => migrateView(view, rest.sets)) };
}
