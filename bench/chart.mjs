import * as Plot from "@observablehq/plot";
import { parseHTML } from "linkedom";

/** The speed ratios as bars, each with its spread and a tick at its target. */
export function chart(results) {
  const rows = results.filter(({ least, spread }) => least > 1 && spread);
  const svg = Plot.plot({
    document: parseHTML("<html><body></body></html>").document,
    width: 880,
    marginLeft: 440,
    marginBottom: 40,
    style: { fontSize: "12px", background: "white", color: "#1b1f24" },
    x: {
      label: "times as fast (black tick: target; orange: missed)",
      grid: true,
      labelAnchor: "center",
      labelArrow: false,
    },
    y: { domain: rows.map(({ measure }) => measure), label: null },
    marks: [
      Plot.barX(rows, {
        y: "measure",
        x: "value",
        fill: ({ value, least }) => (value >= least ? "#7db8dd" : "#eea06b"),
      }),
      Plot.ruleY(rows, { y: "measure", x1: ({ spread }) => spread[0], x2: ({ spread }) => spread[1], stroke: "#555" }),
      Plot.tickX(rows, { y: "measure", x: "least", strokeWidth: 2 }),
    ],
  });
  svg.setAttribute("xmlns", "http://www.w3.org/2000/svg");
  return `${svg.outerHTML}\n`;
}
