// Files are written as drafts and then renamed, so that an interruption or a full disk leaves the earlier ones whole.
import { rmSync, type Stats } from "node:fs";
import { access, constants, readlink, realpath, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { setTimeout } from "node:timers/promises";
import { onExit } from "signal-exit";
import { badInput } from "../errors.js";
import { isSameFile, onDisk } from "./disk.js";
import { clearAbandonedDrafts, newDraftFor, withdrawRivals, writeDraft } from "./drafts.js";
import { isStandardOutput, printFile } from "./standard-output.js";

/** Two writers may withdraw each other's drafts. Each then waits a random time, up to this many milliseconds, and tries again. */
const LONGEST_WAIT = 50;
const MOST_TRIES = 20;

export interface OutputFile {
  path: string;
  content: string | Uint8Array;
  /** May refuse to replace the file. No other command can replace it between this check and the write. */
  checkTarget?(): Promise<void>;
}

interface Replacement extends OutputFile {
  /** Where the path leads, and what is there. */
  target: string;
  existing?: Stats;
}

// A limit on file size then shows as an error of the write. Left to `onExit`, a second such signal could end the
// process before the drafts were removed.
process.on("SIGXFSZ", () => undefined);

function statIfAny(path: string): Promise<Stats | undefined> {
  return stat(path).catch((error) => (error.code === "ENOENT" ? undefined : Promise.reject(error)));
}

/** Where a path leads. Unlike `realpath`, this follows a link to a file that does not exist yet. */
async function targetOf(path: string): Promise<string> {
  const folder = await realpath(dirname(path));
  const next = await readlink(path).catch(() => undefined);
  return next === undefined ? join(folder, basename(path)) : targetOf(resolve(folder, next));
}

/** Checked before the work starts, so that a long fit is not lost to a mistyped path, nor an input to its result. */
export function checkOutput(path: string, inputs: readonly string[]): Promise<void> {
  return onDisk("write", path, async () => {
    if (path === "-") return;
    const existing = await statIfAny(path);
    const sources = await Promise.all(inputs.map((input) => stat(input).catch(() => undefined)));
    if (existing?.isDirectory() || path.endsWith("/")) throw new Error("it is a folder. Name a file.");
    if (existing?.isFile() && sources.some((source) => isSameFile(source, existing)))
      throw new Error("it is one of the input files. Choose another place.");
    if (existing && (!existing.isFile() || isStandardOutput(path))) return;
    await access(dirname(await targetOf(path)), constants.W_OK);
  });
}

/** False if the draft has been withdrawn. */
function renamed(draft: string, target: string): Promise<boolean> {
  return rename(draft, target).then(
    () => true,
    (error) => (error.code === "ENOENT" ? false : Promise.reject(error)),
  );
}

/** Returns the files whose drafts another command withdrew. */
async function tryReplacing(files: Replacement[]): Promise<Replacement[]> {
  const drafts = files.map(({ target }) => newDraftFor(target));
  const discard = () => {
    for (const draft of drafts) rmSync(draft, { force: true });
  };
  const stopWatching = onExit(discard);
  try {
    for (const [index, { path, content, existing }] of files.entries())
      await onDisk("write", path, () => writeDraft(drafts[index], content, existing));
    await withdrawRivals(drafts);
    for (const file of files) await file.checkTarget?.();
    const withdrawn: Replacement[] = [];
    for (const [index, file] of files.entries())
      if (!(await onDisk("write", file.path, () => renamed(drafts[index], file.target)))) withdrawn.push(file);
    return withdrawn;
  } finally {
    discard();
    stopWatching();
  }
}

/** Replaces none of the files until all have been written whole. */
export async function writeFiles(files: readonly OutputFile[]): Promise<void> {
  let pending: Replacement[] = [];
  for (const file of files) {
    const { path, content } = file;
    if (isStandardOutput(path)) {
      await printFile(content);
      continue;
    }
    await onDisk("write", path, async () => {
      const existing = await statIfAny(path);
      // Renaming over a device or a pipe, such as /dev/null, would replace it.
      if (existing && !existing.isFile()) await writeFile(path, content);
      else pending.push({ ...file, existing, target: await targetOf(path) });
    });
  }
  for (const folder of new Set(pending.map(({ target }) => dirname(target)))) await clearAbandonedDrafts(folder);
  for (let tries = 0; pending.length > 0; tries++) {
    if (tries === MOST_TRIES)
      throw badInput(`Cannot write ${pending[0].path}: other commands keep writing it. Try again later.`);
    if (tries > 0) await setTimeout(LONGEST_WAIT * Math.random());
    pending = await tryReplacing(pending);
  }
}
