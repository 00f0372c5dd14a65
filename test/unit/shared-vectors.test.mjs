// Every view of a set uses that set's vectors, even where views form a cycle.
import { describe, expect, test } from "vitest";
import { fitAlong } from "../../src/fit/fit.ts";
import { cells, fit, load, table } from "../../src/index.ts";
import { plantGraph, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { largestGap, mean, range, sum } from "../support/reference.mjs";

const PAIRS = { row: "user", column: "item" };
const [ratings, buys] = [plantRatings(), plantRatings({ seed: 1 }).filter(({ rating }) => rating > 3)];
const shop = {
  ratings: cells(ratings, RATING_FIELDS),
  buys: cells(buys, PAIRS),
  items: table(
    range(90).map((item) => ({ item, group: `g${item % 3}` })),
    { row: "item" },
  ),
};
const shareOf = (group, list) => mean(list.map(({ id }) => Number(String(id).replace("u", "") % 3 === group)));

describe.each([
  ["ratings", "buys", "items"],
  ["ratings", "items", "buys"],
  ["buys", "ratings", "items"],
  ["buys", "items", "ratings"],
  ["items", "ratings", "buys"],
  ["items", "buys", "ratings"],
])("with the views %s, %s, %s", async (...order) => {
  const model = load((await fit(Object.fromEntries(order.map((name) => [name, shop[name]])))).save());

  test.each(["buys", "ratings"])("a new item's attributes find its users in %s", (view) => {
    for (const group of range(3)) {
      const item = model.foldIn("item", { items: { group: `g${group}` } });
      expect(shareOf(group, model.recommend(view, item, { count: 20 }))).toBeGreaterThanOrEqual(0.95);
    }
  });

  test("a visitor's purchases say what they will rate well", () => {
    expect(shareOf(1, model.recommend("ratings", model.foldIn("user", { buys: [1, 4, 7, 10, 13] })))).toBe(1);
  });
});

/** Each view joins two sets, with its own scale for each planted factor. */
const PARALLEL = { a: [0, 1, [1, 1, 0.7, 0, 0]], b: [0, 1, [1, -0.5, 0, 1, 0.6]] };

describe.each(["small", "medium", "large"])("on the %s path", async (path) => {
  const { views, errorOf, lines } = plantGraph(PARALLEL);
  const model = load((await fitAlong({ path }, views, {})).save());

  test("two views of the same sets each use their own factors, and both gain", async () => {
    const strong = model.structure.factors.filter(({ explains }) => Math.max(...explains) > 0.02);
    const owners = strong.map(({ explains }) => ["a", "b"].filter((_, view) => explains[view] > 0.02).join(""));
    expect(owners.sort()).toEqual(["a", "ab", "ab", "b", "b"]);
    for (const name of ["a", "b"])
      expect(errorOf(model, name)).toBeLessThan(errorOf(await fitAlong({ path }, { [name]: views[name] }, {}), name));
  });

  test("a training row folds in to its factors, and its cells explain its prediction", () => {
    const again = model.foldIn("set 0", { a: lines("a", 7), b: lines("b", 7) });
    expect(largestGap(again.factors, model.factorsOf("set 0", 7))).toBeLessThan(1e-3);
    // Raising every value by 1 leaves the prior alone, so the prediction changes as the contributions do.
    const raised = model.foldIn("set 0", {
      a: lines("a", 7).map(([id, value]) => [id, value + (id % 2)]),
      b: lines("b", 7),
    });
    const total = (row) => sum(model.explain("b", row, 3, { count: 999 }).map(({ contribution }) => contribution));
    expect(total(raised) - total(again)).toBeCloseTo(model.predict("b", raised, 3) - model.predict("b", again, 3), 4);
  });

  test("intervals cover, and a warm start keeps the scales", async () => {
    const { coverageOf } = plantGraph(PARALLEL);
    for (const name of ["a", "b"]) expect(Math.abs(coverageOf(model, name) - 0.9)).toBeLessThan(0.03);
    const warm = await fitAlong({ path }, views, { start: model });
    expect(warm.report.plan.start).toBe("warm");
    expect(errorOf(warm, "b") / errorOf(model, "b")).toBeLessThan(1.01);
  });
});

test.each([
  ["a triangle", { a: [0, 1, [1, 1, 1, 0, 0]], b: [1, 2, [1, 0.7, 0, 1, 0]], c: [0, 2, [-1, 0, 0, 0, 1]] }],
  ["a square", { a: [0, 1, [1, 1, 0]], b: [2, 1, [1, 0, 0]], c: [2, 3, [1, 0, 1]], d: [0, 3, [-1, 0, 1]] }],
  ["a view and its transpose", { a: [0, 1, [1, 1, 0]], b: [1, 0, [0, 1, 1]] }],
])("every view of %s is fitted about as well as alone, or better", async (_, graph) => {
  const { views, errorOf } = plantGraph(graph);
  const model = await fit(views);
  for (const name of Object.keys(views))
    expect(errorOf(model, name) / errorOf(await fit({ [name]: views[name] }), name)).toBeLessThan(1.02);
});

describe("friends", () => {
  const pairs = range(90).flatMap((user) =>
    range(90).flatMap((friend) =>
      user !== friend && user % 3 === friend % 3 && (user * friend) % 5 < 3 ? [{ user, friend }] : [],
    ),
  );

  test.each([
    ["one set", { columnSet: "user" }],
    ["two sets that mirror each other", {}],
  ])("are never oneself, in %s", async (_, options) => {
    const model = await fit({ friends: cells(pairs, { row: "user", column: "friend", ...options }) });
    for (const user of range(90)) {
      const others = model.recommend("friends", user, { count: 99, includeSeen: true }).map(({ id }) => id);
      expect(others.sort((a, b) => a - b)).toEqual(range(90).filter((id) => id !== user));
    }
  });

  test("are not taken for users and items whose numbers coincide", async () => {
    const numbered = ratings.map((own) => ({ ...own, user: Number(own.user.slice(1)) }));
    const model = await fit({ clicks: cells(numbered, PAIRS) });
    expect(model.recommend("clicks", 5, { count: 99, includeSeen: true })).toHaveLength(90);
  });
});
