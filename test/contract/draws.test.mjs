// Multiple imputation.
import { cells, fit, load, table } from "pcmf";
import { describe, expect, test } from "vitest";
import {
  ANALYSES,
  drawRecords,
  drawStudy,
  fitRecords,
  hide,
  logistic,
  pool,
  recordsOf,
  summarisePooled,
} from "../support/analyses.mjs";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { failure, plant, randomSource } from "../support/planted.mjs";
import { deviation, dot, mean, range, sum } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();
const centred = (values) => {
  const middle = mean(values);
  return values.map((value) => value - middle);
};
const correlation = (...pair) => {
  const [a, b] = pair.map(centred);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
};

/** The least-squares slope of y on x, and its squared standard error. */
function regress(rows) {
  const [x, y] = [0, 1].map((column) => centred(rows.map((row) => row[column])));
  const slope = dot(x, y) / dot(x, x);
  return [slope, sum(y.map((value, i) => (value - slope * x[i]) ** 2)) / (rows.length - 2) / dot(x, x)];
}

test("with x missing where y is high, 20 pooled draws give the slope, and intervals that cover", async () => {
  const runs = [];
  for (const seed of range(200)) {
    const random = randomSource(seed);
    const rows = range(200).map(() => {
      const x = random.normal();
      const y = 0.5 * x + random.normal();
      return [random.uniform() < 1 / (1 + Math.exp(0.55 - 1.2 * y)) ? null : x, y];
    });
    const model = await fit({ t: table(rows) });
    const fits = range(20).map((n) => regress(model.fill("t", { draw: n + 1 }).values));
    const slopes = fits.map(([slope]) => slope);
    const between = dot(centred(slopes), centred(slopes)) / 19;
    const error = Math.sqrt(mean(fits.map(([, variance]) => variance)) + 1.05 * between);
    runs.push([mean(slopes), Number(Math.abs(mean(slopes) - 0.5) < 2 * error)]);
  }
  expect(Math.abs(mean(runs.map(([slope]) => slope)) - 0.5)).toBeLessThan(0.03);
  const coverage = mean(runs.map(([, hit]) => hit));
  expect(coverage).toBeGreaterThanOrEqual(0.9);
  expect(coverage).toBeLessThanOrEqual(0.98);
});

test.each([
  ["narrow", [3, 3]],
  ["wide", [100, 60]],
])("%s views are drawn jointly, with the spread of the real cells", async (_, columns) => {
  const { truth } = plant({ rows: 600, columns, factors: ["ab"], noise: 0.5 });
  // The first rows have no cells at all, so only a joint draw can relate their two views.
  const [a, b] = truth.map((rows) => table(rows.map((row, i) => row.map((value) => (i < 300 ? null : value)))));
  const model = load((await fit({ a, b })).save());
  const strongest = truth.map((rows) => range(3).sort((p, q) => sum(rows.map((row) => row[q] ** 2 - row[p] ** 2)))[0]);
  const columnsIn = (pair) => pair.map((rows, view) => rows.map((row) => row[strongest[view]]));
  const drawn = (draws) =>
    columnsIn(["a", "b"].map((view, n) => model.fill(view, { draw: draws[n] }).values.slice(0, 300)));
  const real = columnsIn(truth.map((rows) => rows.slice(300)));
  expect(Math.abs(correlation(...real))).toBeGreaterThan(0.5);
  expect(Math.abs(correlation(...drawn([1, 1])) - correlation(...real))).toBeLessThan(0.12);
  expect(Math.abs(correlation(...drawn([1, 2])))).toBeLessThan(0.2);
  expect(Math.abs(Math.hypot(...drawn([1, 1])[0]) / Math.hypot(...real[0]) - 1)).toBeLessThan(0.15);
  expect(drawn([3, 4])).toEqual(drawn([3, 4]));
});

