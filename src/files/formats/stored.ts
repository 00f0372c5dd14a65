// Between the values that a typed format stores, and those that are fitted and filled.
import { clamp } from "../../arrays.js";
import { LIST_SEPARATOR } from "../../observe/category.js";
import { toTime } from "../../observe/date.js";
import { isMissingField } from "../text/missing.js";
import { parseNumber } from "../text/numbers.js";
import { type Column, ExactDate, type Fill, type Rounding, type StoredType, textOfField } from "./columnar.js";

export const MILLISECOND = 1_000_000n;

export function integerType(bits: number, isSigned: boolean): StoredType {
  const most = 2n ** BigInt(bits - Number(isSigned)) - 1n;
  return { form: "integer", scale: 0, least: isSigned ? -most - 1n : 0n, most };
}

export function decimalType(precision: number, scale: number): StoredType {
  const most = 10n ** BigInt(clamp(precision, 1, 100)) - 1n;
  return { form: "integer", scale: clamp(scale, -100, 100), least: -most, most };
}

const UTF8 = new TextDecoder("utf-8", { ignoreBOM: true });

/** Old writers store text as bare bytes. Others are shown as a UUID if they could be one, and otherwise as PostgreSQL does. */
function textOfBytes(bytes: Uint8Array): string {
  const text = UTF8.decode(bytes);
  if (!/\uFFFD|(?![\t\r\n])\p{Cc}|^\s|\s$/u.test(text)) return text;
  const hex = Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join("");
  return bytes.length === 16 ? hex.replace(/^(.{8})(.{4})(.{4})(.{4})/, "$1-$2-$3-$4-") : `\\x${hex}`;
}

function bytesOfText(text: string): Uint8Array {
  if (!/^(\\x([\da-f]{2})+|[\da-f]{8}(-[\da-f]{4}){4}[\da-f]{8})$/.test(text)) return new TextEncoder().encode(text);
  return Uint8Array.from(text.match(/[\da-f]{2}/g) ?? [], (pair) => Number.parseInt(pair, 16));
}

/** A number, or its digits where a double could not tell it from the next. */
function plainDecimal(count: bigint, scale: number): number | bigint | string {
  if (scale <= 0) return count * 10n ** BigInt(-scale);
  if (count < 1e15 && count > -1e15 && scale <= 22) return Number(count) / 10 ** scale;
  const digits = String(count < 0n ? -count : count).padStart(scale + 1, "0");
  return `${count < 0n ? "-" : ""}${digits.slice(0, -scale)}.${digits.slice(-scale)}`.replace(/\.?0*$/, "");
}

function plainTime(nanoseconds: bigint): Date {
  const rest = ((nanoseconds % MILLISECOND) + MILLISECOND) % MILLISECOND;
  const date = new ExactDate(Number((nanoseconds - rest) / MILLISECOND));
  if (rest > 0n) date.digits = String(rest).padStart(6, "0").replace(/0+$/, "");
  return date;
}

/** A decimal's bytes are a signed integer, from the highest on. */
function countOf(stored: unknown): bigint {
  if (!(stored instanceof Uint8Array)) return BigInt(stored as number);
  const count = stored.reduce((high, byte) => (high << 8n) | BigInt(byte), 0n);
  return BigInt.asIntN(8 * stored.length, count);
}

/** Stored values as numbers, dates, texts, and lists of those. */
export function plainValues(stored: ArrayLike<unknown>, type: StoredType): ArrayLike<unknown> {
  const each = (plain: (value: never) => unknown) =>
    Array.from(stored, (value) => (value === null || value === undefined ? null : plain(value as never)));
  if (type.form === "bytes") return each(textOfBytes);
  if (type.form === "list") return each((items) => Array.from(plainValues(items, type.item)));
  if (type.form === "time") return each((count) => plainTime(BigInt(count) * type.nanoseconds));
  if (type.form !== "integer" || (ArrayBuffer.isView(stored) && type.scale === 0)) return stored;
  return each((count) => plainDecimal(countOf(count), type.scale));
}

function storedCount({ value }: Fill, { scale, least, most }: StoredType & { form: "integer" }, round: Rounding) {
  if (typeof value === "number") {
    const count = BigInt(round(Number((value * 10 ** scale).toPrecision(15))));
    return count < least ? least : count > most ? most : count;
  }
  const [, whole, fraction = ""] = /^(0|-?[1-9]\d*|-0(?=\.))(?:\.(\d+))?$/.exec(value) ?? [];
  const count = whole && fraction.length <= scale ? BigInt(whole + fraction.padEnd(scale, "0")) : undefined;
  return count !== undefined && count >= least && count <= most ? count : undefined;
}

/** Undefined if the type cannot hold it, as a column of numbers cannot hold another table's id "a". */
function storedValue(fill: Fill, type: StoredType, round: Rounding): unknown {
  const { text, value } = fill;
  if (text === "") return null;
  switch (type.form) {
    case "text":
      return text;
    case "bytes":
      return bytesOfText(text);
    case "boolean":
      return { true: true, false: false }[text];
    case "float":
      return typeof value === "number" || String(Number(value)) === value ? Number(value) : undefined;
    case "integer":
      return storedCount(fill, type, round);
    case "time": {
      const time = toTime(value);
      const rest = BigInt((/\.\d{3}(\d{1,6})/.exec(text)?.[1] ?? "").padEnd(6, "0"));
      return time === undefined ? undefined : (BigInt(time) * MILLISECOND + rest) / type.nanoseconds;
    }
    case "list": {
      const items = text
        .split(LIST_SEPARATOR)
        .map((item) => storedValue({ text: item, value: item }, type.item, round));
      return items.includes(undefined) ? undefined : items;
    }
  }
}

/** A column's `stored` values with its fills, which `adapt` gives their format's form. Undefined if its type cannot hold them. */
export function withFills(
  stored: ArrayLike<unknown>,
  { fields }: Column,
  type: StoredType,
  round: Rounding,
  adapt = (value: unknown) => value,
): unknown[] | undefined {
  const values = Array.from(fields, (field, row) => {
    if (typeof field !== "object") return stored[row] ?? null;
    const value = storedValue(field, type, round);
    return Array.isArray(value) ? value.map(adapt) : value === null || value === undefined ? value : adapt(value);
  });
  return values.includes(undefined) ? undefined : values;
}

/** The values of a column that has no type yet. Unless it is known to hold numbers, only those that read back the same are taken for one: `007` stays text. */
export function inferredValues({ fields, holds }: Column): (string | number | bigint | boolean | null)[] {
  const texts = Array.from(fields, textOfField);
  if (holds === "text") return texts.map((text) => text || null);
  const trimmed = texts.map((text) => text.trim());
  const allAre = (passes: (text: string) => boolean) => trimmed.every((text) => text === "" || passes(text));
  const each = <T>(convert: (text: string) => T) => trimmed.map((text) => (text ? convert(text) : null));
  if (holds === "boolean") return each((text) => text === "true");
  if (allAre((text) => /^(0|-?[1-9]\d*)$/.test(text) && BigInt.asIntN(64, BigInt(text)) === BigInt(text)))
    return each(BigInt);
  if (holds && allAre((text) => isMissingField(text) || Number.isFinite(parseNumber(text, holds.decimal))))
    return each((text) => (isMissingField(text) ? null : (parseNumber(text, holds.decimal) as number)));
  return allAre((text) => String(Number(text)) === text && text !== "NaN") ? each(Number) : each(String);
}

/** The type of inferred values, by `typeof`. */
export function typeNameOf(values: unknown[]): string {
  return typeof (values.find((value) => value !== null) ?? 0);
}
