// A file is written beside its target and renamed over it, so that an interruption or a full disk
// leaves the earlier one whole.
import { randomUUID } from "node:crypto";
import { rmSync, type Stats } from "node:fs";
import { access, constants, open, readlink, realpath, rename, stat, writeFile } from "node:fs/promises";
import { basename, dirname, join, resolve } from "node:path";
import { onExit } from "signal-exit";
import { isSameFile, onDisk } from "./disk.js";
import { isStandardOutput, printFile } from "./standard-output.js";

export interface OutputFile {
  path: string;
  content: string | Uint8Array;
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

async function writeDraft(draft: string, content: OutputFile["content"], replaced?: Stats): Promise<void> {
  const file = await open(draft, "wx", replaced?.mode);
  try {
    await file.writeFile(content);
    if (replaced) {
      // Not every user or file system can keep these, and the content matters more.
      await file.chown(replaced.uid, replaced.gid).catch(() => undefined);
      await file.chmod(replaced.mode).catch(() => undefined);
    }
    await file.sync();
  } finally {
    await file.close();
  }
}

/** Replaces none of the files until all have been written whole. */
export async function writeFiles(files: readonly OutputFile[]): Promise<void> {
  const drafts: { path: string; draft: string; target: string }[] = [];
  const discard = () => {
    for (const { draft } of drafts) rmSync(draft, { force: true });
  };
  const stopWatching = onExit(discard);
  try {
    for (const { path, content } of files) {
      if (isStandardOutput(path)) {
        await printFile(content);
        continue;
      }
      await onDisk("write", path, async () => {
        const existing = await statIfAny(path);
        // Renaming over a device or a pipe, such as /dev/null, would replace it.
        if (existing && !existing.isFile()) return writeFile(path, content);
        const target = await targetOf(path);
        const draft = join(dirname(target), `.pcmf-${randomUUID()}`);
        drafts.push({ path, draft, target });
        await writeDraft(draft, content, existing);
      });
    }
    for (const { path, draft, target } of drafts) await onDisk("write", path, () => rename(draft, target));
  } finally {
    discard();
    stopWatching();
  }
}
