import * as Plot from "@observablehq/plot";

export interface PlotOptions {
  /** Where there is no global `document`, as in Node: one from linkedom or jsdom. */
  document?: Document;
  width?: number;
}

/** Colours that stay apart for colour-blind readers. */
export const COLOURS = ["#0072b2", "#d55e00", "#009e73", "#777777"];

/** One self-contained SVG element. Plot sets every label as text, never as markup. */
export function draw({ document, width = 680 }: PlotOptions, specification: Plot.PlotOptions): Element {
  const svg = Plot.plot({
    document,
    width,
    style: { fontSize: "12px", background: "white", color: "#1b1f24" },
    ...specification,
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return svg;
}

/** A key along the top. Plot's own legends are HTML, which an SVG file cannot hold. */
export function key(names: readonly string[], spacing: number): Plot.Markish {
  return names.map((name, index) =>
    Plot.text([`● ${name}`], {
      frameAnchor: "top-right",
      dy: -28,
      dx: -spacing * (names.length - 1 - index),
      fill: COLOURS[index],
      fontWeight: 600,
    }),
  );
}

/** XML cannot hold control characters, even escaped. */
export function label(text: string, most = 24): string {
  const shown = text.replace(/\p{Cc}/gu, " ");
  return shown.length > most ? `${shown.slice(0, most - 1)}…` : shown;
}
