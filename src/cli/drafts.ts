// A file is written as a hidden draft beside its target, and renamed over it. The draft's name says whose it is:
//
//   .pcmf-TARGET-MACHINE-PROCESS-RANDOM
//
// Drafts also keep two commands from replacing one file at once. A writer makes its draft, deletes all others for the same
// target, checks the target, and only then renames. So of two writers, one either has lost its draft, or sees what the other
// wrote. Unlike a lock, that needs no time limit, and a killed command leaves nothing to wait for.
import { createHash, randomBytes } from "node:crypto";
import type { Stats } from "node:fs";
import { open, readdir, unlink } from "node:fs/promises";
import { hostname } from "node:os";
import { basename, dirname, join } from "node:path";

const DRAFT_NAME = /^\.pcmf-(?<target>\w+)-(?<machine>\w+)-(?<process>\d+)-\w+$/;

type Owner = Record<"target" | "machine" | "process", string>;

/** Short whatever the name's length, and the same in any letter case, as some file systems' names are. */
function digest(name: string): string {
  return createHash("sha256").update(name.normalize().toLowerCase()).digest("hex").slice(0, 12);
}

export function newDraftFor(target: string): string {
  const parts = [digest(basename(target)), digest(hostname()), process.pid, randomBytes(6).toString("hex")];
  return join(dirname(target), `.pcmf-${parts.join("-")}`);
}

export async function writeDraft(draft: string, content: string | Uint8Array, replaced?: Stats): Promise<void> {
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

/** A draft that is gone, or that this user may not list or delete, is passed over. */
async function deleteDrafts(folder: string, isUnwanted: (owner: Owner, draft: string) => boolean): Promise<void> {
  for (const name of await readdir(folder).catch(() => [])) {
    const owner = DRAFT_NAME.exec(name)?.groups as Owner | undefined;
    const draft = join(folder, name);
    if (owner && isUnwanted(owner, draft)) await unlink(draft).catch(() => undefined);
  }
}

function hasEnded(processId: number): boolean {
  try {
    return !process.kill(processId, 0);
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === "ESRCH";
  }
}

/** Deletes what this machine's killed commands left in a folder. */
export function clearAbandonedDrafts(folder: string): Promise<void> {
  const machine = digest(hostname());
  return deleteDrafts(folder, (owner) => owner.machine === machine && hasEnded(Number(owner.process)));
}

/** Deletes all other drafts for the same targets as these, whoever is writing them. */
export async function withdrawRivals(drafts: readonly string[]): Promise<void> {
  const targets = new Set(drafts.map((draft) => DRAFT_NAME.exec(basename(draft))?.groups?.target));
  const kept = new Set(drafts);
  for (const folder of new Set(drafts.map((draft) => dirname(draft))))
    await deleteDrafts(folder, (owner, draft) => targets.has(owner.target) && !kept.has(draft));
}
