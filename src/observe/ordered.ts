// An ordered variable is fitted as one column: the rank of its level, from 0.
import { clamp } from "../arrays.js";
import type { Variable } from "../data/schema.js";
import { levelsOf } from "./category.js";
import type { Codec } from "./codec.js";

export function orderedCodec({ id, levels = [] }: Variable): Codec {
  const ranks = new Map(levels.map((level, rank) => [String(level), rank]));
  const rankOf = (value: unknown) => {
    const [level] = levelsOf(value, false);
    return level === undefined ? Number.NaN : ranks.get(String(level));
  };
  return {
    columns: [id],
    isNumber: false,
    encode: (values) => [values.map(rankOf)],
    unknown: (value) => (rankOf(value) === undefined ? [`${id}=${value}`] : []),
    decode: ([rank]) => levels[clamp(Math.round(rank), 0, levels.length - 1)],
  };
}
