import { decoding, fileError, limitError } from "../base/errors.js";
import { type InputFile, isGzipped } from "../base/options.js";

/** Documented in docs/limits.md. Past `free` bytes, a file may unpack to at most `ratio` times its size. */
const UNPACKING = { free: 2 ** 25, ratio: 200 };

/** Of a file whose format must be held whole. */
const MOST_BYTES = 2 ** 31 - 1;

export function checkUnpacked(file: InputFile, packed: number, unpacked: number, wayOut: string): void {
  if (unpacked <= Math.max(UNPACKING.free, UNPACKING.ratio * packed)) return;
  const problem = `it unpacks to over ${UNPACKING.ratio} times its size, which is the limit.`;
  throw limitError(file, `${problem} If that is right, ${wayOut}.`);
}

export function checkHeldSize(file: InputFile, bytes: number): void {
  if (bytes > MOST_BYTES)
    throw limitError(file, "it takes over 2 GiB, which is the limit. Split it, and stack the parts.");
}

async function* storedBytes({ content }: InputFile): AsyncGenerator<Uint8Array> {
  if (typeof content === "function") yield* content();
  else yield typeof content === "string" ? new TextEncoder().encode(content) : content;
}

/** Small enough that a piece cannot unpack to much. */
const PACKED_PIECE = 2 ** 14;

async function* unpackedBytes(file: InputFile): AsyncGenerator<Uint8Array> {
  const { readable, writable } = new DecompressionStream("gzip");
  const [reader, writer] = [readable.getReader(), writable.getWriter()];
  let [packed, unpacked] = [0, 0];
  const feed = async () => {
    for await (const bytes of storedBytes(file))
      for (let at = 0; at < bytes.length; at += PACKED_PIECE) {
        const piece = bytes.subarray(at, at + PACKED_PIECE);
        packed += piece.length;
        await writer.write(piece as Uint8Array<ArrayBuffer>);
      }
    await writer.close();
  };
  // The reader is told of any failure.
  feed().catch((error) => writer.abort(error).catch(() => undefined));
  try {
    for (;;) {
      const { done, value } = await decoding(file, "gzip", () => reader.read());
      if (done) return;
      unpacked += value.length;
      checkUnpacked(file, packed, unpacked, "unpack it first");
      yield value;
    }
  } finally {
    await reader.cancel().catch(() => undefined);
  }
}

/** A file's bytes in pieces, unpacked if it is gzipped. */
export function bytesOf(file: InputFile): AsyncGenerator<Uint8Array> {
  return isGzipped(file) && typeof file.content !== "string" ? unpackedBytes(file) : storedBytes(file);
}

/** gzip's checksum comes last, so damage can first show as a fault in the text. */
export async function checkPacking(file: InputFile): Promise<void> {
  for (const part of (file.parts ?? [file]).filter(isGzipped)) for await (const _ of bytesOf(part));
}

export async function wholeBytes(file: InputFile): Promise<Uint8Array<ArrayBuffer>> {
  const pieces: Uint8Array[] = [];
  let length = 0;
  for await (const piece of bytesOf(file)) {
    length += piece.length;
    checkHeldSize(file, length);
    pieces.push(piece);
  }
  if (length === 0) throw fileError(file, undefined, "the file is empty.");
  const whole = new Uint8Array(length);
  let at = 0;
  for (const piece of pieces) {
    whole.set(piece, at);
    at += piece.length;
  }
  return whole;
}

export async function gzipped(bytes: Uint8Array): Promise<Uint8Array> {
  const stream = new Blob([bytes as Uint8Array<ArrayBuffer>]).stream().pipeThrough(new CompressionStream("gzip"));
  return new Uint8Array(await new Response(stream).arrayBuffer());
}
