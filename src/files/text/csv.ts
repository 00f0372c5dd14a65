import Papa from "papaparse";

/** What a spreadsheet would run. Apostrophes count too, so that escaping can be undone exactly. */
const FORMULA = /^(?![+-][$€£¥]?[\d.,' \u00a0\u202f]*\d\.?(?:e[+-]?\d+)?\s?[%$€£¥]?$|-$)'*[=+\-@\t\r]/i;

const COMBINING = /[\u0300-\u036f\u1100-\u11ff\u3099\u309a]/;

export interface CsvOptions {
  delimiter?: string;
  newline?: string;
  /** Write text that looks like a formula as it is, without an apostrophe in front. */
  verbatim?: boolean;
}

export function looksLikeFormula(field: string): boolean {
  return FORMULA.test(field);
}

/** Records as CSV text, each ended by a line break. */
export function formatCsv(
  records: readonly (readonly (string | number)[])[],
  { delimiter = ",", newline = "\n", verbatim }: CsvOptions = {},
): string {
  return records.length === 0
    ? ""
    : Papa.unparse(records as unknown[][], { delimiter, newline, escapeFormulae: !verbatim && FORMULA }) + newline;
}

/** A field as the text it stands for: without stray spaces, or the apostrophe that `formatCsv` put in front. */
export function cleanField(field: string): string {
  // An accent can be saved as a character of its own, and must not make a second id or level.
  const text = COMBINING.test(field) ? field.trim().normalize() : field.trim();
  if (text[0] === "'") return FORMULA.test(text) ? text.slice(1) : text;
  // A space between the delimiter and a quote hides the quote from the parser.
  return text[0] === '"' && field[0] === " " && text.length > 1 && text.endsWith('"') ? text.slice(1, -1) : text;
}
