// Text, tags and embeddings of items, and the new items that have nothing else.
import { cells, evaluate, fit, load, remove, split, table } from "pcmf";
import { load as serve } from "pcmf/serve";
import { beforeAll, describe, expect, test } from "vitest";
import { stacked } from "../../src/linalg/sparse.ts";
import { invertGram } from "../../src/scorers/content/train-inverse.ts";
import {
  AISLES,
  aisleOf,
  ITEMS,
  itemsBy,
  logOf,
  PAIRS,
  purchases,
  SOLD,
  shareInAisle,
  titleOf,
} from "../support/catalogue.mjs";
import { randomSource } from "../support/planted.mjs";
import { dot, invert, mean, range } from "../support/reference.mjs";

const events = purchases();
const log = logOf(events);
const UNSOLD = range(ITEMS - SOLD, SOLD).map((_, n) => SOLD + n);
const QUICK = { maxFactors: 8 };
const amongNew = (model) => shareInAisle((user) => model.recommend("log", `u${user}`, { allow: UNSOLD, count: 5 }));
const textOf = (model) => new TextDecoder().decode(model.save());

const random = randomSource("embeddings");
const centres = AISLES.map(() => range(16).map(random.normal));
const embeddings = range(ITEMS).map((item) => centres[aisleOf(item)].map((entry) => 3 + entry + 0.4 * random.normal()));

test.each([
  ["titles", titleOf],
  [
    "titles without spaces",
    (item) => `${["紅茶", "電灯", "靴下", "道具", "石鹸", "玩具"][aisleOf(item)]}を買う${item}`,
  ],
  ["more than 64 tags", (item) => [`aisle ${aisleOf(item)}`, `maker ${item % 71}`]],
  ["embeddings", (item) => Float32Array.from(embeddings[item])],
  ["embeddings as text", (item) => JSON.stringify(embeddings[item])],
])("%s find the users of items without purchases", async (_, about) => {
  const model = await fit({ log, items: itemsBy((item) => ({ about: about(item) })) }, QUICK);
  expect([model.views[1].unused, model.report.remarks.join()]).toEqual([[], expect.not.stringContaining("unused")]);
  expect(amongNew(serve(model.save()))).toBeGreaterThan(0.9);
  const item = model.foldIn("item", { items: { about: about(SOLD + 1) } });
  expect(shareInAisle(() => model.recommend("log", item), [SOLD + 1])).toBeGreaterThan(0.6);
  expect(model.similar("item", item, { allow: range(6) })[0].id).toBe(aisleOf(SOLD + 1));
});

test("the inverse is exact where there are few features", async () => {
  const dense = range(40).map(() => range(5).map(() => (random.uniform() < 0.5 ? random.uniform() : 0)));
  const features = stacked(dense.map((values) => ({ columns: range(5), values })));
  const { diagonal, directions, eigenvalues } = await invertGram(
    features,
    5,
    { ridge: 3, directions: 64 },
    async () => {},
  );
  const columns = range(5).map((feature) => dense.map((row) => row[feature]));
  const expected = invert(range(5).map((a) => range(5).map((b) => dot(columns[a], columns[b]) + 3 * (a === b))));
  for (const a of range(5))
    for (const b of range(5)) {
      const along = range(5).map((k) => directions[8 * a + k] * directions[8 * b + k]);
      expect(
        diagonal[a] * (a === b) -
          dot(
            along,
            [...eigenvalues].map((value) => 1 - 1 / value),
          ),
      ).toBeCloseTo(expected[a][b], 2);
    }
});

