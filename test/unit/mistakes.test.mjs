// Slips in a program that would otherwise give a plausible, wrong answer.
import { cells, fit, table } from "pcmf";
import { readFiles } from "pcmf/files";
import { load as serve } from "pcmf/serve";
import { describe, expect, test } from "vitest";
import { failure, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const FIXED = { ranks: { shared: 1 }, lambda: 1, maxSweeps: 3 };
const records = plantRatings({ users: 20, items: 12 });

test("a column that a table lacks gives no number, and its error suggests the name", async () => {
  const rows = range(12).map((id) => ({ id, hgt: 100 + id, wgt: 20 + id, empty: null, note: `Note ${id}` }));
  const model = await fit({ boys: table(rows, { row: "id" }) }, FIXED);
  for (const [column, message] of [
    ["Hgt", /^unknown-id: .* no column "Hgt". Did you mean "hgt"\?/],
    ["wgth", /Did you mean "wgt"/],
    ["income", /It has "hgt", /],
    ["empty", /has no cells/],
    ["note", /is free text/],
  ]) {
    expect(await failure(() => model.predict("boys", 3, column))).toMatch(message);
    expect(await failure(() => model.recommend("boys", column, { set: "boys columns" }))).toMatch(message);
    expect(model.estimate("boys", 3, column)).toEqual({ value: Number.NaN, unseenRow: false, unseenColumn: true });
  }
  expect(model.predict("boys", "newcomer", "hgt")).toBeCloseTo(105.5, 0);
});

describe("views that share ids but no set", () => {
  const fitWith = (options, stem = "") => {
    const items = range(12).map((id) => ({ id: `${stem}${id}`, price: id % 5 }));
    return fit({ ratings: cells(records, RATING_FIELDS), items: table(items, { row: "id", ...options }) }, FIXED);
  };

  test("are refused, with ways out that link them or keep them apart", async () => {
    expect(await failure(() => fitWith({}))).toMatch(
      /^bad-input: View "items" links to no other, though 12 of its 12 "id" ids .* rowSet: "item"\. .* apart, give it rowSet: "id"/,
    );
    const [linked, apart] = [await fitWith({ rowSet: "item" }), await fitWith({ rowSet: "id" })];
    expect([linked, apart].map(({ views }) => views[1].rowSet)).toEqual(["item", "id"]);
    expect([linked, apart].map(({ report }) => /links to no other/.test(report.remarks))).toEqual([false, true]);
  });

  test("are not mistaken for views of different things", async () => {
    expect((await fitWith({}, "other ")).report.remarks.join()).not.toMatch(/links to no other/);
  });
});

test("quantities that are fitted as ratings get a remark, unless the kind is given", async () => {
  const orders = records.map(({ user, item, rating }) => ({ user, item, quantity: rating }));
  const remarksOf = async (view) => (await fit({ orders: view }, FIXED)).report.remarks.join();
  const fields = { row: "user", column: "item", value: "quantity" };
  const content = ["user,item,quantity", ...orders.map(Object.values)].join("\n");
  for (const view of [cells(orders, fields), (await readFiles([{ path: "orders.csv", content }])).views.orders])
    expect(await remarksOf(view)).toMatch(/"quantity" is fitted as ratings.* kind implicit/);
  for (const kind of ["matrix", "implicit"])
    expect(await remarksOf(cells(orders, { ...fields, kind }))).not.toMatch(/as ratings/);
});

test("an update refuses ids on the wrong sides, whatever its fields are called", async () => {
  const model = await fit({ ratings: cells(records, RATING_FIELDS) }, FIXED);
  const swapped = cells([{ product: 3, customer: "u1", stars: 4 }], {
    row: "product",
    column: "customer",
    value: "stars",
  });
  expect(await failure(() => model.update({ ratings: swapped }))).toMatch(/rows and columns swapped/);
});

test("the cells of an update age by the model's clock", async () => {
  const content = ["user,item,time", ...records.map(({ user, item }, line) => [user, item, 100 - (line % 50)])].join(
    "\n",
  );
  const { views } = await readFiles([{ path: "log.csv", content, options: { time: "time", halfLife: 10 } }]);
  const events = [80, 100, 130].map((time, item) => ({ user: "ann", item, time }));
  const next = (await fit(views, FIXED)).update({ log: cells(events, { row: "user", column: "item", time: "time" }) });
  expect(next.cellsOf("user", "ann").log.map(([, count]) => count)).toEqual([1 / 4, 1, 1]);
});

test("pcmf/serve's model only answers, and a view carries no code to change one", async () => {
  const view = cells(records, RATING_FIELDS);
  const served = serve((await fit({ ratings: view }, FIXED)).save());
  expect(["update" in served, "update" in view, served.has("user", "u1")]).toEqual([false, false, true]);
});
