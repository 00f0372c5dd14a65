// The numbers and figures of a study, and the command that writes them.
import { readFileSync } from "node:fs";
import { DOMParser, parseHTML } from "linkedom";
import { cells, fit, load, table } from "pcmf";
import { readFiles } from "pcmf/files";
import { plotExperiment, plotStructure, plotStudy } from "pcmf/plots";
import { describeStudy, studyPage } from "pcmf/report";
import { beforeAll, describe, expect, test } from "vitest";
import { shortLabels } from "../../src/plots/labels.ts";
import { chiSquaredTail } from "../../src/report/statistics.ts";
import { ratingsCsv, scratchFolder } from "../support/command.mjs";
import { failure, plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, mean, range, sum } from "../support/reference.mjs";
import { plantStudy, recordsCsv } from "../support/study.mjs";

const planted = plantStudy();
const byPatient = (records, options) => table(records, { row: "patient", ...options });
const { document } = parseHTML("<html><body></body></html>");
let [model, study] = [];

beforeAll(async () => {
  model = await fit({ genes: byPatient(planted.genes), lipids: byPatient(planted.lipids) });
  study = describeStudy(model, { covariates: { patients: byPatient(planted.patients) } });
});

const midRanks = (values) =>
  values.map(
    (value) => values.filter((own) => own < value).length + (values.filter((own) => own === value).length + 1) / 2,
  );
const centred = (values) => values.map((value) => value - mean(values));
const associationOf = (own, factor, covariate) =>
  own.associations.find((each) => each.factor === factor && each.covariate === covariate);

test("a report shows which gaps go together, and sets drawn values beside observed ones", async () => {
  const random = randomSource("gaps");
  const whole = range(600).map((patient) => {
    const age = random.normal();
    return { patient, age, pressure: age + 0.3 * random.normal(), arm: random.pick(["a", "a", "a", "b"]) };
  });
  const isOld = ({ age, patient }) => age > 0 && patient % 2 === 0;
  const rows = whole.map((row) => (isOld(row) ? { ...row, pressure: null, arm: null } : row));
  const own = describeStudy(await fit({ t: byPatient(rows) }));
  const old = whole.filter(isOld);
  expect(own.views[0].patterns).toEqual([
    { lacking: [], rows: 600 - old.length },
    { lacking: ["pressure", "arm"], rows: old.length },
  ]);
  const [pressure, arm] = ["pressure", "arm"].map((name) => own.draws.find(({ column }) => column === name));
  const pressureOf = (some) => mean(some.map((row) => row.pressure));
  expect(pressure.observed.mean).toBeCloseTo(pressureOf(whole.filter((row) => !isOld(row))), 4);
  expect(pressure.drawn.mean).toBeCloseTo(pressureOf(old), 1);
  expect([arm.gaps, arm.levels]).toEqual([old.length, ["a", "b"]]);
  expect(Math.abs(arm.drawn.shares[0] - 0.75)).toBeLessThan(0.08);
  for (const figure of ["gaps", "draws"]) {
    const { outerHTML } = plotStudy(own, { figure }, { document });
    expect([outerHTML.includes("pressure"), /NaN|undefined/.test(outerHTML)]).toEqual([true, false]);
  }
});