function mixedRows(count, padding) {
  const random = randomSource("mixed");
  return range(count).map((id) => {
    const level = random.normal();
    const whole = {
      stars: Math.max(1, Math.min(5, Math.round(3 + level + 0.5 * random.normal()))),
      rare: Number(random.uniform() < 0.08),
      kind: level > 0.5 ? "high" : random.pick(["low", "low", "odd"]),
      tags: random.pick(["p", "q", "p|q"]),
    };
    const given = Object.entries(whole).map(([name, value]) => [name, random.uniform() < 0.4 ? null : value]);
    const others = range(padding).map(() => level + random.normal());
    return { whole, row: { id, level, ...Object.fromEntries(given), ...others } };
  });
}

test.each([0, 130])(
  "beside %i more columns, draws are valid values that occur as often as real ones",
  async (padding) => {
    const planted = mixedRows(3000, padding);
    const rows = planted.map(({ row }) => row);
    const model = await fit({ t: table(rows, { row: "id" }) });
    const draws = range(5).map((n) => model.fill("t", { draw: n + 1 }));
    for (const name of ["stars", "rare", "kind", "tags"]) {
      const column = draws[0].columns.indexOf(name);
      const real = planted.filter(({ row }) => row[name] === null).map(({ whole }) => whole[name]);
      const drawn = draws.flatMap(({ values, observed }) =>
        values.filter((_, i) => !observed[i][column]).map((row) => row[column]),
      );
      expect(new Set(drawn)).toEqual(new Set(real));
      const shareOf = (values, wanted) => mean(values.map((value) => Number(value === wanted)));
      for (const value of name === "tags" ? [] : new Set(real))
        expect(Math.abs(shareOf(drawn, value) - shareOf(real, value))).toBeLessThan(0.06);
    }
  },
);

// The benchmark has the replicates that it takes to measure coverage.
test.each(Object.keys(ANALYSES))("pooled draws recover %s", async (name) => {
  const analysis = ANALYSES[name];
  const pooled = [];
  for (const seed of range(/130/.test(name) ? 8 : 16))
    pooled.push(pool(await drawStudy(analysis, analysis.study(randomSource(seed)), seed, 4), analysis));
  const { bias, halfWidth } = summarisePooled(pooled, analysis.truth);
  const error = halfWidth / 1.96 / Math.sqrt(pooled.length) / Math.abs(analysis.truth);
  expect(Math.abs(bias)).toBeLessThan(0.05 + 2.5 * error);
});

describe("a column keeps its shape", () => {
  const random = randomSource("shapes");
  const whole = range(2000).map(() => {
    const [age, frailty] = [random.normal(), random.normal()];
    return {
      age,
      frailty: frailty + random.normal(),
      enzyme: Math.round(250 + Math.exp(6.9 + 0.7 * random.normal() + 0.3 * frailty)),
      packYears:
        random.uniform() < logistic(-0.9 + 0.5 * age)
          ? Math.round(10 * Math.exp(2.6 + 0.3 * age + 0.7 * random.normal())) / 10
          : 0,
      disease: random.uniform() < logistic(-3.3 + frailty) ? 2 : 1,
    };
  });
  const given = ["enzyme", "packYears", "disease"].reduce((rows, column) => hide(rows, column, "age", random), whole);
  const drawing = fitRecords(given).then((model) => drawRecords(model, 10));
  const inGaps = (rows, column) => rows.flatMap((row, n) => (given[n][column] === null ? row[column] : []));
  const drawnAndTrue = async (column) => [
    (await drawing).flatMap((rows) => inGaps(rows, column)),
    inGaps(whole, column),
  ];
  const shareOf = (values, holds) => mean(values.map((value) => Number(holds(value))));

  test("a skewed one stays far from 0, and its logarithms have their mean and spread", async () => {
    const [drawn, real] = await drawnAndTrue("enzyme");
    expect(Math.min(...drawn)).toBeGreaterThan(Math.min(...real) / 2);
    for (const measure of [mean, deviation])
      expect(measure(drawn.map(Math.log))).toBeCloseTo(measure(real.map(Math.log)), 1);
  });

  test("one that is mostly 0 keeps that share, and the size of the rest", async () => {
    const [drawn, real] = await drawnAndTrue("packYears");
    expect(Math.abs(shareOf(drawn, (value) => value === 0) - shareOf(real, (value) => value === 0))).toBeLessThan(0.04);
    expect(Math.abs(mean(drawn) / mean(real) - 1)).toBeLessThan(0.15);
    expect(drawn.filter((value) => value !== Number(value.toFixed(1)))).toEqual([]);
  });

  test("a rare disease, coded 1 and 2, is as common as it really is", async () => {
    const [drawn, real] = await drawnAndTrue("disease");
    expect(new Set(drawn)).toEqual(new Set([1, 2]));
    expect(Math.abs(shareOf(drawn, (code) => code === 2) - shareOf(real, (code) => code === 2))).toBeLessThan(0.015);
  });
});

