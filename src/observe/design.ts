import type { Id } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import { toNumber } from "../data/values.js";
import { badInput, show } from "../errors.js";
import { levelsOf } from "./category.js";
import { toTime } from "./date.js";

/** One value of a design's column, or undefined if it is missing. */
export function designValueOf({ id, holds, roles }: Variable, value: unknown, place: () => string): Id | undefined {
  if (holds === "level") {
    const [level] = levelsOf(value instanceof Date ? value.toISOString() : value, false);
    // pandas writes whole numbers as 1.0 once their column has had a gap.
    return level === undefined ? undefined : String(level).replace(/^(\d+)\.0$/, "$1");
  }
  const number = holds === "date" ? toTime(value) : toNumber(value);
  if (Number.isNaN(number)) return undefined;
  if (Number.isFinite(number)) return number;
  const wanted = holds === "date" ? "a date" : roles?.includes("time") ? "a number or a date" : "a number";
  throw badInput(
    `${place()}, column ${show(id)}: expected ${wanted}; got ${show(value)}. Correct it, or leave it empty.`,
  );
}
