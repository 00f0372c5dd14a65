import { cells, compare, evaluate, fit, folds, search, split, table } from "pcmf";
import { expect, test } from "vitest";
import { failure, plant, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { mean, range } from "../support/reference.mjs";

const ratings = plantRatings().map((own, time) => ({ ...own, time }));
const views = { ratings: cells(ratings, { ...RATING_FIELDS, time: "time" }) };
const OFFSETS = { ranks: {}, lambda: 1 };

async function cellsIn(part) {
  const { rows, columns, observed } = (await fit(part, OFFSETS)).fill(Object.keys(part)[0]);
  return rows.flatMap((row, i) => columns.filter((_, j) => observed[i][j]).map((column) => `${row} ${column}`));
}

const names = (list) => list.map(({ user, item }) => `${user} ${item}`).sort();

test("splits by cell, row and time part the cells as they say", async () => {
  const { train, test: held } = split(views, { seed: 1 });
  expect([...(await cellsIn(train)), ...(await cellsIn(held))].sort()).toEqual(names(ratings));
  expect(await cellsIn(held)).toHaveLength(Math.round(0.2 * ratings.length));
  expect(await cellsIn(split(views, { seed: 1 }).test)).toEqual(await cellsIn(held));
  expect(await cellsIn(split(views, { seed: 2 }).test)).not.toEqual(await cellsIn(held));
  const byRow = await cellsIn(split(views, { by: "row" }).test);
  const users = new Set(byRow.map((cell) => cell.split(" ")[0]));
  expect([users.size, byRow.sort()]).toEqual([30, names(ratings.filter(({ user }) => users.has(user)))]);
  expect((await cellsIn(split(views, { by: "time" }).test)).sort()).toEqual(
    names(ratings.slice(-Math.round(0.2 * ratings.length))),
  );
  expect((await Promise.all(folds(views, 4).map((fold) => cellsIn(fold.test)))).flat().sort()).toEqual(names(ratings));
  expect(await failure(() => split(plant().views, { by: "time" }))).toMatch(/no times/);
});

test("repeats are merged before a split", async () => {
  const { train, test: held } = split({
    ratings: cells([...ratings, ...ratings], { ...RATING_FIELDS, duplicates: "mean" }),
  });
  expect((await cellsIn(train)).length + (await cellsIn(held)).length).toBe(ratings.length);
});

test("errors match a count by hand, unseen ids included", async () => {
  const [known, held] = [ratings.slice(0, -100), ratings.slice(-100)];
  const model = await fit({ ratings: cells(known, RATING_FIELDS) });
  const [{ model: own, baseline }] = evaluate(model, { ratings: cells(held, RATING_FIELDS) });
  const errors = held.map(({ user, item, rating }) => model.predict("ratings", user, item) - rating);
  expect(own).toMatchObject({
    rmse: expect.closeTo(Math.sqrt(mean(errors.map((error) => error ** 2))), 9),
    mae: expect.closeTo(mean(errors.map(Math.abs)), 9),
  });
  expect(baseline.mae).toBeCloseTo(
    mean(held.map(({ rating }) => Math.abs(rating - mean(known.map((cell) => cell.rating))))),
    9,
  );
});

test("a table's errors are in standard deviations of all its column's cells", async () => {
  const model = await fit({ a: table([[1], [1], [1], [null]]) }, OFFSETS);
  const [{ baseline }] = evaluate(model, { a: table([[null], [null], [null], [5]]) });
  expect(baseline.rmse).toBeCloseTo(4 / Math.sqrt(3), 9);
});

test("ranking scores match a count by hand", async () => {
  const model = await fit({ clicks: cells(ratings, { row: "user", column: "item" }) });
  const top = model.recommend("clicks", "u1").map(({ id }) => id);
  const [{ model: own }] = evaluate(
    model,
    { clicks: cells({ rows: ["u1", "u1", "u1", "nobody"], columns: [top[0], top[2], "new", 1] }) },
    { count: 4 },
  );
  const expected = { precision: 2 / 4, recall: 2 / 3, ndcg: 1.5 / (1.5 + 1 / Math.log2(3)), map: (1 + 2 / 3) / 3 };
  for (const [key, value] of Object.entries(expected)) expect(own[key]).toBeCloseTo(value, 9);
});

test("a category is held out whole, and scored by accuracy", async () => {
  const rows = range(90).map((id) => ({
    id,
    kind: `k${id % 3}`,
    x: (id % 3) + id / 900,
    y: (id % 3 === 1) + id / 900,
  }));
  const { train, test: held } = split({ a: table(rows, { row: "id" }) }, { fraction: 0.1 });
  const [{ model, baseline }] = evaluate(await fit(train), held);
  expect([model.accuracy > 0.8, baseline.accuracy < 0.6]).toEqual([true, true]);
});

test("a search finds the planted ranks", async () => {
  const trials = await search(plant().views, { shared: [0, 1], private: [0, 1], lambda: [0.5, 100], folds: 2 });
  expect([trials.length, trials[0]]).toMatchObject([8, { ranks: { shared: 1, private: 1 }, lambda: 0.5 }]);
});

test("compare says that sharing helps related views, and not unrelated ones", async () => {
  const shape = { rows: 200, columns: [10, 40], observed: 0.5, noise: 0.7 };
  const [related] = await compare(plant({ ...shape, factors: ["ab", "ab", "ab", "b"] }).views, { folds: 2 });
  expect(related).toMatchObject({ view: "a", verdict: "helps", summary: expect.stringMatching(/^Sharing helps a/) });
  expect(related.partlyVersusSeparate.upper).toBeLessThan(0);
  const unrelated = await compare(plant({ ...shape, factors: [..."aaabbb"] }).views, { folds: 3 });
  expect(unrelated.map(({ verdict }) => verdict)).toEqual(["unclear", "unclear"]);
  expect(unrelated.some(({ negativeTransfer, summary }) => negativeTransfer && /negative transfer/.test(summary))).toBe(
    true,
  );
});

test("compare depends on neither the order nor the names of the views", async () => {
  const { a, b } = plant({ rows: 60, columns: [8, 12], observed: 0.8, noise: 1 }).views;
  const [given, swapped] = [await compare({ a, b }, { folds: 3 }), await compare({ y: b, x: a }, { folds: 3 })];
  const figures = ({ separate, fullyShared, partlyVersusSeparate, verdict }) => [
    separate,
    fullyShared,
    partlyVersusSeparate,
    verdict,
  ];
  expect(swapped.reverse().map(figures)).toEqual(given.map(figures));
});

test("compare folds a study of few rows, however many cells it has", async () => {
  const totals = new Set();
  const { views: wide } = plant({ rows: 40, columns: [10, 600], observed: 1 });
  await compare(wide, { views: ["a"], by: "row", onProgress: (_, total) => totals.add(total) });
  expect([...totals]).toEqual([5 * 3]);
});

test("two halves of one matrix of ratings show no negative transfer", async () => {
  const all = plantRatings({ users: 300 });
  const [a, b] = [0, 1].map((half) =>
    cells(
      all.filter((_, n) => n % 2 === half),
      RATING_FIELDS,
    ),
  );
  for (const { negativeTransfer, fullyVersusSeparate } of await compare({ a, b }, { fraction: 0.2 }))
    expect([negativeTransfer, fullyVersusSeparate.value < 0]).toEqual([false, true]);
});
