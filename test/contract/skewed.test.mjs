// Counts and skewed amounts, and the options that say which figure is wanted of a prediction.
import { fit, load, table } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { dot, mean, range, sum } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();
const typesOf = (model, view) => Object.fromEntries(model.types(view).map(({ column, type }) => [column, type]));

/** A film's gross is log-normal about its budget's, whose own middle is `typical`. Every fourth is hidden. */
function plantFilms(count) {
  const random = randomSource("films");
  return range(count).map((id) => {
    const size = random.normal();
    const typical = 1e6 * Math.exp(1.2 * size);
    const gross = typical * Math.exp(0.7 * random.normal());
    const row = { id, size, screens: Math.round(50 + 10 * size + random.normal()), gross: id % 4 ? gross : null };
    return { row, typical, gross };
  });
}

describe("a column of skewed amounts", () => {
  const films = plantFilms(1600);
  const [rows, hidden] = [films.map(({ row }) => row), films.filter(({ row }) => row.gross === null)];
  const views = { films: table(rows, { row: "id" }) };
  let model;
  beforeAll(async () => {
    model = load((await fit(views)).save());
  });
  const estimates = (options) => hidden.map(({ row }) => model.estimate("films", row.id, "gross", options));

  test("is recognised, and gets its median on request and its mean otherwise", () => {
    expect(typesOf(model, "films")).toEqual({ size: "number", screens: "number", gross: "positive" });
    const overTypical = (options) => mean(estimates(options).map(({ value }, n) => value / hidden[n].typical));
    expect(overTypical({ typical: true })).toBeCloseTo(1, 1);
    expect(overTypical({}) / Math.exp(0.7 ** 2 / 2)).toBeCloseTo(1, 1);
  });

  test("has positive, lopsided intervals that cover", () => {
    const found = estimates({ interval: 0.9, typical: true });
    expect(found.every(({ lower, value, upper }) => lower > 0 && upper - value > 2 * (value - lower))).toBe(true);
    const covered = found.map(({ lower, upper }, n) => Number(lower <= hidden[n].gross && hidden[n].gross <= upper));
    expect(Math.abs(mean(covered) - 0.9)).toBeLessThan(0.04);
  });

  test.each([{}, { typical: true }])("gives the same through every query, with %j", (options) => {
    const { value, upper } = model.estimate("films", 8, "gross", { ...options, interval: 0.9 });
    const filled = model.fill("films", { ...options, interval: 0.9 });
    const [row, column] = [filled.rows.indexOf(8), filled.columns.indexOf("gross")];
    const { size, screens } = rows[8];
    const others = [
      filled.values[row][column],
      model.estimate("films", model.foldIn("id", { films: { size, screens } }), "gross", options).value,
      ...(options.typical
        ? [
            model.recommend("films", 8)[0],
            model.recommend("films", "gross", { set: "films columns", allow: [8] })[0],
          ].map(({ score }) => score)
        : [model.predict("films", 8, "gross")]),
    ];
    for (const other of others) expect(other / value).toBeCloseTo(1, 3);
    expect(filled.upper[row][column] / upper).toBeCloseTo(1, 3);
    expect(filled.values[row + 1][column]).toBe(rows[9].gross);
  });

  test("keeps its type in a warm start, and is a plain number when declared so or with fixed ranks", async () => {
    const fewer = { films: table(rows.slice(0, 60), { row: "id" }) };
    const declared = { films: table(rows, { row: "id", types: { gross: "number" } }) };
    const models = [
      await fit(fewer, { start: model }),
      await fit(fewer),
      await fit(declared),
      await fit(views, { ranks: { private: 1 } }),
    ];
    expect(models.map((own) => typesOf(own, "films").gross)).toEqual(["positive", "number", "number", "number"]);
  });
});

test("a warm start that declares another scale than the earlier model's still fills well", async () => {
  const films = plantFilms(400);
  const viewsAs = (gross) => ({
    films: table(
      films.map(({ row }) => row),
      { row: "id", types: { gross } },
    ),
  });
  const model = await fit(viewsAs("positive"), { start: await fit(viewsAs("number")) });
  const ratios = films
    .filter(({ row }) => row.gross === null)
    .map(({ row, typical }) => model.estimate("films", row.id, "gross", { typical: true }).value / typical);
  expect(mean(ratios.map((ratio) => Math.abs(Math.log(ratio))))).toBeLessThan(0.15);
});

test("a table of counts is fitted on a log scale, and one of whole measurements is not", async () => {
  const random = randomSource("counts");
  const [scores, loadings] = [150, 30].map((count) => range(count).map(() => range(2).map(random.normal)));
  const logs = scores.map((u) => loadings.map((v) => 3 + 0.7 * dot(u, v) + 0.3 * random.normal()));
  const counts = logs.map((row) => row.map((value) => Math.round(Math.exp(value))));
  const given = (rows) => rows.map((row, i) => row.map((value, j) => ((i + j) % 5 ? value : null)));
  const errorOf = (model) => {
    const { values } = model.fill("t", { typical: true });
    return Math.sqrt(
      sum(counts.flatMap((row, i) => row.map((count, j) => Math.log((1 + count) / (1 + values[i][j])) ** 2))) / 900,
    );
  };
  const [model, straight] = [
    await fit({ t: table(given(counts)) }),
    await fit({ t: table(given(counts), { types: { "*": "number" } }) }),
  ];
  expect([new Set(Object.values(typesOf(model, "t"))), model.structure.factors.length]).toEqual([
    new Set(["count"]),
    2,
  ]);
  expect(errorOf(model)).toBeLessThan(0.35);
  expect(errorOf(straight)).toBeGreaterThan(0.5);
  const lengths = logs.map((row) => row.map((value) => Math.round(100 + 10 * value)));
  expect(new Set(Object.values(typesOf(await fit({ t: table(given(lengths)) }), "t")))).toEqual(new Set(["number"]));
});

