import { createReadStream } from "node:fs";
import { access, constants, readFile, stat, writeFile } from "node:fs/promises";
import { dirname, resolve } from "node:path";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import writeFileAtomic from "write-file-atomic";
import { PcmfError } from "../errors.js";
import type { FileOptions, InputFile } from "../files/options.js";
import { load, type Model } from "../model/model.js";

/** Runs a file operation, and puts a failure into words that name the path. */
export async function onDisk<T>(action: string, path: string, work: () => Promise<T>): Promise<T> {
  try {
    return await work();
  } catch (error) {
    const { errno, message } = error as NodeJS.ErrnoException;
    const cause = getSystemErrorMap().get(errno ?? 0)?.[1];
    throw new PcmfError(
      error instanceof PcmfError ? error.code : "bad-input",
      `Cannot ${action} ${path}: ${cause ? `${cause}.` : message}`,
    );
  }
}

/** A pipe can be read only once, so it is held in memory. `-` is standard input. */
export function inputFile(path: string, options: FileOptions = {}): Promise<InputFile> {
  return onDisk("read", path, async () => {
    if (path === "-") return { path: "stdin", options, content: await buffer(process.stdin) };
    if (!(await stat(path)).isFile()) return { path, options, content: await readFile(path) };
    await access(path, constants.R_OK);
    return { path, options, content: () => createReadStream(path, { highWaterMark: 2 ** 16 }) };
  });
}

export function loadModel(path: string): Promise<Model> {
  return onDisk("open", path, async () => load(await readFile(path), { borrow: true }));
}

/** Checked before the work starts, so that a long fit is not lost to a mistyped path, nor an input to its result. */
export function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  return onDisk("write", path, async () => {
    const [existing, ...sources] = await Promise.all(
      [path, ...inputs].map((file) => stat(file).catch(() => undefined)),
    );
    if (existing?.isDirectory()) throw new Error("it is a folder. Name a file.");
    if (existing && sources.some((source) => source?.ino === existing.ino && source.dev === existing.dev))
      throw new Error("it is one of the input files. Choose another place.");
    await access(dirname(resolve(path)), constants.W_OK);
  });
}

/** Writes beside the target and renames, so that an interruption or a full disk leaves the earlier file whole. */
export function writeWhole(path: string, content: string | Uint8Array): Promise<void> {
  return onDisk("write", path, async () => {
    const data =
      typeof content === "string"
        ? Buffer.from(content)
        : Buffer.from(content.buffer, content.byteOffset, content.length);
    const existing = await stat(path).catch(() => undefined);
    // Renaming over a device or a pipe, such as /dev/null, would replace it.
    if (existing && !existing.isFile()) return writeFile(path, data);
    await writeFileAtomic(path, data);
  });
}
