import { cells, fit, table } from "pcmf";
import { expect, test } from "vitest";
import { plant, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { dot, largestGap, range, solveRidge, sum } from "../support/reference.mjs";

/** A view's own factors, from both of its sets. */
function factorsIn(model, { name, rowSet, columnSet }) {
  return [rowSet, columnSet].map((set) => {
    const { factors, values } = model.factors(set);
    return values.map((row) => row.filter((_, k) => factors[k].views.includes(name)));
  });
}

test("without offsets the objective is equation 30, and each row solves its normal equations", async () => {
  const { seen } = plant();
  const weights = [1, 2.5];
  const views = { a: table(seen[0]), b: table(seen[1], { weight: weights[1] }) };
  const model = await fit(views, { ranks: { shared: 1, private: { a: 2, b: 1 } }, lambda: 0.5, offsets: false });
  const errors = model.views.map((view, t) => {
    const [rows, columns] = factorsIn(model, view);
    return (
      weights[t] *
      sum(
        seen[t].flatMap((row, i) =>
          row.map((value, j) => (value === null ? 0 : (value - dot(rows[i], columns[j])) ** 2)),
        ),
      )
    );
  });
  const squares = sum(
    ["rows", "a columns", "b columns"].flatMap((set) => model.factors(set).values.flat()).map((value) => value * value),
  );
  expect(model.report.objective / (sum(errors) + 0.5 * squares)).toBeCloseTo(1, 4);
  const terms = model.views.flatMap(({ columnSet }, t) => {
    const { factors, values } = model.factors(columnSet);
    const vector = (j) => range(4).map((k) => values[j][factors.findIndex(({ index }) => index === k)] ?? 0);
    return seen[t][5].flatMap((target, j) =>
      target === null ? [] : [{ weight: weights[t], target, vector: vector(j) }],
    );
  });
  expect(largestGap(model.factorsOf("rows", 5), solveRidge(terms, [0.5, 0.5, 0.5, 0.5]).mean)).toBeLessThan(1e-4);
  expect(model.structure.views.map((view) => [view.shared, view.private])).toEqual([
    [1, 2],
    [1, 1],
  ]);
});

const ratings = plantRatings();
const linkedOnBothSides = {
  ratings: cells(ratings, RATING_FIELDS),
  clicks: cells(ratings.slice(0, 900), { row: "user", column: "item" }),
  items: table(
    range(90).map((item) => ({ item, group: `g${item % 3}`, size: item % 7 })),
    { row: "item" },
  ),
  friends: cells(
    range(150).map((n) => ({ user: `u${n}`, friend: `u${(n + 3) % 150}` })),
    { row: "user", column: "friend", columnSet: "user" },
  ),
};

test.each(["cholesky", "gradient"])("at a fixed ridge the objective never rises, by %s", async (solver) => {
  const objectives = [];
  const onProgress = ({ stage, objective }) => stage === "fit" && objectives.push(objective);
  const model = await fit(linkedOnBothSides, {
    ranks: { shared: 3, private: 2 },
    lambda: 2,
    solver,
    tolerance: 0,
    maxSweeps: 60,
    onProgress,
  });
  expect(objectives.length).toBeGreaterThan(30);
  for (let sweep = 1; sweep < objectives.length; sweep++)
    expect(objectives[sweep]).toBeLessThanOrEqual(objectives[sweep - 1] * (1 + 1e-5));
  expect(model.report).toMatchObject({
    converged: false,
    sweeps: 60,
    remarks: [expect.stringMatching(/before it converged/)],
  });
});

test.each([6, 12, 18])(
  "planted matrices of the paper's sizes are recovered for 19 of 20 seeds, at c = %i",
  async (shared) => {
    const factors = range(40 - shared).map((k) => (k < shared ? "ab" : k < 20 ? "a" : "b"));
    let recovered = 0;
    for (const seed of range(20)) {
      const { views, gapError } = plant({ seed, rows: 200, columns: [300, 500], factors, observed: 0.2, noise: 0 });
      const model = await fit(views, { ranks: { shared, private: 20 - shared }, lambda: 0.01, offsets: false, seed });
      recovered += Number(Math.max(gapError(model, 0), gapError(model, 1)) < 0.03 * Math.sqrt(20));
    }
    expect(recovered).toBeGreaterThanOrEqual(19);
  },
);

test("a cell's weight scales its term, and a weight of 0 removes it", async () => {
  const [rows, columns] = [
    ["u", "u", "v", "v"],
    ["x", "y", "x", "y"],
  ];
  const predicted = async (values, weights, weight) =>
    (
      await fit(
        { a: cells({ rows, columns, values, weights }, { weight }) },
        { ranks: { shared: 1 }, lambda: 1e-3, offsets: false, tolerance: 0 },
      )
    ).predict("a", "v", "y");
  expect(await predicted([1, 2, 3, 50], [1, 1, 1, 0])).toBeCloseTo(6, 1);
  expect(await predicted([1, 2, 3, 5], [4, 4, 4, 4])).toBeCloseTo(await predicted([1, 2, 3, 5], undefined, 4), 3);
});

test("λ = 0 with fewer cells than factors stays finite", async () => {
  const { views } = plant({ observed: 0.1 });
  expect(
    (await fit(views, { ranks: { shared: 8, private: 8 }, lambda: 0 })).fill("a").values.flat().every(Number.isFinite),
  ).toBe(true);
});

test.each([1e-30, 1e30])("values and λ times %d give predictions times the same", async (scale) => {
  const predicted = async (by) => {
    const views = {
      a: cells(
        ratings.map((own) => ({ ...own, rating: own.rating * by })),
        RATING_FIELDS,
      ),
    };
    return (await fit(views, { ranks: { private: 2 }, lambda: 3 * by, tolerance: 1e-7 })).predict("a", "u1", 2) / by;
  };
  expect(await predicted(scale)).toBeCloseTo(await predicted(1), 2);
});

test("both solvers reach the same objective", async () => {
  const objective = async (solver) =>
    (await fit(linkedOnBothSides, { ranks: { shared: 3, private: 2 }, lambda: 12, solver, tolerance: 1e-7 })).report
      .objective;
  expect((await objective("gradient")) / (await objective("cholesky"))).toBeCloseTo(1, 2);
});
