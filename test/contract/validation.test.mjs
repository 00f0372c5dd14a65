// Data that could fool a fit's validation, or fall between its members.
import { cells, evaluate, fit, load, split, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { fitAlong } from "../../src/fit/fit.ts";
import { table as sourceTable } from "../../src/input/table.ts";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { largestGap, mean, range } from "../support/reference.mjs";

const scoreOf = (model, view = 0) => model.report.heldOut[view].scatteredGaps;

/** In the gaps of the first columns of table `t`: the RMSE over that of the means, and the coverage of 90% intervals. */
function scoreGaps(model, truth, given) {
  const gaps = truth[0].flatMap((_, column) => {
    const centre = mean(truth.map((row) => row[column]));
    const variance = mean(truth.map((row) => (row[column] - centre) ** 2));
    return range(truth.length)
      .filter((row) => given[row][column] === null)
      .map((row) => {
        const { value, lower, upper } = model.estimate("t", row, column, { interval: 0.9 });
        const right = truth[row][column];
        return [
          (value - right) ** 2 / variance,
          (centre - right) ** 2 / variance,
          Number(lower <= right && right <= upper),
        ];
      });
  });
  const [squares, trivial, coverage] = range(3).map((n) => mean(gaps.map((gap) => gap[n])));
  return { loss: Math.sqrt(squares / trivial), coverage };
}

function withGaps(random, truth, share = 0.2) {
  return truth.map((row) => row.map((value) => (random.uniform() < share ? null : value)));
}

/** Ten columns that follow two hidden numbers, most of them along curves. */
function curved(random, rows) {
  return range(rows).map(() => {
    const [a, b] = range(2).map(random.normal);
    const signals = [a, b, a * a, Math.sin(2 * b), a * b, Math.abs(b), a + b, Math.tanh(2 * a), b * b, a - b];
    return signals.map((signal) => signal + 0.3 * random.normal());
  });
}

describe("height and weight that are also given in inches and pounds, with the same gaps", () => {
  const random = randomSource("body");
  const truth = range(1500).map(() => {
    const height = random.normal();
    return [170 + 9 * height, 70 + 11 * (0.35 * height + random.normal())];
  });
  const given = withGaps(random, truth);
  const imperial = given.map(([height, weight]) => [height && height / 2.54, weight && weight * 2.2046]);
  const joined = table(given.map((row, n) => [...row, ...imperial[n]]));

  test.each([
    ["in one table", { t: joined }],
    ["in another", { t: table(given), imperial: table(imperial) }],
  ])("are scored and covered as without them, %s", async (_, views) => {
    const model = await fit(views);
    const { loss, coverage } = scoreGaps(model, truth, given);
    expect(Math.abs(scoreOf(model) - loss)).toBeLessThan(0.04);
    expect(Math.abs(coverage - 0.9)).toBeLessThan(0.04);
  });

  test("are held out together by split", async () => {
    const { train, test: held } = split({ t: joined });
    const [{ model, baseline }] = evaluate(await fit(train), held);
    expect(model.rmse / baseline.rmse).toBeGreaterThan(0.9);
  });
});

describe("rows that are repeated", () => {
  const random = randomSource("repeats");
  const truth = curved(random, 200);
  const given = withGaps(random, truth);

  test("under new ids are scored, covered and filled as one", async () => {
    const once = await fit({ t: table(given) });
    const twice = load((await fit({ t: table([...given, ...given]) })).save());
    expect(scoreOf(twice)).toBeCloseTo(scoreOf(once), 2);
    expect(scoreGaps(twice, truth, given).coverage).toBeCloseTo(scoreGaps(once, truth, given).coverage, 1);
    const { values, observed } = twice.fill("t");
    expect(observed.slice(200)).toEqual(given.map((row) => row.map((value) => value !== null)));
    expect(values.slice(200)).toEqual(values.slice(0, 200));
  });

  test("are held out together by split", async () => {
    const noise = range(100).map(() => range(30).map(random.normal));
    const { train, test: held } = split({ t: table([...noise, ...noise]) });
    const [{ model, baseline }] = evaluate(await fit(train), held);
    expect(model.rmse / baseline.rmse).toBeGreaterThan(0.98);
  });

  test("with other gaps still fill each other's", async () => {
    const products = range(12).map(() => range(8).map(random.normal));
    const lines = range(600).map((line) => products[line % 12]);
    const gappy = withGaps(random, lines, 0.1);
    expect(scoreGaps(await fit({ t: table(gappy) }), lines, gappy).loss).toBeLessThan(0.2);
  });
});

describe("wide tables that have been centred in groups", () => {
  const centredIn = (size, rows) =>
    rows.map((row, n) => {
      const group = rows.slice(n - (n % size), n - (n % size) + size);
      return row.map((value, column) => value && value - mean(group.map((other) => other[column]).filter(Boolean)));
    });
  const noise = (random, rows) => range(rows).map(() => range(150).map(random.normal));

  test.each(range(3))(
    "are no better than their means if they are noise, and cover new rows (seed %i)",
    async (seed) => {
      const random = randomSource(seed);
      const model = await fit({
        a: table(centredIn(20, noise(random, 60))),
        b: table(centredIn(20, noise(random, 60))),
      });
      for (const { scatteredGaps, absentRows } of model.report.heldOut)
        expect(Math.min(scatteredGaps, absentRows)).toBeGreaterThan(0.99);
      const hits = noise(random, 20).flatMap((row) => {
        const folded = model.foldIn("rows", { a: { ...row } });
        return range(50).map((column) => {
          const { lower, upper } = model.estimate("b", folded, column, { interval: 0.9 });
          const value = random.normal();
          return Number(lower <= value && value <= upper);
        });
      });
      expect(Math.abs(mean(hits) - 0.9)).toBeLessThan(0.035);
    },
  );

  test.each([2, 4])("have no factors if they are noise, in groups of %i", async (size) => {
    const random = randomSource(size);
    const model = await fit({
      a: table(centredIn(size, noise(random, 40))),
      b: table(centredIn(size, noise(random, 40))),
    });
    expect(model.factors("rows", { weak: true }).factors).toEqual([]);
  });

  test("keep their true factors and their cells, and fold a row in as it was fitted", async () => {
    const { seen } = plant({ rows: 40, columns: [150, 150], observed: 1, noise: 1 });
    const [a, b] = seen.map((rows) => centredIn(4, rows));
    const model = await fit({ a: table(a), b: table(b) });
    expect(model.structure.factors.map(({ views }) => views.join("")).sort()).toEqual(["a", "ab", "b"]);
    expect(model.fill("a").values).toEqual(a);
    const folded = model.foldIn("rows", { a: { ...a[7] }, b: { ...b[7] } });
    expect(largestGap(folded.factors, model.factorsOf("rows", 7))).toBeLessThan(1e-4);
  });
});

describe("a warm start", () => {
  const random = randomSource("warm");
  const ratings = random.shuffle(plantRatings({ users: 600 }));
  const viewsOf = (some, kind) => ({ r: cells(some, { ...RATING_FIELDS, kind }) });
  const [old, recent, future] = [ratings.slice(0, 7000), ratings.slice(7000, 10_000), ratings.slice(10_000)];

  test("is scored on cells that the earlier model never saw, and shows when they are noise", async () => {
    const start = await fit(viewsOf(old));
    const warm = await fit(viewsOf([...old, ...recent]), { start });
    const [{ model, baseline }] = evaluate(warm, viewsOf(future));
    expect(Math.abs(scoreOf(warm) - model.rmse / baseline.rmse)).toBeLessThan(0.05);
    const broken = recent.map((cell) => ({ ...cell, rating: 1 + random.below(5) }));
    expect(scoreOf(await fit(viewsOf([...old, ...broken]), { start }))).toBeGreaterThan(1);
    expect((await fit(viewsOf([...old, ...recent.slice(0, 20)]), { start })).report.heldOut).toEqual([]);
  });

  test("of clicks is scored beside popularity", async () => {
    const start = await fit(viewsOf(old, "implicit"), { maxFactors: 8 });
    const [{ ranking }] = (await fit(viewsOf([...old, ...recent], "implicit"), { start })).report.heldOut;
    expect(ranking.ndcg).toBeGreaterThan(1.5 * ranking.popularity);
  });
});

describe("no cliffs", async () => {
  const random = randomSource("cliffs");
  const truth = curved(random, 800);
  const given = withGaps(random, truth);
  const { loss } = scoreGaps(await fit({ t: table(given) }), truth, given);

  test.each([
    ["a useless category of 40 levels", () => [`level ${random.below(40)}`]],
    ["130 empty columns", () => range(130).map(() => null)],
  ])("%s moves the loss by under 2%", async (_, extra) => {
    const model = await fit({ t: table(given.map((row) => [...row, ...extra()])) });
    expect(scoreGaps(model, truth, given).loss / loss).toBeLessThan(1.02);
  });

  test("curves are learned on the large path too", async () => {
    const tall = curved(random, 5000);
    const gappy = withGaps(random, tall, 0.1);
    const lossOn = async (path) => scoreGaps(await fitAlong({ path }, { t: sourceTable(gappy) }, {}), tall, gappy).loss;
    expect((await lossOn("large")) / (await lossOn("medium"))).toBeLessThan(1.02);
  });
});
