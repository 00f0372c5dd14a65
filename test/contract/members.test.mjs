// What every member of a stack must do. Each is forced in turn, on data that it can serve.
import { describe, expect, onTestFinished, test, vi } from "vitest";
import { Workspace } from "../../src/engine/workspace.ts";
import { cells, fit, load, remove, table } from "../../src/index.ts";
import { fittedOf } from "../../src/model/model.ts";
import { PREDICTORS } from "../../src/predictors/predictors.ts";
import { load as serve } from "../../src/serve.ts";
import { failure, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, largestGap, mean, range } from "../support/reference.mjs";

/** Rows of a table `t` that follow two hidden numbers, in part along curves, and of a table `side` that follows them too. */
function study(width, { lacksTable = false, levels = 0 } = {}) {
  const random = randomSource(`study ${width}`);
  const [loadings, sideLoadings] = [width, 6].map((count) => range(count).map(() => range(2).map(random.normal)));
  const rowOf = (id) => {
    const level = random.below(levels);
    const hidden = levels ? [Math.sin(level), Math.cos(3 * level)] : range(2).map(random.normal);
    const cellOf = (loading, column) => (column === 1 ? hidden[0] ** 2 : dot(hidden, loading)) + 0.2 * random.normal();
    const side = sideLoadings.map((loading) => cellOf(loading));
    const whole = { ...loadings.map(cellOf), ...(levels && { group: `level ${level}` }) };
    const isAsked = id % 5 === 0;
    return {
      id,
      truth: whole[1],
      side: { ...side },
      t: isAsked && lacksTable ? undefined : { ...whole, 1: isAsked ? null : whole[1] },
    };
  };
  const viewsOf = (rows) =>
    Object.fromEntries(
      ["t", "side"].map((name) => [
        name,
        table(
          rows.filter((row) => row[name]).map((row) => ({ id: row.id, ...row[name] })),
          { row: "id" },
        ),
      ]),
    );
  return { rowOf, viewsOf };
}

const CASES = [
  ["means", study(8)],
  ["factors", study(8)],
  ["alone", study(8)],
  ["gaussian", study(8)],
  ["gaussian", study(4, { levels: 20 }), "with class means"],
  ["curves", study(8), "", ["gaussian", "curves"]],
  ["other-rows", study(200)],
  ["other-tables", study(8, { lacksTable: true })],
].map(([kind, data, detail = "", members = [kind]]) => ({ kind, data, detail, members }));

test("every kind of member has a case", () => {
  // A row that is folded in has its own twin nearby, so series.test.mjs holds that member to the contract.
  expect(new Set([...CASES.map(({ kind }) => kind), "nearby"])).toEqual(new Set(Object.keys(PREDICTORS)));
});

describe.each(CASES)("$kind $detail", async ({ kind, data: { rowOf, viewsOf }, detail, members }) => {
  const rows = range(kind === "other-rows" ? 60 : 150).map(rowOf);
  const model = await fit(viewsOf(rows), { members });
  const asked = rows.filter(({ id }) => id % 5 === 0);
  const answerOf = (from, who) => {
    const { value, lower, upper } = from.estimate("t", who, "1", { interval: 0.9 });
    return [value, lower, upper];
  };
  const answersOf = (from, some = asked) => some.flatMap(({ id }) => answerOf(from, id));
  const errorOf = (from, some) =>
    Math.sqrt(mean(some.map(({ id, truth }) => (from.predict("t", id, "1") - truth) ** 2)));
  const cellsOf = ({ t, side }) => ({ side, ...(t && { t }) });

  test("has the weight, and is what the report names", () => {
    const { scatteredGaps, absentRows } = model.report.heldOut[0].weights;
    expect((kind === "other-tables" ? absentRows : scatteredGaps)[kind]).toBeGreaterThan(0.7);
    expect(Boolean(fittedOf(model).views[0].members?.gaussian?.classes)).toBe(detail !== "");
  });

  test("answers alike when it is saved and loaded, or served", () => {
    for (const open of [load, serve]) expect(answersOf(open(model.save()))).toEqual(answersOf(model));
  });

  test("gives one answer in estimate, fill and recommend", () => {
    const { values, lower, upper } = model.fill("t", { interval: 0.9 });
    const filled = asked.flatMap(({ id }) => [values, lower, upper].map((grid) => grid[id][1]));
    expect(largestGap(filled, answersOf(model))).toBeLessThan(1e-4);
    const [{ score }] = model.recommend("t", 5, { allow: ["1"] });
    expect(score).toBeCloseTo(model.predict("t", 5, "1"), 3);
  });

  test("predicts a row that is folded in as it does that row", () => {
    const folded = asked.flatMap((row) => answerOf(model, model.foldIn("id", cellsOf(row))));
    expect(largestGap(folded, answersOf(model))).toBeLessThan(0.02);
  });

  test("serves unknown ids and empty rows, about at the mean", () => {
    const centre = mean(rows.filter(({ id }) => id % 5).map(({ truth }) => truth));
    for (const who of ["nobody", model.foldIn("id", {}), model.foldIn("id", { t: {} })]) {
      const [value, lower, upper] = answerOf(model, who);
      expect(Math.abs(value - centre)).toBeLessThan(0.3);
      expect(lower < value && value < upper).toBe(true);
    }
  });

  test("predicts an update's rows as if they were folded in, and the others as before", () => {
    // Their ids sort among the others, so that every place moves.
    const added = range(10).map((n) => ({ ...rowOf(5 * n), id: String.fromCharCode(97 + n) }));
    const { t, side } = viewsOf(added);
    const updated = model.update(added[0].t ? { t, side } : { side });
    const folded = added.flatMap((row) => answerOf(model, model.foldIn("id", cellsOf(row))));
    for (const from of [updated, load(updated.save())]) {
      expect(largestGap(answersOf(from, added), folded)).toBeLessThan(1e-3);
      expect(largestGap(answersOf(from), answersOf(model))).toBeLessThan(1e-3);
    }
  });

  test("outlasts a removal, or the remarks say that it has not", () => {
    const rest = load(remove(model, "id", [1, 2, 3]).save());
    const isKept = fittedOf(rest).views[0].stacks.some(({ weights }) => kind in weights);
    expect(rest.report.remarks.some((remark) => remark.includes(`"t" is predicted without its member "${kind}"`))).toBe(
      !isKept,
    );
    expect(isKept).toBe(kind !== "other-tables");
    if (isKept) expect(errorOf(rest, asked)).toBeLessThan(1.2 * errorOf(model, asked));
  });

  test("is learned again by a warm start", async () => {
    const warm = await fit(viewsOf(rows), { start: model });
    expect(fittedOf(warm).views[0].stacks).toEqual(fittedOf(model).views[0].stacks);
    expect(errorOf(warm, asked)).toBeLessThan(1.05 * errorOf(model, asked));
  });

  test("needs no more memory for a prediction after 1,000 more rows", () => {
    const allocate = vi.spyOn(Workspace.prototype, "allocate");
    onTestFinished(() => allocate.mockRestore());
    const bytesFor = (from) => {
      allocate.mockClear();
      from.predict("t", 5, "1");
      return allocate.mock.calls.reduce((most, [bytes]) => Math.max(most, bytes), 0);
    };
    const grown = model.update(viewsOf(range(1000).map((n) => rowOf(1000 + n))));
    const before = bytesFor(load(model.save()));
    expect(before).toBeGreaterThan(0);
    expect(bytesFor(load(grown.save()))).toBeLessThanOrEqual(before);
  });
});

