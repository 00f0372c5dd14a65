// Updates, removals and the reading back of cells.
import { readFileSync } from "node:fs";
import { cells, fit, load, remove, table } from "pcmf";
import { load as serve } from "pcmf/serve";
import { beforeAll, describe, expect, test } from "vitest";
import { answersOf } from "../support/answers.mjs";
import { linkedShop } from "../support/linked-shop.mjs";
import { failure, plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { mean, range } from "../support/reference.mjs";
import { SAVED_WITH_CELLS } from "../support/saved-models.mjs";

const FIELDS = { row: "user", column: "item" };
const ratings = plantRatings();
const bytesOf = (model) => Buffer.from(model.save()).toString("base64");
const rated = (user, item, rating = 5) => ({ user, item, rating });
const span = (from, to) => range(to).slice(from);
const idsOf = (list) => list.map(({ id }) => id);

function expectClose(actual, expected, digits) {
  expect(actual).toEqual(expected.map((value) => expect.closeTo(value, digits)));
}

describe.each([
  ["ratings", RATING_FIELDS, {}],
  ["ratings at fixed ranks", RATING_FIELDS, { ranks: { private: 4 }, lambda: 3 }],
  ["clicks", { ...RATING_FIELDS, kind: "implicit" }, { maxFactors: 8 }],
  ["clicks at fixed ranks", { ...RATING_FIELDS, kind: "implicit" }, { ranks: { private: 4 } }],
])("an update of %s", (_, fields, options) => {
  const viewsOf = (list) => ({ v: cells(list, { ...fields, duplicates: fields.kind ? "sum" : "last" }) });
  let model;
  beforeAll(async () => {
    model = await fit(viewsOf(ratings), options);
  });

  test("places a new user about where folding in does, and leaves the earlier model as it was", () => {
    const [before, own] = [bytesOf(model), [0, 3, 6, 9, 12].map((item) => rated("new", item))];
    const [listed, next] = [model.recommend("v", "u1"), model.update(viewsOf(own))];
    const visitor = next.foldIn("user", next.cellsOf("user", "new"));
    expectClose(next.factorsOf("user", "new"), visitor.factors, 2);
    expect(next.cellsOf("user", "new")).toEqual({ v: own.map(({ item }) => [item, 5]) });
    expect(mean(next.recommend("v", "new").map(({ id }) => Number(id % 3 === 0)))).toBeGreaterThan(0.8);
    expect(next.factorsOf("user", "u1")).toEqual(model.factorsOf("user", "u1"));
    expect([model.has("user", "new"), model.recommend("v", "u1"), bytesOf(model)]).toEqual([false, listed, before]);
  });

  test("brings a new item to the users who are like those that took it", () => {
    const next = model.update(viewsOf(range(25).map((n) => rated(`u${3 * n}`, "premiere"))));
    const listed = (group) => span(30, 50).map((n) => next.recommend("v", `u${3 * n + group}`, { count: 100 }));
    const [alike, unlike] = [0, 1].map((group) =>
      listed(group).map((list) => list.findIndex(({ id }) => id === "premiere")),
    );
    // About 15 items of a user's own group are unseen.
    expect(mean(alike)).toBeLessThan(15);
    expect(mean(unlike)).toBeGreaterThan(mean(alike) + 3);
    expect(
      next.recommend("v", "premiere", { set: "item" }).filter(({ id }) => id.slice(1) % 3 > 0).length,
    ).toBeLessThan(3);
  });

  test("holds the cells that a plain list does, and answers alike once saved, after any chain of updates and removals", () => {
    const random = randomSource("chains");
    const held = new Map(ratings.map(({ user, item, rating }) => [`${user} ${item}`, rating]));
    let live = model;
    for (const step of range(40)) {
      const batch = range(1 + random.below(12)).map(() =>
        rated(`u${random.below(175)}`, random.below(100), 1 + random.below(5)),
      );
      // A branch that is dropped must leave no trace.
      live.update(viewsOf([rated(batch[0].user, 1), rated("ghost", 2)]));
      live = live.update(viewsOf(batch));
      for (const { user, item, rating } of batch)
        held.set(`${user} ${item}`, rating + (fields.kind ? (held.get(`${user} ${item}`) ?? 0) : 0));
      if (step % 13 === 12) {
        live = remove(live, "user", [batch[0].user]);
        for (const key of held.keys()) if (key.startsWith(`${batch[0].user} `)) held.delete(key);
      }
      if (step % 5 < 4) continue;
      const linesOf = (own, set, keyOf) =>
        new Map(
          own.ids(set).flatMap((id) => own.cellsOf(set, id).v.map(([other, value]) => [keyOf(id, other), value])),
        );
      const asked = (own) => [
        linesOf(own, "user", (user, item) => `${user} ${item}`),
        linesOf(own, "item", (item, user) => `${user} ${item}`),
        own.views[0].cells,
        own.ids("user").map((user) => own.predict("v", user, batch[0].item)),
        own.recommend("v", batch.at(-1).user),
        own.similar("item", batch[0].item),
      ];
      const answers = asked(live);
      expect(answers.slice(0, 3)).toEqual([held, held, held.size]);
      expect(asked(serve(live.save()))).toEqual(answers);
    }
  });

  test("with a tenth of the users predicts about as a fresh fit does, and can start one", async () => {
    const isLate = ({ user }) => user.slice(1) % 10 === 0;
    const stale = await fit(viewsOf(ratings.filter((own) => !isLate(own))), options);
    const live = stale.update(viewsOf(ratings.filter(isLate)));
    const warm = await fit(viewsOf(ratings), { ...options, start: live });
    const distance = (own) =>
      Math.sqrt(
        mean(
          range(15).flatMap((n) =>
            range(90).map(
              (item) => (own.predict("v", `u${10 * n}`, item) - model.predict("v", `u${10 * n}`, item)) ** 2,
            ),
          ),
        ),
      );
    expect(distance(live)).toBeLessThan(0.4 * distance(stale));
    expect([warm.report.plan.start, distance(warm) < 0.4 * distance(stale)]).toEqual(["warm", true]);
  });
});

test.each(SAVED_WITH_CELLS)("the saved model %s takes updates and removals", (path) => {
  const model = load(readFileSync(path));
  const [before, [{ kind }]] = [answersOf(model), model.views];
  const next = model.update({
    ratings: cells([rated("new", 1), rated("new", "fresh"), rated("u1", "fresh")], { ...RATING_FIELDS, kind }),
    items: table([{ item: "fresh", group: "g1", size: 2 }], { row: "item" }),
  });
  expect(next.cellsOf("item", "fresh")).toMatchObject({
    ratings: [
      ["u1", 5],
      ["new", 5],
    ],
    items: [
      ["size", 2],
      ["group", "g1"],
    ],
  });
  const smaller = remove(next, "user", ["u7"]);
  for (const own of [next, smaller]) expect(answersOf(load(own.save()))).toEqual(answersOf(own));
  expect(answersOf(model)).toEqual(before);
});

describe("in linked views", () => {
  let model;
  beforeAll(async () => {
    model = await fit(linkedShop().linked, { maxFactors: 12 });
  });

  test("a new item is placed by its attributes, as folding in places it", () => {
    const next = model.update({ items: table([{ item: "fresh", group: "g1", tags: "a|b" }], { row: "item" }) });
    expectClose(
      next.factorsOf("item", "fresh"),
      model.foldIn("item", { items: { group: "g1", tags: "a|b" } }).factors,
      3,
    );
    expect(idsOf(next.recommend("buys", "u1", { count: 100 }))).toContain("fresh");
  });

  test("a table's cell is replaced, and what only a fit can add is named", () => {
    const rows = [
      { item: 1, group: "g2", size: 9.5, colour: 3.5 },
      { item: 2, group: "g9" },
    ];
    const next = model.update({ items: table(rows, { row: "item" }) });
    expect([1, 2].map((item) => Object.fromEntries(next.cellsOf("item", item).items))).toEqual([
      { group: "g2", size: 9.5, tags: "a|b" },
      Object.fromEntries(model.cellsOf("item", 2).items),
    ]);
    expect(next.report.remarks.at(-1)).toMatch(/left out "colour", "group=g9" in view "items"/);
    expect(next.update({ items: table([{ item: 1, size: 1 }], { row: "item" }) }).report).toEqual(model.report);
  });

  test("a removed user is in no view, on neither side, and not in the bytes", () => {
    const friends = [
      { user: "secret", friend: "u1" },
      { user: "u1", friend: "secret" },
    ];
    const next = model.update({
      ratings: cells([rated("secret", 1)], RATING_FIELDS),
      friends: cells(friends, { row: "user", column: "friend", columnSet: "user" }),
      before: table([{ user: "secret", spend: 3 }], { row: "user" }),
    });
    expect(idsOf(next.recommend("friends", "secret", { count: 100 }))).not.toContain("secret");
    const without = remove(next, "user", ["secret"]);
    expect([next, without].map((own) => Buffer.from(own.save()).includes("secret"))).toEqual([true, false]);
    expect([without.views, without.cellsOf("user", "u1")]).toEqual([model.views, model.cellsOf("user", "u1")]);
  });

  const one = [rated("u1", 1)];
  test.each([
    [() => ({}), /^bad-input: Expected views by name/],
    [() => ({ stars: cells(one, RATING_FIELDS) }), /^unknown-view/],
    [() => ({ ratings: cells(one, FIELDS) }), /is of kind implicit. Give it the model's, matrix/],
    [() => ({ buys: cells(one, { row: "item", column: "user" }) }), /rows and columns swapped/],
    [() => ({ buys: cells(one, { ...FIELDS, weight: 2 }) }), /keeps the model's weight/],
    [() => ({ ratings: cells(one, { ...RATING_FIELDS, cellWeight: "rating" }) }), /has cell weights/],
    [() => ({ items: table([[1]]) }), /has no row ids/],
    [() => ({ items: table([{ item: 1, size: "big" }], { row: "item" }) }), /^bad-input: .*"size"/],
  ])("bad update %# is refused", async (views, message) => {
    expect(await failure(() => model.update(views()))).toMatch(message);
  });

  test.each([
    ["user", ["nobody"], /^unknown-id: Set "user" has no id "nobody"/],
    ["user", "u1", /^bad-option/],
    ["measure", ["spend"], /holds the columns of a table/],
  ])("removing from %s the ids %j is refused", async (set, ids, message) => {
    expect(await failure(() => remove(model, set, ids))).toMatch(message);
  });
});

test("new rows of tables are filled about as well as by a fresh fit, and rows can go", async () => {
  const { seen, truth } = plant({ rows: 150, factors: ["ab", "ab", "a"] });
  const viewsOf = (rowIds) => ({
    a: table(
      rowIds.map((row) => seen[0][row]),
      { rowIds },
    ),
    b: table(
      rowIds.map((row) => seen[1][row]),
      { rowIds },
    ),
  });
  const live = (await fit(viewsOf(range(120)))).update(viewsOf(span(120, 150)));
  const errorOf = (model) =>
    Math.sqrt(
      mean(
        span(120, 150).flatMap((row) =>
          range(30).flatMap((j) =>
            seen[0][row][j] === null ? (model.predict("a", row, j) - truth[0][row][j]) ** 2 : [],
          ),
        ),
      ),
    );
  const fresh = errorOf(await fit(viewsOf(range(150))));
  expect(errorOf(live)).toBeLessThan(1.05 * fresh);
  expect(errorOf(load(remove(live, "rows", range(10)).save()))).toBeLessThan(1.05 * fresh);
});

test("cell weights keep the unit that they had in the fit", async () => {
  const weighed = (list, w) => ({
    v: cells(
      list.map((own, n) => ({ ...own, w: w * (1 + (n % 2)) })),
      { ...RATING_FIELDS, cellWeight: "w" },
    ),
  });
  const own = [0, 3, 6, 9].map((item) => rated("new", item));
  const predicted = async (inFit, inUpdate) =>
    (await fit(weighed(ratings, inFit))).update(weighed(own, inUpdate)).predict("v", "new", 12);
  const plain = await predicted(1, 1);
  expect(await predicted(1024, 1024)).toBeCloseTo(plain, 4);
  expect(await predicted(1024, 1)).toBeLessThan(plain - 0.5);
});

test("where tastes move, an update's events lead a user's list", async () => {
  const random = randomSource("tastes");
  const itemsOf = (taste) => random.shuffle(span(20 * taste, 20 * taste + 20)).slice(0, 6);
  const phases = range(600).map(() => random.shuffle(range(12)).slice(0, 3));
  const viewsOf = (from, to) => ({
    seen: cells(
      phases.flatMap((tastes, user) =>
        tastes
          .slice(from, to)
          .flatMap(itemsOf)
          .map((item, at) => ({ user, item, at: 6 * from + at })),
      ),
      { ...FIELDS, time: "at" },
    ),
  });
  const live = (await fit(viewsOf(0, 2), { maxFactors: 16 })).update(viewsOf(2, 3));
  const hits = phases.flatMap(([, , last], user) =>
    live.recommend("seen", user).map(({ id }) => Number(Math.floor(id / 20) === last)),
  );
  expect(mean(hits)).toBeGreaterThan(0.9);
});
