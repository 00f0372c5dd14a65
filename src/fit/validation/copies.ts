// A row that is repeated under new ids is one observation. Its copies would give its hidden cells away, and make chance look like structure.
import { range } from "../../arrays.js";
import type { ViewData } from "../../data/view.js";
import { columnGroups } from "../../observe/variables.js";

const BITS = new Float64Array(1);
const WORDS = new Int32Array(BITS.buffer);

function hashOf(column: number, value: number): number {
  BITS[0] = value;
  const mixed =
    Math.imul(WORDS[0] ^ Math.imul(WORDS[1] ^ (WORDS[1] >>> 15), 0x85ebca6b), 0xc2b2ae35) +
    Math.imul(column + 1, 0x9e3779b1);
  const spread = Math.imul(mixed ^ (mixed >>> 16), 0x7feb352d);
  return Math.imul(spread ^ (spread >>> 15), 0x846ca68b);
}

/**
 * By row of some tables of the same rows: the first that it is a copy of, or itself. Undefined if there are no copies.
 * Where values are few, rows agree by chance, but then more agree in all variables but one. So rows that have such a
 * neighbour are no copies.
 */
export function originalsOf(tables: ViewData[]): Int32Array | undefined {
  const groups = tables.map(columnGroups);
  /** A row's hash is the sum of its variables'. */
  const partsOf = (row: number) => {
    const parts: number[] = [];
    for (const [n, { starts, columns, values }] of tables.entries()) {
      const placeOfGroup: number[] = [];
      for (let cell = starts[row]; cell < starts[row + 1]; cell++) {
        const group = groups[n][columns[cell]];
        if (group >= 0) placeOfGroup[group] ??= parts.length;
        const place = group >= 0 ? placeOfGroup[group] : parts.length;
        parts[place] = ((parts[place] ?? 0) + hashOf(columns[cell] * tables.length + n, values[cell])) | 0;
      }
    }
    return parts;
  };
  const hashes = new Int32Array(tables[0].rowIds.length);
  for (const [n, { starts, columns, values }] of tables.entries())
    for (let row = 0; row < hashes.length; row++)
      for (let cell = starts[row]; cell < starts[row + 1]; cell++)
        hashes[row] += hashOf(columns[cell] * tables.length + n, values[cell]);
  const textOf = (row: number) =>
    tables
      .flatMap(({ starts, columns, values, weights }) =>
        [columns, values, weights].map((array) => array?.subarray(starts[row], starts[row + 1])),
      )
      .join(";");
  const firsts = new Map<number, number>();
  const originals = hashes.map((hash, row) => {
    const first = firsts.get(hash) ?? row;
    firsts.set(hash, first);
    return first < row && hash !== 0 && textOf(first) === textOf(row) ? first : row;
  });
  const copied = new Set(originals.filter((original, row) => original < row));
  if (copied.size === 0) return undefined;
  const nearHashesOf = (row: number) => [0, ...partsOf(row)].map((part) => (hashes[row] - part) | 0);
  const near = new Map<number, number[]>();
  for (const row of copied) for (const hash of nearHashesOf(row)) near.get(hash)?.push(row) ?? near.set(hash, [row]);
  for (const row of range(hashes.length).filter((place) => originals[place] === place))
    for (const hash of nearHashesOf(row))
      for (const other of near.get(hash) ?? []) if (other !== row) copied.delete(other);
  return copied.size > 0 ? originals.map((original, row) => (copied.has(original) ? original : row)) : undefined;
}
