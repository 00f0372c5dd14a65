// Types, levels and bounds are decided once, and everything that reads data for a model uses them.
import { describe, expect, test } from "vitest";
import { summarise } from "../../src/data/summary.ts";
import { readFiles } from "../../src/files/index.ts";
import { cells, evaluate, fit, load, table } from "../../src/index.ts";
import { toCsv } from "../support/command.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const random = randomSource("schema");
const centres = range(5).map(() => range(12).map(() => 3 * random.normal()));
const measures = range(200).map((id) => ({ id, ...centres[id % 5].map((centre) => centre + random.normal()) }));
const asFile = (path, records) => ({ path, content: toCsv([Object.keys(records[0]), ...records.map(Object.values)]) });
const SOURCES = {
  records: async (records) => table(records, { row: "id" }),
  "a file": async (records) => (await readFiles([asFile("labels.csv", records)])).views.labels,
};

describe.each([
  ["words", (id) => `kind ${id % 5}`],
  ["class codes", (id) => id % 5],
])("a category of %s", async (_, levelOf) => {
  const labels = range(200).map((id) => ({ id, label: levelOf(id) }));
  const views = { measures: table(measures, { row: "id" }), labels: table(labels.slice(6), { row: "id" }) };
  const model = load((await fit(views)).save());

  test.each(Object.keys(SOURCES))("is scored as one on six test rows from %s", async (source) => {
    const wrong = { id: 5, label: levelOf(1) };
    const [result] = evaluate(model, { labels: await SOURCES[source]([...labels.slice(0, 5), wrong]) });
    expect([result.cells, result.model.accuracy]).toEqual([30, 5 / 6]);
  });

  test.each(Object.keys(SOURCES))("stays one in a warm start on six rows from %s", async (source) => {
    const warm = await fit({ ...views, labels: await SOURCES[source](labels.slice(0, 6)) }, { start: model });
    expect(warm.views[1].categories.map(({ levels }) => levels.map(String))).toEqual([
      range(5).map(levelOf).map(String),
    ]);
  });

  test("counts a level that it never met as a wrong guess, and takes it in at a warm start", async () => {
    const novel = table([labels[0], { id: 1, label: 99 }], { row: "id" });
    expect(evaluate(model, { labels: novel })[0].model.accuracy).toBe(0.5);
    expect((await fit({ ...views, labels: novel }, { start: model })).views[1].categories[0].levels).toContain(99);
  });

  test("is not scored as numbers", async () => {
    const numbers = table([{ id: 0, label: 1 }], { row: "id", numbers: ["label"] });
    expect(await failure(() => evaluate(model, { labels: numbers }))).toMatch(
      /"label" has type number in the new data and category/,
    );
  });
});

test("a column of numbers may turn into words at a warm start, but not in a test", async () => {
  const viewsOf = (sizeOf) => ({
    a: table(
      measures.map((row) => ({ ...row, size: sizeOf(row.id) })),
      { row: "id" },
    ),
  });
  const [start, words] = [await fit(viewsOf((id) => id % 2)), viewsOf((id) => (id % 2 ? "large" : "small"))];
  expect((await fit(words, { start })).estimate("a", 3, "size").value).toEqual(expect.any(String));
  expect(await failure(() => evaluate(start, words))).toMatch(/"small" is not a number. The model has numbers/);
});

describe("bounds", () => {
  const boundsOf = (values) => {
    const { low, high } = summarise({ values: Float64Array.from(values) });
    return [low, high];
  };
  const normals = (count) => range(count).map(random.normal);

  test("are not read from ties that rounding gives", () => {
    for (const count of [30, 300, 30_000])
      for (const deviation of [2, 10])
        expect(boundsOf(normals(count).map((z) => Math.round(deviation * z)))).toEqual([-Infinity, Infinity]);
  });

  test("are read where values pile up, or where a scale ends", () => {
    expect(boundsOf(normals(300).map((z) => Math.min(z, 1.2)))).toEqual([-Infinity, 1.2]);
    expect(boundsOf(range(1000).map(() => random.below(21) - 10))).toEqual([-10, 10]);
    expect(boundsOf(range(20).map((n) => 1 + (n % 5)))).toEqual([1, 5]);
  });

  test("let a new row go beyond three rows that tie at the maximum", async () => {
    const rows = [...range(37).map((n) => 10 + 0.95 * n), 46, 46, 46].map((y) => [
      2 * y + 0.3 * random.normal(),
      y / 3 + 0.1 * random.normal(),
      y,
    ]);
    const model = await fit({ a: table(rows) });
    const { value, lower, upper } = model.estimate(
      "a",
      model.foldIn("rows", {
        a: [
          [0, 110],
          [1, 55 / 3],
        ],
      }),
      2,
      { interval: 0.9 },
    );
    expect([Math.round(value), lower > 50, upper > 55]).toEqual([55, true, true]);
  });
});

test("a cell of a column that was empty in training is reported as left out", async () => {
  const model = await fit({ a: table(range(20).map((n) => [n, null])) });
  expect(
    model.foldIn("rows", {
      a: [
        [0, 3],
        [1, 4],
      ],
    }).ignored,
  ).toEqual([{ view: "a", id: 1 }]);
});

test("BigInt ids are ordinary ids, wherever an id goes", async () => {
  const huge = 2n ** 62n + 1n;
  const [rows, columns] = [BigInt64Array.of(1n, 1n, huge, huge, huge + 1n), BigInt64Array.of(7n, 8n, 7n, 9n, 8n)];
  const items = [7n, 8n, 9n].map((id) => ({ id, size: id }));
  const viewsOf = (convert) => ({
    clicks: cells({ rows: Array.from(rows, convert), columns }, { rowSet: "user", columnSet: "id" }),
    items: table(items, { row: "id" }),
  });
  const model = load((await fit(viewsOf((id) => id))).save());
  expect([model.ids("user"), model.ids("id")]).toEqual([
    [1, String(huge), String(huge + 1n)],
    [7, 8, 9],
  ]);
  expect(model.predict("clicks", huge, 8n)).toBe((await fit(viewsOf(String))).predict("clicks", String(huge), 8));
  expect([model.has("user", huge), model.has("user", huge + 2n)]).toEqual([true, false]);
  expect(model.recommend("clicks", 1n, { includeSeen: true, allow: [7n, 9n], deny: [7n] })).toMatchObject([{ id: 9 }]);
  expect(model.foldIn("user", { clicks: [7n, [8n, 2], 10n] }).ignored).toEqual([{ view: "clicks", id: 10 }]);
  const positions = cells({ rows: BigInt64Array.of(0n, 1n), columns: [0, 0] }, { rowIds: [huge, 5n] });
  expect((await fit({ a: positions })).ids("rows")).toEqual([5, String(huge)]);
});
