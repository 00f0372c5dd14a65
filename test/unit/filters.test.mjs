import { fit, prepareFilter, table } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { linkedShop } from "../support/linked-shop.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

let model;
beforeAll(async () => {
  model = await fit(linkedShop().linked, { maxFactors: 12 });
});

describe.each([
  ["recommended ratings", (own, options) => own.recommend("ratings", "u1", options)],
  ["recommended clicks", (own, options) => own.recommend("buys", "u1", options)],
  ["similar items", (own, options) => own.similar("item", 3, options)],
])("among %s", (_, listOf) => {
  test("a list, a prepared list and a predicate all keep the order of the whole", () => {
    const [all, isEven] = [listOf(model, { count: 100 }), (id) => id % 2 === 0];
    const even = range(60).filter(isEven);
    for (const filter of [even, new Set(even), prepareFilter(even), isEven]) {
      expect(listOf(model, { allow: filter })).toEqual(all.filter(({ id }) => isEven(id)).slice(0, 10));
      expect(listOf(model, { deny: filter })).toEqual(all.filter(({ id }) => !isEven(id)).slice(0, 10));
    }
  });

  test("a prepared list holds for a model with other ids", () => {
    const allow = prepareFilter([47, "aa", -1]);
    const next = model.update({
      items: table(
        [
          { item: "aa", group: "g1" },
          { item: -1, group: "g0" },
        ],
        { row: "item" },
      ),
    });
    for (const own of [model, next, model]) expect(listOf(own, { allow })).toEqual(listOf(own, { allow: [...allow] }));
  });

  test("a folded-in item gets the score that it has once it is added", () => {
    const entity = model.foldIn("item", { items: { group: "g1" } });
    const next = model.update({ items: table([{ item: "fresh", group: "g1" }], { row: "item" }) });
    const [[folded], [added]] = [listOf(model, { allow: [entity] }), listOf(next, { allow: ["fresh"] })];
    expect([folded.id === entity, folded.score]).toEqual([true, expect.closeTo(added.score, 2)]);
    expect(listOf(model, { allow: [entity], deny: [entity] })).toEqual([]);
  });
});

test("a filter's entries are checked", async () => {
  const visitor = model.foldIn("user", { buys: [1] });
  expect(await failure(() => model.recommend("buys", "u1", { allow: [{ id: 1 }] }))).toMatch(/Each entry of allow/);
  expect(await failure(() => model.recommend("buys", "u1", { allow: [visitor] }))).toMatch(/folded into set "user"/);
  expect(await failure(() => prepareFilter("abc"))).toMatch(/^bad-option/);
});

test("a table of counts, whose rows differ in size, is ranked by its typical predictions", async () => {
  const random = randomSource("sizes");
  const rows = range(80).map(() => {
    const [size, taste] = [Math.exp(3 + random.normal()), random.normal()];
    return range(20).map((j) =>
      random.uniform() < 0.3 ? null : Math.round(size * Math.exp(taste * Math.sin(j) + 0.2 * random.normal())),
    );
  });
  const counts = await fit({ a: table(rows, { types: { "*": "count" } }) });
  const row = rows.findIndex((own) => own.filter((count) => count === null).length > 5);
  const list = counts.recommend("a", row, { count: 3 });
  expect(list.map(({ id, score }) => score / counts.estimate("a", row, id, { typical: true }).value)).toEqual(
    range(3).map(() => expect.closeTo(1, 2)),
  );
});
