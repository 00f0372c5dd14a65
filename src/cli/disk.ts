import { createReadStream, existsSync, type Stats } from "node:fs";
import { access, constants, lstat, open, readdir, readFile, stat } from "node:fs/promises";
import { join } from "node:path";
import { unescape as decoded } from "node:querystring";
import { buffer } from "node:stream/consumers";
import { getSystemErrorMap } from "node:util";
import { PcmfError } from "../errors.js";
import type { FileOptions, InputFile } from "../files/base/options.js";
import { formatOf } from "../files/base/options.js";
import { listPathsOf } from "../files/sheets/ten-x.js";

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

/** Whether two paths lead to one file, by their statistics. False if either is missing. */
export function isSameFile(a?: Stats, b?: Stats): boolean {
  return a !== undefined && a.ino === b?.ino && a.dev === b.dev;
}

export async function readRange(path: string, start: number, end: number): Promise<ArrayBuffer> {
  const [file, bytes] = [await open(path), new Uint8Array(end - start)];
  try {
    const { bytesRead } = await file.read(bytes, 0, bytes.length, start);
    return bytesRead === bytes.length ? bytes.buffer : bytes.buffer.slice(0, bytesRead);
  } finally {
    await file.close();
  }
}

/** These tables keep a log of which files still count. */
const LOGGED_TABLES = { _delta_log: "Delta Lake", ".hoodie": "Hudi", "metadata/version-hint.text": "Iceberg" };

/** Such as `site=A`, as Hive writes it. */
function partitionIn(name: string): [string, string][] {
  const [, column, value] = /^([^=]+)=(.*)$/s.exec(name) ?? [];
  return column ? [[decoded(column), value === "__HIVE_DEFAULT_PARTITION__" ? "" : decoded(value)]] : [];
}

/** Spark and its kin hide their own files behind `_` and `.`. Node 20.0 cannot list subfolders by itself. */
async function partsIn(folder: string, partition: [string, string][] = []): Promise<InputFile[]> {
  const names = (await readdir(folder)).sort();
  const logged = Object.entries(LOGGED_TABLES).find(([log]) => existsSync(join(folder, log)))?.[1];
  if (logged || names.some((name) => name.endsWith(".metadata.json")))
    throw new Error(
      `it is a table of ${logged ?? "Iceberg"}, whose files may hold rows that have been removed. Export it as Parquet.`,
    );
  const parts: InputFile[] = [];
  for (const name of names.filter((each) => !/^[_.]/.test(each) || each.includes("="))) {
    const path = join(folder, name);
    if ((await lstat(path)).isDirectory()) parts.push(...(await partsIn(path, [...partition, ...partitionIn(name)])));
    // Hive and Athena give their parts no extension.
    else if (formatOf({ path }) === "parquet" || Buffer.from(await readRange(path, 0, 4)).toString() === "PAR1")
      parts.push({ ...(await inputFile(path, { format: "parquet" })), partition });
    else if (name.startsWith("part-") && (await stat(path)).size > 0)
      throw new Error(`its part ${name} is not Parquet. Name the files in it.`);
  }
  return parts;
}

/** A folder of Parquet files is one table. */
async function folderOfParts(path: string, options: FileOptions): Promise<InputFile> {
  const parts = await partsIn(path);
  if (parts.length === 0) throw new Error("it is a directory with no Parquet files. Name the files in it.");
  return { ...parts[0], path: path.replace(/(?<=.)[\\/]+$/, ""), options, parts };
}

/** A pipe can be read only once, so it is held in memory. `-` is standard input. */
export function inputFile(path: string, options: FileOptions = {}): Promise<InputFile> {
  return onDisk("read", path, async () => {
    if (path === "-") return { path: "stdin", options, content: await buffer(process.stdin) };
    const found = await stat(path);
    if (found.isDirectory()) return folderOfParts(path, options);
    if (!found.isFile()) return { path, options, content: await readFile(path) };
    await access(path, constants.R_OK);
    const slice = (start: number, end = found.size) =>
      onDisk("read", path, () => readRange(path, start, Math.min(end, found.size)));
    const content = () => createReadStream(path, { highWaterMark: 2 ** 16 });
    return { path, options, content, ranges: { byteLength: found.size, slice } };
  });
}

/** The paths, with a folder of 10x's standing for its matrix, and with the lists of ids that lie beside such a matrix. */
export function withTenXLists(paths: readonly string[]): string[] {
  const own = paths.map(
    (path) => ["matrix.mtx.gz", "matrix.mtx"].map((name) => join(path, name)).find(existsSync) ?? path,
  );
  const lists = own.flatMap((path) => {
    const found = listPathsOf(path)?.flatMap((side) => side.find(existsSync) ?? []);
    return found?.length === 2 ? found : [];
  });
  return [...own, ...lists.filter((path) => !own.includes(path))];
}