describe("associations", () => {
  test("are the planted ones, and the leading column is", () => {
    const found = study.associations.filter(({ adjustedP }) => adjustedP < 0.05);
    expect(found.map(({ factor, covariate }) => `${factor} ${covariate}`).sort()).toEqual([
      "genes1 age",
      "shared1 kind",
    ]);
    expect(associationOf(study, "shared1", "kind")).toMatchObject({ highest: "high", lowest: "low", rows: 200 });
    expect(study.factors.find(({ name }) => name === "shared1").leading[0].column).toBe("g0");
  });

  test("match the textbook's sums, over the rows that have the factor's views", () => {
    const { factors, ids, values } = model.factors("patient");
    const scoreOf = (factor, { patient }) =>
      values[ids.indexOf(patient)][factors.findIndex(({ name }) => name === factor)];
    const ranks = midRanks(planted.patients.map((own) => scoreOf("shared1", own)));
    const groups = range(3).map((kind) => ranks.filter((_, row) => row % 3 === kind));
    const h = (12 / (200 * 201)) * sum(groups.map((own) => sum(own) ** 2 / own.length)) - 3 * 201;
    const kind = associationOf(study, "shared1", "kind");
    expect(Math.log(kind.p)).toBeCloseTo(-h / 2, 6);
    expect(kind.explained).toBeCloseTo((h - 2) / 197, 9);
    const measured = planted.patients.slice(0, 180);
    const [x, y] = [measured.map((own) => scoreOf("genes1", own)), measured.map(({ age }) => age)].map((own) =>
      centred(midRanks(own)),
    );
    const age = associationOf(study, "genes1", "age");
    expect([age.rows, age.correlation]).toEqual([180, expect.closeTo(dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y)), 9)]);
    const { length } = study.associations;
    const holm = range(length).map((last) =>
      Math.min(1, Math.max(...range(last + 1).map((n) => (length - n) * study.associations[n].p))),
    );
    expect([length, study.associations.map(({ adjustedP }) => adjustedP)]).toEqual([6, holm]);
  });

  test.each([
    [3.841459, 1, 0.05],
    [100, 1, 1.523971e-23],
    [16.26624, 3, 0.001],
    [23.20925, 10, 0.01],
    [124.3421, 100, 0.05],
    [0.1148318, 3, 0.99],
  ])("χ² beyond %d with %i degrees is %d", (statistic, degrees, tail) => {
    expect(chiSquaredTail(statistic, degrees) / tail).toBeCloseTo(1, 2);
  });

  test("with noise are called no more often than the 5% promised, with rare levels and wild values too", () => {
    const alarms = range(200).filter((seed) => {
      const random = randomSource(seed);
      const noise = planted.patients.map(({ patient }) => ({
        patient,
        wild: random.normal() / random.uniform(),
        rare: random.uniform() < 0.02 ? "yes" : "no",
        many: `site ${random.below(30)}`,
      }));
      return describeStudy(model, { covariates: { noise: byPatient(noise) } }).associations[0].adjustedP < 0.05;
    });
    expect(alarms.length).toBeLessThanOrEqual(15);
  });

  test("take dates, ordered levels and lists, and say what was not tested", () => {
    const records = planted.patients.slice(0, 150).map(({ patient, kind, age }, row) => ({
      patient,
      born: `${2020 - age}-01-01`,
      grade: kind,
      tags: kind === "high" ? "a|b" : "a",
      note: `seen ${row}`,
      same: 1,
      g0: row,
    }));
    const covariates = { more: byPatient(records, { types: { grade: ["low", "middle", "high"] } }) };
    const own = describeStudy(model, { covariates });
    expect(Math.abs(associationOf(own, "genes1", "born").correlation)).toBeGreaterThan(0.9);
    expect(associationOf(own, "shared1", "grade").correlation).toBeGreaterThan(0.9);
    expect(associationOf(own, "shared1", "tags=b")).toMatchObject({ highest: "yes", rows: 150 });
    expect(own.remarks.join("\n")).toMatch(
      /150 are among the model's 200.*free text: "note".*same name: "g0".*differ.*"same"/s,
    );
  });

  test.each([
    [
      { covariates: { c: table([{ patient: "nobody", x: 1 }], { row: "patient" }) } },
      /none of its ids.*"nobody".*"p0"/,
    ],
    [{ covariates: { c: table([[1], [2]]) } }, /no ids/],
    [{ covariates: { c: cells([{ a: "p1", b: "x" }], { row: "a", column: "b" }) } }, /must be a table/],
    [{ covariates: byPatient(planted.patients) }, /views by name/],
    [{ names: { patient: { p1: "Ada" } } }, /a Map from id to name/],
    [{ names: { nobody: new Map() } }, /unknown-set/],
    [{ covariate: {} }, /no option "covariate"/],
  ])("refuse what does not suit the model (%#)", async (options, message) => {
    expect(await failure(() => describeStudy(model, options))).toMatch(message);
  });
});

