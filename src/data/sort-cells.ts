// Sorts cells by row and column without comparing them, in two stages that both stay in the cache:
// cells are dealt into blocks of neighbouring rows, then each block is radix-sorted on its own.
// In between, a cell's key is
//
//   | the low 8 bits of its row | its column, 24 bits |
//
// Both stages are stable, so the repeats of a cell end up side by side, in input order.
import { clamp } from "../arrays.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import type { CodedIds } from "./ids.js";
import { type Cells, countPerRow, type Values } from "./matrix.js";

const ROW_BITS = 8;
const COLUMN_BITS = 24;

/** A block of this many cells fits in the second-level cache with its working arrays. */
const BLOCK_CELLS = 16_384;

/** Cells in any order. Those whose value is NaN are left out. */
export interface Unsorted {
  rows: CodedIds;
  columns: CodedIds;
  values: Values;
}

function deal(
  { rows, columns, values }: Unsorted,
  source: Values,
  shift: number,
  next: Int32Array,
  keys: Int32Array,
  target: Values,
): void {
  const { places: rowPlaces, codes: rowCodes } = rows;
  const { places: columnPlaces, codes: columnCodes } = columns;
  for (let cell = 0, count = values.length; cell < count; cell++) {
    const value = values[cell];
    if (Number.isNaN(value)) continue;
    const row = rowPlaces[rowCodes[cell]];
    const place = next[row >> shift]++;
    keys[place] = (row << COLUMN_BITS) | columnPlaces[columnCodes[cell]];
    target[place] = source === values ? value : source[cell];
  }
}

/** Sorts each block in place. Block n holds cells firsts[n] … firsts[n + 1] − 1. */
function sortBlocks(
  workspace: Workspace,
  firsts: Int32Array,
  columnCount: number,
  columns: Int32Array,
  arrays: Values[],
): boolean {
  const longest = countPerRow(firsts).reduce((most, count) => Math.max(most, count), 0);
  const columnBits = 32 - Math.clz32(columnCount);
  // A digit may have about as many values as a block has cells.
  const digits = Math.ceil(columnBits / clamp(Math.log2((2 * columns.length) / firsts.length), ROW_BITS, 14));
  const bits = Math.ceil(columnBits / digits);
  const next = workspace.allocate(4 << Math.max(bits, ROW_BITS));
  const [given, order, sorted] = [8, 4, 8].map((bytes) => workspace.allocate(bytes * longest));
  let repeated = false;
  for (let block = 0; block + 1 < firsts.length; block++) {
    const [first, count] = [firsts[block], firsts[block + 1] - firsts[block]];
    for (const { buffer, byteOffset, BYTES_PER_ELEMENT: width } of [columns, ...arrays]) {
      const own = new Uint8Array(buffer, byteOffset + first * width, count * width);
      workspace.bytes(given, own.length).set(own);
      if (buffer !== columns.buffer) workspace.kernels.reorder(given, width, order, count, sorted);
      else if (workspace.kernels.sortKeys(given, count, digits, bits, next, order, sorted)) repeated = true;
      own.set(workspace.bytes(sorted, own.length));
    }
  }
  return repeated;
}

/**
 * Fills `columns`, and each target from its source, for rows whose `starts` are known.
 * Returns whether some cell is given more than once.
 */
export function sortCells(
  unsorted: Unsorted,
  { starts, columns }: Pick<Cells, "starts" | "columns">,
  arrays: [source: Values, target: Values][],
): boolean {
  const rowCount = starts.length - 1;
  const shift = clamp(Math.round(Math.log2((BLOCK_CELLS * rowCount) / (columns.length + 1))), 0, ROW_BITS);
  const firsts = starts.filter((_, row) => row % 2 ** shift === 0 || row === rowCount);
  for (const [source, target] of arrays) deal(unsorted, source, shift, firsts.slice(), columns, target);
  const targets = arrays.map(([, target]) => target);
  return (
    columns.length > 0 &&
    withScratch((workspace) => sortBlocks(workspace, firsts, unsorted.columns.ids.length, columns, targets))
  );
}
