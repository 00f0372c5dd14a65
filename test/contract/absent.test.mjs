// Rows that lack a whole table, and the scores that a fit gives itself.
import { cells, fit, load, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { Runner } from "../../src/engine/runner.ts";
import { fitAlong } from "../../src/fit/fit.ts";
import { table as sourceTable } from "../../src/input/table.ts";
import { putSmall } from "../../src/linalg/dense.ts";
import { ridgePaths } from "../../src/linalg/ridge-path.ts";
import { scratchFolder, wideCsv } from "../support/command.mjs";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, largestGap, mean, range, solveRidge, sum } from "../support/reference.mjs";

const rootMeanSquare = (values) => Math.sqrt(mean(values.map((value) => value ** 2)));

/** Whole tables a and b, given without b's rows before `absent`. */
function lacking([a, b], absent) {
  const given = b.map((row, i) => (i < absent ? row.map(() => null) : row));
  const means = b[0].map((_, j) => mean(b.slice(absent).map((row) => row[j])));
  const overAbsent = (term) => range(absent).flatMap((i) => b[i].map((value, j) => term(value, i, j)));
  const errorOf = (values) => rootMeanSquare(overAbsent((value, i, j) => values[i][j] - value));
  return {
    a,
    given,
    means,
    errorOf,
    views: { a: table(a), b: table(given) },
    lossOf: (values) => errorOf(values) / errorOf(b.map(() => means)),
    coverageOf: ({ lower, upper }) =>
      mean(overAbsent((value, i, j) => +(lower[i][j] <= value && value <= upper[i][j]))),
  };
}

/** Table b is a curve of the three numbers behind table a, which no straight line follows. */
function curved(rows, absent) {
  const random = randomSource("curved");
  const hidden = range(rows).map(() => range(3).map(random.normal));
  const draw = (width, curve) => {
    const loadings = range(width).map(() => range(3).map(random.normal));
    return hidden.map((own) => loadings.map((loading) => curve(dot(own, loading)) + 0.2 * random.normal()));
  };
  return lacking([draw(12, (value) => value), draw(10, Math.abs)], absent);
}

const scoresOf = (model, name) => model.report.heldOut.find(({ view }) => view === name);

describe("a table that rows lack", async () => {
  const study = curved(400, 150);
  const model = await fit(study.views);
  const filled = model.fill("b", { interval: 0.9 });

  test("follows a curve, with intervals that cover, and as well as the report says", () => {
    expect(study.lossOf(filled.values)).toBeLessThan(0.5);
    expect(Math.abs(study.coverageOf(filled) - 0.9)).toBeLessThan(0.04);
    expect(Math.abs(scoresOf(model, "b").absentRows - study.lossOf(filled.values))).toBeLessThan(0.08);
  });

  test("gets one answer from fill, estimate, foldIn and a loaded model", () => {
    for (const own of [model, load(model.save())]) {
      for (const who of [7, own.foldIn(own.views[0].rowSet, { a: [...study.a[7].entries()] })]) {
        const { value, lower, upper } = own.estimate("b", who, 3, { interval: 0.9 });
        const expected = [filled.values, filled.values, filled.lower, filled.upper].map((grid) => grid[7][3]);
        expect(largestGap([own.predict("b", who, 3), value, lower, upper], expected)).toBeLessThan(1e-3);
      }
    }
  });

  test("is ranked by those answers, along a row and down a column", () => {
    const along = model.recommend("b", 7, { count: 10 });
    const down = model.recommend("b", 3, { set: model.views[1].columnSet, count: 150, raw: true });
    expect([along.length, down.length]).toEqual([10, 150]);
    // Scores are not clipped to a column's bounds.
    for (const { id, score } of along) expect(score).toBeCloseTo(filled.values[7][id], 3);
    for (const { id, score } of down) expect(score).toBeCloseTo(filled.values[id][3], 3);
  });

  test("is predicted as well after a warm start", async () => {
    const warm = await fit(study.views, { start: model });
    expect(study.lossOf(warm.fill("b").values)).toBeLessThan(1.02 * study.lossOf(filled.values));
  });
});

test.each([
  { rows: 30, absent: 8, columns: [8, 6], most: 0.15 },
  { rows: 900, absent: 300, columns: [20, 12], most: 0.11 },
])("straight relations in $rows rows are predicted nearly to the noise", async ({ absent, most, ...shape }) => {
  const study = lacking(plant({ ...shape, factors: ["ab", "ab"], noise: 0.1 }).truth, absent);
  expect(study.errorOf((await fit(study.views)).fill("b").values)).toBeLessThan(most);
});

test("a large fit hides rows too, and so keeps the factors where sources have many gaps", async () => {
  const { seen, truth } = plant({ rows: 1500, columns: [40, 20], factors: ["ab", "ab", "ab"], observed: 0.25 });
  const study = lacking([seen[0], truth[1]], 400);
  const model = await fitAlong({ path: "large" }, { a: sourceTable(study.a), b: sourceTable(study.given) }, {});
  expect(study.errorOf(model.fill("b").values)).toBeLessThan(0.42);
});

