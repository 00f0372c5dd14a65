// Results go to standard output; remarks and progress go to standard error.
import { SingleBar } from "cli-progress";
import { holdsFile, print } from "./standard-output.js";

/** Users' text must not steer the terminal. */
function printable(text: string): string {
  return text.replace(/(?![\n\t])\p{Cc}/gu, "\uFFFD");
}

export function remark(text: string): void {
  process.stderr.write(`${printable(text)}\n`);
}

/** Prints `result` as JSON if that was asked for, and otherwise the lines that `describe` gives. */
export async function report(flags: { json?: boolean }, result: unknown, describe: () => string[]): Promise<void> {
  const text = flags.json ? JSON.stringify(result, null, 2) : printable(describe().join("\n"));
  if (holdsFile()) remark(text);
  else await print(`${text}\n`);
}

/** Lines up a table: the first columns to the left, the others to the right. */
export function aligned(rows: (string | number)[][], left = 1): string[] {
  const widths = rows[0].map((_, column) => rows.reduce((most, row) => Math.max(most, String(row[column]).length), 0));
  return rows.map((row) =>
    row
      .map((cell, column) => String(cell)[column >= left ? "padStart" : "padEnd"](widths[column]))
      .join("  ")
      .trimEnd(),
  );
}

export type Update = (done: number, total: number, note?: string) => void;

export interface Bar {
  update: Update;
  stop(): void;
}

/** A progress bar, which shows only on a terminal. */
export function startBar(title: string): Bar {
  const bar = new SingleBar({
    format: `${title} {bar} {value}/{total} {note}`,
    clearOnComplete: true,
    barsize: 24,
    barCompleteChar: "█",
    barIncompleteChar: "░",
    linewrap: true,
  });
  bar.start(1, 0, { note: "" });
  const update: Update = (done, total, note = "") => {
    bar.setTotal(total);
    bar.update(done, { note });
  };
  return { update, stop: () => bar.stop() };
}

export async function withProgress<T>(title: string, work: (update: Update) => Promise<T>): Promise<T> {
  const bar = startBar(title);
  try {
    return await work(bar.update);
  } finally {
    bar.stop();
  }
}
