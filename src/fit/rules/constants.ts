// Columns that are constant within groups.
import { sum } from "../../arrays.js";
import type { Series } from "../../model/design.js";
import type { Constant } from "../../model/rules/rules.js";
import { gatherTables, nameOf, type TableColumn } from "../../model/table-columns.js";
import { FALSE_RULES } from "./sampled.js";

/** A column that no group has twice is taken to describe the groups if so many have it in only one of several rows, and that row has no time or the column has levels. */
const FEWEST_GROUPS = 10;

function isConstant(
  { members, times, hasTimes }: Series,
  { variable }: TableColumn,
  values: Float64Array,
  searched: number,
): boolean {
  const tallies = new Map<number, number>();
  let [repeats, once] = [0, 0];
  for (const rows of members) {
    const having = rows.filter((row) => !Number.isNaN(values[row]));
    if (having.some((row) => values[row] !== values[having[0]])) return false;
    if (having.length === 0) continue;
    tallies.set(values[having[0]], (tallies.get(values[having[0]]) ?? 0) + 1);
    repeats += having.length - 1;
    once += Number(rows.length > 1 && (!variable.codec.isNumber || (hasTimes && Number.isNaN(times[having[0]]))));
  }
  if (repeats === 0) return once >= FEWEST_GROUPS;
  const counts = [...tallies.values()];
  const agreeingByChance = sum(counts.map((count) => count * count)) / sum(counts) ** 2;
  return searched * agreeingByChance ** repeats <= FALSE_RULES;
}

/** All the rows are searched, since a sample would tear the groups apart. */
export function findConstants(series: Series | undefined, all: TableColumn[]): Constant[] {
  if (!series?.hasGroups) return [];
  const columns = all.filter(({ variable }) => variable.type !== "list" && !variable.law);
  const values = gatherTables(columns, series.groups.length);
  return columns
    .filter((column, n) => isConstant(series, column, values[n], columns.length))
    .map((column) => ({ columns: [nameOf(column)] }));
}
