import { toTime } from "../../observe/date.js";
import { columnName } from "../base/columns.js";
import type { Sheet } from "../sheets/sheet.js";
import { cleanField } from "../text/csv.js";
import { detectDateFormat, toIsoDate } from "../text/dates.js";
import { looksNumeric } from "../text/numbers.js";

const ISO_START = /^\d{4}-\d\d-\d\d/;

/** The format of a column of times, if it is a local one. A log's first lines may all be of one day, so each day is looked at. */
async function timeFormatOf(sheet: Sheet, column: number): Promise<string | undefined> {
  const first = cleanField(sheet.sample.records[0]?.[column] ?? "");
  if (looksNumeric(first) || ISO_START.test(first)) return undefined;
  const byDay = new Map<string, { text: string; line: number }>();
  for await (const { records, lines } of sheet.batches()) {
    for (const [index, fields] of records.entries()) {
      const text = cleanField(fields[column]);
      const key = `${text.replace(/ \d+:.*/, "")} ${text.length}`;
      if (!byDay.has(key)) byDay.set(key, { text, line: lines[index] });
    }
  }
  const days = [...byDay.values()];
  const [name, texts] = [columnName(sheet, column), days.map(({ text }) => text)];
  return detectDateFormat(sheet.file, { name, texts, lineOf: (day) => days[day].line, isDeclared: true });
}

/** Gives the milliseconds since 1970 of a date in a long file's column of times, or undefined for any other text. */
export async function dateReaderOf(sheet: Sheet, column: number): Promise<(text: string) => number | undefined> {
  const format = await timeFormatOf(sheet, column);
  return (text) => {
    const date = format ? toIsoDate(text, format) : text;
    return toTime(date) ?? (ISO_START.test(date) ? Date.parse(date) : undefined);
  };
}
