// Each path that the plan can choose, forced on small data, and the choices themselves.
import { readFileSync } from "node:fs";
import { cells, fit, load, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { generate } from "../../bench/generate.mjs";
import { fitAlong } from "../../src/fit/fit.ts";
import { linkedShop } from "../support/linked-shop.mjs";
import { failure, plant, plantGraph, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { largestGap, mean, range } from "../support/reference.mjs";

describe.each(["small", "medium", "large"])("the %s path", (path) => {
  test("finds planted structure in tables, and fills them nearly down to the noise with intervals that cover", async () => {
    const { views, truth, gapError } = plant({ rows: 400, columns: [60, 40], observed: 0.5, noise: 0.5 });
    const model = await fitAlong({ path }, views, {});
    expect(model.report.plan).toEqual({ path, start: "cold", backend: "memory", maxFactors: 96 });
    const owners = model.structure.factors.map(({ explains }) =>
      ["a", "b"].filter((_, view) => explains[view] > 0.01).join(""),
    );
    expect(owners.sort()).toEqual(["a", "ab", "b"]);
    expect(gapError(model)).toBeLessThan(1.08 * 0.5);
    const { lower, upper, observed } = model.fill("a", { interval: 0.9 });
    const hits = truth[0].flatMap((row, i) =>
      row.flatMap((value, j) => (observed[i][j] ? [] : [Number(lower[i][j] <= value && value <= upper[i][j])])),
    );
    expect(Math.abs(mean(hits) - 0.9)).toBeLessThan(0.02);
  });

  test("predicts planted ratings with intervals that cover, and gives a training row back", async () => {
    const { views, errorOf, coverageOf, lines } = plantGraph({ a: [0, 1, [1, 0.8, 0.6]] }, { observed: 0.25 });
    const model = await fitAlong({ path }, views, {});
    expect(errorOf(model, "a")).toBeLessThan(1.1 * 0.7);
    expect(Math.abs(coverageOf(model, "a") - 0.9)).toBeLessThan(0.02);
    expect(largestGap(model.foldIn("set 0", { a: lines("a", 3) }).factors, model.factorsOf("set 0", 3))).toBeLessThan(
      1e-3,
    );
  });

  test("finds nothing in noise", async () => {
    expect((await fitAlong({ path }, plant({ rows: 400, factors: [] }).views, {})).structure.factors).toEqual([]);
  });

  test.each([1, 12, 100])("keeps to %i sweeps, and reports each", async (maxSweeps) => {
    const sweeps = [];
    const { report } = await fitAlong({ path }, plant().views, {
      maxSweeps,
      onProgress: ({ sweep }) => sweeps.push(sweep),
    });
    expect([sweeps, report.sweeps <= maxSweeps]).toEqual([range(report.sweeps).map((n) => n + 1), true]);
  });
});

test("the path follows the size, and the solver of fixed ranks is shown", async () => {
  const planOf = async (count, options) =>
    (await fit({ a: cells(generate([3000, 1500, count]).train) }, { maxSweeps: 1, ...options })).report.plan;
  const plans = await Promise.all([90_000, 110_000, 310_000].map((count) => planOf(count)));
  expect(plans.map(({ path }) => path)).toEqual(["small", "medium", "large"]);
  expect(await planOf(310_000, { ranks: { private: 16 } })).toEqual({
    path: "fixed",
    start: "cold",
    backend: "memory",
    solver: "gradient",
  });
});

test("a small fit reports its trial run, from the first sweep on", async () => {
  const stop = new AbortController();
  const factors = [];
  await fit(plant().views, { onProgress: (event) => factors.push(event.factors) });
  // The trial run and the model's own each begin without factors.
  expect(factors.filter((count, n) => count === 0 && factors[n - 1] !== 0)).toHaveLength(2);
  await expect(fit(plant().views, { signal: stop.signal, onProgress: () => stop.abort("first") })).rejects.toBe(
    "first",
  );
});

describe("the cap on factors", () => {
  test("follows a table's width, so that 2,300,000 × 2 is fitted", async () => {
    const random = randomSource("tall");
    const values = new Float32Array(4_600_000);
    for (let at = 2; at < values.length; at += 2) {
      values[at] = random.normal();
      values[at + 1] = 2 * values[at] + 0.1 * random.normal();
    }
    values.set([1, Number.NaN]);
    const model = await fit({ a: table({ values, shape: [2_300_000, 2] }) }, { memoryLimit: 2 ** 30 });
    expect(model.report).toMatchObject({ plan: { path: "large", maxFactors: 2 }, remarks: [] });
    expect(model.predict("a", 0, 1)).toBeCloseTo(2, 0);
  });

  test("yields to the memory unless it was given, and says so if it binds", async () => {
    const views = { a: cells({ ...generate([20_000, 2000, 320_000]).train, values: undefined }) };
    const memoryLimit = 30 * 2 ** 20;
    const { plan, remarks } = (await fit(views, { memoryLimit })).report;
    expect([plan.maxFactors < 96, remarks[0]]).toEqual([
      true,
      expect.stringContaining(`room for only ${plan.maxFactors} factors`),
    ]);
    expect(await failure(() => fit(views, { memoryLimit, maxFactors: 96 }))).toMatch(/^limit: This fit needs about/);
  });
});

describe.each([{}, { ranks: { private: 3 }, lambda: 2 }])("a warm start with %j", (options) => {
  const old = plantRatings();
  const viewsOf = (list) => ({
    ratings: cells(list, RATING_FIELDS),
    items: table(
      range(180).map((item) => ({ item, size: item % 7 })),
      { row: "item" },
    ),
  });

  test.each([0, 1])("gives the cold fit where new users rate new items and %i old ones", async (bridges) => {
    const start = await fit(viewsOf(old), options);
    const island = plantRatings({ seed: 1 }).map((own) => ({ ...own, user: `new ${own.user}`, item: 90 + own.item }));
    const links = range(150 * bridges).map((user) => ({ user: `new u${user}`, item: user % 90, rating: 3 }));
    const views = viewsOf([...old, ...island, ...links]);
    const [warm, cold] = [await fit(views, { start }), await fit(views, options)];
    expect(warm.fill("ratings")).toEqual(cold.fill("ratings"));
    expect(warm.report).toMatchObject({
      plan: { start: "cold" },
      remarks: expect.arrayContaining([expect.stringMatching(/"ratings" has a block of new/)]),
    });
  });

  test("stays warm for new users of old items, and for a few new pairs", async () => {
    const start = await fit(viewsOf(old), options);
    const users = plantRatings({ seed: 1, items: 96 }).map((own) => ({ ...own, user: `new ${own.user}` }));
    const pairs = range(5).map((n) => ({ user: `lone ${n}`, item: 170 + n, rating: 4 }));
    expect((await fit(viewsOf([...old, ...users, ...pairs]), { start })).report).toMatchObject({
      plan: { start: "warm" },
      remarks: expect.not.arrayContaining([expect.stringMatching(/earlier model|converged/)]),
    });
  });
});

test("a start with more factors than the cap, or with copies of a set, gives way to a cold fit", async () => {
  const { views } = plant();
  const capped = await fit(views, { start: await fit(views), maxFactors: 2 });
  expect([capped.structure.factors.length, capped.report.remarks[0]]).toEqual([
    2,
    expect.stringMatching(/more than 2 factors/),
  ]);
  const start = load(readFileSync("test/fixtures/format-1/automatic-linked.pcmf"));
  expect((await fit(linkedShop().linked, { start })).report.remarks.join()).toMatch(/its own copy of a set/);
});

test("a model of format 1 is a warm start", async () => {
  const start = load(readFileSync("test/fixtures/format-1/automatic.pcmf"));
  const warm = await fit(linkedShop().views, { start });
  expect([warm.report.plan.start, warm.report.sweeps < 10]).toEqual(["warm", true]);
  expect(warm.predict("ratings", "u1", 2)).toBeCloseTo(start.predict("ratings", "u1", 2), 1);
});
