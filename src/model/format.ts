// The saved form of a model. docs/model-format.md is its specification.
//
//   | "pcmf" | version | CRC-32 of all that follows | total bytes (8) | header bytes | header JSON | arrays |
import { crc32 } from "#platform";
import { badOption } from "../checks.js";
import { PcmfError } from "../errors.js";
import type { Fitted } from "./fitted.js";
import { fromFormat1 } from "./format-1.js";
import { fromFormat2 } from "./format-2.js";
import { validate } from "./validate.js";

export const FORMAT_VERSION = 3;

const MAGIC = 0x666d6370;
const CHECKED_FROM = 12;
export const PREAMBLE = 24;
const ARRAY_TYPES = { u8: Uint8Array, i32: Int32Array, f32: Float32Array, f64: Float64Array };

type Json = ReturnType<typeof JSON.parse>;
type ArrayType = keyof typeof ARRAY_TYPES;

function aligned(bytes: number): number {
  return Math.ceil(bytes / 16) * 16;
}

export function encode(fitted: Fitted): Uint8Array<ArrayBuffer> {
  const arrays: [at: number, bytes: Uint8Array][] = [];
  let arrayBytes = 0;
  const json = JSON.stringify(fitted, (_, value) => {
    if (!ArrayBuffer.isView(value)) return value;
    const type = (Object.keys(ARRAY_TYPES) as ArrayType[]).find((name) => value instanceof ARRAY_TYPES[name]);
    const reference = { $array: type, at: arrayBytes, length: (value as Uint8Array).length };
    arrays.push([arrayBytes, new Uint8Array(value.buffer, value.byteOffset, value.byteLength)]);
    arrayBytes += aligned(value.byteLength);
    return reference;
  });
  const header = new TextEncoder().encode(json);
  const base = aligned(PREAMBLE + header.length);
  const bytes = new Uint8Array(base + arrayBytes);
  const view = new DataView(bytes.buffer);
  view.setUint32(0, MAGIC, true);
  view.setUint32(4, FORMAT_VERSION, true);
  view.setBigUint64(12, BigInt(bytes.length), true);
  view.setUint32(20, header.length, true);
  bytes.set(header, PREAMBLE);
  for (const [at, array] of arrays) bytes.set(array, base + at);
  view.setUint32(8, crc32(bytes.subarray(CHECKED_FROM)), true);
  return bytes;
}

function damaged(problem: string): PcmfError {
  return new PcmfError("bad-model", `${problem} Copy the model again as binary data, or fit it again.`);
}

function checkEnvelope(bytes: Uint8Array): { version: number; headerBytes: number } {
  const view = new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
  if (bytes.length < 4 || view.getUint32(0, true) !== MAGIC)
    throw new PcmfError(
      "bad-model",
      'This is not a pcmf model: it does not start with the bytes "pcmf". Use a file written by fit or save.',
    );
  if (bytes.length < PREAMBLE) throw damaged(`The model is cut short at ${bytes.length} bytes.`);
  const [version, total] = [view.getUint32(4, true), Number(view.getBigUint64(12, true))];
  if (version > FORMAT_VERSION) {
    throw new PcmfError(
      "newer-model",
      `The model has format ${version}, and this pcmf reads up to ${FORMAT_VERSION}. Upgrade pcmf.`,
    );
  }
  if (total !== bytes.length) throw damaged(`The model should have ${total} bytes but has ${bytes.length}.`);
  if (version === 0 || view.getUint32(8, true) !== crc32(bytes.subarray(CHECKED_FROM)))
    throw damaged("The model was altered: its checksum does not match.");
  return { version, headerBytes: view.getUint32(20, true) };
}

/** With `borrow`, the model's arrays are windows on the caller's bytes where alignment allows. */
export function decode(input: Uint8Array | ArrayBuffer, borrow: boolean): Fitted {
  const isBuffer = Object.prototype.toString.call(input).endsWith("ArrayBuffer]");
  if (!isBuffer && !ArrayBuffer.isView(input))
    throw badOption("A saved model", "a Uint8Array or an ArrayBuffer", input);
  const given = ArrayBuffer.isView(input)
    ? new Uint8Array(input.buffer, input.byteOffset, input.byteLength)
    : new Uint8Array(input);
  const { version, headerBytes } = checkEnvelope(given);
  const bytes = borrow && given.byteOffset % 8 === 0 ? given : new Uint8Array(given);
  const base = aligned(PREAMBLE + headerBytes);
  try {
    const json = new TextDecoder("utf-8", { fatal: true }).decode(bytes.subarray(PREAMBLE, PREAMBLE + headerBytes));
    // A reviver would be called for every id.
    const revived = (value: Json): unknown => {
      if (typeof value.$array !== "string") {
        for (const key of Array.isArray(value) ? value.keys() : Object.keys(value))
          if (typeof value[key] === "object" && value[key]) value[key] = revived(value[key]);
        return value;
      }
      const type = ARRAY_TYPES[value.$array as ArrayType];
      if (!(value.at >= 0 && base + value.at + value.length * type.BYTES_PER_ELEMENT <= bytes.length))
        throw new RangeError("an array lies outside the file");
      return new type(bytes.buffer as ArrayBuffer, bytes.byteOffset + base + value.at, value.length);
    };
    const header = revived(JSON.parse(json)) as Json;
    const fitted = version === FORMAT_VERSION ? header : fromFormat2(version === 1 ? fromFormat1(header) : header);
    validate(fitted);
    return fitted;
  } catch (error) {
    throw damaged(`The model is inconsistent: ${(error as Error).message}.`);
  }
}
