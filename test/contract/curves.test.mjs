// What a table's factors are blended with, beyond one straight covariance: curves, linked tables' columns, and other rows.
import { fit, load, table } from "pcmf";
import { load as serve } from "pcmf/serve";
import { expect, test } from "vitest";
import { fitModules } from "../../src/engine/platform/fit-modules.ts";
import { Workspace } from "../../src/engine/workspace.ts";
import { plant, randomSource } from "../support/planted.mjs";
import { dot, invert, largestGap, mean, range, sum } from "../support/reference.mjs";

const rootMeanSquare = (values) => Math.sqrt(mean(values.map((value) => value ** 2)));
const cellsOf = ({ id, ...cells }) => cells;

/** y follows from a and b, beside four columns that have nothing to do with it. A quarter of y and a tenth of a are missing. */
function plantCurve(curve, count = 600) {
  const random = randomSource("curve");
  return range(count).map((id) => {
    const [a, b, common] = range(3).map(random.normal);
    const y = curve(a, b) + 0.1 * random.normal();
    const others = range(4).map(() => common + random.normal());
    return { y, row: { id, a: id % 10 === 2 ? null : a, b, y: id % 4 ? y : null, ...others } };
  });
}

const viewsOf = (planted) => ({
  t: table(
    planted.map(({ row }) => row),
    { row: "id" },
  ),
});

test.each([
  ["a U", (a) => a * a],
  ["a wave", (a) => Math.sin(3 * a)],
  ["a product", (a, b) => a * b],
])("%s, of which a straight line explains nothing, is filled within narrow intervals that hold", async (_, curve) => {
  const planted = plantCurve(curve);
  const model = await fit(viewsOf(planted));
  // Beyond the values that it has seen, a curve fades.
  const gaps = planted.filter(({ row }) => row.y === null && Math.abs(row.a ?? 9) < 2.5);
  const estimates = gaps.map(({ row }) => model.estimate("t", row.id, "y", { interval: 0.9 }));
  const centre = mean(planted.map(({ y }) => y));
  const spread = rootMeanSquare(planted.map(({ y }) => y - centre));
  expect(rootMeanSquare(gaps.map(({ y }, n) => y - estimates[n].value))).toBeLessThan(0.4 * spread);
  expect(mean(gaps.map(({ y }, n) => Number(y >= estimates[n].lower && y <= estimates[n].upper)))).toBeGreaterThan(
    0.85,
  );
  expect(mean(estimates.map(({ lower, upper }) => upper - lower))).toBeLessThan(2 * spread);
});

test("a curve tells a gap from a value at the mean, and serves loaded models, new rows and warm starts", async () => {
  const planted = plantCurve((a) => a * a);
  const model = await fit(viewsOf(planted));
  const served = serve(model.save());
  const predictNew = (own, cells) => own.predict("t", own.foldIn("id", { t: cells }), "y");
  const { row } = planted[4];
  expect(predictNew(served, cellsOf(row))).toBeCloseTo(model.predict("t", 4, "y"), 3);
  for (const own of [served, await fit(viewsOf(planted), { start: model })]) {
    const predictions = [0, 1.5, null].map((a) => predictNew(own, { ...cellsOf(row), a }));
    expect(largestGap(predictions, [0, 2.25, 1])).toBeLessThan(0.4);
  }
});

test("straight relations lose nothing to curves", async () => {
  const planted = plantCurve((a, b) => a + b);
  const model = await fit(viewsOf(planted));
  const gaps = planted.filter(({ row }) => row.y === null && row.a !== null);
  expect(rootMeanSquare(gaps.map(({ y, row }) => y - model.predict("t", row.id, "y")))).toBeLessThan(0.115);
});