test.each([
  [{ types: { x: "money" } }, {}, /^bad-option: The type of view "t", column "x" must be one of/],
  [{ types: { z: "count" } }, {}, /^bad-option: View "t" has no column "z"/],
  [{ types: { x: "count" } }, {}, /^bad-input: .*row "b", column "x": .* cannot hold 2.5\. .* the type positive/],
  [{ types: { y: "positive" } }, {}, /^bad-input: .*row "a", column "y": .* cannot hold -1\. .* the type number/],
  [{ types: { x: "positive" } }, { ranks: { private: 1 } }, /^bad-option: .*column "x": only an automatic fit/],
  [{ types: { x: "positive" }, kind: "matrix" }, {}, /^bad-option: View "t" is of kind matrix/],
])("the types %j with the options %j are refused", async (options, settings, message) => {
  const rows = [
    { id: "a", x: 1, y: -1 },
    { id: "b", x: 2.5, y: 3 },
  ];
  expect(await failure(() => fit({ t: table(rows, { row: "id", ...options }) }, settings))).toMatch(message);
});

test("the command line takes types, and rounds only the columns that are whole", () => {
  const rows = plantFilms(60).map(({ row: { id, size, screens }, gross }) => [
    `f${id}`,
    id === 1 ? null : size,
    id === 2 ? null : screens,
    id === 3 ? null : gross,
  ]);
  write("films.csv", toCsv([["id", "size", "screens", "gross"], ...rows]));
  write("notes.csv", toCsv([["id", "stars"], ...rows.map(([id], n) => [id, n % 3])]));
  const filledWith = (flags) => {
    const { stdout } = pcmf(
      `fill films.csv notes.csv -o out --type gross=positive --type notes=stars=category ${flags}`,
    );
    expect(stdout).toContain('positive (log scale): "gross"');
    const lines = read("out/films.csv").split("\n");
    return [1, 2, 3].map((n) => Number(lines[n + 1].split(",")[n]));
  };
  const [rounded, typical] = ["--round", "--typical"].map(filledWith);
  expect([rounded[0], rounded[1]]).toEqual([typical[0], Math.round(typical[1])]);
  expect([typical[0], typical[1]].map(Number.isInteger)).toEqual([false, false]);
  expect(typical[2]).toBeLessThan(0.9 * rounded[2]);
  expect(pcmf("fill films.csv -o out --type gross").stderr).toMatch(/--type must be COLUMN=TYPE/);
  expect(pcmf("fill films.csv notes.csv -o out --type gros=count").stderr).toMatch(/there is no column "gros"/);
  expect(pcmf("fill films.csv -o out --type id=count").stderr).toMatch(/"id" is given a type, but holds the ids/);
  expect(pcmf("fit notes.csv -o m.pcmf --long notes --type stars=count").stderr).toMatch(/columns have no types/);
});

test("amounts that are far from log-normal, and that nothing predicts, are filled with their mean", async () => {
  const random = randomSource("squares");
  const rows = range(1000).map((row) => [row % 4 ? random.normal() ** 2 : null, random.normal()]);
  const model = await fit({ t: table(rows) });
  const given = rows.flatMap(([amount]) => amount ?? []);
  expect(model.types("t")[0].type).toBe("positive");
  expect(model.predict("t", 0, 0)).toBeCloseTo(mean(given), 1);
  const { lower, upper } = model.estimate("t", 0, 0, { interval: 0.5 });
  expect(mean(given.map((amount) => Number(amount >= lower && amount <= upper)))).toBeCloseTo(0.5, 1);
});

test("in a table of counts, each row's size is kept apart from the leading factor, also in a warm start", async () => {
  const random = randomSource("sizes");
  const [rows, columns] = [200, 40].map((count) => range(count).map(() => range(2).map(random.normal)));
  const counts = rows.map(([size, score]) =>
    columns.map(([level, loading]) =>
      Math.round(Math.exp(4 + size + level + 0.4 * score * loading + 0.2 * random.normal())),
    ),
  );
  const first = await fit({ t: table(counts) });
  for (const model of [first, await fit({ t: table(counts) }, { start: first })]) {
    const leading = model.factors("rows").values.map(([own]) => own);
    const cosineWith = (k) =>
      Math.abs(
        dot(
          leading,
          rows.map((own) => own[k]),
        ),
      ) /
      Math.hypot(...leading) /
      Math.hypot(...rows.map((own) => own[k]));
    expect(cosineWith(0)).toBeLessThan(0.2);
    expect(cosineWith(1)).toBeGreaterThan(0.95);
  }
  const deeper = first.foldIn("rows", { t: { ...counts[0].map((count, column) => (column ? 3 * count : null)) } });
  expect(first.predict("t", deeper, 0) / first.predict("t", 0, 0)).toSatisfy((ratio) => ratio > 2.3 && ratio < 3.8);
});
