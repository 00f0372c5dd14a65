// Batches, groups, times and the next cohort on the command line.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import Papa from "papaparse";
import { describe, expect, test } from "vitest";
import { leaveStudiesOut } from "../../bench/designs.mjs";
import { scratchFolder } from "../support/command.mjs";
import { plantBatches, plantVisits, withGaps } from "../support/designs.mjs";
import { mean } from "../support/reference.mjs";

const DATA = resolve(process.env.PCMF_DATA ?? "../shared/data");
const { pcmf, read, write } = scratchFolder();

const save = (name, records) => write(name, `${Papa.unparse(records)}\n`);
const open = (name) => Papa.parse(read(name), { header: true, dynamicTyping: true, skipEmptyLines: true }).data;

describe("visits", () => {
  const whole = plantVisits("files").map(({ id, patient, day, ...cells }) => ({ patient_id: patient, day, ...cells }));
  const given = withGaps(whole, 0.15, ["patient_id", "day"]);
  const errorIn = (name) =>
    Math.sqrt(mean(open(name).flatMap(({ v0 }, n) => (given[n].v0 === null ? (v0 - whole[n].v0) ** 2 : []))));
  save("visits.csv", given);

  test.each(["--group patient_id --time day", "--row patient_id,day", "--no-id --group patient_id --time day"])(
    "are a series with %s",
    (flags) => {
      const { stdout, stderr } = pcmf(`fill visits.csv ${flags} -o filled`);
      expect(stderr).toMatch(/Groups: "patient_id".\n {2}Time: "day"./);
      expect(stdout).toMatch(
        /sex is constant within each patient_id[\s\S]*in a known group, .* better on gaps in a new group/,
      );
      // A patient's own course has the deviation 1.4.
      expect(errorIn("filled/visits.csv")).toBeLessThan(1);
      expect(open("filled/visits.csv").map(({ patient_id, day, sex }) => [patient_id, day, sex])).toEqual(
        whole.map(({ patient_id, day, sex }) => [patient_id, day, sex]),
      );
    },
  );

  test("get advice to group them, which keeps a record's first line with its others", () => {
    const lines = whole.map(({ patient_id, sex, v1 }, n) =>
      n % 6 ? { patient_id, sex: "", v1 } : { patient_id, sex, v1: "" },
    );
    save("records.csv", lines);
    const [, advice] = /^Try: (.*)$/m.exec(pcmf("fill records.csv -o filled").stderr);
    expect(pcmf(`fill records.csv ${advice} -o filled`).status).toBe(0);
    expect(open("filled/records.csv").map(({ sex }) => sex)).toEqual(whole.map(({ sex }) => sex));
  });

  test("that come later borrow from the earlier ones", () => {
    save(
      "visits.csv",
      given.filter((_, n) => n % 6 !== 3),
    );
    save(
      "later.csv",
      whole.filter((_, n) => n % 6 === 3).map((row) => ({ ...row, v1: "", sex: "" })),
    );
    pcmf("fit visits.csv --row patient_id,day -o visits.pcmf");
    expect(pcmf("fill visits.pcmf later.csv -o next").status).toBe(0);
    const squares = open("next/later.csv").map(({ v1, sex }, n) =>
      sex === whole[6 * n + 3].sex ? (v1 - whole[6 * n + 3].v1) ** 2 : 9,
    );
    expect(Math.sqrt(mean(squares))).toBeLessThan(0.35);
  });
});

test.each(["", " --time date"])("a table of local dates is a series%s", (flags) => {
  const days = Array.from({ length: 300 }, (_, day) => ({
    date: new Date(Date.UTC(2021, 0, day + 1)).toISOString().slice(0, 10).split("-").reverse().join("/"),
    ...(day % 10 === 5
      ? { heat: "", rain: "" }
      : { heat: Math.round(100 * Math.sin(day / 20)), rain: (day * 37) % 11 }),
  }));
  save("days.csv", days);
  expect(pcmf(`fill days.csv -o filled${flags}`).stderr).toContain('Time: "date"');
  expect(
    Math.max(...open("filled/days.csv").map(({ heat }, day) => Math.abs(heat - 100 * Math.sin(day / 20)))),
  ).toBeLessThan(5);
});

