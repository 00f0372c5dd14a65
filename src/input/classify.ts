import { type GivenId, type Id, sortIds } from "../data/ids.js";
import { NUMBER_TYPES, type Variable } from "../data/schema.js";
import { isUsable, toNumber } from "../data/values.js";
import { LIST_SEPARATOR, levelsOf } from "../observe/category.js";
import { toCensored } from "../observe/censored.js";
import { toTime } from "../observe/date.js";
import { areEmbeddings } from "../observe/terms.js";
import { withCensored } from "./law.js";

/**
 * A text column is a category if its levels are `few` and are used twice on average. It may have up to `most` if they are used
 * `uses` times, and make no more than `cells`: each level is fitted as a column.
 */
const LEVELS = { few: 64, most: 1000, uses: 4, cells: 1e7 };

/** With more levels than this, `90+` among numbers is a censored reading, and no last level. */
const MOST_ORDERED_LEVELS = 20;

/** Such as `<0.01`, `~5` or `$12`: no plain number, but no level either. */
const NEAR_NUMBER = /^[<>≤≥~=$€£\s]*[+-]?[\d.,]*\d\s*[%$€£]?$/;

export const DECLARED_TYPES = [...NUMBER_TYPES, "category", "ordered", "date", "text", "embedding"] as const;

export const OTHER_COLUMNS = "*";

/** The name of a type, or the levels of an ordered column from the lowest on. */
export type DeclaredType = (typeof DECLARED_TYPES)[number] | readonly GivenId[];

/** Stops at the first level past the `most`. */
function findLevels(values: readonly unknown[], list: boolean, most = Infinity): { levels: Id[]; mentions: number } {
  const distinct = new Set<Id>();
  let mentions = 0;
  for (const value of values) {
    for (const level of levelsOf(value, list)) {
      distinct.add(level);
      mentions++;
    }
    if (distinct.size > most) break;
  }
  return { levels: sortIds([...distinct]).ids, mentions };
}

function isList(value: unknown): boolean {
  return Array.isArray(value) || (typeof value === "string" && value.includes(LIST_SEPARATOR));
}

/** Tags and words alike may have a bar here and there, but only tags have one in most values. */
function asText(id: Id, values: readonly unknown[]): Variable {
  const given = values.filter((value) => !Number.isNaN(toNumber(value)));
  return 2 * given.filter(isList).length > given.length ? { id, type: "text", form: "tags" } : { id, type: "text" };
}

function asCategory(id: Id, values: readonly unknown[], declared: boolean): Variable {
  const list = values.some(isList);
  const most = declared ? Infinity : list ? LEVELS.few : LEVELS.most;
  const { levels, mentions } = findLevels(values, list, most);
  const repeats =
    levels.length <= LEVELS.few
      ? 2 * levels.length <= mentions + 1
      : LEVELS.uses * levels.length <= mentions && levels.length * mentions <= LEVELS.cells;
  return declared || (repeats && levels.length <= most)
    ? { id, type: list ? "list" : "category", levels }
    : asText(id, values);
}

/** Orders levels such as `<1`, `1`, `2-5` and `5+` by their first numbers. It has none unless that tells them all apart. */
function asOrdered(id: Id, values: readonly unknown[]): Variable {
  const keyed = findLevels(values, false).levels.map((level) => {
    const first = toNumber(level) ?? Number(/-?\d+(\.\d+)?/.exec(String(level))?.[0]);
    return { level, key: first + 1e-9 * (toCensored(level)?.side ?? 0) };
  });
  keyed.sort((a, b) => a.key - b.key);
  const isClear = keyed.every(({ key }, n) => key > (n > 0 ? keyed[n - 1].key : -Infinity));
  return { id, type: "ordered", levels: isClear ? keyed.map(({ level }) => level) : [] };
}

