// A block holds the cells of neighbouring entities of one side of a view, as compressed rows. On the side of the columns, its
// `columns` are rows. Block n has the entities bounds[n] … bounds[n + 1] − 1, and numbers them from 0.
import { concatenated, range } from "../arrays.js";
import { countPerColumn, startsOf, type Values } from "../data/cells.js";
import type { Units } from "../data/units.js";
import type { ViewKind } from "../data/view.js";
import { type Lines, mapLines } from "../files/views/long-lines.js";
import { observationOf } from "../observe/kinds.js";

export interface Block {
  starts: Int32Array;
  columns: Int32Array;
  values?: Values;
  weights?: Values;
}

type PerCell = Values | Int32Array;

/** Cuts a set into blocks of at most `most` cells, but in whole groups of four entities, as the kernels take them. */
export function boundsFor(counts: ArrayLike<number>, most: number): number[] {
  const bounds = [0];
  for (let first = 0, held = 0; first < counts.length; first += 4) {
    let cells = 0;
    for (let entity = first; entity < Math.min(first + 4, counts.length); entity++) cells += counts[entity];
    if (held > 0 && held + cells > most) {
      bounds.push(first);
      held = 0;
    }
    held += cells;
  }
  return [...bounds, counts.length];
}

/** By entity: its block. */
export function blocksOf(bounds: number[]): Int32Array {
  const blocks = new Int32Array(bounds[bounds.length - 1]);
  for (const block of range(bounds.length - 1)) blocks.fill(block, bounds[block], bounds[block + 1]);
  return blocks;
}

export function sliceOf({ starts, columns, values, weights }: Block, from: number, to: number): Block {
  const [first, end] = [starts[from], starts[to]];
  return {
    starts: less(starts.subarray(from, to + 1), first),
    columns: columns.subarray(first, end),
    values: values?.subarray(first, end),
    weights: weights?.subarray(first, end),
  };
}

function like<T extends PerCell>(array: T, length: number): T {
  return new (array.constructor as new (length: number) => T)(length);
}

/** The arrays end to end, in the widest of their types. */
export function joined<T extends PerCell>(parts: (T | undefined)[]): T | undefined {
  const given = parts.filter((part) => part !== undefined);
  if (given.length <= 1) return given[0];
  const widest = given.find((part) => part instanceof Float64Array) ?? given[0];
  return concatenated(given, widest.constructor as new (length: number) => T);
}

export function joinedLines(pieces: Lines[]): Lines {
  const [rows, columns] = (["rows", "columns"] as const).map(
    (key) => joined(pieces.map((piece) => piece[key])) ?? new Int32Array(),
  );
  const [values, weights, times] = (["values", "weights", "times"] as const).map((key) =>
    joined(pieces.map((piece) => piece[key])),
  );
  return { rows, columns, values, weights, times };
}

/** Moves 32-bit words, so that the loop meets one type of array. */
function scatter(words: Int32Array, targets: Int32Array, width: number, out: Int32Array): void {
  if (width === 1) for (let n = 0; n < targets.length; n++) out[targets[n]] = words[n];
  else
    for (let n = 0; n < targets.length; n++) {
      out[2 * targets[n]] = words[2 * n];
      out[2 * targets[n] + 1] = words[2 * n + 1];
    }
}

/** Each key takes the `next` place of its group. */
function targetsOf(keys: Int32Array, next: Int32Array): Int32Array {
  const targets = new Int32Array(keys.length);
  for (let line = 0; line < keys.length; line++) targets[line] = next[keys[line]]++;
  return targets;
}

export function less(numbers: Int32Array, amount: number): Int32Array {
  const rest = new Int32Array(numbers.length);
  for (let n = 0; n < numbers.length; n++) rest[n] = numbers[n] - amount;
  return rest;
}

const wordsOf = (array: PerCell) => new Int32Array(array.buffer, array.byteOffset, array.byteLength / 4);

/** The lines in the order of their `keys`, which lie below `count`, and where those of each key start. Equal keys keep their order. */
export function grouped(lines: Lines, keys: Int32Array, count: number): { lines: Lines; starts: Int32Array } {
  const starts = startsOf(countPerColumn(keys, count));
  const targets = targetsOf(keys, starts.slice());
  const moved = <T extends PerCell>(array: T) => {
    const out = like(array, array.length);
    if (array.length > 0) scatter(wordsOf(array), targets, array.BYTES_PER_ELEMENT / 4, wordsOf(out));
    return out;
  };
  return { lines: mapLines(lines, moved), starts };
}

/** table[index] for each of the `indices`. */
export function lookedUp(table: Int32Array, indices: Int32Array): Int32Array {
  const found = new Int32Array(indices.length);
  for (let n = 0; n < indices.length; n++) found[n] = table[indices[n]];
  return found;
}

/** One piece for each block, by the lines' rows. */
export function dealt(all: Lines, bounds: number[]): Lines[] {
  const { lines, starts } = grouped(all, lookedUp(blocksOf(bounds), all.rows), bounds.length - 1);
  return range(bounds.length - 1).map((block) =>
    mapLines(lines, (array) => array.subarray(starts[block], starts[block + 1]) as typeof array),
  );
}

/** A block's cells as lines of the other side: its columns are their rows. `first` is the number of its first entity. */
export function turned({ starts, columns, values, weights }: Block, first: number): Lines {
  const own = new Int32Array(columns.length);
  for (let entity = 0; entity + 1 < starts.length; entity++)
    own.fill(first + entity, starts[entity], starts[entity + 1]);
  return { rows: columns, columns: own, values, weights };
}

/** The block of the entities `from` … `to` − 1. The lines of each must come in the order of their columns. */
export function assembled(all: Lines, from: number, to: number): Block {
  const { lines, starts } = grouped({ ...all, rows: new Int32Array() }, less(all.rows, from), to - from);
  return { starts, columns: lines.columns, values: lines.values, weights: lines.weights };
}

/** How values become the kernels' numbers. Weights are divided by `weightUnit`. */
export interface Encoding {
  kind: ViewKind;
  units: Units;
  weightUnit: number;
}

/** A table's block must be of its rows, since each column has its own unit. */
export function encoded(block: Block, { kind, units, weightUnit }: Encoding): Block {
  const { starts, columns, values = new Float32Array() } = block;
  const given = weightUnit === 1 ? block.weights : block.weights?.map((weight) => weight / weightUnit);
  const own = observationOf({ kind }).encode(
    units,
    { columns, values, weights: given },
    new Float32Array(values.length),
  );
  const single = (array?: Values) => (array instanceof Float64Array ? new Float32Array(array) : array);
  return { starts, columns, values: single(own.values), weights: single(own.weights) };
}
