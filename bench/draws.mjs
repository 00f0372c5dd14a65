// Whether analyses of draws are valid, and what the draws cost, beside mice with its defaults.
import { mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import Papa from "papaparse";
import { fit } from "pcmf";
import { encodeFilled, readFiles } from "pcmf/files";
import {
  ANALYSES,
  drawRecords,
  drawStudy,
  fitRecords,
  hide,
  logistic,
  pool,
  summarisePooled,
} from "../test/support/analyses.mjs";
import { randomSource } from "../test/support/planted.mjs";
import { range } from "../test/support/reference.mjs";
import { interleave, seconds } from "./measure.mjs";
import { hasPackage, mixedTables, runR } from "./r-peers.mjs";

const SIMULATION = { replicates: 200, draws: 10 };
const TARGETS = { bias: 0.1, coverage: { least: 0.91, most: 0.98 }, width: 1.15 };
const TIMED_DRAWS = 20;

/** By study: mice's draws, as records. */
export function drawByMice(studies, draws) {
  const folder = mkdtempSync(join(tmpdir(), "pcmf-mice-"));
  try {
    const paths = studies.map((_, n) => join(folder, `${n}.csv`));
    for (const [n, rows] of studies.entries())
      writeFileSync(paths[n], `${Papa.unparse(rows.map((row, id) => ({ id, ...row })))}\n`);
    mkdirSync(join(folder, "drawn"));
    runR("mice.R", draws, join(folder, "drawn"), ...paths);
    return studies.map((_, n) => {
      const text = readFileSync(join(folder, "drawn", `${n}.csv`), "utf8");
      const { data } = Papa.parse(text, { header: true, dynamicTyping: true, skipEmptyLines: true });
      return range(draws).map((draw) => data.filter((row) => row[".imp"] === draw + 1));
    });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

function isValid({ bias, coverage }) {
  return Math.abs(bias) < TARGETS.bias && coverage >= TARGETS.coverage.least;
}

export async function* drawnAnalyses() {
  const { replicates, draws } = SIMULATION;
  for (const [name, analysis] of Object.entries(ANALYSES)) {
    const studies = range(replicates).map((n) => analysis.study(randomSource(`${name}, replicate ${n}`)));
    const pooled = [];
    for (const [seed, rows] of studies.entries())
      pooled.push(pool(await drawStudy(analysis, rows, seed, draws), analysis));
    const ours = summarisePooled(pooled, analysis.truth);
    const mice =
      hasPackage("mice") &&
      summarisePooled(
        drawByMice(studies, draws).map((tables) => pool(tables, analysis)),
        analysis.truth,
      );
    const beside = (key) => (mice ? `mice ${mice[key].toFixed(3)}` : "");
    yield {
      measure: `${name}: bias over the effect`,
      value: ours.bias,
      least: -TARGETS.bias,
      most: TARGETS.bias,
      detail: beside("bias"),
    };
    yield { measure: `${name}: coverage`, value: ours.coverage, ...TARGETS.coverage, detail: beside("coverage") };
    const measure = `${name}: width of the interval over mice's`;
    if (!mice) yield { measure, skipped: "needs Rscript with mice" };
    else
      yield {
        measure,
        value: ours.halfWidth / mice.halfWidth,
        ...(isValid(mice) ? { most: TARGETS.width } : { detail: "mice is not valid" }),
      };
  }
}

/** Twelve columns of several types, each with gaps. */
function survey(rowCount) {
  const random = randomSource("survey");
  const whole = range(rowCount).map(() => {
    const [a, b] = [random.normal(), random.normal()];
    const answers = range(4).map((n) => [`answer${n}`, Math.max(1, Math.min(5, Math.round(3 + a + random.normal())))]);
    const measures = range(4).map((n) => [`measure${n}`, a * n + b + random.normal()]);
    return {
      age: 50 + 10 * a,
      income: Math.exp(10 + b + 0.5 * random.normal()),
      smokes: random.uniform() < logistic(b) ? "yes" : "no",
      region: a > 0.5 ? "north" : random.pick(["north", "south", "east"]),
      score: a * b + random.normal(),
      ...Object.fromEntries([...answers, ...measures]),
    };
  });
  return Object.keys(whole[0])
    .slice(1)
    .reduce((rows, column) => hide(rows, column, "age", random, -1.8), whole);
}

/** pcmf's times include reading, fitting and writing. */
export async function* drawingTimes({ data }) {
  const timeOf = (rows) => () => seconds(async () => drawRecords(await fitRecords(rows), TIMED_DRAWS));
  yield {
    measure: "Twenty draws of 10,000 rows over those of 1,000",
    most: 12,
    ...(await interleave(timeOf(survey(10_000)), timeOf(survey(1000)))),
  };
  const measure = "Twenty draws of each mixed task: times as fast as mice";
  if (!data || !hasPackage("mice")) return yield { measure, skipped: "needs --data, and Rscript with mice" };
  const paths = mixedTables(data);
  const drawAll = async () => {
    for (const path of paths) {
      const read = await readFiles([{ path, content: readFileSync(path) }]);
      await encodeFilled(read, await fit(read.views, { threads: 1 }), { draws: TIMED_DRAWS });
    }
  };
  yield {
    measure,
    least: 1,
    ...(await interleave(
      () => runR("mice.R", TIMED_DRAWS, "-", ...paths)[0][0],
      () => seconds(drawAll),
      1,
    )),
  };
}
