// pandas stores its index in the last columns or, if that is a range, only in its metadata.
import { isInteger, parse, stringify } from "lossless-json";
import { range } from "../../arrays.js";
import type { Column, Columnar } from "./columnar.js";

interface Range {
  name: string | null;
  start: bigint;
  step: bigint;
}

interface Metadata {
  index_columns?: (string | Range)[];
  columns?: { field_name: string; [key: string]: unknown }[];
}

function parsed(text: string): Metadata {
  return parse(text, null, (own) => (isInteger(own) ? BigInt(own) : Number(own))) as Metadata;
}

function namedRanges(metadata: string): Range[] {
  return (parsed(metadata).index_columns ?? []).filter(
    (index): index is Range => typeof index !== "string" && !!index.name,
  );
}

/** The table with its index first, as in pandas' CSV files. A range without a name only numbers the rows. */
export function withIndexFirst(stored: Columnar, metadata?: string): Columnar {
  if (!metadata) return stored;
  const index = parsed(metadata).index_columns ?? [];
  const ranges = namedRanges(metadata);
  const isLate = (column: number) => Number(!index.includes(stored.names[column]));
  const order = [...ranges, ...range(stored.names.length).sort((a, b) => isLate(a) - isLate(b))];
  return {
    ...stored,
    names: order.map((each) => (typeof each === "number" ? stored.names[each] : String(each.name))),
    async *groups(columns) {
      const wanted = columns.map((column) => order[column]);
      let first = 0;
      for await (const group of stored.groups(wanted.map((each) => (typeof each === "number" ? each : 0)))) {
        const rows = range(ranges.length && group[0].length, first);
        first += group[0].length;
        yield wanted.map((each, n) =>
          typeof each === "number" ? group[n] : rows.map((row) => each.start + each.step * BigInt(row)),
        );
      }
    },
  };
}

/** The columns to store. A range stays in the metadata, unless the table has outgrown its `rows`. */
export function withoutRanges(columns: Column[], rows?: number, metadata = "{}"): Column[] {
  const ranges = namedRanges(metadata).map(({ name }) => String(name));
  return columns.filter(({ name, fields }) => !ranges.includes(name) || fields.length !== rows);
}

/** The metadata once these columns are new, or have new types. */
export function pandasWith(metadata: string, added: string[]): string {
  if (added.length === 0) return metadata;
  const { index_columns = [], columns = [], ...rest } = parsed(metadata);
  const entries = added.map((name) => ({
    name,
    field_name: name,
    pandas_type: "mixed",
    numpy_type: "object",
    metadata: null,
  }));
  return stringify({
    ...rest,
    index_columns: index_columns.map((index) => added.find((name) => name === (index as Range).name) ?? index),
    columns: [...columns.filter(({ field_name }) => !added.includes(field_name)), ...entries],
  }) as string;
}
