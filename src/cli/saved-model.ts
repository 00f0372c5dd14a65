// A command that changes a model in place must not undo what another has saved since it read the model.
import { readFile, realpath, stat } from "node:fs/promises";
import { PcmfError } from "../errors.js";
import { PREAMBLE } from "../model/format.js";
import { load, type Model } from "../update/model.js";
import { onDisk, readRange } from "./disk.js";
import { remark } from "./output.js";
import { writeFiles } from "./write-files.js";

/** Each repeat means that another command has succeeded. */
const MOST_REPEATS = 20;

export interface ModelFile {
  model: Model;
  path: string;
  /** It has the length and the checksum of all the rest, and so tells one state of the file from another. */
  preamble: Buffer;
}

class ModelChanged extends PcmfError {
  constructor(path: string) {
    super(
      "bad-option",
      `Another command changed ${path} while this one ran, and saving would undo that change. Nothing was saved. Run this command again, with files that allow for any new or removed ids.`,
    );
  }
}

export function openModel(path: string): Promise<ModelFile> {
  return onDisk("open", path, async () => {
    const bytes = await readFile(path);
    return { model: load(bytes, { borrow: true }), path, preamble: bytes.subarray(0, PREAMBLE) };
  });
}

/** By its first bytes, which no text has. A pipe can be read only once, so it is taken for data. */
export async function isModelFile(path: string): Promise<boolean> {
  const isFile = await stat(path).then(
    (found) => found.isFile() && found.size >= PREAMBLE,
    () => false,
  );
  return (
    isFile &&
    /^pcmf.\0\0\0/s.test(Buffer.from(await onDisk("open", path, () => readRange(path, 0, 8))).toString("latin1"))
  );
}

export async function loadModel(path: string): Promise<Model> {
  return (await openModel(path)).model;
}

/** By their paths, since the file at a path may be replaced at any moment. */
export async function isSavedOver({ path }: ModelFile, output: string): Promise<boolean> {
  const [from, to] = await Promise.all([path, output].map((each) => realpath(each).catch(() => undefined)));
  return from !== undefined && from === to;
}

/** Refuses to replace the model's `origin` if that is no longer as it was read. */
export async function saveModel(output: string, content: Uint8Array, origin?: ModelFile): Promise<void> {
  const checkTarget = async () => {
    if (!origin || !(await isSavedOver(origin, output))) return;
    const preamble = await onDisk("read", output, () => readRange(output, 0, PREAMBLE));
    if (!origin.preamble.equals(new Uint8Array(preamble))) throw new ModelChanged(output);
  };
  await writeFiles([{ path: output, content, checkTarget }]);
}

/** Opens a model, changes it and saves it. If another command gets there first, the change is made again, to its result. */
export async function changeModel(
  path: string,
  output: string,
  change: (model: Model) => Promise<Model>,
): Promise<{ earlier: Model; changed: Model }> {
  for (let repeats = 0; ; repeats++) {
    const origin = await openModel(path);
    const changed = await change(origin.model);
    try {
      await saveModel(output, changed.save(), origin);
      return { earlier: origin.model, changed };
    } catch (error) {
      if (!(error instanceof ModelChanged) || repeats === MOST_REPEATS) throw error;
      remark(`Another command changed ${path} meanwhile, so this one starts again from its result.`);
    }
  }
}
