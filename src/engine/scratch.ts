import { Workspace } from "./workspace.js";

/** A memory up to this size is used again instead of being dropped. */
export const REUSABLE_BYTES = 16 * 2 ** 20;

/** Returns a function that runs small jobs in one memory, which is made on first use. */
export function createScratch(create: () => Workspace): <T>(work: (workspace: Workspace) => T) => T {
  let kept: Workspace | undefined;
  return (work) => {
    kept ??= create();
    const workspace = kept;
    try {
      return workspace.scoped(() => work(workspace));
    } finally {
      if (workspace.memory.buffer.byteLength > REUSABLE_BYTES) kept = undefined;
    }
  };
}

/** For queries that touch only a few vectors. */
export const withScratch = createScratch(() => new Workspace());
