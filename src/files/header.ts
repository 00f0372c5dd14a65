import { range } from "../arrays.js";
import { isMissingText } from "../data/values.js";
import { show } from "../errors.js";
import { cleanField } from "./csv.js";
import { commonWidth } from "./dialect.js";
import { looksNumeric } from "./numbers.js";
import { ambiguous, type InputFile, viewName } from "./options.js";
import type { Batch } from "./records.js";

const SAMPLE = 200;

/** Whether a column is named like an id: `id`, `user_id`, `movieId`, `customerid`. */
export function isIdName(name: string): boolean {
  return (
    /(^|[_ .-])id$|(user|item|movie|product|customer|order|sample|patient)id$/i.test(name) || /[a-z]I[dD]$/.test(name)
  );
}

/** The columns, other than the first, in which most values are numbers. */
function numericColumns(body: string[][]): number[] {
  return range(Math.max(0, (body[0]?.length ?? 0) - 1), 1).filter((column) => {
    const values = body.map((fields) => fields[column] ?? "").filter((field) => !isMissingText(field));
    return values.length > 0 && 2 * values.filter(looksNumeric).length > values.length;
  });
}

function isWord(field = ""): boolean {
  return !isMissingText(field) && !looksNumeric(field);
}

/** The number of records above the header: titles, comments and the like. */
export function countTitles(records: string[][]): number {
  const [width] = commonWidth(records);
  const filled = (fields: string[]) => fields.filter((field) => field !== "").length;
  const isTitle = (index: number) => {
    const [fields, next] = [records[index], records[index + 1]];
    if (
      fields.length < width - 1 ||
      (filled(fields) === 1 && fields[0] !== "" && (fields.length < width || isWord(fields[0])))
    )
      return true;
    const numeric = numericColumns(records.slice(index + 2, index + SAMPLE));
    const headerFollows = numeric.length > 0 && numeric.every((column) => isWord(next[column]));
    return headerFollows && (filled(fields) < filled(next) || fields[0].startsWith("#"));
  };
  let count = 0;
  while (count < 30 && count + 2 < records.length && isTitle(count)) count++;
  return count;
}

/** Whether the first record names the columns. */
export function hasHeader(file: InputFile, [first, ...rest]: string[][], line: number): boolean {
  const body = rest.slice(0, SAMPLE);
  const numeric = numericColumns(body);
  const shape = (field = "") => field.replace(/\d+/g, "0");
  const isLikeBelow = (column: number) => body.some((fields) => shape(fields[column]) === shape(first[column]));
  const isAmongIds = isLikeBelow(0) && first[0] !== "";
  if (
    body.length === 0 ||
    first[0] === "" ||
    first.length === body[0].length - 1 ||
    (!isAmongIds && isIdName(first[0]))
  )
    return true;
  const words = numeric.filter((column) => isWord(first[column])).length;
  if (words > 0 && (!isAmongIds || words === numeric.length)) return true;
  if (isAmongIds) return numeric.length > 0 ? false : !isLikeBelow(1);
  if (numeric.length === 0) return !isLikeBelow(1);
  if (body.every((fields) => looksNumeric(fields[0]))) return !looksNumeric(first[0]);
  const names = first.slice(1).map(Number);
  if (
    names.length > 2 &&
    names.every((name, place) => Number.isInteger(name) && (place === 0 || name > names[place - 1]))
  )
    return true;
  const view = viewName(file);
  throw ambiguous(
    file,
    line,
    `the line that starts with ${show(first[0])} could be a header or data. Say which: --header ${view} or --headerless ${view}.`,
  );
}

export function cleaned({ records }: Batch): string[][] {
  return records.map((fields) => fields.map(cleanField));
}