/** Its format is that of the longest value, with zeros for digits and Z for a zone. */
function asDate(id: Id, values: readonly unknown[]): Variable {
  const texts = values
    .filter((value) => Number.isFinite(toTime(value)))
    .map((value) => (value instanceof Date ? value.toISOString().replace("T00:00:00.000Z", "") : String(value).trim()));
  const longest = texts.reduce((found, text) => (text.length > found.length ? text : found), "0000-00-00");
  return { id, type: "date", dateFormat: longest.replace(/(:[\d.]+) ?[+-][\d:]+$/, "$1Z").replace(/\d/g, "0") };
}

/** Texts such as `004004`: three digits or more, all equally many, and some with a zero in front. */
export function areCodes(values: readonly unknown[]): boolean {
  const isPadded = (value: unknown): value is string => typeof value === "string" && /^0\d\d+$/.test(value.trim());
  const width = values.find(isPadded)?.trim().length;
  const isCode = (value: unknown) =>
    typeof value === "string" && value.trim().length === width && /^\d+$/.test(value.trim());
  return width !== undefined && values.every((value) => isCode(value) || Number.isNaN(toNumber(value)));
}

function areMostlyDates(values: readonly unknown[]): boolean {
  const times = values.map(toTime);
  return times.filter(Number.isFinite).length >= 4 * times.filter((time) => time === undefined).length;
}

/** A few words among numbers or dates are strays, never a category. */
function inferVariable(id: Id, values: readonly unknown[]): Variable {
  if (areEmbeddings(values)) return { id, type: "text", form: "embedding" };
  if (areCodes(values)) return asCategory(id, values, false);
  const words = values.filter((value) => !isUsable(toNumber(value)));
  if (words.length === 0) return { id, type: "number" };
  if (areMostlyDates(values)) return asDate(id, values);
  const numbers = values.filter((value) => Number.isFinite(toNumber(value)));
  const numeric =
    numbers.length >= words.length ||
    new Set(numbers).size > new Set(words).size ||
    words.every((word) => toNumber(word) !== undefined || NEAR_NUMBER.test(String(word)));
  if (!numeric)
    return words.some((word) => typeof word === "object" && !Array.isArray(word))
      ? { id, type: "text" }
      : asCategory(id, values, false);
  // Answers such as 1, 2, 3+, or only such as <5 and >5.
  const areAnswers =
    words.every((word) => toCensored(word) && (numbers.length === 0 || String(word).trim().endsWith("+"))) &&
    new Set([...numbers, ...words]).size <= MOST_ORDERED_LEVELS;
  return areAnswers ? asOrdered(id, values) : withCensored({ id, type: "number" }, values);
}

function declareVariable(id: Id, values: readonly unknown[], type: DeclaredType): Variable {
  if (typeof type !== "string") return { id, type: "ordered", levels: levelsOf(type, false) };
  if (type === "ordered") return asOrdered(id, values);
  if (type === "date") return asDate(id, values);
  if (type === "text") return { ...asText(id, values), isUsed: true };
  if (type === "embedding") return { id, type: "text", form: type, isUsed: true };
  const areLevels = type === "binary" && !values.every((value) => [0, 1, Number.NaN].includes(toNumber(value) ?? 2));
  if (type === "category" || areLevels) return asCategory(id, values, true);
  return withCensored({ id, type: "number", numberType: type }, values);
}

/** A model's variable. A category takes in any levels that it has not met. */
function extendVariable(known: Variable, values: readonly unknown[]): Variable {
  if (known.type === "number") return withCensored(known, values);
  if (!known.levels || known.type === "ordered") return known;
  return { ...known, levels: sortIds([...known.levels, ...findLevels(values, known.type === "list").levels]).ids };
}

/** Decides what a table's column holds: what the user declares, else what a model knows, else what its values show. */
export function classifyColumn(
  id: Id,
  values: readonly unknown[],
  declared?: DeclaredType,
  known?: Variable,
): Variable {
  const own = declared && declareVariable(id, values, declared);
  // Levels that the model has stay, though these values may lack some.
  const keepsLevels = typeof declared === "string" && known?.levels && own?.levels;
  const agrees = !own || (keepsLevels && (own.type === "ordered") === (known.type === "ordered"));
  return known && agrees ? { ...extendVariable(known, values), id } : (own ?? inferVariable(id, values));
}
