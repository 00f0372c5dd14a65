// The model that this worker holds, once it has fitted or opened one.
import type { View } from "../../src/data/view.js";
import { viewName } from "../../src/files/base/options.js";
import type { ReadFiles } from "../../src/files/read/read.js";
import { cleanField } from "../../src/files/text/csv.js";
import type { Reading } from "../../src/files/views/reading.js";
import { stageDescriber } from "../../src/fit/describe-stage.js";
import { fit } from "../../src/fit/fit.js";
import type { Stage } from "../../src/fit/gauge.js";
import { fittedOf, load, type ReadOnlyModel } from "../../src/model/model.js";
import { observationOf } from "../../src/observe/kinds.js";
import { describeStudy } from "../../src/report/describe.js";
import { readCovariateFile, readNamesFile } from "../../src/report/side-files.js";
import type { Study } from "../../src/report/study.js";
import { count } from "../../src/words.js";
import type { OnUpdate } from "./index.js";
import { type ChosenFile, type Fault, faultOf, inputOf, readChosen } from "./reading.js";

/** By set and id. */
type Names = Map<string, Map<string, string>>;

export let held: { model: ReadOnlyModel; read?: ReadFiles; names: Names; studyToSave?: Study };

export function readingOf({ name }: { name: string }): Reading | undefined {
  return held.read?.readings.find(({ data }) => data.name === name);
}

function outline() {
  const { views, settings, report } = held.model;
  const own = views.map((view) => {
    const { hasVariables, isMeasured } = observationOf(view);
    return { ...view, isTable: hasVariables, isMeasured, isLong: readingOf(view)?.list !== undefined };
  });
  const ending = `${report.converged ? "Converged" : "Stopped"} after ${count(report.sweeps, "sweep")}.`;
  return { views: own, isAutomatic: settings.mode === "automatic", ending };
}

export async function fitFiles(chosen: ChosenFile[], onUpdate: OnUpdate) {
  const read = await readChosen(chosen, onUpdate);
  const { onProgress, textOf } = stageDescriber();
  const onStage = (stage: Stage) => onUpdate({ text: `${textOf(stage)}…`, share: stage.share });
  const model = await fit(read.views, { onProgress, onStage });
  held = { model, read, names: new Map() };
  return outline();
}

export async function openModel(file: File) {
  held = { model: load(await file.arrayBuffer(), { borrow: true }), names: new Map() };
  return outline();
}

/** From each fitted table that has free text under a name such as `title`, unless the user has set that column aside. */
function namesInTables(): Names {
  const names: Names = new Map();
  for (const view of held.model.views) {
    const { table } = readingOf(view) ?? {};
    const texts = held.model.types(view.name).flatMap(({ column, type }) => (type === "text" ? String(column) : []));
    const title = texts.find((name) => /title|(?<!file.?)name|label|description/i.test(name));
    const column = title === undefined ? -1 : (table?.names.indexOf(title) ?? -1);
    if (table && column >= 0)
      names.set(view.rowSet, new Map(table.ids.map((id, row) => [id, cleanField(table.records[row][column])])));
  }
  return names;
}

export interface Described {
  study: Study;
  /** What the saved report holds. */
  contents: string;
  /** A file that does not suit the model is left out, and gets a fault by its key. */
  faults: Record<number, Fault>;
}

/** The tables' own names may be people's. They are shown here, but a saved report has only those of files given as names. */
export async function studyOf(chosen: ChosenFile[]): Promise<Described> {
  const fitted = fittedOf(held.model);
  const givenNames: Names = new Map();
  const covariates = new Map<string, View>();
  const faults: Described["faults"] = {};
  for (const own of chosen) {
    const input = inputOf(own);
    try {
      if (own.use === "names") givenNames.set(...(await readNamesFile(fitted, input)));
      else {
        const name = viewName(input);
        covariates.set(covariates.has(name) ? own.path : name, (await readCovariateFile(fitted, [input])).views[name]);
      }
    } catch (error) {
      faults[own.key] = faultOf(error, [own]);
    }
  }
  const describeWith = (names: Names) =>
    describeStudy(held.model, {
      covariates: covariates.size > 0 ? Object.fromEntries(covariates) : undefined,
      names: Object.fromEntries(names),
    });
  const names = new Map([...namesInTables(), ...givenNames]);
  const studyToSave = describeWith(givenNames);
  held = { ...held, names, studyToSave };
  const study = names.size > givenNames.size ? describeWith(names) : studyToSave;
  return { study, contents: studyToSave.contents, faults };
}
