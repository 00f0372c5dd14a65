import { cells, fit, load, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { failure, plant, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { dot, largestGap, mean, range, sum } from "../support/reference.mjs";

const ratings = plantRatings();
const items = range(93).map((item) => ({ item, group: `g${item % 3}`, size: (item % 7) + 0.5 }));
const viewsOf = (kind, list = ratings) => ({
  ratings: cells(list, { ...RATING_FIELDS, kind }),
  items: table(items, { row: "item" }),
});
const FIXED = { ranks: { shared: 3, private: 1 }, lambda: 3 };
const cellsOf = (key, id, across) => ratings.filter((own) => own[key] === id).map((own) => [own[across], own.rating]);

describe.each([
  ["fixed ratings", "matrix", { ...FIXED, tolerance: 1e-7 }],
  ["fixed ratings by gradient", "matrix", { ...FIXED, solver: "gradient", tolerance: 1e-7 }],
  [
    "fixed ratings by gradient at rank 48",
    "matrix",
    { ranks: { shared: 48 }, lambda: 3, solver: "gradient", tolerance: 1e-7 },
  ],
  ["fixed clicks", "implicit", { ...FIXED, tolerance: 1e-7 }],
  ["automatic ratings", "matrix", {}],
  ["automatic clicks", "implicit", {}],
])("a loaded model of %s", async (_, kind, options) => {
  const trained = await fit(viewsOf(kind), options);
  const model = load(trained.save());

  test("is the model that was saved", () => {
    expect(Buffer.compare(model.save(), trained.save())).toBe(0);
    expect([model.settings, model.ids("item"), model.fill("ratings")]).toEqual([
      trained.settings,
      trained.ids("item"),
      trained.fill("ratings"),
    ]);
  });

  test("gives back a training row's factors when it is folded in, and a column's nearly", () => {
    for (const user of model.ids("user"))
      expect(
        largestGap(
          model.foldIn("user", { ratings: cellsOf("user", user, "item") }).factors,
          model.factorsOf("user", user),
        ),
      ).toBeLessThan(1e-3);
    const { item, ...attributes } = items[5];
    const again = model.foldIn("item", { ratings: cellsOf("item", item, "user"), items: attributes });
    expect(largestGap(again.factors, model.factorsOf("item", item))).toBeLessThan(options.ranks ? 0.01 : 0.1);
  });

  test("recommends a visitor their group, and says which cell led there", () => {
    const visitor = model.foldIn("user", { ratings: { 1: 5, 4: 5, 7: 4, nothing: 5 } });
    const top = model.recommend("ratings", visitor, { count: 5 });
    expect([top.map(({ id }) => id % 3), visitor.ignored]).toEqual([
      [1, 1, 1, 1, 1],
      [{ view: "ratings", id: "nothing" }],
    ]);
    expect(
      model
        .explain("ratings", visitor, top[0].id)
        .map(({ id }) => id)
        .sort(),
    ).toEqual([1, 4, 7]);
  });

  test("places a new item from its attributes alone", () => {
    const item = model.foldIn("item", { items: { group: "g2" } });
    expect(
      mean(model.recommend("ratings", item, { count: 20 }).map(({ id }) => Number(id.slice(1) % 3 === 2))),
    ).toBeGreaterThan(0.8);
  });

  test("ranks exactly the unseen, allowed and undenied items", () => {
    const seen = cellsOf("user", "u3", "item").map(([item]) => item);
    const all = model.recommend("ratings", "u3", { count: 1000, raw: true });
    expect(all.map(({ id }) => id).sort((a, b) => a - b)).toEqual(range(93).filter((item) => !seen.includes(item)));
    expect(all.map(({ score }) => score)).toEqual(all.map(({ score }) => score).sort((a, b) => b - a));
    expect(all[30].score).toBeCloseTo(model.predict("ratings", "u3", all[30].id), 4);
    expect(model.recommend("ratings", "u3", { count: 7, raw: true })).toEqual(all.slice(0, 7));
    const allow = new Set([all[9].id, String(all[2].id), all[4].id, seen[0], "nothing"]);
    expect(model.recommend("ratings", "u3", { allow, deny: [all[4].id], raw: true })).toEqual([all[2], all[9]]);
    expect(model.recommend("ratings", 5, { set: "item", count: 999, includeSeen: true })).toHaveLength(150);
    expect(model.recommend("ratings", "nobody")).toHaveLength(10);
  });

  test("finds similar items by true cosines", () => {
    const cosine = (a, b) => dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b)) || 0;
    const list = model.similar("item", 4, { count: 200 });
    expect(list).toHaveLength(92);
    expect(
      largestGap(
        list.map(({ score }) => score),
        list.map(({ id }) => cosine(model.factorsOf("item", 4), model.factorsOf("item", id))),
      ),
    ).toBeLessThan(1e-5);
  });

  test("is a warm start for data with users added and removed", async () => {
    const changed = ratings.map((own) => (own.user === "u0" ? { ...own, user: "a0" } : own));
    const warm = await fit(viewsOf(kind, changed), { start: model });
    expect([warm.has("user", "a0"), warm.has("user", "u0")]).toEqual([true, false]);
    expect(warm.report.sweeps).toBeLessThan(model.report.sweeps / 2);
    expect(
      largestGap(
        range(90).map((item) => warm.predict("ratings", "a0", item)),
        range(90).map((item) => model.predict("ratings", "u0", item)),
      ),
    ).toBeLessThan(0.15);
  });
});

