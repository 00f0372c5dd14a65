import { cells, fit, table } from "pcmf";
import { expect, test } from "vitest";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { largestGap, mean, range, sum } from "../support/reference.mjs";

const STUDY = { rows: 160, columns: [80, 120, 60], observed: 0.5, noise: 1 };
const activeViews = (model) => model.structure.factors.map(({ views }) => views.join("")).sort();

test("planted structure is recovered exactly for 18 of 20 seeds", async () => {
  const factors = ["a", "ab", "abc", "abc", "b", "bc", "c", "c"];
  let exact = 0;
  for (const seed of range(20))
    exact += Number(activeViews(await fit(plant({ ...STUDY, seed, factors }).views)).join() === factors.join());
  expect(exact).toBeGreaterThanOrEqual(18);
});

test("pure noise gives no factors, and two planted factors give two", async () => {
  for (const seed of range(6)) expect(activeViews(await fit(plant({ ...STUDY, seed, factors: [] }).views))).toEqual([]);
  expect(activeViews(await fit(plant({ columns: [30], factors: ["a", "a"] }).views))).toEqual(["a", "a"]);
});

test.each([
  ["400 rows", { rows: 400, columns: [40, 400], observed: 0.3 }],
  ["few rows", { rows: 50, columns: [40, 400], observed: 0.6 }],
])("an unrelated view ten times as wide raises the error by under 1 in 100, with %s", async (_, shape) => {
  for (const seed of range(3)) {
    const { views, gapError } = plant({ ...shape, seed, factors: [..."aaabbbbbb"], noise: 1 });
    expect(gapError(await fit(views)) / gapError(await fit({ a: views.a }))).toBeLessThan(1.01);
  }
});

test("a change of unit changes only that column", async () => {
  const [seen] = plant().seen;
  const scaled = seen.map((row) => row.map((value, j) => (j === 3 && value !== null ? 1000 * value : value)));
  const [before, after] = await Promise.all(
    [seen, scaled].map(async (rows) => (await fit({ a: table(rows) })).fill("a").values),
  );
  expect(
    largestGap(
      before.flat(),
      after.flatMap((row) => row.map((value, j) => (j === 3 ? value / 1000 : value))),
    ),
  ).toBeLessThan(1e-3);
});

test("shares and residual add up to 1, and order and signs do not depend on the seed", async () => {
  const { views } = plant({ rows: 300 });
  const [model, other] = [await fit(views), await fit(views, { seed: 1 })];
  const { views: summaries, factors } = model.structure;
  for (const [t, { residual }] of summaries.entries())
    expect(sum(factors.map(({ explains }) => explains[t])) + residual).toBeCloseTo(1, 9);
  expect(factors.map(({ name }) => name)).toEqual(["shared1", "a1", "b1"]);
  expect(factors[1].leading[0].loading).toBe(
    Math.max(...model.factors("a columns").values.map((row) => Math.abs(row[1]))),
  );
  expect(largestGap(model.factors("rows").values.flat(), other.factors("rows").values.flat())).toBeLessThan(0.1);
});

test("the cap is kept, and reported only when it binds", async () => {
  const { views } = plant();
  const [capped, free] = [await fit(views, { maxFactors: 2 }), await fit(views, { maxFactors: 8 })];
  expect([activeViews(capped).length, capped.report.remarks.join(), free.report.remarks]).toEqual([
    2,
    expect.stringMatching(/cap of 2/),
    [],
  ]);
});