describe("named terms", () => {
  /** Neither factor has an effect of its own, so no search would try their product among so many columns. */
  const random = randomSource("named");
  const whole = range(1500).map(() => {
    const [arm, marker, ...others] = [random.pick(["drug", "placebo"]), ...range(15).map(random.normal)];
    const y = (arm === "drug" ? 0.5 : -0.5) * marker + 0.4 * sum(others) + random.normal();
    return { y, arm, "marker 1": marker, ...Object.fromEntries(others.map((value, n) => [`v${n}`, value])) };
  });
  const analysis = {
    model: (row) => [row.y, (row.arm === "drug") * row["marker 1"], Number(row.arm === "drug"), row["marker 1"]],
  };
  const slopeOf = (tables) => pool(tables, analysis).slope;

  test.each(["y", "marker 1", "arm"])("are kept when %s has gaps", async (column) => {
    const model = await fitRecords(hide(whole, column, "v0", random, 0));
    const full = slopeOf([whole, whole]);
    if (column !== "arm") expect(slopeOf(drawRecords(model, 5))).toBeLessThan(0.7 * full);
    expect(
      Math.abs(slopeOf(drawRecords(model, 5, { terms: ["y ~ v1 + I(v2^2) + arm * `marker 1`"] })) / full - 1),
    ).toBeLessThan(0.15);
  });

  test.each([
    [{ terms: ["y ~ ram"] }, /^unknown-id: `terms` names the column "ram"/],
    [{ terms: ["arm:v1"] }, /^bad-option: .*a formula such as/],
    [{ terms: ["y ~ v1", "v1 ~ y"] }, /^bad-option: .*among its own predictors/],
    [{ terms: ["y ~ log(v1)"] }, /^bad-option: .*"v1" has the value -.*no logarithm/],
    [{ terms: ["y ~ arm^2"] }, /^bad-option: .*"arm" has levels/],
    [{ shift: { arm: 1 } }, /^bad-option: .*"arm" has levels/],
    [{ shift: { y: 1 }, draw: undefined }, /^bad-option: The option shift is for draws/],
  ])("%j is refused", async (options, message) => {
    const model = await fitRecords(hide(whole.slice(0, 50), "y", "v0", random));
    expect(await failure(() => model.fill("t", { draw: 1, ...options }))).toMatch(message);
  });
});

test("a shift moves one column's draws by its amount, as far as its bounds allow, and nothing else", async () => {
  const random = randomSource("shift");
  const rows = range(100).map((n) => ({
    x: n % 4 ? random.normal() : null,
    size: n % 3 ? 1 + random.uniform() : null,
  }));
  const model = await fitRecords(rows, { ranges: { size: [0, 2.2] } });
  const [[plain], [moved]] = [{}, { shift: { "t.size": 0.5 } }].map((options) => drawRecords(model, 1, options));
  expect(moved).toEqual(plain.map(({ x, size }, n) => ({ x, size: n % 3 ? size : Math.min(size + 0.5, 2.2) })));
});

test("a draw follows from the seed and its number alone", async () => {
  const rows = ANALYSES["a square, with gaps in the predictor"].study(randomSource(0));
  const [model, again, other] = [await fitRecords(rows), await fitRecords(rows), await fitRecords(rows, { seed: 1 })];
  const third = drawRecords(model, 3)[2];
  expect(recordsOf(load(again.save()).fill("t", { draw: 3 }))).toEqual(third);
  expect(recordsOf(other.fill("t", { draw: 3 }))).not.toEqual(third);
});