describe.each(["matrix", "implicit"])("the lone factors of a linked %s view", async (kind) => {
  const ratings = plantRatings();
  const viewOf = (some) => cells(some, { ...RATING_FIELDS, kind });
  const random = randomSource("side");
  const side = table(
    range(90).map((item) => ({ item, a: random.normal(), b: random.normal() })),
    { row: "item" },
  );
  const model = await fit({ r: viewOf(ratings), side }, { members: ["alone"], maxFactors: 8 });
  const listOf = (from, who, options) => from.recommend("r", who, options).map(({ id }) => id);

  test("predict as that view's own fit does", async () => {
    const lone = await fit({ r: viewOf(ratings) }, { members: ["factors"], maxFactors: 8 });
    const gaps = ratings.map(({ user, item }) =>
      Math.abs(model.predict("r", user, item) - lone.predict("r", user, item)),
    );
    expect(mean(gaps)).toBeLessThan(0.05);
  });

  test("rank by their predictions, for a row and for a column", () => {
    const [along] = model.recommend("r", "u1", { raw: true });
    const [down] = model.recommend("r", 4, { set: "item", raw: true });
    const predictions = [model.predict("r", "u1", along.id), model.predict("r", down.id, 4)];
    expect(largestGap([along.score, down.score], predictions)).toBeLessThan(1e-4);
  });

  test("serve a model without cells, a visitor and an update alike", () => {
    const seen = model.cellsOf("user", "u1").r;
    expect(listOf(load(model.save({ cells: false })), "u1", { seen })).toEqual(listOf(model, "u1"));
    expect(listOf(model, model.foldIn("user", { r: seen }))).toEqual(listOf(model, "u1"));
    const updated = model.update({ r: viewOf(seen.map(([item, rating]) => ({ user: "a", item, rating }))) });
    const gaps = range(90).map((item) => Math.abs(updated.predict("r", "a", item) - model.predict("r", "u1", item)));
    expect(mean(gaps)).toBeLessThan(0.03);
  });

  test("are what an explanation is of", async () => {
    const lone = await fit({ r: viewOf(ratings) }, { members: ["factors"], maxFactors: 8 });
    const [parts, expected] = [model, lone].map((from) =>
      from
        .explain("r", "u1", 7, { count: 90 })
        .sort((a, b) => a.id - b.id)
        .map(({ contribution }) => contribution),
    );
    expect(dot(parts, expected) / Math.hypot(...parts) / Math.hypot(...expected)).toBeGreaterThan(0.9);
  });
});

test.each([
  [{ members: [] }, /^bad-option: members must be a list of one or more of "means", "factors"/],
  [{ members: ["forest"] }, /^bad-option: .*"forest"/],
  [{ members: ["curves"] }, /^bad-option: The member "curves" builds on "gaussian"/],
  [{ members: ["factors"], ranks: { private: 1 } }, /^bad-option: members are stacked only by an automatic fit/],
])("%j is refused", async (options, message) => {
  expect(await failure(() => fit({ r: cells(plantRatings(), RATING_FIELDS) }, options))).toMatch(message);
});

test("a member that cannot serve a view is named in the remarks", async () => {
  const { report } = await fit({ r: cells(plantRatings(), RATING_FIELDS) }, { members: ["gaussian"] });
  expect(report.remarks).toEqual([expect.stringContaining("none of the members that were asked for can serve it")]);
});
