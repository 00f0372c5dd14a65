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

/** By column: its values, and the format of its dates if they are in a local one. */
export function typedColumns(
  typed: TypedTable,
  known: readonly Variable[],
): { values: CellValue[]; dateFormat?: string }[] {
  const [{ sheet, records, variables, declared, decimal, lineOf }, byId] = [typed, variablesById(known)];
  return variables.map((column) => {
    const [name, texts] = [columnName(typed, column), records.map((fields) => cleanField(fields[column]))];
    const type = declared.get(column) ?? byId.get(name)?.type;
    const dates = { name, texts, lineOf: (record: number) => lineOf(record, column), isDeclared: type === "date" };
    const isTable = (sheet.file.options?.kind ?? "table") === "table";
    const dateFormat = isTable && (type ?? "date") === "date" ? detectDateFormat(sheet.file, dates) : undefined;
    if (dateFormat) return { values: texts.map((text) => toIsoDate(text, dateFormat)), dateFormat };
    return {
      values: keepsText(typed, column, texts, byId.get(name)) ? texts : texts.map((text) => cellValue(text, decimal)),
    };
  });
}
