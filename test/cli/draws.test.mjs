// Rules and draws, as the command line has them.
import { existsSync, readFileSync } from "node:fs";
import { join, resolve } from "node:path";
import Papa from "papaparse";
import { readFiles } from "pcmf/files";
import { describe, expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const CASES = resolve(process.env.PCMF_DATA ?? "../shared/data", "../cases/values");
const { folder, pcmf, read, shell, write } = scratchFolder();
const recordsIn = (name) => Papa.parse(read(name), { header: true, skipEmptyLines: true }).data;

const random = randomSource("visits");
const people = range(120).map((n) => {
  const [x, moved] = [random.normal(), random.pick(["yes", "no"])];
  const lead = Math.exp(x + random.normal() / 3);
  return {
    id: `p${n}`,
    note: `=said ${n}`,
    x: n % 5 ? x : null,
    moved,
    years: moved === "yes" && n % 3 ? 2 + random.below(30) : null,
    lead: lead < 0.5 ? "<0.5" : lead,
    protein: x > -0.3 ? 20 + x + random.normal() / 4 : null,
  };
});
const csvOf = (columns, rows) => toCsv([columns, ...rows.map((row) => columns.map((column) => row[column]))]);
write("clinic.csv", csvOf(["id", "note", "x", "moved", "years"], people));
write(
  "lab.csv",
  csvOf(
    ["id", "lead", "protein", "x"],
    people.slice(10).map((row) => ({ ...row, x: random.normal() })),
  ),
);

test("the summary lists the rules, and sets each column's draws beside its observed values", () => {
  const { stdout } = pcmf("fill clinic.csv lab.csv -o drawn --draws 2 --range lab=protein=15,");
  expect(stdout).toMatch(/these rules.*\n {2}years is blank where moved is "no"\n/);
  expect(stdout).toContain('at least 15: "protein"');
  expect(stdout).toMatch(/\n {2}clinic\.years +[\d.]+ \([\d.]+ to [\d.]+\) +[\d.]+ \([\d.]+ to [\d.]+\) +\d+\n/);
  const { draws, report } = JSON.parse(pcmf("fill clinic.csv -o drawn --draws 2 --json").stdout);
  const { gaps, observed, drawn } = draws.find(({ column }) => column === "x");
  expect([gaps, observed.count, drawn.count, report.rules.length]).toEqual([24, 96, 48, 1]);
});

test("a draw has numbers for low readings, and a fill keeps their text", () => {
  pcmf("fill lab.csv -o low --draws 1 --below-limit protein");
  pcmf("fill lab.csv -o low --below-limit protein=18");
  const [given, drawn, filled] = ["lab.csv", "low/lab.1.csv", "low/lab.csv"].map(recordsIn);
  const least = Math.min(...given.filter(({ protein }) => protein).map(({ protein }) => protein));
  for (const [n, { lead, protein }] of given.entries()) {
    expect(filled[n].lead).toBe(lead);
    expect(drawn[n].lead).toSatisfy((text) => (lead === "<0.5" ? text > 0 && text < 0.5 : text === lead));
    expect(drawn[n].protein).toSatisfy((text) => (protein ? text === protein : text > 0 && text < least));
    expect(filled[n].protein).toSatisfy((text) => (protein ? text === protein : text > 0 && text < 18));
  }
});

test("--one-file has the joined tables with their gaps, and then the same draws as the single files", async () => {
  const flags = "--draws 2 --shift clinic.x=1 --terms years~clinic.x";
  for (const more of ["", " --one-file", " --one-file --output-format parquet"])
    pcmf(`fill clinic.csv lab.csv -o all ${flags}${more}`);
  const lines = recordsIn("all/draws.csv");
  expect(Object.keys(lines[0])).toEqual([
    ".imp",
    ".id",
    "note",
    "clinic.x",
    "moved",
    "years",
    "lead",
    "protein",
    "lab.x",
  ]);
  for (const [draw, suffix] of ["", ".1", ".2"].entries()) {
    const [clinic, lab] = ["clinic", "lab"].map((name) => recordsIn(draw ? `all/${name}${suffix}.csv` : `${name}.csv`));
    const expected = clinic.map(({ id, x, moved, years }, n) => {
      const { lead, protein, x: other } = lab.find((row) => row.id === id) ?? {};
      return [String(draw), id, `'=said ${n}`, x, moved, years, lead === "<0.5" ? "" : lead, protein, other].map(
        (text) => text || "NA",
      );
    });
    expect(lines.slice(120 * draw, 120 * (draw + 1)).map(Object.values)).toEqual(expected);
  }
  const content = readFileSync(join(folder, "all/draws.parquet"));
  const { files } = await readFiles([{ path: "draws.parquet", content, options: { row: ".imp,.id" } }]);
  expect(files[0].rows).toBe(360);
  expect(
    pcmf("fill clinic.csv lab.csv -o - --one-file --draws 2 --shift clinic.x=1 --terms years~clinic.x").stdout,
  ).toBe(read("all/draws.csv"));
});

test("a blank can be stated or cancelled, and predict leaves it blank too", () => {
  const blanksWith = (flags) => {
    shell(`pcmf fill clinic.csv -o blanks ${flags}`);
    return [...new Set(recordsIn("blanks/clinic.csv").flatMap(({ moved, years }) => (years ? [] : moved)))];
  };
  expect(["", "--ignore-rules years", "--ignore-rules '*' --blank 'years if moved=yes'"].map(blanksWith)).toEqual([
    ["no"],
    [],
    ["yes"],
  ]);
  const { id } = people.find(({ moved }) => moved === "no");
  write("wanted.csv", `id,column\n${id},years\n`);
  const { stdout, stderr } = shell("pcmf fit clinic.csv -o m >&2 && pcmf predict m wanted.csv");
  expect([stdout.split("\n")[1], stderr]).toEqual([
    `${id},years,`,
    expect.stringContaining("A rule leaves 1 cell blank"),
  ]);
});

test.each([
  ["--terms years~x", /--terms is for --draws/],
  ["--one-file", /--one-file is for --draws/],
  ["--draws 2 --shift years", /--shift must be COLUMN=AMOUNT/],
  [
    "--draws 2 --shift x=1",
    /--shift names the column "x", which several tables have\. Write one of "clinic\.x", "lab\.x"/,
  ],
  ["--draws 2 --terms years~leed", /--terms names the column "leed".*Did you mean "lead"/],
  ["--range years=5", /--range must be COLUMN=LOW,HIGH/],
  ["--range years=0,10", /row "p\d+", column "years": \d+ is above the range/],
  ["--range moved=0,1", /"moved", which has the type category/],
  ["--below-limit lid", /no column "lid"/],
  ["--blank years", /--blank must be such as/],
  ["--shared 1 --ignore-rules years", /Leave out --blank and --ignore-rules, or the ranks/],
])("fill %s is refused before any fit", (flags, message) => {
  const { status, stdout, stderr } = pcmf(`fill clinic.csv lab.csv -o refused ${flags}`);
  expect([status, stdout, stderr]).toEqual([1, "", expect.stringMatching(message)]);
});

describe.skipIf(!existsSync(CASES))("the shared cases (need their folder)", () => {
  test.each([
    ["skipped", ({ moved, age_at_move: age }) => (moved === "no") === (age === "")],
    ["stays", ({ admitted, discharged }) => admitted < discharged],
  ])("%s.csv keeps its rule", (name, holds) => {
    for (const flags of ["", " --draws 1"]) pcmf(`fill ${CASES}/${name}.csv -o cases${flags}`);
    for (const suffix of ["", ".1"])
      expect(recordsIn(`cases/${name}${suffix}.csv`).filter((row) => !holds(row))).toEqual([]);
  });
});