test("an unseen id gets the mean plus the known offset, and is flagged", async () => {
  const model = await fit({ ratings: cells(ratings, RATING_FIELDS) }, { ranks: {}, lambda: 1 });
  const at = (user, item) => model.predict("ratings", user, item);
  expect(model.estimate("ratings", "nobody", "nothing")).toEqual({
    value: expect.closeTo(mean(ratings.map(({ rating }) => rating)), 9),
    unseenRow: true,
    unseenColumn: true,
  });
  expect(at("u1", "nothing") + at("nobody", 2) - at("nobody", "nothing")).toBeCloseTo(at("u1", 2), 5);
  expect(model.estimate("ratings", "u1", "nothing")).toMatchObject({ unseenRow: false, unseenColumn: true });
});

test("contributions add up to the score", async () => {
  const model = await fit(viewsOf("implicit"), FIXED);
  expect(sum(model.explain("ratings", "u3", 9, { count: 999 }).map(({ contribution }) => contribution))).toBeCloseTo(
    model.predict("ratings", "u3", 9),
    4,
  );
});

test("ties keep the order of the ids, and a zero vector has cosine 0", async () => {
  const model = await fit(
    { a: cells({ rows: [0, 0, 1], columns: [0, 1, 0], values: [1, 2, 3] }, { columnIds: range(9) }) },
    FIXED,
  );
  expect(model.similar("a columns", 8, { count: 5 })).toEqual(range(5).map((id) => ({ id, score: 0 })));
});

test("items that one person rated once do not top the list", async () => {
  const rare = range(30).map((n) => ({ user: `u${n}`, item: 100 + n, rating: 5 }));
  const model = await fit(
    { ratings: cells([...ratings, ...rare], RATING_FIELDS) },
    { ranks: { private: 2 }, lambda: 1 },
  );
  const rareShare = (options) =>
    mean(
      range(50).flatMap((n) =>
        model.recommend("ratings", `u${60 + n}`, { count: 5, ...options }).map(({ id }) => Number(id >= 100)),
      ),
    );
  expect(rareShare({ raw: true })).toBeGreaterThan(0.2);
  expect(rareShare({})).toBeLessThan(0.1);
});

test("a table's row or column folds in to its training values", async () => {
  const { views, seen, truth } = plant();
  const model = await fit(views);
  expect(
    largestGap(
      model.foldIn("rows", { a: seen[0][7].entries(), b: seen[1][7].entries() }).factors,
      model.factorsOf("rows", 7),
    ),
  ).toBeLessThan(1e-3);
  const column = model.foldIn("a columns", { a: seen[0].map((row, i) => [i, row[2]]) });
  expect(largestGap(column.factors, model.factorsOf("a columns", 2))).toBeLessThan(0.02);
  expect(
    largestGap(
      truth[0].map((_, i) => model.predict("a", i, column)),
      truth[0].map((_, i) => model.predict("a", i, 2)),
    ),
  ).toBeLessThan(0.05);
});

test("a thousand models live at once", async () => {
  const bytes = (await fit(viewsOf("matrix"), FIXED)).save();
  const models = range(1000).map(() => load(bytes));
  const expected = models[0].recommend("ratings", "u1");
  bytes.fill(0);
  for (const model of models) expect(model.recommend("ratings", "u1")).toEqual(expected);
});

test("bad queries name their cause", async () => {
  const [model, other] = [await fit(viewsOf("matrix"), FIXED), await fit(viewsOf("matrix"), FIXED)];
  for (const [work, message] of [
    [() => model.predict("rating", 1, 1), /^unknown-view: .*"ratings", "items"/],
    [() => model.predict("ratings", null, 1), /an id must be/],
    [() => model.predict("items", 1, "group"), /estimate\(\)/],
    [() => model.factors("users"), /^unknown-set/],
    [() => model.similar("item", "nothing"), /^unknown-id/],
    [() => model.recommend("ratings", "u1", { count: 0 }), /count must be/],
    [() => model.recommend("ratings", "u1", { allow: "12" }), /allow must be/],
    [() => model.recommend("ratings", "u1", { deny: [null] }), /entry of deny/],
    [() => model.recommend("ratings", other.foldIn("user", {})), /another model/],
    [() => model.foldIn("user", { items: {} }), /neither rows nor columns/],
    [() => model.foldIn("user", { ratings: [1] }), /bare ids/],
    [() => model.foldIn("user", { ratings: { 1: "good" } }), /column "1": "good" is not a number/],
    [() => model.fill("ratings", { interval: 0.9 }), /automatic fit/],
    [() => fit({ other: viewsOf("matrix").ratings }, { start: model }), /earlier model's views/],
    [() => fit(viewsOf("matrix"), { start: model, ranks: { shared: 1 } }), /earlier model's ranks/],
  ]) {
    expect(await failure(work)).toMatch(message);
  }
});

test("rows with the same pattern share a covariance only where their weights agree too", async () => {
  const { truth } = plant({ rows: 80, columns: [6], factors: ["a", "a"] });
  const records = truth[0].flatMap((own, row) =>
    own.slice(row < 3 ? 3 : 0).map((value, n) => ({
      row,
      column: 6 - own.slice(row < 3 ? 3 : 0).length + n,
      value,
      weight: row === 2 ? 0.05 : 1,
    })),
  );
  const saved = (
    await fit({
      a: cells(records, { row: "row", column: "column", value: "value", cellWeight: "weight", kind: "table" }),
    })
  ).save();
  const estimateOf = (model, row) => model.estimate("a", row, 0, { interval: 0.9 });
  const model = load(saved);
  expect([0, 1, 2].map((row) => estimateOf(model, row))).toEqual([0, 1, 2].map((row) => estimateOf(load(saved), row)));
});
