import { range } from "../../arrays.js";
import { show } from "../../errors.js";
import { splitCensored } from "../../observe/censored.js";
import { ambiguous, propose } from "../base/errors.js";
import { isIdName } from "../base/names.js";
import type { InputFile } from "../base/options.js";
import { cleanField } from "./csv.js";
import { commonWidth, looksCommented } from "./dialect.js";
import { isMissingField } from "./missing.js";
import { looksNumeric } from "./numbers.js";
import type { Batch } from "./records.js";

const SAMPLE = 200;

/** Comments may be more. */
const MOST_TITLES = 30;

/** Qualtrics has two. */
const MOST_LABEL_ROWS = 3;

/** The columns, other than the first, in which most values are numbers. */
function numericColumns(body: string[][]): number[] {
  return range(Math.max(0, (body[0]?.length ?? 0) - 1), 1).filter((column) => {
    const values = body.map((fields) => fields[column] ?? "").filter((field) => !isMissingField(field));
    return values.length > 0 && 2 * values.filter(looksNumeric).length > values.length;
  });
}

function isWord(field = ""): boolean {
  return !isMissingField(field) && !looksNumeric(field);
}

/** What the first field of a row of labels may say. */
const LABELS = /^#q2:|^[#([]?\s*(units?|types?|labels?|descriptions?)[)\]:]?$/i;

const TYPE =
  /^(categor(y|ical)|numeric|number|string|text|char(acter)?|int(eger)?|float|double|continuous|discrete|factor|date|bool(ean)?)$/i;

function shapeOf(field = ""): string {
  return field.replace(/\d+/g, "0");
}

/** The number of records below the header that hold labels, units or types. They have words where the data have numbers. */
export function countLabelRows([header, ...rest]: string[][]): number {
  const isLabels = (fields: string[], body: string[][]) => {
    const numeric = numericColumns(body);
    if (numeric.some((column) => looksNumeric(fields[column] ?? "") || splitCensored(fields[column] ?? "")))
      return false;
    const words = numeric.filter((column) => isWord(fields[column])).map((column) => fields[column]);
    const isUnlike = !body.some(([id]) => shapeOf(id) === shapeOf(fields[0]));
    if (!isUnlike || fields.length < header.length) return false;
    if (fields[0].startsWith("#q2:") || fields.slice(1).every((field) => TYPE.test(field))) return fields.length > 1;
    // One word in every column is more likely a marker of missing values.
    const isMarked = LABELS.test(fields[0]) || /^(#|$)/.test(fields[0]) || body.every(([id]) => looksNumeric(id));
    return isMarked ? words.length > 0 : new Set(words).size > 1;
  };
  const body = rest.slice(MOST_LABEL_ROWS, SAMPLE);
  let count = 0;
  while (
    count < Math.min(MOST_LABEL_ROWS, rest.length - 2) &&
    isLabels(rest[count], body.length > 1 ? body : rest.slice(count + 1))
  )
    count++;
  return count;
}

/** The number of records above the header: titles, comments and the like. */
export function countTitles(records: string[][]): number {
  const uncommented = records.filter((fields) => !looksCommented(fields));
  const [width] = commonWidth(uncommented.length > 0 ? uncommented : records);
  const filled = (fields: string[]) => fields.filter((field) => field !== "").length;
  const isTitle = (index: number) => {
    const [fields, next] = [records[index], records[index + 1]];
    if (
      fields.length < width - 1 ||
      (filled(fields) === 1 && fields[0] !== "" && (fields.length < width || isWord(fields[0])))
    )
      return true;
    if (LABELS.test(next[0]) && filled(fields) >= Math.max(width - 1, 2)) return false;
    const numeric = numericColumns(records.slice(index + 2, index + SAMPLE));
    const headerFollows = numeric.length > 0 && numeric.every((column) => isWord(next[column]));
    return headerFollows && (filled(fields) < filled(next) || fields[0].startsWith("#"));
  };
  const pastTitles = (from: number) => {
    let count = from;
    while (width > 1 && count < from + MOST_TITLES && count + 2 < records.length && isTitle(count)) count++;
    return count;
  };
  // The last line that looks like a comment is the header, as QIIME's #SampleID is, unless another follows.
  const first = records.findIndex(looksCommented);
  const end = records.findIndex((fields, n) => n > first && !looksCommented(fields));
  if (first < 0 || end < 0 || first > pastTitles(0) || LABELS.test(records[end][0])) return pastTitles(0);
  const numeric = numericColumns(records.slice(end + 1, end + SAMPLE));
  const isHeader =
    numeric.length > 0 ? numeric.every((column) => isWord(records[end][column])) : isIdName(records[end][0]);
  return pastTitles(isHeader || width === 1 || records[end - 1].length < width ? end : 0);
}

/** Whether the first record names the columns. */
export function hasHeader(file: InputFile, [first, ...rest]: string[][], line: number): boolean {
  const body = rest.slice(0, SAMPLE);
  const numeric = numericColumns(body);
  const isLikeBelow = (column: number) => body.some((fields) => shapeOf(fields[column]) === shapeOf(first[column]));
  const isAmongIds = isLikeBelow(0) && first[0] !== "";
  if (
    body.length === 0 ||
    first[0] === "" ||
    first.length === body[0].length - 1 ||
    (!isAmongIds && isIdName(first[0]))
  )
    return true;
  if (first.length === 1) return !isAmongIds;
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
  const proposals = [
    propose(file, "it names the columns", { header: true }),
    propose(file, "it is data", { header: false }),
  ];
  const error = ambiguous(file, line, `the line that starts with ${show(first[0])} could be a header or data.`);
  // Numbers that name columns, such as wavelengths or years, come in order.
  const isOrdered = [1, -1].some((sign) => names.every((name, n) => n === 0 || sign * (name - names[n - 1]) > 0));
  throw error.suggesting(!isOrdered && proposals.pop()).offering(...proposals);
}

export function cleaned({ records }: Batch): string[][] {
  return records.map((fields) => fields.map(cleanField));
}
