import { cells, fit } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { fittedOf, load } from "../../src/model/model.ts";
import { scratchFolder } from "../support/command.mjs";
import { plant, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, write } = scratchFolder();

/** Users choose mostly the items of their group, and the low ids. The last items come in twins, whose scores tie. */
function shop() {
  const { uniform, normal } = randomSource(3);
  return range(400).flatMap((user) => {
    const drawn = () => 4 * Math.floor(170 * uniform() ** 2) + (uniform() < 0.8 ? user % 4 : Math.floor(4 * uniform()));
    const ratings = [...new Set(range(10 + (user % 50)).map(drawn))].map((item) => ({
      user,
      item,
      rating: 3 + Math.sin(item) + Math.cos(user) * Math.sin(3 * item) + 0.4 * normal(),
    }));
    return [...ratings, ...[1000, 2000].map((first) => ({ user, item: first + (user % 9), rating: 5 }))];
  });
}

const ratings = () => ({ shop: cells(shop(), RATING_FIELDS) });
const clicks = () => ({ shop: cells(shop(), { row: "user", column: "item" }) });
const LATE = { shop: cells([...range(60).map((user) => ({ user, item: 5000 }))], { row: "user", column: "item" }) };

const MODELS = {
  "ratings with a choice": [() => fit(ratings()), (view) => view.ranker.scorers.choice],
  "ratings at a fixed rank": [() => fit(ratings(), { ranks: { shared: 7 }, lambda: 3 }), (view) => !view.ranker],
  "clicks with a ranker and a late item": [async () => (await fit(clicks())).update(LATE), (view) => view.ranker],
  "clicks at a fixed rank": [() => fit(clicks(), { ranks: { shared: 21 } }), (view) => !view.ranker],
};

describe.each(Object.entries(MODELS))("lists for many ids are those of single queries: %s", (_, [make, isAsNamed]) => {
  let model;
  beforeAll(async () => {
    model = load((await make()).save());
  });

  test.each([
    {},
    { count: 1 },
    { count: 100, includeSeen: true },
    { raw: true },
    { set: "item" },
    { allow: range(40).map((n) => 7 * n), deny: [0, 7] },
    { allow: [3, 1001, 2001] },
    { boost: { 5: 9 }, reserve: 1 },
  ])("%j", (options) => {
    const fitted = fittedOf(model);
    expect(isAsNamed(fitted.views[0])).toBeTruthy();
    const ids = [...model.ids(options.set ?? "user"), "a stranger"];
    const lists = model.recommendMany("shop", ids, options);
    expect(lists).toEqual(ids.map((id) => model.recommend("shop", id, options)));
  });
});

test("boosts that can be read only once serve every list", async () => {
  const model = await fit(ratings());
  const boost = new Map([[model.recommend("shop", "a stranger", { count: 50 }).at(-1).id, 99]]);
  const lists = model.recommendMany("shop", ["a stranger", "another"], { boost: boost.entries() });
  expect(lists.map(([{ id }]) => id)).toEqual([...boost.keys(), ...boost.keys()]);
});

test("recommend --all prints each id's own list, for a table too", async () => {
  for (const views of [ratings(), { shop: plant().views.a }]) {
    const model = await fit(views);
    write("shop.pcmf", model.save());
    const lists = model.ids(model.views[0].rowSet).map((id) => model.recommend("shop", id));
    expect(JSON.parse(pcmf("recommend shop.pcmf --all --json").stdout).map(({ list }) => list)).toEqual(lists);
  }
});
