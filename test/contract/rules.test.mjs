// Fills and draws obey what the observed rows obey.
import { fit, load, remove, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { drawRecords, fitRecords, logistic, recordsOf } from "../support/analyses.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { mean, range, sum } from "../support/reference.mjs";

const DAY = 86_400_000;
const dateOf = (days) => new Date(DAY * (18_000 + days)).toISOString().slice(0, 10);
const daysBetween = (from, to) => (Date.parse(to) - Date.parse(from)) / DAY;
const cents = (value) => Math.round(100 * value) / 100;

/** Rows with a fifth of their cells removed at random. */
function study(name, count, makeRow) {
  const random = randomSource(name);
  const whole = range(count).map(() => makeRow(random));
  const given = whole.map((row) =>
    Object.fromEntries(Object.entries(row).map(([column, value]) => [column, random.uniform() < 0.2 ? null : value])),
  );
  return { whole, given };
}

/** The fill, and three draws. */
function completions(model, options) {
  return [recordsOf(model.fill("t", options)), ...drawRecords(model, 3)];
}

describe("bounds", () => {
  const { given } = study("bounds", 400, ({ normal }) => {
    const x = normal();
    return {
      x,
      percent: 100 * logistic(1.5 + 1.5 * x + 0.3 * normal()),
      share: logistic(1 - 2 * x + 0.3 * normal()),
      depth: -Math.exp(0.6 * x + 0.1 * normal()),
      dose: Math.exp(0.6 * x + 0.1 * normal()),
      score: 40 + 15 * Math.tanh(x) + 0.1 * normal(),
    };
  });
  // Rows far out, where a straight line passes every bound.
  const rows = [...given, ...[-6, -4, 4, 6].map((x) => ({ x }))];

  test("a sign, a ceiling of 1 or 100 and a declared range hold in fills, intervals and draws", async () => {
    const model = await fitRecords(rows, { ranges: { score: [24, 56] } });
    const filled = model.fill("t", { interval: 0.99 });
    const edges = [filled.lower, filled.upper].map((grid) =>
      recordsOf({
        ...filled,
        values: grid.map((cells, row) => cells.map((value, n) => value ?? filled.values[row][n])),
      }),
    );
    for (const { percent, share, depth, dose, score } of [...completions(model), ...edges].flat())
      expect([percent <= 100, share <= 1, share > 0, depth < 0, dose > 0, Math.abs(score - 40) <= 16]).not.toContain(
        false,
      );
  });

  test("a straight line goes on past the observed values", async () => {
    const fuel = range(40).map((n) => ({ litres: 10 + 1.5 * n, price: 2 * (10 + 1.5 * n) + 3 * Math.sin(n) }));
    const model = await fitRecords([...fuel, { litres: 2 }, { litres: 150 }]);
    const [filled, ...drawn] = completions(model).map((table) => table.slice(-2).map(({ price }) => price));
    expect(Math.abs(filled[0] - 4)).toBeLessThan(2);
    for (const [, price] of [filled, ...drawn]) expect(Math.abs(price - 300)).toBeLessThan(30);
  });

  test("a declared range replaces a bound that the values only suggest", async () => {
    const temperatures = [
      ...range(30).map((n) => ({ inside: 15 + n, outside: 3 + n + 2 * Math.sin(n) })),
      { inside: 5 },
    ];
    const guess = async (ranges) => (await fitRecords(temperatures, { ranges })).predict("t", 30, "outside");
    expect(await guess()).toBeGreaterThan(0);
    expect(await guess({ outside: [-Infinity, null] })).toBeLessThan(-5);
  });

  test.each([
    [{ score: [30, 50] }, /^bad-input: View "t", row \d+, column "score": [\d.]+ is (above|below) the range/],
    [{ score: [50, 30] }, /^bad-option: The range of view "t", column "score" must be two numbers, the lower first/],
    [{ scores: [0, 1] }, /"scores"/],
  ])("the range %j is refused", async (ranges, message) => {
    expect(await failure(() => fitRecords(rows, { ranges }))).toMatch(message);
  });

  test("a column of two values is binary, however it is coded", async () => {
    const codings = [
      [0, 1],
      [1, 2],
      [-5, 2.5],
    ];
    const { given: coded } = study("codes", 300, ({ normal }) => ({ x: normal(), noise: normal() }));
    const chances = [];
    for (const codes of codings) {
      const model = await fitRecords(
        coded.map(({ x, noise }) => ({ x, ill: noise === null ? null : codes[Number(noise + x > 1)] })),
      );
      const { probabilities, value } = model.estimate("t", model.foldIn("id", { t: { x: 1.5 } }), "ill");
      expect(model.types("t")).toContainEqual({ column: "ill", type: "binary" });
      expect(probabilities.map(({ level }) => level)).toEqual(codes);
      expect(sum(probabilities.map(({ level, probability }) => level * probability))).toBeCloseTo(value, 6);
      chances.push(probabilities[1].probability);
    }
    for (const chance of chances) expect(chance).toBeCloseTo(chances[0], 2);
  });
});

describe("one date after another", () => {
  const { whole, given } = study("stays", 300, ({ below, normal }) => {
    const [start, nights] = [below(1500), 1 + Math.floor(Math.exp(1.3 + 0.7 * normal()))];
    return {
      admitted: dateOf(start),
      discharged: dateOf(start + nights),
      seen: dateOf(start + nights + below(30)),
      crp: normal(),
    };
  });
  const nightsIn = (rows) =>
    rows
      .filter((_, n) => !given[n].admitted || !given[n].discharged)
      .map((row) => daysBetween(row.admitted, row.discharged));

  test("holds in every completed row, at about the usual distance", async () => {
    const model = load((await fitRecords(given)).save());
    expect(model.report.rules).toEqual(
      expect.arrayContaining(["discharged is after admitted", "seen is never before discharged"]),
    );
    for (const rows of completions(model)) {
      expect(rows.filter(({ admitted, discharged, seen }) => !(admitted < discharged && discharged <= seen))).toEqual(
        [],
      );
      expect(Math.abs(mean(nightsIn(rows)) - mean(nightsIn(whole)))).toBeLessThan(2);
    }
  });

  test("holds for a single estimate, its interval and a new row", async () => {
    const model = await fitRecords(given);
    const { values, columns } = model.fill("t");
    for (const id of range(300).filter((n) => given[n].admitted && !given[n].discharged)) {
      const { value, lower } = model.estimate("t", id, "discharged", { interval: 0.9 });
      expect([value, lower > Date.parse(given[id].admitted)]).toEqual([
        values[id][columns.indexOf("discharged")],
        true,
      ]);
    }
    const patient = model.foldIn("id", { t: { admitted: "2031-05-05" } });
    expect(daysBetween("2031-05-05", model.estimate("t", patient, "discharged").value)).toSatisfy(
      (days) => days >= 1 && days < 15,
    );
  });

  test("is given up once an update brings a row that breaks it, or when the user says so", async () => {
    const model = await fitRecords(given);
    const update = (row) => model.update({ t: table([{ id: 300, ...row }], { row: "id" }) });
    expect(update({ admitted: dateOf(5), discharged: dateOf(6) }).report.rules).toEqual(model.report.rules);
    const rest = update({ admitted: dateOf(5), discharged: dateOf(5) }).report.rules;
    expect(model.report.rules.filter((rule) => !rest.includes(rule))).toEqual(["discharged is after admitted"]);
    expect((await fitRecords(given, { ignoreRules: ["admitted"] })).report.rules).toEqual([
      "seen is never before discharged",
    ]);
    expect((await fitRecords(given, { ignoreRules: ["*"] })).report.rules).toBeUndefined();
  });
});

describe("equations", () => {
  const { whole, given } = study("equations", 500, ({ normal, below }) => {
    const level = normal();
    const items = range(4).map(() => Math.max(0, Math.min(4, Math.round(1.5 + level + normal()))));
    const [kg, metres] = [cents(75 + 12 * normal()), cents(1.7 + 0.1 * normal())];
    const [rent, food] = [cents(Math.exp(6 + 0.5 * normal())), cents(100 + below(30_000) / 100)];
    const celsius = Math.round(370 + 8 * normal()) / 10;
    return {
      ...Object.fromEntries(items.map((item, n) => [`q${n}`, item])),
      ...{ total: sum(items), kg, metres, bmi: cents(kg / metres ** 2), rent, food, spent: cents(rent + food) },
      ...{ celsius, fahrenheit: Math.round(18 * celsius + 320) / 10 },
    };
  });
  const misses = (row) => ({
    total: row.total - row.q0 - row.q1 - row.q2 - row.q3,
    spent: row.spent - row.rent - row.food,
    fahrenheit: row.fahrenheit - 32 - 1.8 * row.celsius,
    bmi: row.bmi / (row.kg / row.metres ** 2) - 1,
  });

  test("totals, copies in other units and products are found, and hold up to their rounding", async () => {
    const model = await fitRecords(given);
    const sorted = (rule) =>
      rule
        .split(/ [+×] | = /)
        .sort()
        .join(" ");
    expect(
      model.report.rules
        .filter((rule) => rule.includes("="))
        .map(sorted)
        .sort(),
    ).toEqual(["1.8 32 celsius fahrenheit", "bmi kg metres^2", "food rent spent", "q0 q1 q2 q3 total"]);
    const rounding = { total: 1e-9, spent: 1e-9, fahrenheit: 0.1, bmi: 0.01 };
    for (const row of [...completions(model), recordsOf(model.fill("t", { round: true }))].flat()) {
      for (const [name, miss] of Object.entries(misses(row))) expect(Math.abs(miss), name).toBeLessThan(rounding[name]);
      expect(Math.min(row.q0, row.q1, row.q2, row.q3, row.rent, row.food)).toBeGreaterThanOrEqual(0);
    }
    for (const row of drawRecords(model, 3).flat())
      expect([0, 1, 2, 3, 4]).toEqual(expect.arrayContaining([row.q0, row.q1, row.q2, row.q3]));
    const decided = range(500).find((n) => given[n].rent === null && given[n].food && given[n].spent);
    const { value, lower, upper } = model.estimate("t", decided, "rent", { interval: 0.9 });
    for (const number of [value, lower, upper]) expect(number).toBeCloseTo(whole[decided].rent, 8);
  });

  test("hold across linked tables", async () => {
    const part = (columnIds) =>
      table(
        given.map((row, id) => ({ id, ...row })),
        { row: "id", columnIds },
      );
    const model = await fit({ bills: part(["rent", "food"]), survey: part(["spent", "kg"]) });
    for (const options of [{}, { draw: 1 }, { draw: 1, shift: { rent: 50 } }]) {
      const [bills, survey] = ["bills", "survey"].map((view) => recordsOf(model.fill(view, options)));
      for (const [n, row] of bills.entries()) expect(misses({ ...row, ...survey[n] }).spent).toBeCloseTo(0, 6);
    }
  });
});

describe("a blank that is an answer", () => {
  const { whole, given } = study("skips", 600, ({ normal, uniform, pick }) => {
    const age = Math.round(50 + 10 * normal());
    const smokes = uniform() < logistic((age - 50) / 10) ? "yes" : pick(["no", "never"]);
    const quitting = smokes === "yes" ? pick([1, 2]) : null;
    const asked = (isAsked, value) => (isAsked ? value : null);
    return {
      ...{ age, smokes, quitting },
      brands: asked(smokes === "yes", pick(["a", "b", "a|c"])),
      weeks: asked(quitting === 1, Math.round(20 + 5 * normal())),
      cost: smokes === "yes" ? cents(30 + 5 * normal()) : 0,
    };
  });
  const breaks = ({ smokes, quitting, brands, weeks, cost }) =>
    smokes === "yes"
      ? quitting === null || brands === null || (weeks === null) !== quitting > 1.5
      : quitting !== null || brands !== null || weeks !== null || cost !== 0;

  test("stays blank, through nested questions and filled answers", async () => {
    const model = load((await fitRecords(given)).save());
    expect(model.report.rules).toContain("weeks is blank where quitting is 2");
    expect(model.report.rules).toContain('cost is 0 where smokes is "no" or "never"');
    const [filled, ...draws] = completions(model);
    for (const rows of [filled, ...draws]) expect(rows.filter(breaks)).toEqual([]);
    const shareOfSmokers = (rows) =>
      mean(rows.flatMap(({ smokes }, n) => (given[n].smokes ? [] : Number(smokes === "yes"))));
    expect(Math.abs(mean(draws.map(shareOfSmokers)) - shareOfSmokers(whole))).toBeLessThan(0.03);
    const never = given.findIndex(({ smokes }) => smokes === "never");
    expect([model.estimate("t", never, "weeks").isBlank, model.estimate("t", never, "age").isBlank]).toEqual([
      true,
      undefined,
    ]);
  });

  test("can be stated despite an exception, and cancelled", async () => {
    const rows = [{ age: 40, smokes: "no", weeks: 9 }, ...given].map(({ age, smokes, weeks }) => ({
      age,
      smokes,
      weeks,
    }));
    const blanksAt = (model, level) =>
      recordsOf(model.fill("t")).filter(({ weeks }, n) => rows[n].smokes === level && weeks === null).length;
    const countOf = (level) => rows.filter(({ smokes }) => smokes === level).length;
    const found = await fitRecords(rows);
    expect([blanksAt(found, "no"), blanksAt(found, "never")]).toEqual([0, countOf("never")]);
    const stated = await fitRecords(rows, {
      blanks: [{ columns: ["weeks"], where: "smokes", is: ["no"] }],
      ignoreRules: ["weeks"],
    });
    expect([blanksAt(stated, "no"), blanksAt(stated, "never")]).toEqual([countOf("no") - 1, 0]);
    const warm = await fit(
      {
        t: table(
          rows.map((row, id) => ({ id, ...row })),
          { row: "id" },
        ),
      },
      { start: stated },
    );
    expect(warm.report.rules).toEqual(['weeks is blank where smokes is "no"']);
  });

  test.each([
    [{ columns: ["week"], where: "smokes", is: ["no"] }, /^unknown-id: .*"week".*Did you mean "weeks"/],
    [{ columns: ["weeks"], where: "smokes", is: ["No"] }, /^bad-option: .*never "No"\. It has "no", "yes", "never"/],
    [{ columns: ["weeks"], where: "cost", is: [0] }, /^bad-option: .*"cost" has no single levels/],
  ])("%j is refused", async (blank, message) => {
    expect(await failure(() => fitRecords(given, { blanks: [blank] }))).toMatch(message);
  });

  test("a table that one cohort lacks altogether is still filled", async () => {
    const { whole: people } = study("cohorts", 200, ({ normal, pick }) => ({
      cohort: pick(["a", "b"]),
      x: normal(),
      y: normal(),
    }));
    const rows = people.map((row, id) => ({ id, ...row }));
    const model = await fit({
      clinic: table(rows, { row: "id", columnIds: ["cohort", "x"] }),
      assay: table(
        rows.filter(({ cohort }) => cohort === "a"),
        { row: "id", columnIds: ["y"] },
      ),
    });
    expect(model.fill("assay").values.flat()).not.toContain(null);
  });

  test("names no level whose rows have been removed", async () => {
    const ids = range(600).filter((n) => given[n].smokes === "never");
    const rest = remove(await fitRecords(given), "id", ids);
    expect(Buffer.from(rest.save()).includes("never")).toBe(false);
    expect(rest.report.rules).toContain('cost is 0 where smokes is "no"');
    for (const rows of completions(rest)) expect(rows.filter(breaks)).toEqual([]);
  });
});

test("tables without a rule get none", async () => {
  for (const seed of range(10)) {
    const { given } = study(`no rule ${seed}`, 40 + 30 * seed, ({ normal, uniform, pick }) => {
      const level = normal();
      const answers = range(6).map((n) => [`q${n}`, Math.max(1, Math.min(5, Math.round(3 + level + normal())))]);
      const rare = range(6).map((n) => [`rare${n}`, Number(uniform() < 0.04)]);
      return {
        ...Object.fromEntries([...answers, ...rare]),
        site: pick(["a", "b", "c"]),
        x: level + normal(),
        y: 200 + level,
      };
    });
    expect((await fitRecords(given)).report.rules).toBeUndefined();
  }
});

test("a good prediction just on the wrong side of an ordered column stays near it, however large the usual distance", async () => {
  const ids = range(40);
  const sites = ids.map((id) => ({ id, x: id === 4 ? null : (id % 2) * 9 + id / 99, site: "AB"[id % 2] }));
  const others = ids.map((id) => ({ id, y: (id % 2) * 5 + id / 99 }));
  const model = await fit({ sites: table(sites, { row: "id" }), others: table(others, { row: "id" }) });
  expect(model.predict("sites", 4, "x")).toBeGreaterThanOrEqual(4 / 99);
  expect(model.predict("sites", 4, "x")).toBeLessThan(0.4);
});
