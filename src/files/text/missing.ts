// Which fields of a file stand for no value.
import { badOption, isRecord } from "../../checks.js";
import { isMissingText } from "../../data/values.js";
import { findColumns, type Header } from "../base/columns.js";
import type { FileOptions } from "../base/options.js";
import { type Decimal, parseNumber } from "./numbers.js";

/** Unlike `NA`, which is Namibia, these are nobody's id either. */
function isNullMarker(text: string): boolean {
  return text === "?" || text === "\\N";
}

/** Whether a cleaned field is missing in any file. */
export function isMissingField(text: string): boolean {
  return isMissingText(text) || isNullMarker(text);
}

type Markings = FileOptions["missing"];

export function markersByColumn(given: Markings = {}): [column: string, markers: readonly string[]][] {
  const entries = Object.entries(Array.isArray(given) ? { "*": given } : given);
  const areTexts = (markers: unknown) => Array.isArray(markers) && markers.every((each) => typeof each === "string");
  if (!(Array.isArray(given) || isRecord(given)) || !entries.every(([, markers]) => areTexts(markers)))
    throw badOption("A list of markers", "an array of texts, or such arrays by column", given);
  return entries;
}

/** Undefined if there are none. */
export function joinedMarkers(...all: Markings[]): Markings {
  const joined = new Map<string, string[]>();
  for (const [column, markers] of all.flatMap((given) => markersByColumn(given)))
    joined.set(column, [...(joined.get(column) ?? []), ...markers]);
  return joined.size > 0 ? Object.fromEntries(joined) : undefined;
}

/** The markers that the options give a file's columns. */
export class Markers {
  readonly #general: string[] = [];
  readonly #byColumn = new Map<number, string[]>();

  constructor(header: Header, option: "missing" | "notMissing" = "missing") {
    for (const [columns, markers] of markersByColumn(header.file.options?.[option])) {
      if (columns === "*") this.#general.push(...markers);
      else
        for (const column of findColumns(header, [columns]))
          this.#byColumn.set(column, [...this.#of(column), ...markers]);
    }
  }

  #of(column: number): string[] {
    return this.#byColumn.get(column) ?? [];
  }

  /** `-999` also marks `-999.0`. */
  numbersOf(column: number, decimal: Decimal): number[] {
    const markers = [...this.#general, ...this.#of(column)];
    return markers
      .flatMap((text) => parseNumber(text, decimal) ?? parseNumber(text, ".") ?? [])
      .filter(Number.isFinite);
  }

  /** Whether a cleaned field of this column is missing. Declared `levels` never are. */
  valueTest(column: number, decimal: Decimal, levels: readonly unknown[] = []): (text: string) => boolean {
    const [markers, numbers] = [[...this.#general, ...this.#of(column)], this.numbersOf(column, decimal)];
    return (text) =>
      (isMissingField(text) && !levels.includes(text)) ||
      markers.includes(text) ||
      (numbers.length > 0 && numbers.includes(parseNumber(text, decimal) as number));
  }

  /**
   * The same for an id. Only markers that name its column count, so that a missing rating of 0 leaves user 0 alone. A log
   * has lines without a user or an item as a matter of course.
   */
  idTest(column: number, isLog = false): (text: string) => boolean {
    return (text) =>
      isNullMarker(text) || this.#of(column).includes(text) || (isLog && (isMissingText(text) || text === "(not set)"));
  }
}

/** Such as `#REF!` and `#DIV/0!`. */
export function isSpreadsheetError(text: string): boolean {
  return /^#[A-Z/0]+[!?]$/.test(text);
}

/** Whether a word among numbers can only stand for none. `none`, `trace` and `<LOD` are readings. */
export function isMarkerWord(text: string): boolean {
  return (
    isSpreadsheetError(text) ||
    /^([-.*_–—]+|n\.? ?[adk]\.?|unk(nown)?|missing|not (available|recorded|measured|done))$/i.test(text)
  );
}