test("of 500 rows or more, a table gets no regression for rows that scattered gaps left empty", async () => {
  const { views } = plant({ rows: 900, columns: [20, 4], observed: 0.25 });
  expect(Buffer.from((await fit(views)).save()).includes("other-tables")).toBe(false);
});

describe("with a near copy of the table, which would give it away", () => {
  const study = lacking(plant({ rows: 200, columns: [20, 8], factors: ["ab", "ab"] }).truth, 60);
  const copyOf = (rows) => table(rows.map((row) => row.map((value) => value && 2 * value)));

  test("rows that lack both are predicted from the rest, and scored so", async () => {
    const model = await fit({ ...study.views, copy: copyOf(study.given) });
    const loss = study.lossOf(model.fill("b").values);
    expect(loss).toBeLessThan(1.05 * study.lossOf((await fit(study.views)).fill("b").values));
    expect(scoresOf(model, "b").absentRows).toBeGreaterThan(0.8 * loss);
  });

  test("so are new rows, though every training row had the copy", async () => {
    const [a, b] = [study.a, study.given].map((rows) => rows.slice(60));
    const model = await fit({ a: table(a), b: table(b), copy: copyOf(b) });
    const folded = range(60).map((row) => model.foldIn(model.views[0].rowSet, { a: [...study.a[row].entries()] }));
    expect(study.errorOf(folded.map((who) => range(8).map((column) => model.predict("b", who, column))))).toBeLessThan(
      0.36,
    );
  });
});

test("a wide table that has nothing in common leaves an absent one at about its means", async () => {
  const losses = [];
  for (const seed of range(5)) {
    const study = lacking(plant({ seed, rows: 80, columns: [300, 20], factors: ["a", "b", "b"], noise: 1 }).truth, 40);
    const model = await fit(study.views);
    losses.push(study.lossOf(model.fill("b").values));
    expect(scoresOf(model, "b").absentRows).toBeGreaterThan(0.93);
  }
  expect(Math.max(...losses)).toBeLessThan(1.03);
  expect(mean(losses)).toBeLessThan(1.01);
});

test("the ridge path matches plain least squares, with all rows and without each", async () => {
  const random = randomSource("ridge");
  const [features, targets] = [5, 3].map((width) => range(14).map(() => range(width).map(() => 1 + random.normal())));
  const runner = new Runner({ threads: 1, memoryLimit: 2 ** 26 });
  const { workspace } = runner;
  const path = ridgePaths(workspace, putSmall(workspace, features, 5))(putSmall(workspace, targets, 3));
  const centres = range(5).map((k) => mean(features.map((row) => row[k])));
  const unit = mean(features.map((row) => sum(row.map((value, k) => (value - centres[k]) ** 2))));
  for (const ridge of [0.01, 2]) {
    const errors = path.leftOutErrors(ridge);
    const { slopes, intercepts } = path.solve(ridge, (own) => own);
    const all = features.map((own, n) => ({ weight: 1, target: targets[n][2], vector: [...own, 1] }));
    const whole = solveRidge(all, [...range(5).map(() => ridge * unit), 0]).mean;
    expect(largestGap([...slopes.map((own) => own[2]), intercepts[2]], whole)).toBeLessThan(1e-4);
    for (const [out, row] of features.entries()) {
      const expected = range(3).map((column) => {
        const terms = features.map((own, n) => ({
          weight: +(n !== out),
          target: targets[n][column],
          vector: [...own, 1],
        }));
        return targets[out][column] - dot(solveRidge(terms, [...row.map(() => ridge * unit), 0]).mean, [...row, 1]);
      });
      expect(largestGap([...errors.subarray(4 * out, 4 * out + 3)], expected)).toBeLessThan(1e-4);
    }
  }
  await runner.close();
});

describe("a fit's own scores", () => {
  test("foretell the error in scattered gaps", async () => {
    const { views, truth, gapError } = plant({ rows: 300 });
    const model = await fit(views);
    // The error is the same in every column, and each counts in its own unit.
    const spreads = truth[0][0].map((_, j) => rootMeanSquare(truth[0].map((row) => row[j])));
    const actual = rootMeanSquare(spreads.map((spread) => gapError(model) / spread));
    expect(Math.abs(scoresOf(model, "a").scatteredGaps / actual - 1)).toBeLessThan(0.15);
  });

  test("are given for ratings, and not for fixed ranks", async () => {
    const views = { ratings: cells(plantRatings(), RATING_FIELDS) };
    expect(scoresOf(await fit(views), "ratings").scatteredGaps).toBeLessThan(0.7);
    expect((await fit(views, { ranks: { private: 2 } })).report.heldOut).toBeUndefined();
  });

  const { pcmf, write } = scratchFolder();

  test("are printed by fit, fill and info", () => {
    const { a, given } = curved(200, 60);
    write("a.csv", wideCsv(a, "a"));
    write("b.csv", wideCsv(given.slice(60), "b", 60));
    for (const line of ["fit a.csv b.csv -o m.pcmf", "fill a.csv b.csv -o out", "info m.pcmf"])
      expect(pcmf(line).stdout).toMatch(
        /^b: \d+% better than column means on scattered gaps, \d+% better on absent rows\.$/m,
      );
  });
});
