// Reads a long file into memory, or onto the disk once it has more lines than memory may hold.
import { range } from "../arrays.js";
import { narrowed } from "../data/cells.js";
import { lengthened } from "../data/growing.js";
import { show } from "../errors.js";
import { viewName } from "../files/base/options.js";
import { expectedLines, type LineReader, type Lines, mapLines } from "../files/views/long-lines.js";
import type { StoredLines } from "../files/views/reading.js";
import { withinLimit } from "../limits.js";
import type { DiskStore } from "./disk-store.js";

/** Documented in docs/limits.md. */
const MOST_LINES = 1e11;

/** The most copies of the lines that are on the disk at once. */
const COPIES = 3;

/** The lines that are expected of a text file may be this far out. */
const DOUBT = 0.8;

export function checkLineCount(count: number, view: string): void {
  withinLimit(`View ${show(view)} has too many cells`, count, MOST_LINES, "Fit a sample of the rows.");
}

function countCodes(codes: Int32Array, counts: Int32Array): void {
  for (let line = 0; line < codes.length; line++) counts[codes[line]]++;
}

function bytesPerLine({ values, weights, times }: Lines): number {
  return [values, weights, times].reduce((bytes, array) => bytes + (array?.BYTES_PER_ELEMENT ?? 0), 8);
}

/** Undefined if the file has no more than `capacity` lines, which the reader then holds. */
export async function spill(reader: LineReader, store: DiskStore, capacity: number): Promise<StoredLines | undefined> {
  const { sheet } = reader;
  const [expected, most, view] = [Math.round(expectedLines(sheet)), store.blockCells(), viewName(sheet.file)];
  const isExpected = expected * (sheet.columnar ? 1 : DOUBT) > capacity;
  let collection = -1;
  let counts: Int32Array[] = [new Int32Array(), new Int32Array()];
  const write = () => {
    const { rows, columns, values, weights, times } = reader.take();
    const lines = {
      rows,
      columns,
      values: values && narrowed(values),
      weights,
      times: reader.usesTimes ? times : undefined,
    };
    const { ids, count } = reader.totals;
    if (collection < 0) {
      store.checkRoom(COPIES * Math.max(expected, count) * Math.max(bytesPerLine(lines), 12));
      collection = store.create();
    }
    counts = counts.map((own, side) => (own.length < ids[side].length ? lengthened(own, 2 * ids[side].length) : own));
    for (const [side, codes] of [rows, columns].entries()) countCodes(codes, counts[side]);
    for (const part of range(Math.ceil(rows.length / most)))
      store.add(
        collection,
        mapLines(lines, (array) => array.subarray(part * most, (part + 1) * most) as typeof array),
      );
    store.watch("read", count, Math.max(expected, count));
  };
  if (isExpected) checkLineCount(expected, view);
  for await (const count of reader.read()) {
    checkLineCount(count, view);
    if ((isExpected || count > capacity) && 2 * reader.held >= most) write();
  }
  if (!isExpected && reader.totals.count <= capacity) return undefined;
  write();
  return {
    totals: reader.totals,
    counts,
    clock: reader.clock(),
    deal: (places, bounds) => store.exchange("deal", collection, { places, bounds }, bounds.length - 1),
    drop: () => store.drop(collection),
  };
}
