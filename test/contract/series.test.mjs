// Rows with groups and times.
import { cohort, fit, load, remove } from "pcmf";
import { describeStudy } from "pcmf/report";
import { load as serve } from "pcmf/serve";
import { describe, expect, test } from "vitest";
import { recordsOf } from "../support/analyses.mjs";
import { byId, plantVisits, scoreFill, withGaps } from "../support/designs.mjs";
import { randomSource } from "../support/planted.mjs";
import { deviation, mean, range } from "../support/reference.mjs";

const SERIES = { group: "patient", time: "day" };

const without = (records, ...names) =>
  records.map((record) => Object.fromEntries(Object.entries(record).filter(([name]) => !names.includes(name))));

describe.each([4, 150])("visits with %i columns", async (columns) => {
  const whole = plantVisits(columns, { columns, patients: columns > 4 ? 30 : 100 });
  const given = withGaps(whole, 0.15).map((row, n) =>
    n % 23 === 5 ? { id: row.id, patient: row.patient, day: row.day } : row,
  );
  const model = await fit({ t: byId(given, SERIES) });
  const firstOnly = whole.map(({ id, v0 }) => ({ id, v0 }));

  test("borrow from their group, and more from their neighbours in time", async () => {
    const [plain, grouped] = [
      await fit({ t: byId(without(given, "patient", "day")) }),
      await fit({ t: byId(without(given, "day"), { group: "patient" }) }),
    ];
    expect(scoreFill(grouped.fill("t"), whole).error).toBeLessThan(0.9 * scoreFill(plain.fill("t"), whole).error);
    if (columns === 4)
      expect(scoreFill(model.fill("t"), firstOnly).error).toBeLessThan(
        0.65 * scoreFill(grouped.fill("t"), firstOnly).error,
      );
    expect(Math.abs(scoreFill(model.fill("t", { interval: 0.9 }), whole).coverage - 0.9)).toBeLessThan(0.04);
  });

  test("have an error for a new group beside that for a known one, and it holds", () => {
    const [{ scatteredGaps, newGroups }] = model.report.heldOut;
    expect(newGroups).toBeGreaterThan(1.5 * scatteredGaps);
    const strangers = plantVisits(columns, { columns, patients: 300 }).filter((_, n) => n >= 600 && n % 6 === 2);
    const filled = cohort(model, { t: byId(withGaps(strangers, 0.15)) }).fill("t", { interval: 0.9 });
    expect(Math.abs(scoreFill(filled, strangers).coverage - 0.9)).toBeLessThan(0.06);
  });

  test("keep each patient's sex, in fills and in draws", () => {
    expect(model.report.rules).toContain("sex is constant within each patient");
    const sexes = new Map(whole.map(({ id, sex }) => [id, sex]));
    for (const filled of [model.fill("t"), model.fill("t", { draw: 1 })])
      expect(recordsOf(filled).map(({ sex }) => sex)).toEqual(filled.rows.map((id) => sexes.get(id)));
  });

  test("are served alike when saved, folded in or added", () => {
    const { id, v0, ...cells } = { ...whole[8], day: whole[8].day + 1 };
    const answerOf = (from, who) => from.estimate("t", who, "v0", { interval: 0.9 });
    const folded = answerOf(model, model.foldIn("id", { t: cells }));
    const updated = model.update({ t: byId([{ id: "new", ...cells }]) });
    for (const from of [updated, load(updated.save()), serve(updated.save())])
      for (const key of ["value", "upper"]) expect(answerOf(from, "new")[key]).toBeCloseTo(folded[key], 3);
    expect(Math.abs(folded.value - v0)).toBeLessThan(0.7);
  });

  test("lose the rule that an update breaks, and the patients that are removed", () => {
    const changed = model.update({ t: byId([{ ...whole[0], id: "new", sex: whole[0].sex === "f" ? "m" : "f" }]) });
    expect(changed.report.rules ?? []).not.toContain("sex is constant within each patient");
    const bytes = remove(
      model,
      "id",
      whole.filter(({ patient }) => patient === "p17").map(({ id }) => id),
    ).save();
    expect(Buffer.from(bytes).includes("p17")).toBe(false);
    expect(load(bytes).predict("t", "p3-2", "v1")).toBeCloseTo(model.predict("t", "p3-2", "v1"), 0);
  });
});

test("a constant that a group lacks altogether gets one value in all its rows", async () => {
  const whole = plantVisits("lacking").map((row) => ({ ...row, height: 150 + Number(row.patient.slice(1)) }));
  const model = await fit({
    t: byId(
      whole.map((row) => (row.patient === "p1" ? { ...row, sex: null, height: null } : row)),
      SERIES,
    ),
  });
  for (const filled of [model.fill("t"), model.fill("t", { draw: 1 })]) {
    const own = recordsOf(filled).filter((_, row) => filled.rows[row].startsWith("p1-"));
    expect(new Set(own.map(({ sex, height }) => `${sex} ${height}`)).size).toBe(1);
  }
});

test("an adjusted column on each patient's first line holds for all the lines", async () => {
  const whole = plantVisits("sites").map((row, n) => ({ ...row, site: `s${Math.floor(n / 6) % 3}` }));
  const [all, first] = [whole, whole.map((row, n) => (n % 6 ? { ...row, site: null } : row))];
  const answers = [];
  for (const rows of [all, first]) {
    const model = await fit({
      t: byId(withGaps(rows, 0.1, ["id", "patient", "day", "site"]), { ...SERIES, adjust: ["site"] }),
    });
    const visit = model.foldIn("id", { t: { patient: "p1", day: 9, ...(rows === all && { site: "s1" }) } });
    answers.push([model.fill("t").values, model.predict("t", visit, "v1")]);
  }
  expect(answers[1]).toEqual(answers[0]);
});

