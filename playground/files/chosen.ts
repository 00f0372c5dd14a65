// The files that the user has chosen.
import { computed, signal } from "@preact/signals";
import type { FileOptions } from "../../src/files/base/options.js";
import type { ChosenFile, Use } from "../worker/reading.js";
import { checksumOf } from "./bytes.js";

interface Entry extends Omit<ChosenFile, "path"> {
  /** As it was dropped. */
  checksum: Promise<number | undefined>;
  isExample: boolean;
}

const entries = signal<Entry[]>([]);
let lastKey = 0;

/** What the last drop did, where that is not plain to see. */
export const notice = signal("");

/** The keys of files that have changed on disk. */
export const stale = signal<number[]>([]);

export const hasOwnFiles = computed(() => entries.value.some(({ isExample }) => !isExample));

export const chosen = computed(() =>
  entries.value.map((entry): ChosenFile => {
    const { key, file, use, options } = entry;
    const namesakes = entries.value.filter((own) => own.file.name === file.name);
    return {
      key,
      file,
      use,
      options,
      path: `${namesakes.length > 1 ? `${namesakes.indexOf(entry) + 1}/` : ""}${file.name}`,
    };
  }),
);

export const fittedFiles = computed(() => chosen.value.filter(({ use }) => use === "fit"));
export const sideFiles = computed(() => chosen.value.filter(({ use }) => use !== "fit"));

/** These change only when the files must be read again. */
export const [fitSignature, sideSignature] = [fittedFiles, sideFiles].map((files) =>
  computed(() => JSON.stringify(files.value)),
);

function entryOf(file: File, use: Use, isExample = false): Entry {
  return { key: ++lastKey, file, use, options: {}, checksum: checksumOf(file), isExample };
}

async function isStale({ file, checksum }: Entry): Promise<boolean> {
  const now = await checksumOf(file);
  return now === undefined || now !== (await checksum);
}

/** Marks the files to be fitted that have changed on disk, and says whether all are as they were. */
export async function areFresh(): Promise<boolean> {
  const fitted = entries.value.filter(({ use }) => use === "fit");
  const changes = await Promise.all(fitted.map(isStale));
  stale.value = fitted.filter((_, n) => changes[n]).map(({ key }) => key);
  return stale.value.length === 0;
}

/** A file takes the place and the settings of its own earlier version. Another of its name is kept beside it. */
export async function addFiles(files: File[], use: Use = "fit"): Promise<void> {
  notice.value = "";
  const added: Entry[] = [];
  if (use === "fit") entries.value = entries.value.filter(({ isExample }) => !isExample);
  for (const file of files) {
    const entry = entryOf(file, use);
    let earlier: Entry | undefined;
    // A workbook may be added once for each sheet.
    for (const own of entries.value.filter((each) => each.file.name === file.name && each.use === use)) {
      const isSame = (await own.checksum) === (await entry.checksum) && own.options.sheet === undefined;
      if (isSame || (await isStale(own))) earlier ??= own;
    }
    if (!earlier) added.push(entry);
    else {
      entries.value = entries.value.map((own) => (own.key === earlier.key ? { ...entry, options: own.options } : own));
      notice.value += `${file.name} was here already, and has been read again. `;
    }
  }
  entries.value = [...entries.value, ...added];
}

export function setExample(files: [File, Use][]): void {
  notice.value = "";
  entries.value = files.map(([file, use]) => entryOf(file, use, true));
}

export function removeFile(key: number): void {
  notice.value = "";
  entries.value = entries.value.filter((own) => own.key !== key);
}

export function changeFile(key: number, changes: { use?: Use; options?: FileOptions }): void {
  entries.value = entries.value.map((own) => (own.key === key ? { ...own, ...changes } : own));
}
