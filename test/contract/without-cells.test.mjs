import { cells, evaluate, fit, load, remove, table } from "pcmf";
import { load as serve } from "pcmf/serve";
import { beforeAll, expect, test } from "vitest";
import { mean, range } from "../support/reference.mjs";
import { shopRatings } from "../support/shop.mjs";

const records = shopRatings({ users: 600, items: 200 }).map(([user, item, rating]) => ({ user, item, rating }));
const [held, train] = [records.slice(0, 2000), records.slice(2000)];
const ratingsOf = (own) => cells(own, { row: "user", column: "item", value: "rating" });
const prices = range(200).map((item) => ({ item, price: item % 7 ? 9 + Math.sin(item) : null }));

let [full, bare] = [];
beforeAll(async () => {
  const clicks = cells(train, { row: "user", column: "item" });
  full = await fit({ ratings: ratingsOf(train), clicks, items: table(prices, { row: "item" }) });
  bare = load(full.save({ cells: false }));
});

test("a model without cells answers as before, given what a user has seen", () => {
  const served = serve(bare.save());
  expect([served.views, served.structure]).toEqual([full.views, full.structure]);
  expect(served.fill("items")).toEqual(full.fill("items"));
  for (const user of ["u1", "u77"]) {
    const own = full.cellsOf("user", user);
    for (const view of ["ratings", "clicks"]) {
      const seen = own[view].map(([item]) => item);
      expect(served.recommend(view, user, { seen })).toEqual(full.recommend(view, user));
      expect(served.recommend(view, served.foldIn("user", own))).toEqual(
        full.recommend(view, full.foldIn("user", own)),
      );
    }
    expect(served.estimate("ratings", user, 5, { round: true })).toEqual(
      full.estimate("ratings", user, 5, { round: true }),
    );
  }
});

test("what is given as seen replaces the model's own record", () => {
  const [best] = full.recommend("ratings", "u1", { seen: [] });
  const ids = full.recommend("ratings", "u1", { seen: [best.id, best.id, "no item"], count: 500 }).map(({ id }) => id);
  expect([ids.length, ids.includes(best.id)]).toEqual([199, false]);
});

test("its errors are scored as before, and its intervals still cover", () => {
  const [before, after] = [full, bare].map((model) => evaluate(model, { ratings: ratingsOf(held) })[0]);
  expect([after.model.rmse, after.baseline.rmse, after.model.ndcg]).toEqual([
    before.model.rmse,
    before.baseline.rmse,
    undefined,
  ]);
  const covered = (model) =>
    mean(
      held.map(({ user, item, rating }) => {
        const { lower, upper } = model.estimate("ratings", user, item, { interval: 0.9 });
        return Number(lower <= rating && rating <= upper);
      }),
    );
  expect(Math.abs(covered(bare) - covered(full))).toBeLessThan(0.02);
});

test.each(
  Object.entries({
    recommend: () => bare.recommend("ratings", "u1"),
    explain: () => bare.explain("ratings", "u1", 5),
    cellsOf: () => bare.cellsOf("user", "u1"),
    fill: () => bare.fill("ratings"),
    update: () => bare.update({ ratings: ratingsOf(held) }),
    remove: () => remove(bare, "user", ["u1"]),
    "a ranking's scores": () => evaluate(bare, { clicks: cells(held, { row: "user", column: "item" }) }),
  }),
)("%s says that it needs the cells", (_, ask) => {
  expect(ask).toThrow(/The model lacks the cells of view "(ratings|clicks)"/);
});
