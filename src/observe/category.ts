// A category is fitted as one 0/1 column per level. A list may hold several levels at once.
import { type Id, toId } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import { toNumber } from "../data/values.js";
import type { Codec } from "./codec.js";

export const LIST_SEPARATOR = "|";

/** The levels that one cell names. */
export function levelsOf(value: unknown, list: boolean): Id[] {
  if (Array.isArray(value)) return value.flatMap((level) => levelsOf(level, false));
  if (Number.isNaN(toNumber(value))) return [];
  if (typeof value === "number" || typeof value === "bigint") return [toId(value) ?? String(value)];
  const parts = list ? String(value).split(LIST_SEPARATOR) : [String(value)];
  return parts.map((part) => part.trim()).filter((part) => part !== "");
}

export function categoryCodec({ id, type, levels = [] }: Variable): Codec {
  const list = type === "list";
  const known = new Map(levels.map((level, place) => [String(level), place]));
  const namesIn = (value: unknown) => levelsOf(value, list).map(String);
  const columnOf = (level: string) => `${id}=${level}`;
  return {
    columns: [...known.keys()].map(columnOf),
    isNumber: false,
    encode(values) {
      const named = values.map((value) => namesIn(value).flatMap((name) => known.get(name) ?? []));
      return levels.map((_, place) =>
        named.map((places) => (places.length ? Number(places.includes(place)) : Number.NaN)),
      );
    },
    unknown: (value) =>
      namesIn(value)
        .filter((name) => !known.has(name))
        .map(columnOf),
    // The most likely level. For a list, every level that is more likely than not, or else the likeliest.
    decode(predictions) {
      const likely = list ? levels.filter((_, index) => predictions[index] > 0.5) : [];
      return likely.length > 0 ? likely.join(LIST_SEPARATOR) : levels[predictions.indexOf(Math.max(...predictions))];
    },
  };
}
