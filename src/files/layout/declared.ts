import { badOption, isRecord } from "../../checks.js";
import type { DeclaredType } from "../../input/classify.js";
import { OTHER_COLUMNS } from "../../input/classify.js";
import { columnName, findColumns, type Header } from "../base/columns.js";

/** The types that a file's options give its columns, by position. `variables` lists the columns that are fitted. */
export function declaredColumns(sheet: Header, variables: number[]): Map<number, DeclaredType> {
  const { categories = [], numbers = [], types = {} } = sheet.file.options ?? {};
  if (!isRecord(types)) throw badOption("types", "an object with a type for each column", types);
  const { [OTHER_COLUMNS]: rest, ...named } = types;
  const declare = (names: readonly string[], type: DeclaredType) =>
    findColumns(sheet, names).map((column) => [column, type] as const);
  return new Map<number, DeclaredType>([
    ...(rest === undefined ? [] : variables).map((column) => [column, rest] as const),
    ...declare(numbers, "number"),
    ...declare(categories, "category"),
    ...Object.entries(named).flatMap(([name, type]) => declare([name], type)),
  ]);
}

/** An option's entries under the names of single columns, where it may have positions, ranges and patterns. */
export function byColumnName<Entry>(
  sheet: Header,
  entries?: Readonly<Record<string, Entry>>,
): Record<string, Entry> | undefined {
  if (!isRecord(entries)) return entries;
  const namesOf = (wanted: string) =>
    wanted === OTHER_COLUMNS ? [wanted] : findColumns(sheet, [wanted]).map((column) => columnName(sheet, column));
  return Object.fromEntries(
    Object.entries(entries).flatMap(([wanted, entry]) => namesOf(wanted).map((name) => [name, entry])),
  );
}