test("a table and the ratings of its rows are drawn from each other", async () => {
  const { truth } = plant({ rows: 400, columns: [30, 3], factors: ["ab"], noise: 0.3 });
  const [hasRatings, hasTraits] = [(row) => row % 4 > 1, (row) => row % 2 === 1];
  const ratings = truth[0].flatMap((values, user) =>
    hasRatings(user) ? values.map((value, item) => ({ user, item, value })) : [],
  );
  const traits = truth[1].map((values, user) => values.map((value) => (hasTraits(user) ? value : null)));
  const model = await fit({
    a: cells(ratings, { row: "user", column: "item", value: "value" }),
    b: table(traits, { rowIds: range(400), rowSet: "user" }),
  });
  const strongest = truth.map((rows) => range(3).sort((p, q) => sum(rows.map((row) => row[q] ** 2 - row[p] ** 2)))[0]);
  const drawn = ["a", "b"].map((view) => model.fill(view, { draw: 1 }).values);
  // By turns, a row has neither view, only the table, and only the ratings.
  for (const turn of range(3)) {
    const agreement = (pair) =>
      correlation(
        ...pair.map((rows, view) => rows.filter((_, row) => row % 4 === turn).map((row) => row[strongest[view]])),
      );
    expect(Math.abs(agreement(drawn) - agreement(truth))).toBeLessThan(0.2);
  }
});

test("odd tables get complete draws", async () => {
  const random = randomSource("odd");
  const makers = [
    () => 7,
    (n) => (n === 0 ? 3 : null),
    (n) => (n < 2 ? n + 0.5 : null),
    (n) => (n === 5 ? 1e9 : random.normal()),
    () => random.pick(["a", "a", "b|c"]),
    () => (random.uniform() < 0.9 ? 0 : random.below(1000)),
    () => random.pick([0, 100, 100 * random.uniform()]),
    () => `2020-0${1 + random.below(9)}-01`,
    () => (random.uniform() < 0.6 ? "<5" : 5 + random.below(40)),
    (n) => `level ${n % 9}`,
  ];
  for (const count of [3, 6, 12, 40, 200]) {
    const rows = range(count).map((n) =>
      Object.fromEntries(makers.map((make, k) => [`c${k}`, n > 1 && random.uniform() < 0.3 ? null : make(n)])),
    );
    const model = await fitRecords(rows);
    const values = drawRecords(model, 2).flat().flatMap(Object.values);
    expect(values.filter((value) => value === null || value === undefined || /NaN|Infinity/.test(value))).toEqual([]);
  }
});

test("draws are refused where they would mean nothing", async () => {
  const { views } = plant();
  const [model, fixed] = [await fit(views), await fit(views, { ranks: { shared: 1 } })];
  expect(await failure(() => model.fill("a", { draw: 0 }))).toMatch(/^bad-option: draw must be a whole number/);
  expect(await failure(() => model.fill("a", { draw: 1, interval: 0.9 }))).toMatch(/cannot take the option interval/);
  expect(await failure(() => fixed.fill("a", { draw: 1 }))).toMatch(/Fit again without ranks/);
});

test("fill --draws writes numbered tables that differ only in their gaps", () => {
  const rows = mixedRows(40, 0).map(({ row }) => row);
  write("t.csv", toCsv([Object.keys(rows[0]), ...rows.map(Object.values)]));
  expect(pcmf("fill t.csv -o out --draws 2").stdout).toMatch(/Wrote out\/t\.1\.csv\.\nWrote out\/t\.2\.csv\.\n$/);
  const [given, first, second] = ["t.csv", "out/t.1.csv", "out/t.2.csv"].map((name) =>
    read(name).trim().split(/[,\n]/),
  );
  for (const drawn of [first, second])
    expect(drawn).toEqual(given.map((field) => field || expect.stringMatching(/^(\d|[a-z|]+)$/)));
  expect(first).not.toEqual(second);
  expect(pcmf("fill t.csv -o out --draws 2 --typical").stderr).toMatch(/--draws takes none of/);
});
