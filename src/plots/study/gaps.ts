// Figures of a table's gaps, and of what is drawn for them.
import * as Plot from "@observablehq/plot";
import { range, sum } from "../../arrays.js";
import { valueText } from "../../report/spreads.js";
import type { DrawnBesideObserved, StudyView } from "../../report/study.js";
import { count } from "../../words.js";
import { draw, type PlotOptions, textWidth, themeOf, widthOf } from "../canvas.js";
import { keyOf } from "../key.js";
import { shortLabel, shortLabels } from "../labels.js";

/** The rest are left to the table. */
export const MOST_PLOTTED = 24;

/** A level is named in its bar if it has room for this many pixels. */
const NARROWEST_LABEL = 56;

/** One line for each column, and one stripe for each pattern, from the commonest on. */
export function plotPatterns({ patterns }: StudyView, options: PlotOptions): Element {
  const { ramp } = themeOf(options);
  const columns = [...new Set(patterns.flatMap(({ lacking }) => lacking))];
  const labels = shortLabels(columns, widthOf(options) / 3);
  const cells = patterns.flatMap(({ lacking }, pattern) =>
    columns.map((column, line) => ({ pattern, line, fill: ramp[Number(lacking.includes(column))] })),
  );
  const bare = { tickSize: 0, padding: 0.1 };
  return draw(options, {
    ariaLabel: "The commonest patterns of gaps",
    height: 52 + 19 * columns.length,
    marginLeft: 12 + textWidth(labels),
    marginTop: 6,
    marginRight: 14,
    marginBottom: 46,
    x: {
      ...bare,
      domain: range(patterns.length),
      tickFormat: (pattern: number) => Intl.NumberFormat("en", { notation: "compact" }).format(patterns[pattern].rows),
      label: `${count(sum(patterns.map(({ rows }) => rows)), "row")}, by their gaps`,
      labelAnchor: "center",
    },
    y: { ...bare, domain: range(columns.length), tickFormat: (line: number) => labels[line], label: null },
    marks: [Plot.cell(cells, { x: "pattern", y: "line", fill: { value: "fill", scale: null }, rx: 2 })],
  });
}

/** Each column has a scale of its own, and two lines: the observed values above the drawn ones. */
export function plotDraws(all: DrawnBesideObserved[], options: PlotOptions): Element {
  const { colours, ground, ink, faint } = themeOf(options);
  const columns = all.slice(0, MOST_PLOTTED);
  const labels = shortLabels(
    columns.map(({ column }) => column),
    widthOf(options) / 4,
  );
  const key = keyOf(["observed", "drawn"], colours, options);
  const ends = columns.map(({ observed, drawn }) => {
    const quantiles = [observed, drawn].flatMap((spread) => spread.quantiles ?? []);
    return quantiles.length > 0 ? [Math.min(...quantiles), Math.max(...quantiles)] : [];
  });
  const endTexts = ends.flatMap((pair, line) =>
    pair.map((value, side) => ({ line, side, text: valueText(columns[line], value) })),
  );
  const endWidth = 8 + textWidth(endTexts.map(({ text }) => text));
  const marginLeft = 12 + textWidth(labels) + endWidth;
  const width = widthOf(options) - marginLeft - endWidth;
  const lines = columns.flatMap((column, line) =>
    [column.observed, column.drawn].map((spread, side) => ({
      ...spread,
      column,
      line,
      y: line + 0.4 * side - 0.2,
      colour: colours[side],
    })),
  );
  const boxes = lines.flatMap(({ quantiles, line, y, colour }) => {
    const [low, high] = ends[line];
    return quantiles
      ? [{ y, colour, at: quantiles.map((value) => (high > low ? (value - low) / (high - low) : 0.5)) }]
      : [];
  });
  const bars = lines.flatMap(({ shares = [], column, y, colour }) =>
    shares.map((share, level) => {
      const whole = Math.max(1, sum(shares));
      const from = sum(shares.slice(0, level)) / whole;
      const room = (width * share) / whole;
      return {
        y,
        colour,
        from,
        to: from + share / whole,
        text: room < NARROWEST_LABEL ? "" : shortLabel(column.levels?.[level] ?? "", room - 8),
      };
    }),
  );
  const colour = { value: "colour", scale: null };
  const thick = { y1: ({ y }: { y: number }) => y - 0.18, y2: ({ y }: { y: number }) => y + 0.18, fill: colour };
  const endsOn = (side: number) => endTexts.filter((end) => end.side === side);
  return draw(options, {
    ariaLabel: "Drawn values beside observed ones",
    height: key.height + 14 + 36 * columns.length,
    marginLeft,
    marginTop: key.height + 8,
    marginRight: endWidth,
    marginBottom: 6,
    x: { domain: [0, 1], axis: null },
    y: { domain: [columns.length - 0.5, -0.5], axis: null },
    marks: [
      key.mark,
      Plot.text(labels, { y: (_, line) => line, frameAnchor: "left", textAnchor: "end", dx: -endWidth - 6, fill: ink }),
      Plot.text(endsOn(0), { x: 0, y: "line", text: "text", textAnchor: "end", dx: -4, fill: faint }),
      Plot.text(endsOn(1), { x: 1, y: "line", text: "text", textAnchor: "start", dx: 4, fill: faint }),
      Plot.ruleY(boxes, { y: "y", x1: ({ at }) => at[0], x2: ({ at }) => at[4], stroke: colour, strokeWidth: 2 }),
      Plot.rect(boxes, { ...thick, x1: ({ at }) => at[1], x2: ({ at }) => at[3] }),
      Plot.dot(boxes, { y: "y", x: ({ at }) => at[2], r: 3, fill: ground, stroke: colour }),
      Plot.rect(bars, { ...thick, x1: "from", x2: "to", stroke: ground }),
      Plot.text(bars, { y: "y", x: ({ from, to }) => (from + to) / 2, text: "text", fill: ground }),
    ],
  });
}
