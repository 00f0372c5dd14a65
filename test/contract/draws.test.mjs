// Multiple imputation.
import { fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { failure, plant, randomSource } from "../support/planted.mjs";
import { dot, mean, range, sum } from "../support/reference.mjs";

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