describe("a catalogue with titles", () => {
  const items = itemsBy((item) => ({ title: titleOf(item), shelf: `s${item % 4}` }));
  let model;
  beforeAll(async () => {
    model = await fit({ log, items }, QUICK);
  });

  test("a new item scores alike whether it came by the fit, an update or a fold-in", () => {
    const twin = { title: titleOf(SOLD), shelf: `s${SOLD % 4}` };
    const updated = load(model.update({ items: table([{ item: "twin", ...twin }], { row: "item" }) }).save());
    const folded = model.foldIn("item", { items: twin });
    for (const user of ["u0", "u1", "nobody"]) {
      const scoreIn = (some, item) => some.recommend("log", user, { allow: [item] })[0].score;
      expect(scoreIn(updated, "twin")).toBeCloseTo(scoreIn(model, SOLD), 4);
      expect(scoreIn(model, folded)).toBeCloseTo(scoreIn(model, SOLD), 4);
    }
  });

  test("a first purchase does not cost an item its place among the new ones", () => {
    const bought = UNSOLD.filter((item) => item % 12 < 6);
    const next = model.update({ log: logOf(bought.map((item) => ({ user: `u${300 + aisleOf(item)}`, item }))) });
    const shareBought = (some) =>
      mean(
        range(60).flatMap((user) =>
          some.recommend("log", `u${user}`, { allow: UNSOLD, count: 3 }).map(({ id }) => Number(bought.includes(id))),
        ),
      );
    expect(shareBought(next)).toBeGreaterThanOrEqual(shareBought(model));
    expect(amongNew(next)).toBeGreaterThan(0.9);
  });

  test("new items pass known ones of other aisles, and can have places kept for them", () => {
    const list = model.recommend("log", "u0", { count: 40 });
    expect(list.filter(({ id }) => id >= SOLD && aisleOf(id) === 0).length).toBeGreaterThan(2);
    const reserved = model.recommend("log", "u0", { reserve: 3 });
    const byScore = (a, b) => b.score - a.score;
    const plain = model.recommend("log", "u0", { count: ITEMS });
    const fresh = plain.filter(({ id }) => id >= SOLD).slice(0, 3);
    expect(reserved).toEqual([...fresh, ...plain.filter((entry) => !fresh.includes(entry)).slice(0, 7)].sort(byScore));
    expect(() => model.recommend("log", "u0", { reserve: 11 })).toThrow(/reserve must be/);
  });

  test("a boost adds to a score, and a cap passes over the items of full levels", () => {
    const plain = model.recommend("log", "u0", { count: ITEMS });
    const last = plain.at(-1);
    for (const boost of [{ [last.id]: 100, unknown: 1 }, new Map([[last.id, 100]])])
      expect(model.recommend("log", "u0", { boost })[0]).toEqual({
        id: last.id,
        score: expect.closeTo(last.score + 100, 3),
      });
    const capped = plain.filter(({ id }, n) => plain.slice(0, n).filter((other) => other.id % 4 === id % 4).length < 2);
    const cap = { view: "items", column: "shelf", most: 2 };
    expect(model.recommend("log", "u0", { cap, allow: range(ITEMS).values() })).toEqual(capped);
    expect(() => model.recommend("log", "u0", { cap: { ...cap, column: "title" } })).toThrow(/needs a category/);
    expect(() => model.recommend("log", "u0", { boost: { 1: "high" } })).toThrow(/finite number/);
  });

  test("an explanation names the scorer, a purchase and the words in common", () => {
    const [reason] = model.explain("log", "u0", SOLD);
    expect([reason.scorer, aisleOf(reason.id), reason.features]).toEqual([
      "content",
      0,
      expect.arrayContaining(["title=tea"]),
    ]);
  });

  test("no word that fewer than three rows have is saved, even after a removal", () => {
    expect(textOf(model)).toContain('"tea"');
    expect(textOf(model)).not.toContain("x17");
    const rest = load(
      remove(
        model,
        "item",
        range(ITEMS).filter((item) => aisleOf(item) === 0 && item > 6),
      ).save(),
    );
    expect(textOf(rest)).not.toContain('"tea"');
    expect(
      shareInAisle((user) => rest.recommend("log", `u${user}`, { allow: UNSOLD, count: 5 }), [1, 2, 3, 4, 5]),
    ).toBeGreaterThan(0.9);
  });

  test("a warm start goes on using the titles", async () => {
    expect(amongNew(await fit({ log, items }, { start: model }))).toBeGreaterThan(0.9);
  });

  test("a split by column is scored among the new items, which the test's own table may bring", async () => {
    const { train, test: held } = split({ log, items }, { by: "column" });
    expect(Object.keys(held)).toEqual(["log"]);
    const [{ newColumns, coverage }] = evaluate(await fit(train, QUICK), held);
    expect(newColumns.model.ndcg).toBeGreaterThan(1.5 * newColumns.baseline.ndcg);
    expect(coverage.model).toBeGreaterThan(3 * coverage.baseline);
    const later = range(12).map((n) => ({ item: 600 + n, title: titleOf(600 + n) }));
    const bought = logOf(range(12).map((n) => ({ user: `u${n}`, item: 600 + n })));
    expect(evaluate(model, { log: bought })[0].newColumns.model.recall).toBe(0);
    expect(
      evaluate(model, { log: bought, items: table(later, { row: "item" }) })[0].newColumns.model.recall,
    ).toBeGreaterThan(0.9);
  });
});

test("the text of people is used only if its type is declared", async () => {
  const people = range(440).map((user) => ({
    user: `u${user}`,
    note: `likes ${AISLES[aisleOf(user)]}, born in y${user}`,
  }));
  const friends = cells(
    range(400).map((user) => ({ user: `u${user}`, friend: `u${(user * 7 + 1) % 400}` })),
    { row: "user", column: "friend", columnSet: "user" },
  );
  const plain = await fit({ log, friends, people: table(people, { row: "user" }) }, QUICK);
  expect([plain.views[2].unused, textOf(plain).includes("likes")]).toEqual([["note"], false]);
  const asked = await fit({ log, people: table(people, { row: "user", types: { note: "text" } }) }, QUICK);
  expect(
    shareInAisle(
      (user) => asked.recommend("log", `u${user}`),
      range(40).map((n) => 400 + n),
    ),
  ).toBeGreaterThan(0.9);
});

test("an embedding of another length is refused by its row", async () => {
  const items = itemsBy((item) => ({ vector: embeddings[item].slice(item === 50 ? 1 : 0) }));
  await expect(fit({ log: cells(events.slice(0, 1), PAIRS), items })).rejects.toThrow(
    /row 50, column "vector": expected an embedding of 16 numbers; got 15/,
  );
});
