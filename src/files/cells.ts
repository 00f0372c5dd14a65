// From the texts of a wide file to the values that `table` takes.
import { NUMBER_TYPES, type Variable, variablesById } from "../data/schema.js";
import type { CellValue } from "../data/values.js";
import { areCodes } from "../input/classify.js";
import { splitCensored } from "../observe/censored.js";
import { cleanField } from "./csv.js";
import { detectDateFormat, toIsoDate } from "./dates.js";
import { type Decimal, parseNumber } from "./numbers.js";
import type { TypedTable } from "./reading.js";
import { columnName } from "./sheet.js";

/** A number where the text reads as one. A censored reading gets a plain number for its limit. */
function cellValue(text: string, decimal: Decimal): CellValue {
  const number = parseNumber(text, decimal);
  if (number !== undefined) return Number.isFinite(number) || Number.isNaN(number) ? number : text;
  const [limit = text] = splitCensored(text) ?? [];
  const plain = parseNumber(limit, decimal);
  if (Number.isFinite(plain) && Number(limit) !== plain) return text.replace(limit, String(plain));
  // With decimal commas, 1.5 is a stray, and must not be read as a number further on.
  return plain !== undefined || parseNumber(limit, ".") === undefined ? text : `~${text}`;
}

/** Levels that are declared, made of codes, or known to a model by words alone keep their text: `007` is not 7. */
function keepsText({ declared }: TypedTable, column: number, texts: string[], known?: Variable): boolean {
  const type = declared.get(column);
  if (NUMBER_TYPES.some((own) => own === type)) return false;
  if (type === "category" || Array.isArray(type)) return !known?.levels?.some((level) => typeof level === "number");
  return known?.levels ? known.levels.every((level) => typeof level === "string") : areCodes(texts);
}

/** The format of a column's dates, if they are in a local one. `known` is its variable in a model. */
export function dateFormatOf(typed: TypedTable, column: number, texts: string[], known?: Variable): string | undefined {
  const { sheet, declared, lineOf } = typed;
  const type = declared.get(column) ?? known?.type;
  if ((sheet.file.options?.kind ?? "table") !== "table" || (type ?? "date") !== "date") return undefined;
  return detectDateFormat(sheet.file, {
    name: columnName(typed, column),
    texts,
    lineOf: (record) => lineOf(record, column),
    isDeclared: type === "date",
  });
}

export function textsOf({ records }: TypedTable, column: number): string[] {
  return records.map((fields) => cleanField(fields[column]));
}

/** By column: its values. */
export function typedColumns(typed: TypedTable, known: readonly Variable[]): CellValue[][] {
  const byId = variablesById(known);
  return typed.variables.map((column) => {
    const [texts, variable] = [textsOf(typed, column), byId.get(columnName(typed, column))];
    const dateFormat = dateFormatOf(typed, column, texts, variable);
    if (dateFormat) return texts.map((text) => toIsoDate(text, dateFormat));
    return keepsText(typed, column, texts, variable) ? texts : texts.map((text) => cellValue(text, typed.decimal));
  });
}
