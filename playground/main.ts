import * as Plot from "@observablehq/plot";
import type { Progress } from "pcmf";
import { plotComparison } from "pcmf/plots";
import { Background } from "./background.js";
import { byId, setList, setPlot, setText } from "./dom.js";
import { chosen, setUpFiles } from "./files.js";
import { setUpPaper } from "./paper.js";
import { showResults } from "./results.js";
import { runTask } from "./task.js";

const [fitter, comparer] = [new Background(), new Background()];
let curve: Progress[] = [];

function clearResults(): void {
  for (const background of [fitter, comparer]) background.stop();
  curve = [];
  byId("results").hidden = true;
  for (const id of ["curve", "verdicts", "comparison", "compare-status"]) byId(id).replaceChildren();
}

function drawCurve(): void {
  if (curve.length === 0) return;
  const axes = {
    x: { label: "sweep", tickFormat: "d", ticks: Math.min(curve.length, 6) },
    y: { label: "error on observed cells", zero: true, grid: true },
  };
  const marks = [Plot.line(curve, { x: "sweep", y: "error", stroke: "#0072b2" })];
  setPlot("curve", (width) =>
    Plot.plot({ width, height: 190, marginTop: 28, marginBottom: 40, style: { fontSize: "12px" }, ...axes, marks }),
  );
}

let frame = 0;
fitter.onUpdate = (update) => {
  if (!("sweep" in update)) return;
  curve.push(update);
  setText("status", `Sweep ${update.sweep}, ${update.factors} factors…`);
  cancelAnimationFrame(frame);
  frame = requestAnimationFrame(drawCurve);
};

byId("fit").onclick = () => {
  clearResults();
  return runTask(fitter, byId("fit"), { cancel: "cancel", status: "status" }, async () => {
    const result = await fitter.run("fit", chosen);
    showResults(fitter, result);
    return `${result.report.converged ? "Converged" : "Stopped"} after ${result.report.sweeps} sweeps.`;
  });
};

byId("compare").onclick = () =>
  runTask(comparer, byId("compare"), { cancel: "stop-compare", status: "compare-status" }, async () => {
    const comparisons = await comparer.run("compare", chosen);
    setList(
      "verdicts",
      comparisons.map(({ summary }) => summary),
    );
    setPlot("comparison", (width) => plotComparison(comparisons, { width }));
    return "Done.";
  });

setUpFiles((ready) => {
  clearResults();
  byId("fit").disabled = !ready;
  setText("status", ready ? "Ready." : "Add files that can be read.");
});
setUpPaper();

const tabs = [byId("data-tab"), byId("paper-tab")];
for (const [index, tab] of tabs.entries()) {
  tab.onclick = () => {
    for (const other of tabs) {
      other.ariaSelected = String(other === tab);
      byId(other.getAttribute("aria-controls") as string).hidden = other !== tab;
    }
    tab.focus();
  };
  tab.onkeydown = ({ key }) => void (/^Arrow(Left|Right)$/.test(key) && tabs[1 - index].click());
}
