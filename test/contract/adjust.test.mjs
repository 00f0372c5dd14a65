// Known effects, and the next cohort.
import { cohort, evaluate, fit, load, remove } from "pcmf";
import { describeStudy } from "pcmf/report";
import { describe, expect, test } from "vitest";
import { byId, plantBatches, scoreFill, withGaps } from "../support/designs.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { dot, largestGap, mean, range } from "../support/reference.mjs";

const ADJUSTED = { adjust: ["batch", "age"] };

const centred = (values) => values.map((value) => value - mean(values));
const correlation = (...pair) => {
  const [x, y] = pair.map(centred);
  return dot(x, y) / Math.sqrt(dot(x, x) * dot(y, y));
};

test("planted factors are found under strong batch effects, and no others", async () => {
  let right = 0;
  for (const seed of range(20)) {
    const { a, b, design, scores } = plantBatches(seed);
    const model = await fit({ a: byId(a), b: byId(b), design: byId(design, ADJUSTED) }, { members: ["factors"] });
    const { factors, values } = model.factors("id");
    const names = factors.map(({ name }) => name);
    const isPlanted = (name, k) =>
      Math.abs(
        correlation(
          values.map((row) => row[names.indexOf(name)]),
          scores.map((row) => row[k]),
        ),
      ) > 0.9;
    right += Number(names.length === 3 && ["shared1", "a1", "b1"].every(isPlanted));
  }
  expect(right).toBeGreaterThanOrEqual(18);
});

