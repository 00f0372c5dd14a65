// What each member of the stack is worth, and whether linking ever does harm.
import { mkdtempSync, readdirSync, readFileSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { compare } from "pcmf";
import { readFiles } from "pcmf/files";
import { range } from "../test/support/reference.mjs";
import { geometricMean, givenFiles, leaguePeers, runLeagueTask } from "./league.mjs";

/** By member: the kinds of task on which it can get a weight. */
const MEMBERS = {
  factors: ["absent", "mixed", "counts", "ratings"],
  alone: ["absent", "ratings"],
  gaussian: ["absent", "mixed", "counts"],
  curves: ["absent", "mixed", "counts"],
  "other-rows": ["absent", "counts"],
  "other-tables": ["absent"],
  means: ["absent", "mixed", "counts"],
};

/** One folding of so few cells moves a ratio by up to 4%. */
const SMALL_STUDY = { cells: 5000, seeds: 8 };

/** Curves correct a Gaussian, and so go with it. */
function membersWithout(member) {
  const dropped = member === "gaussian" ? [member, "curves"] : [member];
  return Object.keys(MEMBERS).filter((other) => !dropped.includes(other));
}

function tasksOf(data, kinds) {
  return Object.keys(leaguePeers(data)).filter((name) => kinds.includes(name.split("/")[0]));
}

function lossOf(data, name, flags) {
  const scratch = mkdtempSync(join(tmpdir(), "pcmf-ablation-"));
  try {
    return runLeagueTask(data, name, join(scratch, "output"), flags);
  } finally {
    rmSync(scratch, { recursive: true });
  }
}

function describeRange(ratios) {
  const sorted = ratios.toSorted((a, b) => a.ratio - b.ratio);
  return [sorted[0], sorted.at(-1)].map(({ name, ratio }) => `${ratio.toFixed(3)} on ${name}`).join(" to ");
}

export async function* ablations({ data }) {
  if (!data) return yield { measure: "The members' ablations", skipped: "needs --data FOLDER" };
  const whole = new Map(tasksOf(data, MEMBERS.factors).map((name) => [name, lossOf(data, name)]));
  for (const [member, kinds] of Object.entries(MEMBERS)) {
    const flags = ["--members", membersWithout(member).join(",")];
    const ratios = tasksOf(data, kinds).map((name) => ({ name, ratio: lossOf(data, name, flags) / whole.get(name) }));
    yield {
      measure: `Loss without ${member} over loss with it, on ${ratios.length} tasks`,
      value: geometricMean(ratios.map(({ ratio }) => ratio)),
      detail: describeRange(ratios),
    };
  }
}

/** Cross-validates scattered gaps among the given cells of each study. */
export async function* linking({ data }) {
  if (!data) return yield { measure: "Linked against alone", skipped: "needs --data FOLDER" };
  const nutrimouse = join(data, "nutrimouse/scattered");
  const studies = [
    ...tasksOf(data, ["absent"]).map((name) => [name, givenFiles(data, name)]),
    ["nutrimouse", readdirSync(nutrimouse).map((file) => join(nutrimouse, file))],
  ];
  for (const [study, files] of studies) {
    const read = await readFiles(files.map((path) => ({ path, content: readFileSync(path) })));
    const seeds = read.files.every(({ cells }) => cells < SMALL_STUDY.cells) ? SMALL_STUDY.seeds : 1;
    const comparisons = [];
    for (const seed of range(seeds)) comparisons.push(...(await compare(read.views, { folds: 5, seed })));
    const ratios = Object.keys(read.views).map((name) => {
      const ofView = comparisons.filter(({ view }) => view === name);
      return { name, ratio: geometricMean(ofView.map(({ partlyShared, separate }) => partlyShared / separate)) };
    });
    yield {
      measure: `${study}: worst table, linked over alone`,
      most: 1.005,
      value: Math.max(...ratios.map(({ ratio }) => ratio)),
      detail: describeRange(ratios),
    };
  }
}
