// A long file's columns on Spark, each named for its role. Only their distinct ids, kinds of event and fields that are no numbers
// come here, to be read as any other file's are. What is learned from them goes back as SQL.
import { sum } from "../../arrays.js";
import { show } from "../../errors.js";
import { columnName } from "../../files/base/columns.js";
import { type FileError, fileError } from "../../files/base/errors.js";
import type { Sheet } from "../../files/sheets/sheet.js";
import { Markers } from "../../files/text/missing.js";
import { EventColumn } from "../../files/views/events.js";
import { IdColumn, NO_ID, NumberColumn } from "../../files/views/long-columns.js";
import { type Moment, WATCHED_TIMES } from "../../input/half-life.js";
import { LIMITS } from "../../limits.js";
import type { Driver } from "./driver.js";

/** Of a column's distinct fields that are no numbers, or kinds of event. */
const MOST_TEXTS = 1000;

const noLine = () => undefined;

export const quoted = (name: string) => `\`${name.replaceAll("`", "``")}\``;

/** Texts are compared as bytes, whose literals need no escapes. */
const literal = (text: unknown) => `X'${Buffer.from(String(text)).toString("hex")}'`;
const asText = (role: string) => `coalesce(cast(${quoted(role)} AS string), '')`;
const asBytes = (role: string) => `cast(${asText(role)} AS binary)`;

/** Spark's own cast also takes Java's `1d`. */
const PLAIN_NUMBER = literal("^\\s*[+-]?(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?\\s*$");

/** It also takes `2024`, `2024-1` and `now`. */
const ISO_TIME = literal("^\\s*\\d{4}-\\d\\d-\\d\\d");

const matches = (role: string, pattern: string) => `${quoted(role)} RLIKE cast(${pattern} AS string)`;

/** Values, and the lines that have each. */
interface Distinct {
  values: unknown[];
  counts: number[];
}

export class Frame {
  readonly #markers: Markers;

  constructor(
    readonly driver: Driver,
    readonly sheet: Sheet,
    readonly frame: number,
    /** By role. */
    readonly types: Record<string, string>,
  ) {
    this.#markers = new Markers(sheet);
  }

  async #distinct(name: string, expression: string, most: number): Promise<Distinct> {
    const [found] = await this.driver.ask<Distinct>("distinct", { frame: this.frame, name, expression, most });
    return found;
  }

  async aggregate(expression: string): Promise<number> {
    return (await this.driver.ask<{ value: number }>("aggregate", { frame: this.frame, expression }))[0].value;
  }

  /** The latest moments of an expression for times. */
  async latest(expression: string): Promise<Moment[]> {
    const asked = { frame: this.frame, expression: `nanvl(${expression}, NULL)`, most: WATCHED_TIMES };
    return (await this.driver.ask<{ moments: Moment[] }>("latest", asked))[0].moments;
  }

  #refuse(column: number, problem: string): FileError {
    return fileError(this.sheet.file, undefined, `column ${show(columnName(this.sheet, column))}: ${problem}`);
  }

  /** Spark would turn other types into text or numbers in a way of its own. */
  #checkType(role: string, column: number): void {
    if (!/^(string|\w*int|float|double|decimal\(.*)$/.test(this.types[role]))
      throw this.#refuse(column, `its type is ${this.types[role]}. Save it as text or as numbers.`);
  }

  #asNumber(role: string): string {
    const number = `try_cast(${quoted(role)} AS double)`;
    return this.types[role] === "string" ? `CASE WHEN ${matches(role, PLAIN_NUMBER)} THEN ${number} END` : number;
  }

  /** The distinct fields of a column of text for which an expression gives nothing. */
  async #straysOf(role: string, expression: string): Promise<unknown[]> {
    if (this.types[role] !== "string") return [];
    return (await this.#distinct("strays", `CASE WHEN ${expression} IS NULL THEN ${quoted(role)} END`, MOST_TEXTS))
      .values;
  }

  #withoutMarkers(expression: string, column: number): string {
    return this.#markers.numbersOf(column, ".").reduce((rest, marker) => `nullif(${rest}, ${marker}D)`, expression);
  }

  /** A field that Spark cannot read as a number must be a missing one. */
  async numbers(role: string, column: number): Promise<string> {
    this.#checkType(role, column);
    const strays = await this.#straysOf(role, this.#asNumber(role));
    const reader = new NumberColumn(this.sheet, column, this.#markers, ".", "value");
    reader.add(strays, noLine);
    const stray = reader.numbers.take().findIndex((number) => !Number.isNaN(number));
    const problem = `Spark cannot read ${show(strays[stray])} as a number.`;
    if (stray >= 0) throw this.#refuse(column, `${problem} Save it as a plain one, or fit without --spark.`);
    return this.#withoutMarkers(this.#asNumber(role), column);
  }

  /** Dates and timestamps in milliseconds, as other files' are. Spark has no type for nanoseconds, and gives their count. */
  async times(column: number): Promise<string> {
    const type = this.types.times;
    const millis = "unix_millis(try_cast(times AS timestamp))";
    const ofText = `coalesce(${this.#asNumber("times")}, CASE WHEN ${matches("times", ISO_TIME)} THEN ${millis} END)`;
    const stray = (await this.#straysOf("times", ofText)).find((text) => text !== null);
    const wayOut = "Save the times as ISO 8601, such as 2024-01-31, or fit without --spark.";
    if (stray) throw this.#refuse(column, `Spark cannot read ${show(stray)} as a time. ${wayOut}`);
    const time = /^(date|timestamp)/.test(type) ? millis : type === "string" ? ofText : "times";
    return this.#withoutMarkers(`cast(${time} AS double)`, column);
  }

  async eventWeights(column: number): Promise<string> {
    const { values } = await this.#distinct("kinds", asText("events"), MOST_TEXTS);
    const reader = new EventColumn(this.sheet, column);
    reader.add(values, noLine);
    const cases = Array.from(reader.numbers.take(), (weight, n) => `WHEN ${literal(values[n])} THEN ${weight}D`);
    return `CASE ${asBytes("events")} ${cases.join(" ")} END`;
  }

  /** The condition that a field is one of these. */
  #isAmong(role: string, values: unknown[]): string {
    const isReal = /^(float|double)$/.test(this.types[role]);
    const tests = values.map((value) => {
      if (!isReal) return `${asBytes(role)} = ${literal(value ?? "")}`;
      return `nanvl(${this.#asNumber(role)}, NULL) <=> ${value === null ? "NULL" : `${value}D`}`;
    });
    return tests.join(" OR ");
  }

  /** `codes` holds the code of each distinct value. */
  async ids(role: string, column: number, isLog: boolean) {
    this.#checkType(role, column);
    const { values, counts: lines } = await this.#distinct(role, quoted(role), LIMITS.entities + 2);
    const garbled = values.find((value) => String(value).includes("\uFFFD"));
    if (garbled) throw this.#refuse(column, `${show(garbled)} is not UTF-8. Save the file in that encoding.`);
    const reader = new IdColumn(this.sheet, column, this.#markers, isLog);
    reader.add(values, noLine);
    const [codes, counts] = [reader.codes.take(), new Float64Array(reader.ids.length)];
    for (const [n, code] of codes.entries()) if (code !== NO_ID) counts[code] += lines[n];
    const markers = values.filter((_, n) => codes[n] === NO_ID);
    return { ids: reader.ids, codes, counts, lines: sum(lines), isMissing: this.#isAmong(role, markers) };
  }
}