describe("an adjusted model", async () => {
  const { a, b, design, label, clean } = plantBatches("model");
  const given = withGaps(a, 0.2);
  const views = { a: byId(given), b: byId(b), design: byId(design, ADJUSTED) };
  const model = await fit(views);

  test("puts the effects back in its fills, and knows its error", async () => {
    const { error, coverage } = scoreFill(model.fill("a", { interval: 0.9 }), a);
    // The noise has the deviation 1.
    expect(error).toBeLessThan(1.12);
    expect(Math.abs(coverage - 0.9)).toBeLessThan(0.03);
    const byMeans = scoreFill((await fit({ a: views.a }, { members: ["means"] })).fill("a"), a).error;
    expect(model.report.heldOut[0].scatteredGaps / (error / byMeans)).toBeCloseTo(1, 0);
  });

  test("takes them out on request, and leaves the columns' means", () => {
    const { columns, values } = model.fill("b", { removeEffects: true });
    for (const n of [0, 7, 39]) {
      const found = values.map((row) => row[columns.indexOf(`v${n}`)]);
      expect(
        correlation(
          found,
          clean[1].map((row) => row[n]),
        ),
      ).toBeGreaterThan(0.95);
      expect(mean(found)).toBeCloseTo(mean(b.map((row) => row[`v${n}`])), 3);
    }
  });

  test("answers alike when saved, for a row that is folded in, and after a warm start", async () => {
    const answers = (from, who) => ["v0", "v1"].map((column) => from.predict("a", who, column));
    expect(answers(load(model.save()), 3)).toEqual(answers(model, 3));
    expect(largestGap(answers(model, model.foldIn("id", model.cellsOf("id", 3))), answers(model, 3))).toBeLessThan(
      0.02,
    );
    const warm = await fit({ ...views, design: byId(design) }, { start: model });
    expect(largestGap(answers(warm, 3), answers(model, 3))).toBeLessThan(0.2);
  });

  test("keeps nothing of a batch whose rows are removed", () => {
    const gone = design.filter(({ batch }) => batch === "b2").map(({ id }) => id);
    const bytes = remove(model, "id", gone).save();
    expect([model.save(), bytes].map((each) => Buffer.from(each).includes('"b2"'))).toEqual([true, false]);
    expect(Math.abs(load(bytes).predict("a", 3, "v0") - model.predict("a", 3, "v0"))).toBeLessThan(0.2);
  });

  test("reports the effects' shares, and a covariate that is confounded with them", () => {
    const covariates = design.map(({ id, batch }) => ({
      ...label[id],
      batch,
      arm: batch < "b2" || id === 2 ? "x" : "y",
    }));
    const study = describeStudy(model, { covariates: { c: byId(covariates) } });
    const shares = Object.fromEntries(study.views[1].effects.map(({ column, share }) => [column, share]));
    expect([shares.batch > 0.3, shares.age > 0.05, shares.batch + shares.age < 0.7]).toEqual([true, true, true]);
    expect(study.remarks).toEqual([expect.stringMatching(/^"arm" is confounded with "batch": 9\d%/)]);
    expect(study.associations[0]).toMatchObject({ covariate: "kind", factor: "shared1" });
  });

  test("takes whole numbers for the codes of batches where they are", async () => {
    const coded = design.map((row) => ({ ...row, batch: [7, 1, 9, 4][row.batch[1]] }));
    const other = await fit({ ...views, design: byId(coded, ADJUSTED) });
    expect(Math.abs(other.predict("a", 3, "v0") - model.predict("a", 3, "v0"))).toBeLessThan(0.01);
  });

  test("says what becomes of missing values", async () => {
    const lacking = design.map((row) => ({
      ...row,
      ...(row.id === 5 && { age: null }),
      ...(row.batch === "b0" && { batch: "" }),
    }));
    const other = await fit({ ...views, design: byId(lacking, ADJUSTED) });
    expect(other.report.remarks).toEqual([
      expect.stringMatching(/^"batch" is missing in 30 rows: .* one more level/),
      expect.stringMatching(/^"age" is missing in 1 row: 5. .* average/),
    ]);
    expect(scoreFill(other.fill("a"), a).error).toBeLessThan(1.12);
  });

  test.each([
    [() => fit(views, { ranks: { shared: 1 } }), /needs an automatic fit/],
    [() => fit({ design: views.design }), /no table of these rows has anything to fit/],
    [() => fit({ b: byId(b, { adjust: ["bach"] }) }), /no column "bach"/],
    [() => fit({ b: byId(b, { adjust: "v0" }) }), /an array/],
    [
      () =>
        fit({
          b: byId(
            b.map((row) => ({ ...row, tag: `t${row.id}` })),
            { group: "tag" },
          ),
        }),
      /no two rows agree/,
    ],
    [
      () =>
        fit({
          b: byId(
            b.map((row) => ({ ...row, when: "early" })),
            { time: "when" },
          ),
        }),
      /row 0, column "when": expected a number or a date/,
    ],
    [
      () => fit({ ...views, more: byId(design.with(0, { ...design[0], batch: "b1" }), ADJUSTED) }),
      /Row 0 has "batch" "b0" in one table/,
    ],
    [() => model.update({ b: byId(b, { adjust: ["v0"] }) }), /in the new data|fitted without/],
    [() => model.fill("b", { removeEffects: true, draw: 1 }), /A draw cannot/],
    [() => model.predict("design", 1, "age"), /a part of the design/],
  ])("refusal %#", async (work, message) => {
    expect(await failure(work)).toMatch(message);
  });
});

test("a report marks a factor that only follows the rows' overall level", async () => {
  const random = randomSource("level");
  const rows = range(80).map((id) => {
    const [level, contrast] = [random.normal(), random.normal()];
    return { id, ...range(30).map((n) => 2 * level + (n % 2 ? contrast : -contrast) + random.normal()) };
  });
  expect(describeStudy(await fit({ t: byId(rows) })).factors.map(({ followsLevel }) => followsLevel)).toEqual([
    true,
    undefined,
  ]);
});

