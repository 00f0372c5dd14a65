import { quote } from "shlex";
import { flagsFor } from "../../src/cli/option-flags.js";
import { Section } from "../../src/page/controls.js";
import type { Fit } from "../state.js";
import type { ChosenFile } from "../worker/reading.js";
import { Downloads } from "./downloads.js";

const pathOf = (path: string) => quote(path.replace(/^-/, "./-"));

/** Flags call a file by its path, or a part of that, since they also set its name. */
function flagsOf(files: ChosenFile[]): string[] {
  const inputs = files.map(({ path, options }) => ({ path, options, content: "" }));
  return inputs.flatMap((input) => {
    const bare = { ...input, options: {} };
    return flagsFor(
      bare,
      inputs.map((own) => (own === input ? bare : own)),
      input.options,
    );
  });
}

function commandsOf(source: Fit["source"], side: ChosenFile[]): string {
  const model = typeof source === "string" ? pathOf(source) : "model.pcmf";
  const fit =
    typeof source === "string"
      ? []
      : [["pcmf fit", ...source.map(({ path }) => pathOf(path)), ...flagsOf(source), "-o", model]];
  const report = [
    "pcmf report",
    model,
    ...side.map(({ use, path }) => `--${use} ${pathOf(path)}`),
    ...flagsOf(side),
    "-o study.html",
  ];
  return [...fit, report].map((words) => words.join(" ")).join("\n");
}

export function Save({ fit, side, contents }: { fit: Fit; side: ChosenFile[]; contents?: string }) {
  const { source } = fit;
  const hasNamesakes = [...(typeof source === "string" ? [] : source), ...side].some(({ path }) => path.includes("/"));
  return (
    <Section title="Save">
      <p>The report is one page that works offline. The model opens here, in the library and on the command line.</p>
      <p>{contents} The model holds every cell that was fitted.</p>
      <Downloads fit={fit} requests={{ "The report": "report", "The model": "model" }} />
      <h3>The same on the command line</h3>
      <pre>{commandsOf(source, side)}</pre>
      {hasNamesakes && (
        <p class="hint">A browser does not tell a file's folder. Put the real ones in place of the numbers.</p>
      )}
    </Section>
  );
}
