// What a fit claims: its factors, which views share them, and how reproducible they are.
import { cells, fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { chanceCorrelation } from "../../src/fit/claims/chance.ts";
import { scratchFolder, wideCsv } from "../support/command.mjs";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, largestGap, mean, range, sum } from "../support/reference.mjs";

const scratch = scratchFolder();
const claimsOf = (model) => model.structure.factors.map(({ views }) => views.join("")).sort();

async function countSeeds(seeds, holds) {
  let count = 0;
  for (const seed of range(seeds)) count += Number(await holds(seed));
  return count;
}

test.each([
  ["two wide tables of noise", 6, { rows: 50, columns: [3000, 3000], factors: [] }],
  ["a tall table of noise", 20, { rows: 20_000, columns: [8], factors: [] }],
  ["a tall table of rank 2", 20, { rows: 2000, columns: [8], factors: ["a", "a"] }],
  ["a tall table of rank 2 with gaps", 20, { rows: 2000, columns: [8], factors: ["a", "a"], observed: 0.8 }],
  ["two wide tables of few rows", 10, { rows: 50, columns: [1000, 1000], factors: ["a", "ab", "b"] }],
])("%s: the planted factors, and no others, for nine seeds in ten", async (_, seeds, shape) => {
  const isExact = async (seed) =>
    claimsOf(await fit(plant({ observed: 1, noise: 1, ...shape, seed }).views)).join() === shape.factors.join();
  expect(await countSeeds(seeds, isExact)).toBeGreaterThanOrEqual(0.9 * seeds);
});

test("200 narrow tables of rank 3 give three factors, each shared by most", async () => {
  for (const seed of range(3)) {
    const [rows] = plant({ seed, rows: 100, columns: [1000], factors: [..."aaa"], observed: 1, noise: 1 }).truth;
    const views = range(200).map((view) => [`t${view}`, table(rows.map((row) => row.slice(5 * view, 5 * view + 5)))]);
    const { factors } = (await fit(Object.fromEntries(views))).structure;
    expect(factors.map((factor) => factor.views.length > 100)).toEqual([true, true, true]);
  }
});

/** Tables with skewed, heavy-tailed factors of slowly falling strength, as real ones have. The first is common to both. */
function roughStudy(seed) {
  const random = randomSource(seed);
  const draw = () => Math.exp(0.8 * random.normal()) * (random.uniform() < 0.5 ? 1 : -0.5);
  const common = range(50).map(draw);
  return [20, 150].map((width) => {
    const scores = common.map((first) => [first, ...range(14).map(draw)]);
    const loadings = range(width).map(() => range(15).map((k) => random.normal() / (1 + k) ** 0.7));
    return scores.map((score) => loadings.map((loading) => dot(score, loading) + 0.5 * random.normal()));
  });
}

test("sharing is found in rough tables, and does not survive permuting one's rows", async () => {
  const sharedIn = async (seed, reorder) => {
    const [a, b] = roughStudy(seed);
    return (await fit({ a: table(a), b: table(reorder(b)) })).structure.shared > 0;
  };
  expect(await countSeeds(10, (seed) => sharedIn(seed, (rows) => rows))).toBeGreaterThanOrEqual(9);
  expect(await countSeeds(40, (seed) => sharedIn(seed, randomSource(`order ${seed}`).shuffle))).toBe(0);
});

test("permuted rows reach the chance correlation about as often as it says", () => {
  const [random, rows] = [randomSource("law"), 40];
  const basisOf = (dimension) => {
    const basis = [];
    for (const k of range(dimension + 1)) {
      const vector = basis.reduce(
        (rest, earlier) => rest.map((value, i) => value - dot(rest, earlier) * earlier[i]),
        range(rows).map(() => (k ? random.normal() : 1)),
      );
      basis.push(vector.map((value) => value / Math.hypot(...vector)));
    }
    return basis.slice(1);
  };
  const [first, second] = [basisOf(2), basisOf(5)];
  const largest = range(10_000).map(() => {
    const order = random.shuffle(range(rows));
    const moved = second.map((vector) => order.map((row) => vector[row]));
    const [p, q] = first.map((vector) => moved.map((other) => dot(vector, other)));
    return Math.sqrt((dot(p, p) + dot(q, q)) / 2 + Math.hypot((dot(p, p) - dot(q, q)) / 2, dot(p, q)));
  });
  const rate = mean(largest.map((value) => Number(value > chanceCorrelation(rows, [2, 5], 0.01))));
  expect(rate).toBeLessThanOrEqual(0.01);
  expect(rate).toBeGreaterThan(0.002);
});

