import * as Plot from "@observablehq/plot";
import type { Comparison } from "../evaluate/compare.js";
import type { Experiment } from "../experiment/index.js";
import type { Structure } from "../model/structure.js";
import type { PartialBound } from "../theory/bounds.js";
import { COLOURS, draw, key, label, type PlotOptions } from "./canvas.js";

export type { PlotOptions };

/** The view × factor heat map of explained variance. */
export function plotStructure({ views, factors }: Structure, options: PlotOptions = {}): Element {
  const cells = factors.flatMap(({ index, explains, views: active }) =>
    views.flatMap(({ name }, view) => (active.includes(name) ? [{ factor: index, view, share: explains[view] }] : [])),
  );
  const most = Math.max(0.01, ...cells.map(({ share }) => share));
  const marginLeft = 24 + 7 * Math.max(...views.map(({ name }) => label(name).length));
  const width = options.width ?? marginLeft + 20 + Math.max(330, 36 * factors.length);
  const percent = ({ share }: { share: number }) => (100 * share).toFixed(share < 0.0995 ? 1 : 0);
  return draw(
    { ...options, width },
    {
      ariaLabel: "Variance explained by each factor in each view",
      height: 130 + 36 * views.length,
      marginLeft,
      marginTop: 36,
      marginBottom: 94,
      x: {
        type: "band",
        domain: factors.map(({ index }) => index),
        tickFormat: (index: number) => label(factors[index].name, 16),
        tickRotate: -50,
        label: null,
      },
      y: {
        type: "band",
        domain: views.map((_, view) => view),
        tickFormat: (view: number) => label(views[view].name),
        label: null,
      },
      color: { type: "sqrt", domain: [0, most], range: ["#eaf3fa", "#08508c"] },
      marks: [
        Plot.text(
          [factors.length > 0 ? "% of variance explained; blank where a factor is off" : "No factors were found"],
          { frameAnchor: "top-left", dy: -24 },
        ),
        Plot.cell(cells, { x: "factor", y: "view", fill: "share", rx: 3 }),
        [false, true].map((dark) =>
          Plot.text(
            cells.filter(({ share }) => share > 0.35 * most === dark),
            { x: "factor", y: "view", text: percent, fill: dark ? "white" : "#1b1f24" },
          ),
        ),
      ],
    },
  );
}

/** The paper's Figure 1: each method's error against the shared rank, with one standard deviation either side. */
export function plotExperiment({ results, settings }: Experiment, options: PlotOptions = {}): Element {
  const methods = ["pCMF", "CMF", "IMF", "zero"];
  return draw(options, {
    ariaLabel: "Recovery error against the shared rank",
    height: 400,
    marginTop: 44,
    marginBottom: 44,
    x: {
      label: `shared rank (${settings.factors}, ${+(100 * settings.observed).toFixed(2)}% observed)`,
      labelArrow: false,
      labelAnchor: "center",
      ticks: settings.shared,
      tickFormat: "d",
      inset: 12,
    },
    y: { label: "RMSE", grid: true, nice: true },
    color: { domain: methods, range: COLOURS },
    marks: [
      Plot.ruleX(results, {
        x: "shared",
        y1: ({ mean, sd }) => Math.max(0, mean - sd),
        y2: ({ mean, sd }) => mean + sd,
        stroke: "method",
        marker: "tick",
      }),
      Plot.line(results, { x: "shared", y: "mean", stroke: "method", marker: "dot" }),
      key(methods, 62),
    ],
  });
}

/** Both bounds against the shared rank, beside the error that no consistent fit can exceed. */
export function plotBounds(bounds: readonly PartialBound[], options: PlotOptions = {}): Element {
  const names = { corrected: "corrected: holds", published: "published: fails", trivial: "vacuous above" };
  const points = bounds.flatMap((bound) =>
    (["corrected", "published", "trivial"] as const).map((which) => ({
      shared: bound.shared,
      name: names[which],
      value: bound[which],
    })),
  );
  return draw(options, {
    ariaLabel: "Error bounds against the shared rank",
    height: 380,
    marginTop: 60,
    marginBottom: 44,
    x: {
      label: "shared rank c",
      labelAnchor: "center",
      interval: bounds.length > 25 ? undefined : 1,
      type: "linear",
      tickFormat: "d",
      inset: 12,
    },
    y: { label: "share of cells wrong", zero: true, grid: true, nice: true },
    color: { domain: Object.values(names), range: COLOURS },
    marks: [
      Plot.line(points, { x: "shared", y: "value", stroke: "name", marker: bounds.length > 60 ? undefined : "dot" }),
      key(Object.values(names), 134),
    ],
  });
}

/** The change in each view's loss from sharing, against fitting it alone, with 95% intervals. */
export function plotComparison(comparisons: readonly Comparison[], options: PlotOptions = {}): Element {
  const names = ["partly shared", "fully shared"];
  const rows = comparisons.map((own, view) =>
    [own.partlyVersusSeparate, own.fullyVersusSeparate].map(({ value, lower, upper }) => {
      const [change, low, high] = [value, lower, upper].map(
        (loss) => (100 * loss) / (own.metric === "rmse" ? own.separate : 1 - own.separate),
      );
      return { view, change, low, high };
    }),
  );
  return draw(options, {
    ariaLabel: "Change in loss from sharing",
    height: 96 + 48 * comparisons.length,
    marginTop: 44,
    marginBottom: 44,
    marginLeft: 24 + 7 * Math.max(0, ...comparisons.map(({ view }) => label(view).length)),
    x: {
      label: "% change in loss",
      labelAnchor: "center",
      labelArrow: false,
      grid: true,
      nice: true,
    },
    y: {
      type: "point",
      domain: comparisons.map((_, view) => view),
      tickFormat: (view: number) => label(comparisons[view].view),
      label: null,
    },
    marks: [
      Plot.ruleX([0]),
      names.map((_, method) => {
        const [data, common] = [rows.map((pair) => pair[method]), { y: "view", dy: method ? 8 : -8 }];
        return [
          Plot.ruleY(data, { ...common, x1: "low", x2: "high", stroke: COLOURS[method], strokeWidth: 2 }),
          Plot.dot(data, { ...common, x: "change", fill: COLOURS[method], r: 4 }),
        ];
      }),
      key(names, 100),
    ],
  });
}
