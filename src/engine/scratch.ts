import { Workspace } from "./workspace.js";

/** A memory up to this size is used again instead of being dropped. */
export const REUSABLE_BYTES = 16 * 2 ** 20;

let scratch: Workspace | undefined;

/** Runs `work` in a memory that all small jobs share, such as queries that touch only a few vectors. */
export function withScratch<T>(work: (workspace: Workspace) => T): T {
  scratch ??= new Workspace();
  const workspace = scratch;
  try {
    return workspace.scoped(() => work(workspace));
  } finally {
    if (workspace.memory.buffer.byteLength > REUSABLE_BYTES) scratch = undefined;
  }
}