test("a factor is left out of the structure where it is weak, and listed on request", async () => {
  const [a, b] = roughStudy(0);
  const model = load((await fit({ a: table(a), b: table(randomSource(0).shuffle(b)) })).save());
  const { views, factors } = model.structure;
  for (const [view, { residual, weak, explained, explainedHeldOut }] of views.entries()) {
    expect(sum(factors.map(({ explains }) => explains[view])) + residual).toBeCloseTo(1, 9);
    expect(explainedHeldOut).toBeLessThan(explained + weak);
  }
  expect(views[0].weak).toBeGreaterThan(0);
  const [claimed, all] = [{}, { weak: true }].map((options) => model.factors("rows", options));
  expect(claimed.factors.map(({ name }) => name)).toEqual(factors.map(({ name }) => name));
  expect(all.factors[factors.length]).toEqual({ index: factors.length, name: "weak1", shared: false, views: [] });
  expect(all.values[3].slice(0, factors.length)).toEqual(model.factorsOf("rows", 3));
});

test("reproducibility foretells how well another sample's loadings agree", async () => {
  const [foretold, found] = [[], []];
  for (const seed of range(6)) {
    const random = randomSource(seed);
    const loadings = range(60).map(() => [1, 0.45, 0.22].map((size) => size * random.normal()));
    const sample = () =>
      range(100)
        .map(() => range(3).map(random.normal))
        .map((u) => loadings.map((v) => dot(u, v) + random.normal()));
    const [model, other] = [await fit({ a: table(sample()) }), await fit({ a: table(sample()) })];
    const [own, again] = [model, other].map((one) =>
      range(3).map((k) => one.factors("a columns", { weak: true }).values.map((row) => row[k] ?? 0)),
    );
    model.structure.factors.forEach(({ reproducibility }, k) => {
      foretold[k] = [...(foretold[k] ?? []), reproducibility];
      found[k] = [
        ...(found[k] ?? []),
        Math.abs(dot(own[k], again[k])) / Math.hypot(...own[k]) / Math.hypot(...again[k]),
      ];
    });
  }
  expect(mean(found[2])).toBeLessThan(0.85);
  expect(largestGap(foretold.map(mean), found.map(mean))).toBeLessThan(0.08);
});

test("the order and the names of views change nothing, in the fit or in a warm start from it", async () => {
  const [a, b] = roughStudy(1).map((rows) => rows.map((row, i) => row.map((value, j) => ((i + j) % 5 ? value : null))));
  const ratings = cells(
    plantRatings({ users: 50 }).map((own) => ({ ...own, user: Number(own.user.slice(1)) })),
    { ...RATING_FIELDS, rowSet: "rows" },
  );
  const views = { a: table(a), b: table(b), ratings };
  const [model, other] = [await fit(views), await fit({ z: ratings, y: views.b, x: views.a })];
  const renamed = { x: "a", y: "b", z: "ratings" };
  expect(
    other.structure.factors
      .map((own) =>
        own.views
          .map((name) => renamed[name])
          .sort()
          .join(""),
      )
      .sort(),
  ).toEqual(claimsOf(model));
  expect(other.report.heldOut.map((own) => ({ ...own, view: renamed[own.view] })).reverse()).toEqual(
    model.report.heldOut,
  );
  expect(largestGap(other.fill("x").values.flat(), model.fill("a").values.flat())).toBeLessThan(1e-4);
  const warm = await fit(views, { start: model });
  expect([warm.report.plan.start, claimsOf(warm)]).toEqual(["warm", claimsOf(model)]);
  expect(largestGap(warm.fill("ratings").values.flat(), model.fill("ratings").values.flat())).toBeLessThan(0.3);
});

test("the command line shows held-out shares and reproducibility, and weak factors on request", () => {
  const { pcmf, write } = scratch;
  write("a.csv", wideCsv(roughStudy(0)[1], "x"));
  pcmf("fit a.csv -o m.pcmf");
  expect(pcmf("info m.pcmf").stdout).toMatch(
    /explained +held out\n.*% +\d+\.\d%.*reproducibility.*a1 +\d+\.\d% +0\.9\d/s,
  );
  const [plain, all] = ["", " --weak"].map((flag) => pcmf(`factors m.pcmf${flag}`).stdout.split("\n")[0]);
  expect([plain.includes("weak"), all.includes(",weak1")]).toEqual([false, true]);
});