describe("batches", () => {
  const study = plantBatches("files");
  for (const name of ["a", "design", "label"]) {
    save(
      `${name}.csv`,
      study[name].filter(({ id }) => id % 4 < 3),
    );
    save(
      `new/${name}.csv`,
      study[name].filter(({ id }) => id % 4 === 3),
    );
  }
  const fitting = pcmf("fit a.csv design.csv label.csv --adjust batch,age -o m.pcmf");

  test("are reported, and can be written out of a table", () => {
    expect(fitting.stdout).toMatch(/Known effects in a.*: age \(a slope\) [\d.]+%, batch \(3 levels\)/);
    pcmf("fill a.csv design.csv --adjust batch --remove-effects -o filled");
    const meansIn = (rows) =>
      [0, 1, 2].map((batch) => mean(rows.filter(({ id }) => id % 4 === batch).map(({ v0 }) => v0)));
    for (const found of meansIn(open("filled/a.adjusted.csv")))
      expect(found).toBeCloseTo(mean(meansIn(open("a.csv"))), 3);
    expect([read("filled/a.csv"), read("filled/design.csv")]).toEqual(
      [read("a.csv"), read("design.csv")].map((text) => text.replace(/\n$/, "\r\n")),
    );
  });

  test("a saved model writes the table that a new batch lacks, with every option", () => {
    const { stdout, stderr } = pcmf(
      "fill m.pcmf new/a.csv new/design.csv -o next --probabilities --interval 0.9 --remove-effects",
    );
    expect(stderr).toContain('The fit had no "batch" "b3"');
    expect(stdout).toMatch(/Filled 30 new rows from m.pcmf.*\nThey lack label/);
    expect(mean(open("next/label.csv").map(({ id, kind }) => Number(kind === study.label[id].kind)))).toBeGreaterThan(
      0.8,
    );
    expect(open("next/label.probabilities.csv")).toHaveLength(60);
    expect(pcmf("fill m.pcmf new/a.csv new/design.csv -o drawn --draws 2 --one-file").status).toBe(0);
    expect(open("drawn/draws.csv").map((row) => [row[".imp"], row.kind !== "NA"])).toEqual(
      [0, 1, 2].flatMap((draw) => Array(30).fill([draw, draw > 0])),
    );
  });

  test("evaluate scores new rows from their other tables, or says that it cannot", () => {
    const [{ model }] = JSON.parse(
      pcmf("evaluate m.pcmf new/label.csv new/a.csv new/design.csv --json").stdout,
    ).results;
    expect(model.accuracy).toBeGreaterThan(0.8);
    expect(pcmf("evaluate m.pcmf new/label.csv").stdout).toContain("Nothing is known of 30 rows");
  });

  test.each([
    ["fill m.pcmf -o x", /Give the files of the new rows/],
    ["fill m.pcmf new/a.csv --seed 1 -o x", /--seed is for a fit/],
    ["fill m.pcmf new/a.csv new/design.csv --adjust batch -o x", /--adjust is for a fit/],
    ["fill m.pcmf new/a.csv a.csv -o x", /another file is of view "a"/],
    ["fill a.csv --remove-effects -o x", /no known effects to remove. Fit with --adjust/],
    ["fill a.csv design.csv --adjust batch --ignore batch -o x", /has a role, but is ignored/],
    ["fill a.csv design.csv --adjust bach -o x", /no column "bach"/],
  ])("%s is refused", (line, message) => {
    expect(pcmf(line)).toMatchObject({ status: expect.toBeOneOf([1, 2]), stderr: expect.stringMatching(message) });
  });
});

describe.skipIf(!existsSync(DATA))("real cohorts (set PCMF_DATA to their folder)", () => {
  test("with the subject adjusted for, the findings in the vaccine study are about the stimulation", () => {
    for (const name of ["gene", "design"])
      write(`vaccine/${name}.csv`, readFileSync(`${DATA}/cohorts/vaccine/${name}.csv`));
    pcmf("fit vaccine/gene.csv vaccine/design.csv --adjust subject --ignore stimulation -o v.pcmf");
    const [first] = JSON.parse(pcmf("report v.pcmf --covariates vaccine/design.csv --json").stdout).associations;
    expect([first.covariate, first.factor, first.adjustedP < 0.01]).toEqual(["stimulation", "gene1", true]);
  });

  test("with the study adjusted for, a new study's stem cells are labelled far better", async () => {
    expect(await leaveStudiesOut(DATA, true)).toBeGreaterThanOrEqual(65);
  });
});