test("intervals cover about their level, and a row that lacks a view is predicted with a wider one", async () => {
  const [absent, present] = [range(100), range(300).map((i) => i + 100)];
  const coverages = [];
  for (const seed of range(8)) {
    const { seen, truth } = plant({ seed, rows: 400, factors: ["ab", "ab", "a"], noise: 0.5 });
    const model = await fit({
      a: table(seen[0].map((row, i) => (i < 100 ? row.map(() => null) : row))),
      b: table(seen[1]),
    });
    const { lower, upper, observed, values } = model.fill("a", { interval: 0.9 });
    const over = (rows, term) =>
      mean(
        rows.flatMap((i) =>
          range(30)
            .filter((j) => !observed[i][j])
            .map((j) => term(i, j)),
        ),
      );
    coverages.push(
      [absent, present].map((rows) =>
        over(rows, (i, j) => Number(lower[i][j] <= truth[0][i][j] && truth[0][i][j] <= upper[i][j])),
      ),
    );
    expect(over(absent, (i, j) => upper[i][j] - lower[i][j])).toBeGreaterThan(
      1.2 * over(present, (i, j) => upper[i][j] - lower[i][j]),
    );
    expect(over(absent, (i, j) => (values[i][j] - truth[0][i][j]) ** 2)).toBeLessThan(
      0.7 * over(absent, (i, j) => truth[0][i][j] ** 2),
    );
    expect(model.estimate("a", 3, 4, { interval: 0.9 })).toMatchObject({
      value: values[3][4],
      lower: expect.closeTo(lower[3][4], 4),
    });
  }
  // A row's errors go together, so with a hundred rows one fit's coverage varies by a few points.
  for (const kind of [0, 1]) expect(Math.abs(mean(coverages.map((own) => own[kind])) - 0.9)).toBeLessThan(0.02);
});

test("categories, lists, codes, 0/1 columns and free text", async () => {
  const random = randomSource(0);
  const hidden = (id, value) => (id % 4 === 0 ? null : value);
  const centres = range(5).map(() => range(12).map(() => 2 * random.normal()));
  const model = await fit({
    measures: table(
      range(200).map((id) => ({ id, ...centres[id % 5].map((centre) => centre + random.normal()) })),
      { row: "id" },
    ),
    notes: table(
      range(200).map((id) => ({
        id,
        title: `Title ${id}`,
        kind: hidden(id, `k${id % 5}`),
        tags: hidden(id, id % 5 < 2 ? "p|q" : "r"),
        first: hidden(id, id % 5 === 0),
      })),
      { row: "id" },
    ),
    codes: table(
      range(200).map((id) => ({ id, code: hidden(id, id % 5) })),
      { row: "id" },
    ),
  });
  const { columns, values } = model.fill("notes");
  expect([columns, model.views[1].unused]).toEqual([["kind", "tags", "first"], ["title"]]);
  const right = range(50)
    .map((n) => 4 * n)
    .map(
      (id) =>
        values[id][0] === `k${id % 5}` &&
        values[id][1] === (id % 5 < 2 ? "p|q" : "r") &&
        model.estimate("codes", id, "code").value === id % 5,
    );
  expect(mean(right.map(Number))).toBeGreaterThan(0.95);
  expect(values.every(([, , first]) => first >= 0 && first <= 1)).toBe(true);
});

test("a lone column of whole numbers stays numeric when its order matters", async () => {
  const { seen, truth } = plant();
  expect(
    (await fit({ a: table(seen[0]), b: table(truth[0].map(([value]) => [Math.round(value)])) })).views[1].categories,
  ).toEqual([]);
});

test("the pattern of ratings is evidence: a visitor who rates one group's items as average is taken to like it", async () => {
  const model = await fit({ ratings: cells(plantRatings({ users: 300 }), RATING_FIELDS) });
  const visitor = model.foldIn("user", { ratings: [1, 4, 7, 10].map((item) => [item, 3]) });
  const [own, other] = [1, 2].map((group) =>
    mean(range(20).map((n) => model.predict("ratings", visitor, 30 + 3 * n + group))),
  );
  expect(own).toBeGreaterThan(other + 0.3);
  expect(
    model
      .fill("ratings")
      .values.flat()
      .every((value) => value >= 1 && value <= 5),
  ).toBe(true);
});
