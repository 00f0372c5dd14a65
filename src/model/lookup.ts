import { padded } from "../arrays.js";
import { checkedId, findId, type Id } from "../data/ids.js";
import { type Category, countPerColumn, countPerRow, startsOf } from "../data/matrix.js";
import { PcmfError, show, showAll } from "../errors.js";
import type { Fitted, FittedSet, FittedView } from "../fit/fitted.js";

/** One entity's observed cells in one view. */
export interface Line {
  neighbours: Int32Array;
  values: Float32Array | Float64Array;
  weights?: Float32Array | Float64Array;
}

export function findView({ views }: Fitted, name: string): FittedView {
  const view = views.find((candidate) => candidate.name === name);
  if (view) return view;
  throw new PcmfError(
    "unknown-view",
    `The model has no view ${show(name)}. It has ${showAll(views.map((known) => known.name))}.`,
  );
}

/** The first set of this name. Later ones hold a single view's own vectors for the same ids. */
export function findSet({ sets }: Fitted, name: string): number {
  const index = sets.findIndex((set) => set.name === name);
  if (index >= 0) return index;
  throw new PcmfError(
    "unknown-set",
    `The model has no set ${show(name)}. It has ${showAll([...new Set(sets.map((set) => set.name))])}.`,
  );
}

/** The place of an id in a set, or −1. */
export function placeOf(set: FittedSet, id: unknown): number {
  return findId(
    set.ids,
    checkedId(id, () => `Set ${show(set.name)}`),
  );
}

export function unknownId(set: FittedSet, id: unknown): PcmfError {
  return new PcmfError("unknown-id", `Set ${show(set.name)} has no id ${show(id)}. Fold it in if it is new.`);
}

export function vectorAt(floats: Float32Array, size: number, place: number): Float32Array {
  return floats.subarray(place * padded(size), (place + 1) * padded(size));
}

export function findCategory(view: FittedView, column: Id): Category | undefined {
  return view.categories.find((category) => String(category.column) === String(column));
}

/** Remembers one result per object for as long as the object lives. */
export function remembered<K extends object, V>(compute: (key: K, fitted: Fitted) => V): (key: K, fitted: Fitted) => V {
  const results = new WeakMap<K, V>();
  return (key, fitted) => {
    if (!results.has(key)) results.set(key, compute(key, fitted));
    return results.get(key) as V;
  };
}

/** Cells per row and per column. */
export const countsOf = remembered((view: FittedView, { sets }) => [
  countPerRow(view.starts),
  countPerColumn(view.columns, sets[view.ends[1].set].ids.length),
]);

/** The cells in column order, built when a column's cells are first asked for. */
const byColumn = remembered((view: FittedView, fitted) => {
  const starts = startsOf(countsOf(view, fitted)[1]);
  const [next, rows, cells] = [
    starts.slice(),
    new Int32Array(view.columns.length),
    new Int32Array(view.columns.length),
  ];
  for (let row = 0, cell = 0; cell < cells.length; cell++) {
    while (cell >= view.starts[row + 1]) row++;
    rows[next[view.columns[cell]]] = row;
    cells[next[view.columns[cell]]++] = cell;
  }
  return { starts, rows, cells };
});

/** The training cells of a row (side 0) or a column (side 1). */
export function lineOf(fitted: Fitted, view: FittedView, side: number, place: number): Line {
  const { columns, values, weights } = view;
  if (side === 0) {
    const [from, to] = [view.starts[place], view.starts[place + 1]];
    return {
      neighbours: columns.subarray(from, to),
      values: values.subarray(from, to),
      weights: weights?.subarray(from, to),
    };
  }
  const { starts, rows, cells } = byColumn(view, fitted);
  const own = cells.subarray(starts[place], starts[place + 1]);
  const pick = (array: ArrayLike<number>) => Float64Array.from(own, (cell) => array[cell]);
  return {
    neighbours: rows.subarray(starts[place], starts[place + 1]),
    values: pick(values),
    weights: weights && pick(weights),
  };
}
