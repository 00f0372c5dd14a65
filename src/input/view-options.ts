import { badOption, oneOf } from "../checks.js";
import type { GivenId } from "../data/ids.js";
import type { ViewData, ViewKind } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { VIEW_KINDS } from "../observe/kinds.js";
import { noSuchField } from "./arrow.js";
import { DUPLICATES, type Duplicates } from "./compress.js";

/** Options of both `cells` and `table`. */
export interface ViewOptions {
  /** Default: `table` for `table()`; for `cells()`, `matrix`, or `implicit` when there are no values. */
  kind?: ViewKind;
  /** The rows' entity set. Views that name the same set are linked. Default: the id field's name, or `"rows"`. */
  rowSet?: string;
  /** The columns' entity set. Default: the id field's name, or a set of this view alone. */
  columnSet?: string;
  /** How much this view counts beside the others. Default 1. */
  weight?: number;
  /** What to do with a cell that is given twice. Default `"error"`. */
  duplicates?: Duplicates;
  /** The id of each row position, for input that has positions. */
  rowIds?: ArrayLike<GivenId>;
  /** The id of each column position, for input that has positions. */
  columnIds?: ArrayLike<GivenId>;
}

export const VIEW_OPTIONS = ["kind", "rowSet", "columnSet", "weight", "duplicates", "rowIds", "columnIds"];

type Resolved = Pick<ViewData, "kind" | "rowSet" | "columnSet" | "weight" | "hasDefaultSet">;

export function resolveViewOptions(options: ViewOptions, defaults: Omit<Resolved, "weight">): [Resolved, Duplicates] {
  const { rowSet = defaults.rowSet, columnSet = defaults.columnSet, weight = 1 } = options;
  for (const [name, value] of Object.entries({ rowSet, columnSet: columnSet ?? "" })) {
    if (typeof value !== "string") throw badOption(name, "a string", value);
  }
  if (typeof weight !== "number" || !(weight >= 1e-12 && weight <= 1e12)) {
    throw badOption("weight", "a number from 1e-12 to 1e12", weight);
  }
  const kind = oneOf("kind", options.kind ?? defaults.kind, VIEW_KINDS);
  const hasDefaultSet: Resolved["hasDefaultSet"] = [options.rowSet === undefined, options.columnSet === undefined];
  const duplicates = oneOf("duplicates", options.duplicates ?? "error", DUPLICATES);
  return [{ kind, rowSet, columnSet, weight, hasDefaultSet }, duplicates];
}

/** A record's own field, so that a field named `constructor` is not found on every object. */
export function ownField(record: object, field: string): unknown {
  const value = (record as Record<string, unknown>)[field];
  return Object.hasOwn(record, field) || !(field in Object.prototype) ? value : undefined;
}

export function checkRecords(records: readonly unknown[], view: string): asserts records is readonly object[] {
  const stray = records.findIndex((record) => typeof record !== "object" || record === null);
  if (stray < 0) return;
  throw badInput(`View ${show(view)}, record ${stray}: expected an object; got ${show(records[stray])}.`);
}

/** One field of every record. */
export function pluck(records: readonly object[], field: string, view: string): unknown[] {
  if (records.length > 0 && !records.some((record) => field in record))
    throw noSuchField(view, field, Object.keys(records[0]));
  return records.map((record) => ownField(record, field));
}
