// What a summary says of the rules that fills obey, and of the draws.
import { showAll } from "../errors.js";
import { boundsOfColumn } from "../model/bounds.js";
import type { Fitted } from "../model/fitted.js";
import { lineOf } from "../model/lines.js";
import { describeRules } from "../model/rules/describe.js";
import { type TableColumn, tableColumnsOf, tableSets } from "../model/table-columns.js";
import { describeSpread } from "../report/spreads.js";
import type { DrawnBesideObserved } from "../report/study.js";
import { count, dateText, digits } from "../words.js";
import { aligned } from "./output.js";

/** The most lines of each sort. */
const MOST = { rules: 12, bounds: 6, columns: 60 };

function firstLines(lines: string[], most: number, noun: string, rest = ""): string[] {
  return [
    ...lines.slice(0, most),
    ...(lines.length > most ? [`and ${count(lines.length - most, noun)}${rest}`] : []),
  ].map((line) => `  ${line}`);
}

/** A bound that only keeps a sign lies a little off 0, which is not worth saying. */
function describeBounds(fitted: Fitted, { view, variable, places: [column] }: TableColumn): string {
  const { type, numberType, range = {} } = variable;
  if (type === "date" ? !variable.range : type !== "number" || numberType === "binary") return "";
  const { low, high } = boundsOfColumn(fitted, view, column);
  if (low === high) return "";
  const isSet = (bound?: number) => Math.abs(bound ?? Infinity) < Number.MAX_VALUE;
  const text = (bound: number) => (type === "date" ? dateText(bound) : String(bound));
  const keepsSign = (bound: number, sign: number) =>
    sign * bound > 0 && !lineOf(fitted, view, 1, column).values.includes(bound);
  const lower =
    range.low === undefined && keepsSign(low, 1)
      ? type === "number" && "above 0"
      : isSet(low) && `at least ${text(low)}`;
  const upper = range.high === undefined && keepsSign(high, -1) ? "below 0" : isSet(high) && `at most ${text(high)}`;
  return [lower, upper].filter(Boolean).join(" and ");
}

export function describeObeyed(fitted: Fitted): string[] {
  const bounded = new Map<string, unknown[]>();
  const sets = fitted.settings.mode === "automatic" ? tableSets(fitted) : [];
  for (const column of sets.flatMap((set) => tableColumnsOf(fitted, set))) {
    const text = describeBounds(fitted, column);
    if (!text) continue;
    if (!bounded.has(text)) bounded.set(text, []);
    bounded.get(text)?.push(column.variable.id);
  }
  const lines = [
    ...firstLines(describeRules(fitted), MOST.rules, "more rule", ", which --json lists"),
    ...firstLines(
      [...bounded].map(([text, columns]) => `${text}: ${showAll(columns)}`),
      MOST.bounds,
      "other range",
    ),
  ];
  return lines.length > 0 ? ["Fills keep to these rules (see --ignore-rules and --range):", ...lines] : [];
}

export function describeDraws(columns: DrawnBesideObserved[]): string[] {
  if (columns.length === 0) return [];
  const hasViews = columns.some(({ view }) => view !== columns[0].view);
  const rows = columns.map((column) => [
    hasViews ? `${column.view}.${column.column}` : column.column,
    describeSpread(column, column.observed),
    describeSpread(column, column.drawn),
    digits(column.gaps),
  ]);
  return [
    "Drawn beside observed values (the mean and the middle 90%, or the commonest levels):",
    ...firstLines(
      aligned([["column", "observed", "drawn", "gaps"], ...rows], 3),
      MOST.columns + 1,
      "more column",
      ", which --json lists",
    ),
  ];
}
