// flechette takes the lengths in an Arrow file on trust, and runs out of memory on a damaged one. So the lists in its metadata,
// which are FlatBuffers, are walked first. A DataView throws on any read outside them.
import { range } from "../../arrays.js";

/** By slot: a list (of tables of this shape, if one is given), or one table. */
interface Shape {
  [slot: number]: Shape | [Shape?];
}

const FIELD: Shape = { 6: [] };
FIELD[5] = [FIELD];
const SCHEMA: Shape = { 1: [FIELD], 2: [] };
const BATCH: Shape = { 1: [], 2: [], 4: [] };
const FOOTER: Shape = { 1: SCHEMA, 2: [], 3: [], 4: [] };
/** By the type of a message's header. */
const HEADERS: Shape[] = [{}, SCHEMA, { 1: BATCH }, BATCH];

/** The place of a table's slot, or 0 if it is not set. */
function slotOf(view: DataView, table: number, slot: number): number {
  const layout = table - view.getInt32(table, true);
  const offset = 4 + 2 * slot < view.getUint16(layout, true) ? view.getUint16(layout + 4 + 2 * slot, true) : 0;
  return offset && table + offset;
}

function follow(view: DataView, at: number): number {
  return at + view.getUint32(at, true);
}

/** The library would read its numbers backward. */
export class BigEndian extends Error {}

function walk(view: DataView, table: number, shape: Shape): void {
  if (shape === SCHEMA && slotOf(view, table, 0) && view.getUint16(slotOf(view, table, 0), true)) throw new BigEndian();
  for (const [slot, inner] of Object.entries(shape)) {
    const at = slotOf(view, table, Number(slot));
    if (at === 0) continue;
    const target = follow(view, at);
    if (!Array.isArray(inner)) walk(view, target, inner);
    else {
      const length = view.getUint32(target, true);
      view.getUint32(target + 4 * length);
      for (let n = 1; inner[0] && n <= length; n++) walk(view, follow(view, target + 4 * n), inner[0]);
    }
  }
}

/** Returns where the next message starts, or Infinity after the last. */
function walkMessage(file: DataView, start: number): number {
  const at = file.getInt32(start, true) === -1 ? start + 8 : start + 4;
  const length = file.getUint32(at - 4, true);
  if (length === 0) return Number.POSITIVE_INFINITY;
  const view = new DataView(file.buffer, at, length);
  const [type, body] = [1, 3].map((slot) => slotOf(view, follow(view, 0), slot));
  walk(view, follow(view, 0), { 2: HEADERS[type && view.getUint8(type)] ?? {} });
  return at + length + (body && Number(view.getBigUint64(body, true)));
}

/**
 * Throws unless every list lies within its message. A file's dictionaries hold for all its batches, but flechette wants them stored
 * first, and Polars stores them last. Such a file is given back with its messages moved.
 */
export function checkedMessages(bytes: Uint8Array<ArrayBuffer>): Uint8Array {
  const file = new DataView(bytes.buffer);
  const isMagic = (at: number) => new TextDecoder().decode(bytes.subarray(at, at + 6)) === "ARROW1";
  if (!isMagic(0)) {
    for (let at = 0; at < bytes.length; ) at = walkMessage(file, at);
    return bytes;
  }
  if (!isMagic(bytes.length - 6)) throw new Error("its end is lacking");
  const length = file.getUint32(bytes.length - 10, true);
  const footer = new DataView(bytes.buffer, bytes.length - 10 - length, length);
  walk(footer, follow(footer, 0), FOOTER);
  const [dictionaries, batches] = [2, 3].map((slot) => {
    const at = slotOf(footer, follow(footer, 0), slot);
    const blocks = at && follow(footer, at);
    // A block is 24 bytes, which begin with the place of its message.
    return range(at && footer.getUint32(blocks, true)).map((n) => {
      const block = footer.byteOffset + blocks + 4 + 24 * n;
      const start = Number(file.getBigUint64(block, true));
      return { block, start, end: walkMessage(file, start) };
    });
  });
  if (!dictionaries.some(({ start }) => start > batches[0]?.start)) return bytes;
  const moved = bytes.slice();
  let at = Math.min(batches[0].start, dictionaries[0].start);
  for (const { block, start, end } of [...dictionaries, ...batches]) {
    if (!(at + end - start <= footer.byteOffset)) throw new Error("its messages overlap");
    moved.set(bytes.subarray(start, end), at);
    new DataView(moved.buffer).setBigUint64(block, BigInt(at), true);
    at += end - start;
  }
  return moved;
}
