// Which of a table's columns are its design: those that the options name, or else parts of its ids.
import type { DesignRole, Variable } from "../../data/schema.js";
import { DESIGN_OPTIONS, type DesignOptions } from "../../input/design.js";
import { columnName, findColumn, findColumns, type Header } from "../base/columns.js";
import { isOccasionName, isTimeName } from "../base/names.js";
import { cleanField } from "../text/csv.js";
import { looksLikeDate } from "../text/dates.js";
import { looksNumeric } from "../text/numbers.js";

export type DesignColumns = Record<DesignRole, number[]>;

export function namedDesign(header: Header): DesignColumns {
  const { adjust, group, time } = header.file.options ?? {};
  const one = (name?: string) => (name === undefined ? [] : [findColumn(header, name)]);
  return { adjust: findColumns(header, adjust), group: one(group), time: one(time) };
}

type Keyed = Header & { key: number[]; records: string[][] };

/** Ids that are dates give the time. Of two columns that name a row, one that tells occasions apart makes the other the group. */
function impliedDesign({ key, names, records }: Keyed): Partial<DesignColumns> {
  const holds = (column: number, test: (text: string) => boolean) =>
    records.every((fields) => test(cleanField(fields[column])));
  const isDate = (column: number) => holds(column, looksLikeDate);
  if (key.length !== 2) return key.length === 1 && isDate(key[0]) ? { time: key } : {};
  const occasion =
    key.findLast(isDate) ??
    key.findLast((column) => isOccasionName(names[column]) || isTimeName(names[column])) ??
    key.slice(1).find((column) => holds(column, looksNumeric));
  if (occasion === undefined) return {};
  const hasOrder = isDate(occasion) || holds(occasion, looksNumeric);
  return { group: key.filter((column) => column !== occasion), time: hasOrder ? [occasion] : [] };
}

/** The design's columns, and the options of `table` that say so. A model's `known` variables leave nothing to imply. */
export function designOf(table: Keyed, known: readonly Variable[]): { columns: DesignColumns; options: DesignOptions } {
  const columns = namedDesign(table);
  const implied = known.length > 0 ? {} : impliedDesign(table);
  const taken = [...columns.group, ...columns.time];
  const impliedRoles = DESIGN_OPTIONS.filter(
    (role) => columns[role].length === 0 && implied[role]?.some((column) => !taken.includes(column)),
  );
  for (const role of impliedRoles) columns[role] = implied[role] as number[];
  const [adjust, [group], [time]] = DESIGN_OPTIONS.map((role) =>
    columns[role].map((column) => columnName(table, column)),
  );
  return { columns, options: { adjust: adjust.length > 0 ? adjust : undefined, group, time, impliedRoles } };
}
