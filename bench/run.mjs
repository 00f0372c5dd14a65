// usage: npm run bench -- [DATA_FOLDER] [--check] [--huge] [--only NAME,NAME] [--chart FILE.svg] [--released FOLDER] [--json]
//                         [--libmf LIBRARY] [--python PROGRAM] [--pyspark PROGRAM]
import { writeFileSync } from "node:fs";
import { cpus } from "node:os";
import { parseArgs } from "node:util";
import { accuracy } from "./accuracy.mjs";
import { chart } from "./chart.mjs";
import { againstImplicitDefaults, secondThread } from "./defaults.mjs";
import { designs } from "./designs.mjs";
import { drawingTimes, drawnAnalyses } from "./draws.mjs";
import { edge } from "./edge.mjs";
import { againstImplicit } from "./implicit.mjs";
import { browser, gramKernel, serving, threads } from "./kernels.mjs";
import { againstMllib, fourHundredMillion, inBlocks } from "./large.mjs";
import { league } from "./league.mjs";
import { againstLibmf } from "./libmf.mjs";
import { liveModel } from "./live.mjs";
import { againstMissForest, againstRsparse, againstSoftImpute } from "./r-peers.mjs";
import { ranker } from "./ranker.mjs";
import { reading } from "./reading.mjs";
import { hundredMillion, repeatedFits, scaling, warmStart } from "./scale.mjs";
import { bundleSizes } from "./size.mjs";
import { ablations, linking } from "./stack.mjs";
import { blocking, filling, opening, rankingAll, rankingAllAgainstImplicit } from "./tasks.mjs";

const SECTIONS = {
  accuracy,
  league,
  ablations,
  linking,
  draws: drawnAnalyses,
  drawing: drawingTimes,
  designs,
  size: bundleSizes,
  gram: gramKernel,
  serving,
  browser,
  edge,
  live: liveModel,
  ranker,
  reading,
  warm: warmStart,
  repeat: repeatedFits,
  rsparse: againstRsparse,
  softimpute: againstSoftImpute,
  missforest: againstMissForest,
  threads,
  scaling,
  fill: filling,
  open: opening,
  all: rankingAll,
  batch: rankingAllAgainstImplicit,
  block: blocking,
  libmf: againstLibmf,
  implicit: againstImplicit,
  defaults: againstImplicitDefaults,
  second: secondThread,
  blocks: inBlocks,
  mllib: againstMllib,
  huge: hundredMillion,
  largest: fourHundredMillion,
};

const [flag, text] = [{ type: "boolean" }, { type: "string" }];
const { values: flags, positionals } = parseArgs({
  allowPositionals: true,
  options: {
    check: flag,
    huge: flag,
    json: flag,
    only: text,
    data: text,
    chart: text,
    released: text,
    libmf: text,
    python: text,
    pyspark: text,
  },
});
const names = flags.only?.split(",") ?? Object.keys(SECTIONS);
if (names.some((name) => !SECTIONS[name])) throw new Error(`--only takes ${Object.keys(SECTIONS).join(", ")}.`);

const figure = (value) => String(Number(value.toPrecision(value < 1.5 ? 4 : 3)));
const isMet = ({ value, least = -Infinity, most = Infinity }) => value >= least && value <= most;

function describe(result) {
  const { measure, skipped, value, spread, least, most, detail = "" } = result;
  if (skipped) return `| ${measure} | skipped | | | ${skipped} |`;
  const target = [least && `≥ ${figure(least)}`, most && `≤ ${figure(most)}`].filter(Boolean).join(", ");
  const range = spread ? ` (${spread.map(figure).join("–")})` : "";
  return `| ${measure} | ${figure(value)}${range} | ${target} | ${target && (isMet(result) ? "met" : "MISSED")} | ${detail} |`;
}

console.error(`${cpus()[0].model}, ${cpus().length} cores, Node ${process.version}`);
if (!flags.json) console.log("| Measure | Median (range) | Target | | Detail |\n| --- | --- | --- | --- | --- |");
const results = [];
for (const name of names) {
  for await (const result of SECTIONS[name]({ ...flags, data: flags.data ?? positionals[0] })) {
    results.push(result);
    console.log(flags.json ? JSON.stringify(result) : describe(result));
  }
}
if (flags.chart) writeFileSync(flags.chart, chart(results));
const [measured, skipped] = [results.filter((result) => !result.skipped), results.filter((result) => result.skipped)];
console.error(
  `${measured.filter(isMet).length} met, ${measured.filter((result) => !isMet(result)).length} missed, ${skipped.length} skipped`,
);
if (flags.check && !measured.every(isMet)) process.exitCode = 1;