describe("a study", () => {
  test("is plain JSON, with the strongest factor first and no score where a row has no cell", () => {
    expect(JSON.parse(JSON.stringify(study))).toEqual(study);
    const strengths = study.factors.map(({ explains }) => sum(explains));
    expect(strengths).toEqual(strengths.toSorted((a, b) => b - a));
    const [{ ids, scores }] = study.sets;
    const { values } = scores.find(({ factor }) => factor === "genes1");
    expect(ids.filter((_, row) => values[row] === null)).toEqual(range(20).map((row) => `p${180 + row}`));
    expect(values[0]).toBeCloseTo(model.factorsOf("patient", "p0")[1], 5);
    expect(study.views.map(({ emptyRows, coverage }) => [emptyRows, mean(coverage)])).toEqual([
      [20, 0.9],
      [0, 1],
    ]);
  });

  test("counts a category as one column, as the files' reports do", async () => {
    const text = recordsCsv(planted.patients.map((own, row) => ({ ...own, kind: row < 10 ? "" : own.kind })));
    const { views, files } = await readFiles([{ path: "t.csv", content: text }]);
    const own = describeStudy(await fit(views));
    expect([files[0], own.views[0]]).toMatchObject([
      { columns: 3, cells: 590 },
      { columns: 3, cells: 590 },
    ]);
    expect(own.views[0].gaps).toEqual([{ column: "kind", missing: 10 }]);
    expect(own.summary[1]).toMatch(/^t has 3 columns for 200 rows, with 10 gaps/);
  });

  test("of noise says that nothing was found, and one of fixed ranks that nothing was checked", async () => {
    const { views } = plant({ factors: [] });
    const [noise, fixed] = [await fit(views), await fit(views, { ranks: { shared: 1 } })].map((own) =>
      describeStudy(own),
    );
    expect([noise.summary[0], noise.factors, noise.sets]).toEqual([
      expect.stringMatching(/no factor that stands out/),
      [],
      [],
    ]);
    expect(fixed.summary.join(" ")).toMatch(/told to use 1 factor,.*not checked on hidden cells/);
  });

  test.each(["automatic", "fixed"])("can be made of the released %s model", (name) => {
    const released = load(readFileSync(`test/fixtures/format-1/${name}.pcmf`));
    const own = describeStudy(released);
    expect(own.factors.map((factor) => factor.name).sort()).toEqual(
      released.structure.factors.map((factor) => factor.name).sort(),
    );
  });

  test("names its items, and joins whole numbers only to a set of their name", async () => {
    const shop = await fit({ ratings: cells(plantRatings(), RATING_FIELDS) });
    const items = range(90).map((id) => ({ id, group: `group ${id % 3}` }));
    expect(await failure(() => describeStudy(shop, { covariates: { items: table(items, { row: "id" }) } }))).toMatch(
      /could be those of "item".*rowSet/,
    );
    const own = describeStudy(shop, {
      covariates: { items: table(items, { row: "id", rowSet: "item" }) },
      names: { item: items.map(({ id }) => [id, `Film ${id}`]) },
    });
    const [{ column, name }] = own.factors[0].leading;
    expect([own.associations[0].set, own.associations[0].adjustedP < 1e-6, name]).toEqual([
      "item",
      true,
      `Film ${column}`,
    ]);
  });
});

describe("figures", () => {
  test.each([
    [{ figure: "coverage" }, "lipids"],
    [{ figure: "variance" }, "genes1"],
    [{ figure: "associations", faint: true }, "batch"],
    [{ figure: "loadings", factor: "shared1", view: "genes" }, "g0"],
    [{ figure: "scores", factor: "shared1", by: "kind" }, "middle (67)"],
    [{ figure: "scores", factor: "genes1", by: { name: "g3", view: "genes" } }, "g3"],
    [{ figure: "scores", factor: "genes1" }, "count"],
    [{ figure: "rows", across: "shared1", up: "genes1", colour: "age", marked: ["p17"] }, "p17"],
  ])("%j is one SVG element", (figure, text) => {
    const svg = new DOMParser().parseFromString(plotStudy(study, figure, { document }).outerHTML, "image/svg+xml");
    expect([svg.documentElement.localName, svg.documentElement.textContent]).toEqual([
      "svg",
      expect.stringContaining(text),
    ]);
    expect(svg.toString()).not.toMatch(/NaN|undefined/);
  });

  test.each([
    [{ figure: "pie" }, /one of "coverage"/],
    [{ figure: "variance", factor: "shared1" }, /no option "factor"/],
    [{ figure: "loadings", factor: "genes1", view: "lipids" }, /view must be one of "genes"/],
    [{ figure: "rows", across: "shared1", up: "shared9" }, /factor must be one of/],
    [{ figure: "rows", across: "shared1", up: "genes1", colour: "sex" }, /no covariate or column "sex"/],
    [{ figure: "rows", across: "shared1", up: "genes1", marked: ["q"] }, /unknown-id/],
  ])("%j is refused", async (figure, message) => {
    expect(await failure(() => plotStudy(study, figure, { document }))).toMatch(message);
  });

  test("of many factors grow down, and a line runs through its ranks in order", () => {
    const factors = range(60).map((index) => ({ ...model.structure.factors[0], index, name: `f${index}` }));
    expect(
      Number(plotStructure({ ...model.structure, factors }, { document }).getAttribute("width")),
    ).toBeLessThanOrEqual(680);
    const results = [18, 0, 6].map((shared) => ({ shared, method: "IMF", mean: shared, sd: 0 }));
    const svg = plotExperiment(
      { results, settings: { factors: "gaussian", observed: 0.1, shared: [18, 0, 6] } },
      { document },
    );
    const xs = svg
      .querySelector('[aria-label="line"] > path')
      .getAttribute("d")
      .match(/(?<=[ML])[\d.]+/g)
      .map(Number);
    expect([xs.length, xs]).toEqual([3, xs.toSorted((a, b) => a - b)]);
  });

  test("tell long labels apart by where they differ", () => {
    const start = "TCGA-breast-cohort-of-2019-";
    const texts = [`${start}A01`, `${start}B07`, `${start}C-and-a-tail-that-goes-on-for-ever`, "short"];
    expect(shortLabels(texts, 120)).toEqual(
      [/A01$/, /B07$/, /9-C-and/, /^short$/].map((own) => expect.stringMatching(own)),
    );
    const random = randomSource("labels");
    for (const _ of range(200)) {
      const drawn = range(6).map(() =>
        range(1 + random.below(5))
          .map(() => random.pick(["aaaaaaaaa", "b", "😀😀"]))
          .join(""),
      );
      const labels = shortLabels(drawn, 70);
      expect([new Set(labels).size, labels.every((label) => label.isWellFormed() && [...label].length <= 14)]).toEqual([
        new Set(drawn).size,
        true,
      ]);
    }
  });
});

