import { fstatSync, statSync, writeFileSync } from "node:fs";
import { Socket } from "node:net";
import { isSameFile, onDisk } from "./disk.js";

const DESCRIPTOR = 1;

let taken = false;

/** Whether a path is `-`, or another name for where standard output goes, such as /dev/stdout. */
export function isStandardOutput(path: string): boolean {
  if (path === "-") return true;
  return isSameFile(statSync(path, { throwIfNoEntry: false }), fstatSync(DESCRIPTOR));
}

/** Writes all of `content`, or fails. */
export function print(content: string | Uint8Array): Promise<void> {
  return onDisk("write", "the output", async () => {
    // When standard output is a file, Node's stream ignores a short write.
    if (!(process.stdout instanceof Socket)) return writeFileSync(DESCRIPTOR, content);
    const error = await new Promise<NodeJS.ErrnoException | null | undefined>((resolve) =>
      process.stdout.write(content, resolve),
    );
    // A reader such as `head` may stop early, which is no error.
    if (error?.code === "EPIPE") process.exit(0);
    if (error) throw error;
  });
}

/** Prints a file's content, after which nothing else may be printed. */
export function printFile(content: string | Uint8Array): Promise<void> {
  taken = true;
  return print(content);
}

export function holdsFile(): boolean {
  return taken;
}
