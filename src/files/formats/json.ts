import { isInteger, LosslessNumber, parse, stringify } from "lossless-json";
import { range } from "../../arrays.js";
import { isRecord } from "../../checks.js";
import { checkCellCount } from "../../input/compress.js";
import { fileError, limitError, propose } from "../base/errors.js";
import type { InputFile } from "../base/options.js";
import { viewName } from "../base/options.js";
import { textOf } from "../text/encoding.js";
import type { Column, Columnar, StoredType } from "./columnar.js";
import { inferredValues, integerType, withFills } from "./stored.js";

/** Of a JSON file, or a line of NDJSON. Documented in docs/limits.md. */
const MOST_CHARACTERS = 2 ** 28;

/** JSON.parse would round 64-bit ids. */
const plainNumber = (text: string) =>
  isInteger(text) && !Number.isSafeInteger(Number(text)) ? BigInt(text) : Number(text);
const exactNumber = (text: string) => new LosslessNumber(text);

/** A string, or what Python writes for a number that JSON lacks. */
const NOT_FINITE = /"[^"\\]*(?:\\.[^"\\]*)*"|(NaN)|(-?Infinity)/g;

function parsed(file: InputFile, text: string, number: (text: string) => unknown, line?: number): unknown {
  const standard = /NaN|Infinity/.test(text)
    ? text.replace(NOT_FINITE, (whole, nan, infinite) => (nan ? "null" : infinite ? `"${infinite}"` : whole))
    : text;
  try {
    return parse(standard.replace(/^\uFEFF/, ""), null, number);
  } catch (error) {
    const problem = `it is damaged, cut short or not JSON (${(error as Error).message}). Correct it, or export it again.`;
    throw fileError(file, line, problem).suggesting(
      line === undefined &&
        /^.*\}\s*\n\{/.test(text) &&
        propose(file, "it has one record a line", { format: "ndjson" }),
      line === 1 && /^\W?\[/.test(text) && propose(file, "it is one array of records", { format: "json" }),
    );
  }
}

/** The whole text, or with `byLine` each line. */
async function* textsOf(file: InputFile, byLine: boolean): AsyncGenerator<string[]> {
  let rest = "";
  for await (const piece of textOf(file)) {
    const texts = byLine ? piece.split("\n") : [piece];
    if (rest.length + texts[0].length > MOST_CHARACTERS)
      throw limitError(file, "it has over 256 MiB of JSON in one piece. Save it with one record a line.");
    texts[0] = rest + texts[0];
    rest = texts.pop() as string;
    yield texts;
  }
  yield [rest];
}

type JsonRecord = Record<string, unknown>;

/** Hands `take` each record. They may also be the one array of an object, as in {"data": […]}, which is then returned. */
async function readRecords(
  file: InputFile,
  byLine: boolean,
  number: (text: string) => unknown,
  take: (record: JsonRecord) => void,
): Promise<JsonRecord | undefined> {
  let line = 0;
  const add = (record: unknown) => {
    if (isRecord(record) && !(record instanceof LosslessNumber)) return take(record as JsonRecord);
    throw fileError(file, line, 'expected a record such as {"id": "a", "x": 1}. Save the table as one record a row.');
  };
  for await (const texts of textsOf(file, byLine))
    for (const text of texts) {
      if (byLine) line++;
      if (!text.trim()) continue;
      const whole = parsed(file, text, number, byLine ? line : undefined);
      if (byLine) {
        add(whole);
        continue;
      }
      const arrays = (isRecord(whole) ? Object.values(whole) : [whole]).filter(Array.isArray);
      if (arrays.length !== 1)
        throw fileError(
          file,
          undefined,
          'expected an array of records. From pandas, save it with to_json(orient="records").',
        );
      for (line = 1; line <= arrays[0].length; line++) add(arrays[0][line - 1]);
      return isRecord(whole) ? (whole as JsonRecord) : undefined;
    }
  return undefined;
}

function encoded(records: JsonRecord[], byLine: boolean, wrapper?: JsonRecord): Uint8Array {
  const lines = records.map((record) => stringify(record));
  const wrapped = Object.entries(wrapper ?? {}).map(([key, value]) => [key, Array.isArray(value) ? records : value]);
  const text = wrapper
    ? stringify(Object.fromEntries(wrapped))
    : byLine
      ? lines.join("\n")
      : `[\n${lines.join(",\n")}\n]`;
  return new TextEncoder().encode(`${text}\n`);
}

export function writeJson(columns: Column[], byLine: boolean): Uint8Array {
  const all = columns.map(inferredValues);
  const recordAt = (row: number) => Object.fromEntries(columns.map(({ name }, column) => [name, all[column][row]]));
  return encoded(range(all[0].length).map(recordAt), byLine);
}

function typeOf(value: unknown): StoredType {
  if (Array.isArray(value)) return { form: "list", item: typeOf(value[0]) };
  if (typeof value === "bigint") return integerType(256, true);
  return { form: typeof value === "number" ? "float" : typeof value === "boolean" ? "boolean" : "text" };
}

export async function openJson(file: InputFile, byLine: boolean): Promise<Columnar> {
  // A field that a record lacks is missing.
  const byName = new Map<string, unknown[]>();
  let rows = 0;
  await readRecords(file, byLine, plainNumber, (record) => {
    for (const [name, value] of Object.entries(record)) {
      if (!byName.has(name)) byName.set(name, []);
      (byName.get(name) as unknown[])[rows] = value;
    }
    checkCellCount(++rows * byName.size, viewName(file));
  });
  if (byName.size === 0) throw fileError(file, undefined, "the file is empty.");
  const all = [...byName.values()];
  for (const values of all) values.length = rows;
  const isTelling = (value: unknown) => value !== null && value !== undefined && (value as unknown[]).length !== 0;
  const types = new Map(Array.from(byName, ([name, values]) => [name, typeOf(values.find(isTelling))]));
  return {
    names: [...byName.keys()],
    rows,
    types,
    async *groups(columns) {
      yield columns.map((column) => all[column]);
    },
    async patched(columns, round) {
      const records: JsonRecord[] = [];
      const wrapper = await readRecords(file, byLine, exactNumber, (record) => records.push(record));
      for (const column of columns) {
        const values =
          withFills([], column, types.get(column.name) ?? { form: "float" }, round) ?? inferredValues(column);
        for (const [row, field] of column.fields.entries())
          if (typeof field === "object") records[row] = { ...records[row], [column.name]: values[row] };
      }
      return encoded(records, byLine, wrapper);
    },
  };
}
