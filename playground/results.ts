import * as Plot from "@observablehq/plot";
import { plotStructure } from "pcmf/plots";
import type { Background, Result } from "./background.js";
import { byId, element, setChoices, setPlot, setText } from "./dom.js";

/** More dots than this would slow the page and show no more. */
const MOST_POINTS = 4000;

function showScatter({ factors, ids, values }: Result<"fit">["factors"]): void {
  const [across, up] = ["across", "up"].map((id) => byId<HTMLSelectElement>(id).selectedIndex);
  const step = Math.ceil(ids.length / MOST_POINTS);
  const points = ids.flatMap((id, row) =>
    row % step ? [] : [{ id: String(id), x: values[row][across], y: values[row][up] }],
  );
  const farthest = [...points].sort((a, b) => Math.hypot(b.x, b.y) - Math.hypot(a.x, a.y)).slice(0, 5);
  const marks = [
    Plot.dot(points, {
      x: "x",
      y: "y",
      title: "id",
      tip: true,
      fill: "#0072b2",
      fillOpacity: 0.6,
      r: points.length > 500 ? 2 : 4,
    }),
    Plot.text(farthest, { x: "x", y: "y", text: "id", dy: -11 }),
  ];
  const axes = { x: { label: factors[across].name }, y: { label: factors[up].name } };
  setPlot("scatter", (width) =>
    Plot.plot({
      width,
      height: 380,
      grid: true,
      inset: 28,
      marginBottom: 40,
      style: { fontSize: "12px" },
      ...axes,
      marks,
    }),
  );
}

function tableOf({ rows, columns, values, observed, lower, upper }: Result<"page">): HTMLElement {
  const short = (value: unknown) =>
    typeof value === "number" ? String(Number(value.toPrecision(4))) : String(value ?? "");
  const cell = (i: number, j: number) => {
    if (observed[i][j] || values[i][j] === null) return element("td", {}, String(values[i][j] ?? ""));
    return element(
      "td",
      { className: "filled" },
      short(values[i][j]),
      element("small", {}, lower[i][j] === null ? "" : `${short(lower[i][j])} to ${short(upper[i][j])}`),
    );
  };
  const head = element("tr", {}, ...["id", ...columns].map((name) => element("th", { scope: "col" }, String(name))));
  return element(
    "table",
    {},
    head,
    ...rows.map((id, i) =>
      element("tr", {}, element("th", { scope: "row" }, String(id)), ...columns.map((_, j) => cell(i, j))),
    ),
  );
}

async function showPage(background: Background, from: number): Promise<void> {
  const page = await background
    .run("page", { view: byId<HTMLSelectElement>("view").value, from })
    .catch((error: Error) => setText("page", error.message));
  if (!page) return;
  const { rows, columns, step } = page.size;
  byId("table").replaceChildren(tableOf(page));
  setText(
    "page",
    `Rows ${from + 1} to ${from + page.rows.length} of ${rows}${columns > page.columns.length ? `, first ${page.columns.length} of ${columns} columns` : ""}`,
  );
  for (const [id, to] of [
    ["earlier", from - step],
    ["later", from + step],
  ] as const) {
    byId(id).disabled = to < 0 || to >= rows;
    byId(id).onclick = () => showPage(background, to);
  }
}

function downloadButton(
  background: Background,
  label: string,
  request: { view?: string; bounds?: boolean },
): HTMLElement {
  const onclick = async () => {
    for (const { name, blob } of await background.run("download", request)) {
      const href = URL.createObjectURL(blob);
      element("a", { href, download: name }).click();
      setTimeout(() => URL.revokeObjectURL(href), 60_000);
    }
  };
  return element("button", { type: "button", onclick }, label);
}

export function showResults(background: Background, { structure, report, factors, tables }: Result<"fit">): void {
  byId("results").hidden = false;
  const counts = structure.views.map((view) => `${view.name} ${view.private}`).join(", ");
  setText(
    "summary",
    [`${structure.factors.length} factors: ${structure.shared} shared. Private: ${counts}.`, ...report.remarks].join(
      " ",
    ),
  );
  byId("heat-map").replaceChildren(plotStructure(structure));
  byId("compare-section").hidden = structure.views.length < 2;
  byId("scatter-section").hidden = factors.factors.length === 0;
  for (const [chosen, id] of ["across", "up"].entries()) {
    setChoices(
      id,
      factors.factors.map(({ name }) => name),
      chosen,
    );
    byId(id).onchange = () => showScatter(factors);
  }
  if (factors.factors.length > 0) showScatter(factors);
  byId("table-section").hidden = tables.length === 0;
  byId("table").replaceChildren();
  setChoices("view", tables);
  byId("view").onchange = () => showPage(background, 0);
  if (tables.length > 0) void showPage(background, 0);
  const buttons = tables.flatMap((view) => [
    downloadButton(background, `${view}, filled`, { view }),
    downloadButton(background, `${view}, bounds`, { view, bounds: true }),
  ]);
  byId("downloads").replaceChildren(downloadButton(background, "Model", {}), ...buttons);
}