test("draws keep the differences between groups, in numbers and in levels", async () => {
  const random = randomSource("clinics");
  const whole = range(40).flatMap((clinic) => {
    const own = random.normal();
    return range(20).map((n) => ({
      id: 20 * clinic + n,
      patient: clinic,
      y: own + random.normal(),
      isIll: Number(1.5 * Math.sin(clinic) + random.normal() > 0),
    }));
  });
  const model = await fit({ t: byId(withGaps(whole, 0.5), { group: "patient" }) });
  const spreadOf = (rows, name) =>
    deviation(range(40).map((clinic) => mean(rows.slice(20 * clinic, 20 * clinic + 20).map((row) => row[name]))));
  const draws = range(5).map((n) => recordsOf(model.fill("t", { draw: n + 1 })));
  for (const name of ["y", "isIll"])
    expect(Math.abs(mean(draws.map((rows) => spreadOf(rows, name))) / spreadOf(whole, name) - 1)).toBeLessThan(0.1);
});

describe("a series whose ids are dates", () => {
  const random = randomSource("hours");
  const idOf = (hour) => new Date(Date.UTC(2020, 0, 1, hour)).toISOString();
  let [slow, fast] = [0, 0];
  const whole = range(1500).map((hour) => {
    slow = 0.97 * slow + 0.25 * random.normal();
    fast = 0.8 * fast + 0.6 * random.normal();
    return { id: idOf(hour), slow: slow + 0.05 * random.normal(), fast, both: slow + fast + 0.3 * random.normal() };
  });
  const inRuns = (length) =>
    whole.map((row, hour) => (hour % (12 * length) < length && hour > 20 ? { id: row.id } : row));

  test.each([1, 12])("fills empty runs of %i from their neighbours unasked, and knows its error", async (length) => {
    const model = await fit({ t: byId(inRuns(length)) });
    const { error, coverage } = scoreFill(model.fill("t", { interval: 0.9 }), whole);
    const byMeans = scoreFill((await fit({ t: byId(inRuns(length)) }, { members: ["means"] })).fill("t"), whole).error;
    expect(error / byMeans).toBeLessThan(length > 1 ? 0.8 : 0.45);
    expect(Math.abs(model.report.heldOut[0].emptyRows - error / byMeans)).toBeLessThan(0.15);
    expect(Math.abs(coverage - 0.9)).toBeLessThan(0.08);
  });

  test("is drawn with steps as large as the real ones", async () => {
    const drawn = recordsOf((await fit({ t: byId(inRuns(12)) })).fill("t", { draw: 1 }));
    const stepOf = (rows) =>
      deviation(rows.flatMap((row, hour) => (hour % 144 < 13 && hour > 20 ? row.slow - rows[hour - 1].slow : [])));
    expect(Math.abs(stepOf(drawn) / stepOf(whole) - 1)).toBeLessThan(0.35);
  });

  test("loses nothing where the order means nothing, and takes fixed ranks as before", async () => {
    const jumbled = whole.map((_, hour) => ({
      ...whole[(hour * 611) % 1500],
      id: idOf(hour),
      fast: random.normal(),
      slow: random.normal(),
    }));
    const noise = jumbled.map((row) => ({ ...row, both: row.slow + row.fast + 0.5 * random.normal() }));
    const errors = [];
    for (const rows of [noise, noise.map((row, id) => ({ ...row, id }))])
      errors.push(scoreFill((await fit({ t: byId(withGaps(rows, 0.15)) })).fill("t"), rows).error);
    expect(errors[0] / errors[1]).toBeLessThan(1.02);
    expect((await fit({ t: byId(whole) }, { ranks: { shared: 1 } })).fill("t").columns).toEqual([
      "both",
      "fast",
      "slow",
    ]);
  });
});

test("the tests of a report, and that for sharing, count groups and not rows", async () => {
  const alarms = { grouped: 0, plain: 0 };
  for (const seed of range(6)) {
    const random = randomSource(`alarms ${seed}`);
    const [a, b] = ["a", "b"].map((name) =>
      without(plantVisits(`${name} ${seed}`, { patients: 16, visits: 12, columns: 20 }), "day", "sex"),
    );
    const traits = range(16).map(() => ({ arm: random.pick(["x", "y"]), weight: random.normal() }));
    const covariates = {
      c: byId(
        a.map(({ id }, n) => ({
          id,
          ...traits[Math.floor(n / 12)],
          mood: traits[Math.floor(n / 12)].weight + 0.3 * random.normal(),
        })),
      ),
    };
    for (const [way, first] of [
      ["grouped", byId(a, { group: "patient" })],
      ["plain", byId(without(a, "patient"))],
    ]) {
      const model = await fit({ a: first, b: byId(without(b, "patient")) }, { members: ["factors"] });
      const { associations } = describeStudy(model, { covariates });
      alarms[way] += Number(model.structure.shared > 0) + Number(associations[0].adjustedP < 0.05);
    }
  }
  expect(alarms.plain).toBeGreaterThan(8);
  expect(alarms.grouped).toBeLessThanOrEqual(1);
});
