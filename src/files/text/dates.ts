// A column of dates in a local format is read as ISO 8601, and written back in its own.
import dayjs from "dayjs";
import customParseFormat from "dayjs/plugin/customParseFormat.js";
import utc from "dayjs/plugin/utc.js";
import { show } from "../../errors.js";
import { toTime } from "../../observe/date.js";
import { ambiguous, propose } from "../base/errors.js";
import type { InputFile } from "../base/options.js";
import { isMissingField } from "./missing.js";

export const DATE_ORDERS = ["dmy", "mdy", "ymd"] as const;

const DAYS = [
  ..."/.-".split("").flatMap((mark) => ["D M Y", "M D Y", "Y M D"].map((order) => order.replaceAll(" ", mark))),
  ...["MMM", "MMMM"].flatMap((name) => [`D ${name} Y`, `D-${name}-Y`, `${name} D Y`, `${name} D, Y`]),
]
  .flatMap((day) => ["YYYY", "YY"].map((year) => day.replace("Y", year)))
  .flatMap((day) => [day.replace("D", "DD").replace(/\bM\b/, "MM"), day]);

const CLOCKS = ["", ...[":mm", ":mm:ss"].flatMap((rest) => [` HH${rest}`, ` H${rest}`, ` h${rest} A`, ` hh${rest} A`])];

/** Version numbers look like these, so they are read only in a column that is declared to hold dates. */
const DOUBTFUL = /^(D\.M|M\.D)\.YY\b|^YY\b|^YYYYMM/;

/** Two digits stand for 1969 to 2068, so dates that span this many years may lie on both sides of that cut. */
const MOST_YEARS = 80;

function parse(text: string, format: string): dayjs.Dayjs {
  dayjs.extend(customParseFormat);
  dayjs.extend(utc);
  // The library knows only "Sep" and "PM", and neither "SEPT" nor "pm".
  const spelled = text.replace(/[a-z]{2,}/gi, (word) =>
    word.length === 2 ? word.toUpperCase() : word[0].toUpperCase() + word.slice(1).toLowerCase().replace(/^ept$/, "ep"),
  );
  return dayjs.utc(spelled, format, true);
}

/** It keeps as much of the time of day as the format has. */
export function toIsoDate(text: string, format: string): string {
  const date = parse(text, format);
  return date.isValid()
    ? date.format(`YYYY-MM-DD${/:.*/.exec(format)?.[0].replace(/(.*?)( A)?$/, "THH$1") ?? ""}`)
    : text;
}

export function fromIsoDate(text: string, format: string): string {
  dayjs.extend(utc);
  return dayjs.utc(toTime(text)).format(format);
}

export function looksLikeDate(text: string): boolean {
  return /^(\d+([/.-])\d+\2\d|\d+[ -][A-Z]+[ -]\d|[A-Z]+ \d+,? \d|\d{8}$)/i.test(text);
}

function orderOf(format: string): string {
  return [...new Set(format.match(/[DMY]/g))].join("").toLowerCase();
}

/** A column's texts, with the line of each. */
export interface DateColumn {
  name: string;
  texts: string[];
  lineOf(record: number): number | undefined;
  /** Whether it is declared to hold dates, or a model has them there. */
  isDeclared: boolean;
}

/** In a column that is not declared to hold dates, a format must read this share of the values. The rest are strays. */
const LEAST_READ = 0.8;

/** A date must be among the first values. */
const FIRST_TRIES = 5;

/** The formats that are left once each text that any can read has ruled out the others, and those texts. */
function likeliestFormats(texts: string[], isDeclared: boolean, order?: string): [string[], string[]] {
  let formats = [...DAYS, "YYYYMMDD"]
    .filter((day) => !DOUBTFUL.test(day) || (isDeclared && (!/^YY\b/.test(day) || order === "ymd")))
    .flatMap((day) => CLOCKS.map((clock) => day + clock));
  const read: string[] = [];
  for (const [n, text] of texts.entries()) {
    const fitting = formats.filter((format) => parse(text, format).isValid());
    if (fitting.length > 0) {
      formats = fitting;
      read.push(text);
    } else if (n - read.length >= (read.length > 0 ? (1 - LEAST_READ) * texts.length : FIRST_TRIES)) break;
  }
  return read.length >= (isDeclared ? 1 : LEAST_READ * texts.length) ? [formats, read] : [[], []];
}

/** The format of a column's dates. ISO dates need none. */
export function detectDateFormat(file: InputFile, { name, texts, lineOf, isDeclared }: DateColumn): string | undefined {
  const given = [...new Set(texts)].filter((text) => !isMissingField(text));
  const wanted = file.options?.dates;
  const first = given.slice(0, FIRST_TRIES);
  if (!first.some(looksLikeDate) || first.some((text) => toTime(text) !== undefined)) return undefined;
  const [formats, distinct] = likeliestFormats(given, isDeclared, wanted);
  if (formats.length === 0) return undefined;
  const ask = (text: string, problem: string) =>
    ambiguous(file, lineOf(texts.indexOf(text)), `column ${show(name)}: ${show(text)} ${problem}`);
  const proposeOrder = (dates: string) =>
    propose(file, `the ${dates === "dmy" ? "day" : "month"} comes first`, { dates: dates as "dmy" | "mdy" });
  const format = formats.find((own) => orderOf(own) === wanted) ?? formats[0];
  if (wanted && orderOf(format) !== wanted && /^(D+\WM{1,2}|M{1,2}\WD+)\W/.test(format)) {
    const swapped = format.replace(/[DM]/g, (letter) => (letter === "D" ? "M" : "D"));
    const stray = distinct.find((text) => !parse(text, swapped).isValid());
    throw ask(stray ?? given[0], `is no date in the order ${wanted}.`).suggesting(proposeOrder(orderOf(format)));
  }
  const others = wanted ? [] : formats.filter((own) => orderOf(own) !== orderOf(format));
  const unclear = distinct.find((text) => others.some((other) => toIsoDate(text, other) !== toIsoDate(text, format)));
  if (unclear)
    throw ask(unclear, "could have the day or the month first.").offering(...["dmy", "mdy"].map(proposeOrder));
  const years = format.includes("YYYY") ? [] : [...new Set(distinct.map((text) => parse(text, format).year()))];
  if (Math.max(...years) - Math.min(...years) > MOST_YEARS) {
    const latest = distinct.find((text) => parse(text, format).year() === Math.max(...years)) as string;
    throw ask(latest, "could be in either century. Write the years with four digits.").offering(
      propose(file, "the column is not needed", { ignore: [name] }),
    );
  }
  return format;
}
