// A study's design: the columns that say how its rows came about. They are given, and never fitted or filled.
import { badInput, show } from "../errors.js";
import { type Id, sortIds } from "./ids.js";
import type { DesignRole, DesignType } from "./schema.js";

/** One column in one role. It has ids of its own, so it stays as it is when its set's change. */
export interface DesignColumn {
  id: Id;
  role: DesignRole;
  holds: DesignType;
  /** Nobody named it: it is a part of the rows' ids. */
  isImplied?: boolean;
  /** The rows that have a value, sorted. */
  ids: Id[];
  /** By row: a level, a number, or milliseconds since 1970. */
  values: Id[];
}

/** A set has one group and one time, but may be adjusted for several columns. */
export function isSameColumn(first: DesignColumn, second: DesignColumn): boolean {
  return first.role === second.role && (first.role !== "adjust" || String(first.id) === String(second.id));
}

/** With the values of some more rows. `onClash` hears of a row that had another, which is replaced. */
export function withValues(
  column: DesignColumn,
  more: Pick<DesignColumn, "ids" | "values">,
  onClash?: (id: Id, values: Id[]) => void,
): DesignColumn {
  const { ids, places } = sortIds([...column.ids, ...more.ids]);
  const values = new Array<Id>(ids.length);
  for (const [n, value] of [...column.values, ...more.values].entries()) {
    const earlier = values[places[n]];
    if (earlier !== undefined && String(earlier) !== String(value)) onClash?.(ids[places[n]], [earlier, value]);
    values[places[n]] = value;
  }
  return { ...column, ids, values };
}

export function withOnlyIds(column: DesignColumn, isKept: (id: Id) => boolean): DesignColumn {
  return { ...column, ids: column.ids.filter(isKept), values: column.values.filter((_, n) => isKept(column.ids[n])) };
}

/** The design of a set, from those of its tables. */
export function joinDesigns(given: DesignColumn[]): DesignColumn[] | undefined {
  const isOverruled = (column: DesignColumn) =>
    column.isImplied && given.some((other) => !other.isImplied && isSameColumn(column, other));
  const joined: DesignColumn[] = [];
  for (const column of given.filter((each) => !isOverruled(each))) {
    const place = joined.findIndex((other) => isSameColumn(column, other));
    if (place < 0) joined.push(column);
    else
      joined[place] = withValues(joined[place], column, (id, [first, second]) => {
        const problem = `Row ${show(id)} has ${show(joined[place].id)} ${show(first)} in one table, and ${show(column.id)} ${show(second)} in another.`;
        throw badInput(`${problem} Make them agree, or give \`${column.role}\` to one table only.`);
      });
  }
  return joined.length > 0 ? joined : undefined;
}
