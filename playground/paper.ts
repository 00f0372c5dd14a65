import type { ExperimentOptions } from "pcmf/experiment";
import { plotBounds, plotExperiment } from "pcmf/plots";
import { bestShared } from "pcmf/theory";
import { Background } from "./background.js";
import { byId, setPlot, setText } from "./dom.js";
import { runTask } from "./task.js";

const LISTS = ["shared", "columns", "ranks"];

function valuesOf(form: HTMLFormElement, lists: string[]): Record<string, unknown> {
  const parse = (name: string, text: string) =>
    name === "factors" ? text : lists.includes(name) ? text.split(",").map(Number) : Number(text);
  return Object.fromEntries([...new FormData(form)].map(([name, text]) => [name, parse(name, text as string)]));
}

function showBounds(): void {
  try {
    const { bounds } = bestShared(
      valuesOf(byId("bounds"), [...LISTS, "observed"]) as unknown as Parameters<typeof bestShared>[0],
    );
    setPlot("bounds-plot", (width) => plotBounds(bounds, { width: Math.max(width, 480) }));
    setText("bounds-error", "");
  } catch (error) {
    setText("bounds-error", (error as Error).message);
    byId("bounds-plot").replaceChildren();
  }
}

export function setUpPaper(): void {
  const [background, form] = [new Background(), byId<HTMLFormElement>("experiment")];
  form.onsubmit = (event) => {
    event.preventDefault();
    void runTask(
      background,
      form.querySelector("button") as HTMLButtonElement,
      { cancel: "stop-experiment", status: "experiment-status" },
      async () => {
        const experiment = await background.run("experiment", valuesOf(form, LISTS) as ExperimentOptions);
        setPlot("figure", (width) => plotExperiment(experiment, { width }));
        return "Done.";
      },
    );
  };
  byId("bounds").oninput = showBounds;
  showBounds();
}
