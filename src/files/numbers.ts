import { toNumber } from "../data/values.js";
import { show } from "../errors.js";
import { ambiguous, type InputFile, viewName } from "./options.js";

export type Decimal = "." | ",";

/** Digits in groups of three. The separator is a space, an apostrophe, or the mark that is not the decimal one. */
const GROUPED = {
  ".": /^[+-]?[1-9]\d{0,2}([,' \u00a0\u202f’]\d{3})+(\.\d*)?$/,
  ",": /^[+-]?[1-9]\d{0,2}([.' \u00a0\u202f’]\d{3})+(,\d*)?$/,
};
const PLAIN = /^-?\d+(\.\d+)?$/;

/** A field as a number: NaN if it is missing, undefined if it is no number with this decimal mark. */
export function parseNumber(field: string, decimal: Decimal): number | undefined {
  if (decimal === "." && PLAIN.test(field)) return Number(field);
  let text = field.replace(/^−/, "-");
  const percent = text.length > 1 && text.endsWith("%");
  if (percent) text = text.slice(0, -1).trimEnd();
  if (GROUPED[decimal].test(text)) text = text.replace(decimal === "." ? /[^\d.+-]/g : /[^\d,+-]/g, "");
  else if (decimal === "," && text.includes(".")) return undefined;
  text = decimal === "," ? text.replace(",", ".") : text;
  // Shifting the exponent, unlike dividing by 100, gives the very number that 0.07 would.
  return toNumber(percent ? `${text}e-2` : text);
}

export function looksNumeric(field: string): boolean {
  return Number.isFinite(parseNumber(field, ".")) || Number.isFinite(parseNumber(field, ","));
}

/** Tells the decimal mark from the fields that only one mark can read. If all could be either, as 1,234 can, it asks. */
export function detectDecimal(
  file: InputFile,
  delimiter: string,
  fields: Iterable<[field: string, line: number]>,
): Decimal {
  if (file.options?.decimal) return file.options.decimal;
  const votes = { ".": 0, ",": 0 };
  let unclear: [string, number] | undefined;
  for (const [field, line] of fields) {
    if (!/[.,]/.test(field)) continue;
    const [point, comma] = [parseNumber(field, "."), parseNumber(field, ",")];
    if (point === undefined && comma === undefined) continue;
    if (point === undefined || comma === undefined) votes[point === undefined ? "," : "."]++;
    else if (field.includes(",") || delimiter === ";") unclear ??= [field, line];
    if (votes["."] + votes[","] >= 1000) break;
  }
  if (!unclear || votes["."] + votes[","] > 0) return votes[","] > votes["."] ? "," : ".";
  const flag = `--decimal ${viewName(file)}=`;
  throw ambiguous(
    file,
    unclear[1],
    `${show(unclear[0])} could have a decimal mark or a thousands separator. Say which mark is the decimal one: ${flag}. or ${flag},`,
  );
}

/** A prediction as text. Large values keep more digits, since they may differ little from each other, as timestamps do. */
export function formatNumber(value: number, decimal: Decimal = "."): string {
  return String(Number(value.toPrecision(Math.abs(value) >= 1e4 ? 13 : 7))).replace(".", decimal);
}
