// What is left of someone in a model's bytes once they are removed.
import { existsSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { cells, fit, load, remove, removeAll, table } from "pcmf";
import { readFiles } from "pcmf/files";
import { load as serve } from "pcmf/serve";
import { beforeAll, describe, expect, test } from "vitest";
import { decode } from "../../src/model/format.ts";
import { plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { largestGap, mean, range } from "../support/reference.mjs";

const BOYS = resolve(process.env.PCMF_DATA ?? "../shared/data", "league/mixed/boys/given");

/** How many of these rows of a first table can be read back from the landmarks of the curves in a model's bytes. */
function countReadBack(model, view, rows) {
  const fitted = decode(model.save(), false);
  const { members = {}, schema, placements } = fitted.views.find(({ name }) => name === view);
  const { curves = [], gaussian } = members;
  const { centres, scales, pivots } = schema.units;
  const ids = fitted.sets[placements[1].set].ids;
  const readable = curves.flatMap(({ weights, landmarks, columns }) => {
    const count = landmarks.length / (weights.length + 1);
    const valueAt = (landmark, column) => {
      const place = gaussian.columns.indexOf(column);
      const number = landmarks[place * count + landmark] / weights[place] + gaussian.means[place];
      const scaled = centres[column] + scales[column] * number;
      return pivots?.[column] ? pivots[column] * Math.expm1(scaled) : scaled;
    };
    const others = gaussian.columns.filter((column, place) => column < ids.length && !columns.includes(place));
    return range(count).map((landmark) => new Map(others.map((column) => [ids[column], valueAt(landmark, column)])));
  });
  const isIn = (pairs, landmark) => {
    const known = pairs.filter(([id]) => landmark.has(id));
    return (
      known.length > 1 &&
      known.every(([id, value]) => Math.abs(landmark.get(id) - value) < 1e-5 * (1 + Math.abs(value)))
    );
  };
  return rows.filter((pairs) => readable.some((landmark) => isIn(pairs, landmark))).length;
}

describe("a table with curves", () => {
  const random = randomSource("children");
  const truth = range(400).map((id) => {
    const age = 18 * random.uniform();
    const height = 180 - 130 * Math.exp(-age / 5) + random.normal();
    const weight = 3 + (height / 45) ** 3 + random.normal();
    const town = id === 7 ? "Lonely Rock" : id % 2 ? "north" : "south";
    return { id, age, height, weight, town, dose: Math.exp(2 * random.normal()) };
  });
  const rows = truth.map((row) => (row.id % 5 === 0 ? { ...row, height: null } : row));
  const gone = range(200).map((half) => 2 * half + 1);
  const cellsOf = (model) => gone.map((id) => model.cellsOf("id", id).children);
  const errorOf = (model) =>
    Math.sqrt(
      mean(
        truth
          .filter(({ id }) => id % 10 === 0)
          .map(({ id, height }) => (model.predict("children", id, "height") - height) ** 2),
      ),
    );
  let model;
  beforeAll(async () => {
    model = await fit({ children: table(rows, { row: "id" }) });
  });

  test("keeps no removed row among its landmarks, and fills the others as well as a fit without them", async () => {
    const rest = load(remove(model, "id", gone).save());
    expect(countReadBack(model, "children", cellsOf(model))).toBeGreaterThan(50);
    expect(countReadBack(rest, "children", cellsOf(model))).toBe(0);
    const others = rows.filter(({ id }) => rest.has("id", id));
    expect(errorOf(rest)).toBeLessThan(1.1 * errorOf(await fit({ children: table(others, { row: "id" }) })));
  });

  test("nor the values that a row had before an update", () => {
    const changed = gone.map((id) => ({ id, age: 1, height: 70, weight: 9, dose: 1 }));
    const rest = remove(model.update({ children: table(changed, { row: "id" }) }), "id", gone);
    expect(countReadBack(rest, "children", cellsOf(model))).toBe(0);
  });

  test("nor a level or an extreme that only a removed row had", () => {
    const byDose = rows.toSorted((a, b) => a.dose - b.dose);
    const [least, most] = [byDose[0], byDose.at(-1)];
    const tracesIn = (some) => {
      const { lows, highs, pivots } = decode(some.save(), false).views[0].schema.units;
      const isMultiple = (value, dose) =>
        Math.abs(Math.log2(value / dose) - Math.round(Math.log2(value / dose))) < 1e-9;
      return [
        Buffer.from(some.save()).includes("Lonely Rock"),
        ...[lows, pivots].map((values) => values.some((value) => isMultiple(value, least.dose))),
        highs.some((value) => isMultiple(value, most.dose)),
      ];
    };
    const rest = load(remove(model, "id", [7, least.id, most.id]).save());
    expect([tracesIn(model), tracesIn(rest)]).toEqual([range(4).map(() => true), range(4).map(() => false)]);
    expect(rest.views[0].categories[0].levels).toEqual(["north", "south"]);
    expect(errorOf(rest)).toBeLessThan(1.1 * errorOf(model));
  });

  test("can lose all its rows", () => {
    expect(load(remove(model, "id", range(400)).save()).views[0]).toMatchObject({ rows: 0, cells: 0 });
  });
});

test("a model of format 2 loses its removed landmarks too", () => {
  const model = load(readFileSync("test/fixtures/format-2/automatic-typed.pcmf"));
  const { name } = decode(model.save(), false).views.find(({ members }) => members?.curves);
  const { rowSet } = model.views.find((view) => view.name === name);
  const gone = model.ids(rowSet).filter((_, place) => place % 3 > 0);
  const rows = gone.map((id) => model.cellsOf(rowSet, id)[name]);
  expect(countReadBack(model, name, rows)).toBeGreaterThan(0);
  expect(countReadBack(remove(model, rowSet, gone), name, rows)).toBe(0);
});

test("a mixture goes on without a level that has gone", async () => {
  const random = randomSource("levels");
  const centres = range(40).map(() => range(6).map(() => 2 * random.normal()));
  const rows = range(600).map((id) => ({
    id,
    kind: id % 7 === 0 ? null : `kind ${id % 40}`,
    ...centres[id % 40].map((centre) => centre + 0.3 * random.normal()),
  }));
  const model = await fit({ things: table(rows, { row: "id" }) });
  expect(decode(model.save(), false).views[0].members.gaussian.classes).toBeDefined();
  const rest = load(
    remove(
      model,
      "id",
      range(15).map((step) => 3 + 40 * step),
    ).save(),
  );
  const gaps = rows.filter(({ id, kind }) => kind === null && rest.has("id", id)).map(({ id }) => id);
  const guessesOf = (some) => gaps.map((id) => some.estimate("things", id, "kind").value);
  expect([rest.views[0].categories[0].levels.length, guessesOf(rest)]).toEqual([39, guessesOf(model)]);
});

test.skipIf(!existsSync(BOYS))("none of the removed boys is read back (needs PCMF_DATA)", async () => {
  const { views } = await readFiles([{ path: "boys.csv", content: readFileSync(`${BOYS}/boys.csv`) }]);
  const model = await fit(views);
  const gone = model.ids("id").slice(0, 600);
  // Two boys may have two measurements in common.
  const hasSeveral = (pairs) => pairs.filter(([, value]) => typeof value === "number").length > 3;
  const rows = gone.map((id) => model.cellsOf("id", id).boys).filter(hasSeveral);
  expect(countReadBack(model, "boys", rows)).toBeGreaterThan(100);
  expect(countReadBack(remove(model, "id", gone), "boys", rows)).toBe(0);
});

test("a model without its customers holds none, and ranks as before for one who is folded in", async () => {
  const records = plantRatings({ users: 300 }).map((record) => ({ ...record, user: `customer ${record.user}` }));
  const full = await fit({
    ratings: cells(records, RATING_FIELDS),
    clicks: cells(records, { row: "user", column: "item" }),
    profiles: table(
      range(300).map((user) => ({ user: `customer u${user}`, age: 20 + (user % 50), club: `club ${user % 3}` })),
      { row: "user" },
    ),
  });
  const bytes = removeAll(serve(full.save({ cells: false })), "user").save();
  const { sets, views } = decode(bytes, false);
  const customers = sets.find(({ name }) => name === "user");
  expect([customers.means.length, ...views.map(({ values }) => values.length)]).toEqual([0, 0, 0, 0]);
  expect(Buffer.from(bytes).toString("latin1")).not.toMatch(/customer|club \d/);
  const served = serve(bytes);
  const { profiles, ...history } = full.cellsOf("user", "customer u7");
  for (const view of ["ratings", "clicks"])
    for (const whoIn of [(model) => model.foldIn("user", history), () => "stranger"]) {
      const [before, after] = [full, served].map((model) => model.recommend(view, whoIn(model)));
      expect(after.map(({ id }) => id)).toEqual(before.map(({ id }) => id));
      expect(largestGap(...[before, after].map((list) => list.map(({ score }) => score)))).toBeLessThan(1e-5);
    }
});