describe("pcmf report", () => {
  const { pcmf, write, read } = scratchFolder();
  beforeAll(() => {
    write("study.pcmf", model.save());
    write("patients.csv", recordsCsv(planted.patients));
  });

  test("prints the library's numbers and writes its page", () => {
    const { sets, ...numbers } = study;
    expect(JSON.parse(pcmf("report study.pcmf --covariates patients.csv --json").stdout)).toEqual(numbers);
    expect(pcmf("report study.pcmf --covariates patients.csv -o study.html --title T").stdout).toMatch(
      /kind explains \d\d% of shared1: high in high/,
    );
    expect(read("study.html")).toBe(studyPage(study, { title: "T" }));
  });

  test("finds the ids in any column, takes flags, and reads several files", () => {
    write(
      "sites.csv",
      recordsCsv(
        planted.patients.map(({ patient }, row) => ({ sample_id: `s${row}`, patient, site: row % 3, age: row })),
      ),
    );
    const { associations } = JSON.parse(
      pcmf("report study.pcmf --covariates patients.csv --covariates sites.csv --category sites=site --json").stdout,
    );
    expect(associations.find(({ covariate }) => covariate === "site")).toMatchObject({
      factor: "shared1",
      highest: "2",
    });
    expect(new Set(associations.map(({ covariate }) => covariate))).toEqual(
      new Set(["kind", "age", "batch", "site", "sites: age"]),
    );
  });

  test("gives advice that works, for covariates and names whose ids are whole numbers", () => {
    write("ratings.csv", ratingsCsv(plantRatings()));
    write("films.csv", recordsCsv(range(90).map((id) => ({ id, title: `Film ${id}`, group: `group ${id % 3}` }))));
    pcmf("fit ratings.csv -o shop.pcmf");
    for (const [flag, sign] of [
      ["--covariates", '"covariate": "group"'],
      ["--names", '"name": "Film'],
    ]) {
      const [, advice] = /Try: (.*)/.exec(pcmf(`report shop.pcmf ${flag} films.csv --json`).stderr);
      expect(pcmf(`report shop.pcmf ${flag} films.csv --json ${advice}`).stdout).toContain(sign);
    }
  });

  test.each([
    ["report study.pcmf", /Give -o/],
    ["report study.pcmf --covariates patients.csv -o patients.csv", /one of the input files/],
    ["report study.pcmf --covariates patients.csv --row-set people --json", /could be those of "patient"/],
    ["report study.pcmf --skip 1 --json", /--skip says how to read a file/],
    ["report patients.csv --json", /Cannot open patients.csv/],
  ])("refuses %s", (line, message) => {
    const { status, stderr } = pcmf(line);
    expect([status, stderr]).toEqual([1, expect.stringMatching(message)]);
  });
});
