// The fit that people run, with no settings, against implicit with its defaults and on a second thread.
import { readFileSync } from "node:fs";
import { basename } from "node:path";
import Papa from "papaparse";
import { cells, fit } from "pcmf";
import { readFiles } from "pcmf/files";
import { givenFiles, leaguePeers } from "./league.mjs";
import { EVENTS, generateLog } from "./live.mjs";
import { interleave, seconds } from "./measure.mjs";
import { runPeer, withFiles } from "./peer-files.mjs";

/** The seconds of implicit's `fit`, and with `--lists` of its `lists`, on the pairs that `withFiles` has written. */
export function timeImplicit(python, folder, ...flags) {
  return JSON.parse(runPeer(python, "time_implicit_defaults.py", folder, ...flags));
}

async function viewsOf(data, task) {
  const files = givenFiles(data, task).map((path) => ({
    path,
    content: readFileSync(path),
    options: task.startsWith("next") && basename(path) === "clicks.csv" ? { time: "time" } : {},
  }));
  return (await readFiles(files)).views;
}

function clicksOf(data, task) {
  const path = givenFiles(data, task).find((file) => basename(file) === "clicks.csv");
  const lines = Papa.parse(readFileSync(path, "utf8").trim()).data.slice(1);
  const [rows, columns] = [0, 1].map((side) => {
    const places = new Map([...new Set(lines.map((line) => line[side]))].map((id, place) => [id, place]));
    return Int32Array.from(lines, (line) => places.get(line[side]));
  });
  return { rows, columns };
}

const timeFit = (views, threads) => () => seconds(() => fit(views, { threads }));

/** pcmf also learns from a task's times and attributes, which implicit cannot use. */
export async function* againstImplicitDefaults({ python, data }) {
  if (!python || !data) return yield { measure: "Against implicit's defaults", skipped: "needs --python and --data" };
  const compare = (name, views, pairs, most) =>
    withFiles({ train: { ...pairs, values: new Float32Array() }, test: {} }, async function* (folder) {
      const timed = await interleave(timeFit(views, 1), () => timeImplicit(python, folder).fit);
      yield { measure: `Time of the automatic fit over implicit's default fit, ${name}`, most, ...timed };
    });
  for (const task of Object.keys(leaguePeers(data)).filter((name) => /^(clicks|next)\//.test(name)))
    yield* compare(task, await viewsOf(data, task), clicksOf(data, task), 3);
  const log = generateLog()(0, EVENTS);
  yield* compare("2M events", { log: cells(log, { duplicates: "sum" }) }, log, 2);
}

export async function* secondThread({ data }) {
  if (!data) return yield { measure: "Two threads against one, real tasks", skipped: "needs --data FOLDER" };
  for (const task of ["next/beauty", "mixed/income"]) {
    const views = await viewsOf(data, task);
    const timed = await interleave(timeFit(views, 1), timeFit(views, 2));
    yield { measure: `Two threads against one, ${task}`, least: 1.6, ...timed };
  }
}
