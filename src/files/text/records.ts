import { LIMITS } from "../../limits.js";
import { fileError, limitError } from "../base/errors.js";
import type { InputFile } from "../base/options.js";
import { type Dialect, isBlank, looksCommented, parseRecords } from "./dialect.js";
import { textOf } from "./encoding.js";

/** Records as typed, and the line on which each starts. */
export interface Batch {
  records: string[][];
  lines: number[];
  /** The text of the lines that begin as comments do. */
  asTyped?: Map<number, string>;
}

const LONGEST_RECORD = 2 ** 27;

export async function* batchesOf(file: InputFile, dialect: Dialect, keepsEmpty = false): AsyncGenerator<Batch> {
  let [line, rest, first] = [1, "", true];
  const lineEnd = dialect.newline.slice(-1);
  const parse = (text: string, more: boolean): Batch => {
    const { data, errors, meta } = parseRecords(text, dialect, more);
    const [batch, quoted] = [{ records: [], lines: [] } as Batch, text.includes('"')];
    const firstLine = line;
    let texts: string[] | undefined;
    const broken = errors.find((error) => (error.row ?? 0) < data.length)?.row;
    for (let index = 0; index < data.length; index++) {
      const fields = data[index];
      if (index === broken)
        throw fileError(file, line, "a quoted field is not closed properly. Close it, and double any quote inside it.");
      for (const { length } of fields) {
        if (length <= LIMITS.fieldLength) continue;
        const problem = `a field has ${length} characters, and the limit is ${LIMITS.fieldLength}.`;
        throw limitError(file, `${problem} Shorten it, or close its quote.`, line);
      }
      if (fields.length > 0 && looksCommented(fields)) {
        texts ??= text.split(lineEnd);
        batch.asTyped ??= new Map();
        batch.asTyped.set(line, texts[line - firstLine].replace(/\r$/, ""));
      }
      if (keepsEmpty || !isBlank(fields)) {
        batch.records.push(fields);
        batch.lines.push(line);
      }
      line += quoted ? fields.join("").split(lineEnd).length : 1;
    }
    rest = text.slice(meta.cursor);
    if (rest.length > LONGEST_RECORD)
      throw limitError(file, "this record is longer than 128 MiB. Is a quote left open?", line);
    return batch;
  };
  let waitFor = 0;
  for await (const piece of textOf(file)) {
    rest += first ? piece.replace(/^\uFEFF/, "") : piece;
    first &&= piece === "";
    if (rest.length < waitFor) continue;
    yield parse(rest, true);
    // An unfinished record is parsed again only when it has doubled, which keeps the work linear.
    waitFor = 2 * rest.length;
  }
  yield parse(rest, false);
}