describe("the next cohort", async () => {
  const study = plantBatches("cohort", { rows: 200, batches: 5 });
  const part = (name, isWanted) => study[name].filter(({ id }) => isWanted(study.design[id]));
  const [isTrained, isNext, isNewBatch] = [
    ({ id, batch }) => batch < "b4" && id < 150,
    ({ id, batch }) => batch < "b4" && id >= 150,
    ({ batch }) => batch === "b4",
  ];
  const trained = { a: byId(part("a", isTrained)), label: byId(part("label", isTrained)) };
  const [plain, adjusted] = [
    await fit(trained),
    await fit({ ...trained, design: byId(part("design", isTrained), ADJUSTED) }),
  ];
  const viewsOf = (isWanted) => ({ a: byId(part("a", isWanted)), design: byId(part("design", isWanted)) });
  const accuracyOf = ({ rows, values }) => mean(rows.map((id, n) => Number(values[n][0] === study.label[id].kind)));
  const surenessOf = ({ probabilities }) =>
    mean(probabilities.map(([levels]) => Math.max(...levels.map(({ probability }) => probability))));

  test("gets a table that it lacks, as by folding each row in", () => {
    const next = cohort(plain, { a: viewsOf(isNext).a });
    const filled = next.fill("label", { probabilities: true });
    expect([next.tables, next.remarks]).toEqual([["a", "label"], []]);
    expect(accuracyOf(filled)).toBeGreaterThan(0.85);
    const { id, ...cells } = study.a[filled.rows[0]];
    const { probabilities } = plain.estimate("label", plain.foldIn("id", { a: cells }), "kind");
    expect(filled.probabilities[0][0][0].probability).toBeCloseTo(probabilities[0].probability, 3);
  });

  test("gets nothing from a training row of the same id", () => {
    const opposite = study.label.findIndex(({ id, kind }) => isNext(study.design[id]) && kind !== study.label[0].kind);
    const filled = cohort(plain, { a: byId([{ ...study.a[opposite], id: 0 }]) }).fill("label");
    expect(filled).toMatchObject({ rows: [0], values: [[study.label[opposite].kind]], observed: [[false]] });
  });

  test("of a new batch gets its own effects, in one step or several", () => {
    const filled = cohort(adjusted, viewsOf(isNewBatch)).fill("label");
    expect(accuracyOf(filled)).toBeGreaterThan(0.85);
    const [first, rest] = [(row) => row.id < 10, (row) => row.id >= 10].map((isIn) =>
      viewsOf((row) => isNewBatch(row) && isIn(row)),
    );
    const updated = load(adjusted.update(first).save()).update(rest);
    expect(filled.rows.map((id) => [updated.estimate("label", id, "kind").value])).toEqual(filled.values);
  });

  test("of a new batch is named where nothing is adjusted, and its intervals and probabilities show the doubt", () => {
    const whole = part("a", isNewBatch);
    const [far, near] = [withGaps(whole, 0.2), withGaps(part("a", isNext), 0.2)].map((rows) =>
      cohort(plain, { a: byId(rows) }),
    );
    expect(far.remarks).toEqual([
      expect.stringMatching(/^40 of the 40 new rows lie far from the training rows.*`adjust`/),
    ]);
    expect(scoreFill(far.fill("a", { interval: 0.9 }), whole).coverage).toBeGreaterThan(0.8);
    const [doubtful, sure] = [far, near].map((each) => surenessOf(each.fill("label", { probabilities: true })));
    expect(doubtful).toBeLessThan(sure - 0.1);
  });

  test("is drawn without changing its observed cells", () => {
    const given = withGaps(part("a", isNext), 0.2);
    const next = cohort(adjusted, { ...viewsOf(isNext), a: byId(given) });
    const [first, second] = [1, 2].map((draw) => next.fill("a", { draw }));
    const isSame = first.values.map((cells, row) => cells.map((value, column) => value === second.values[row][column]));
    expect(isSame).toEqual(first.observed);
    expect(scoreFill(first, study.a).error).toBeLessThan(1.7);
  });

  test("is scored from its other tables, or said to get the baseline", () => {
    const label = byId(part("label", isNext));
    const [placed] = evaluate(plain, { label, a: viewsOf(isNext).a });
    expect([placed.model.accuracy > 0.85, placed.unknownRows]).toEqual([true, undefined]);
    expect(evaluate(plain, { label })[0].unknownRows).toBe(40);
  });
});
