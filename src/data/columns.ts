import { type Id, sortIds } from "./ids.js";
import { LIST_SEPARATOR } from "./matrix.js";
import { isUsable, toNumber } from "./values.js";

/** More levels than this make a column free text, unless it is declared a category. */
const MOST_LEVELS = 64;

/** Such as `<0.01`, `~5` or `$12`: a number that cannot be used as it stands. */
const NEAR_NUMBER = /^[<>≤≥~=$€£\s]*[+-]?[\d.,]*\d\s*[%$€£]?$/;

export type ColumnType =
  | { type: "number" }
  | { type: "category"; levels: Id[]; list: boolean }
  | { type: "text" }
  | { type: "stray"; row: number };

/** The levels that one cell of a category names. */
export function levelsOf(value: unknown, list: boolean): Id[] {
  if (Array.isArray(value)) return value.flatMap((level) => levelsOf(level, false));
  if (Number.isNaN(toNumber(value))) return [];
  if (typeof value === "number") return [value];
  const parts = list ? String(value).split(LIST_SEPARATOR) : [String(value)];
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}

function asCategory(values: readonly unknown[], declared: boolean): ColumnType {
  const list = values.some(
    (value) => Array.isArray(value) || (typeof value === "string" && value.includes(LIST_SEPARATOR)),
  );
  const distinct = new Set<Id>();
  let mentions = 0;
  for (const value of values) {
    for (const level of levelsOf(value, list)) {
      distinct.add(level);
      mentions++;
    }
    if (!declared && distinct.size > MOST_LEVELS) return { type: "text" };
  }
  if (!declared && 2 * distinct.size > mentions + 1) return { type: "text" };
  return { type: "category", levels: sortIds([...distinct]).ids, list };
}

/** Decides what a table's column holds. A few words among numbers are strays, never a category. */
export function classifyColumn(values: readonly unknown[], declared?: "number" | "category"): ColumnType {
  if (declared === "category") return asCategory(values, true);
  const row = values.findIndex((value) => !isUsable(toNumber(value)));
  if (row < 0) return { type: "number" };
  const numbers = values.filter((value) => Number.isFinite(toNumber(value)));
  const words = values.filter((value) => !isUsable(toNumber(value)));
  const numeric =
    declared === "number" ||
    numbers.length >= words.length ||
    new Set(numbers).size > new Set(words).size ||
    words.every((word) => toNumber(word) !== undefined || NEAR_NUMBER.test(String(word)));
  if (numeric) return { type: "stray", row };
  return words.some((word) => typeof word === "object" && !Array.isArray(word))
    ? { type: "text" }
    : asCategory(values, false);
}