test("a column is filled from the one that it follows in a linked table of unrelated columns", async () => {
  const random = randomSource("linked");
  const [wide, narrow] = [18, 3].map((width) => range(300).map(() => range(width).map(random.normal)));
  const given = narrow.map((own, row) => [row % 4 ? wide[row][0] ** 2 : null, ...own]);
  const model = await fit({ wide: table(wide), narrow: table(given) });
  const errors = range(75).map((n) => model.predict("narrow", 4 * n, 0) - wide[4 * n][0] ** 2);
  expect(rootMeanSquare(errors)).toBeLessThan(0.7);
});

test("a wide table of more directions than it can tell apart gains from its other rows, and so does a row that is folded in", async () => {
  const random = randomSource("wide");
  const vectors = (count, decay) => range(count).map(() => range(50).map((k) => random.normal() / (k + 1) ** decay));
  const [scores, loadings] = [vectors(60, 0), vectors(400, 0.5)];
  const truth = scores.map((score) => loadings.map((own) => dot(score, own)));
  const given = truth.map((row) => row.map((value) => (random.uniform() < 0.2 ? null : value)));
  const errorOf = ({ values }) =>
    rootMeanSquare(truth.flatMap((row, i) => row.map((value, j) => value - values[i][j])));
  const views = { t: table(given) };
  const model = load((await fit(views)).save());
  const factors = await fit(views, { members: ["factors"] });
  expect(errorOf(model.fill("t"))).toBeLessThan(0.95 * errorOf(factors.fill("t")));
  expect(errorOf((await fit(views, { start: model })).fill("t"))).toBeLessThan(0.95 * errorOf(factors.fill("t")));
  const [gap, folded] = [given[0].indexOf(null), model.foldIn("rows", { t: { ...given[0] } })];
  expect(model.predict("t", folded, gap)).toBeCloseTo(model.predict("t", 0, gap), 3);
});

test("a wide table of a few clear factors loses nothing to its other rows", async () => {
  const { views, gapError } = plant({ rows: 50, columns: [400], factors: [..."aaaaaa"], noise: 1 });
  const factors = await fit(views, { members: ["factors"] });
  expect(gapError(await fit(views)) / gapError(factors)).toBeLessThan(1.005);
});

test("the kernels' closeness and definite solve match their formulas", () => {
  const [workspace, random] = [new Workspace(undefined, fitModules(false)), randomSource("kernels")];
  const matrix = (rows, columns) => range(rows).map(() => range(columns).map(random.normal));
  const [points, coordinates] = [matrix(3, 5), matrix(5, 32)];
  const [own, landmarks, out] = [points.flat(), coordinates.flat(), range(96)].map((all) => workspace.putFloats(all));
  workspace.kernels.closeness(own, 3, 5, landmarks, 128, out);
  const expected = points.flatMap((point) =>
    range(32).map((j) => 1 / (1 + sum(point.map((value, k) => (value - coordinates[k][j]) ** 2)))),
  );
  expect(largestGap([...workspace.floats(out, 96)], expected)).toBeLessThan(1e-6);

  const [roots, rightHands] = [matrix(7, 12), matrix(2, 7)];
  const system = roots.map((a) => roots.map((b) => dot(a, b)));
  const [left, right] = [system, rightHands].map((rows) => workspace.putDoubles(rows.flat()));
  workspace.kernels.solveDefinite(left, 7, right, 2);
  const solutions = rightHands.flatMap((hand) => invert(system).map((row) => dot(row, hand)));
  expect(largestGap([...workspace.doubles(right, 14)], solutions)).toBeLessThan(1e-10);
});

test.each([0, 11])(
  "a mixture and a covariance may each lead after some of a table's trials (seed %i)",
  async (seed) => {
    const random = randomSource(seed);
    const rowOf = (level) => [`level ${level}`, 0.6 * Math.sin(level) + random.normal(), random.normal()];
    const model = await fit({ t: table(range(90).map(() => rowOf(random.below(20)))) });
    expect(model.report.heldOut[0].scatteredGaps).toBeGreaterThan(0.9);
  },
);
