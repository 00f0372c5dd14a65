// The parts of the automatic fit, each against plain float64 arithmetic on the posterior itself.
import { describe, expect, test } from "vitest";
import { joinViews } from "../../src/data/dataset.ts";
import { createPause } from "../../src/engine/pause.ts";
import { Runner } from "../../src/engine/runner.ts";
import { emptyPosterior, keepCovariances } from "../../src/fit/automatic/posterior.ts";
import { momentsOf, regress, updatePrior } from "../../src/fit/automatic/priors.ts";
import { selectFactors } from "../../src/fit/automatic/remap.ts";
import { rotate } from "../../src/fit/automatic/rotation.ts";
import { sweep } from "../../src/fit/automatic/sweep.ts";
import { prepare } from "../../src/fit/prepare.ts";
import { cells } from "../../src/input/cells.ts";
import { floatsOf, holdDense, putSmall, setColumn } from "../../src/linalg/dense.ts";
import { learnerOf } from "../../src/observe/kinds.ts";
import { halfStep } from "../../src/solve/half-step.ts";
import { memoryExecutor } from "../../src/solve/memory-executor.ts";
import { randomSource } from "../support/planted.mjs";
import { dot, largestGap, range, solveRidge, sum } from "../support/reference.mjs";

const [RANK, SIZES] = [3, [40, 30]];
const ONE_STEP = { gradientSteps: 1, tolerance: 0 };
const NO_EXEMPTIONS = { fixedRidges: [], unregressed: [] };

/** A posterior with random factors, for views of the given kinds between two sets. Several views form a cycle. */
async function setUp(kinds, { whole = false } = {}) {
  const random = randomSource(kinds.join());
  const planted = SIZES.map((size) => range(size).map(() => range(RANK).map(random.normal)));
  const given = kinds.map((kind, view) => {
    const list = planted[0]
      .flatMap((u, row) =>
        planted[1].map((v, column) => ({
          row,
          column,
          value: 20 + (1 + view) * dot(u, v) * 0.5 + 0.3 * random.normal(),
        })),
      )
      .filter(() => random.uniform() < 0.5);
    return cells(list, { row: "row", column: "column", value: "value", kind }).read(`view ${view}`);
  });
  const { dataset, graph, scalings } = await prepare(
    joinViews(given),
    { mode: "automatic", offsets: true, confidence: 4 },
    createPause(),
  );
  const units = scalings.map((scaling) => scaling.units);
  const executor = await memoryExecutor(new Runner({ threads: 1, memoryLimit: 2 ** 26 }), dataset, units);
  const { workspace } = executor;
  const views = dataset.views.map(({ kind, weight }, view) => ({
    kind,
    weight,
    noise: learnerOf({ kind }).startNoise(scalings[view], executor.counts[view]),
    noiseGroups: scalings[view].noiseGroups,
  }));
  const posterior = emptyPosterior(workspace, graph, SIZES, views, []);
  selectFactors(workspace, posterior, [-1, -1, -1]);
  for (const k of range(RANK)) {
    for (const [set, { means, variances }] of posterior.sets.entries()) {
      setColumn(
        workspace,
        means,
        k,
        (row) => 0.5 * (planted[set][row][k] + 0.6 * planted[set][row][0] + 0.3 * random.normal()),
      );
      setColumn(workspace, variances, k, () => 0.02 + 0.05 * random.uniform());
    }
    for (const { factorScales } of posterior.views) factorScales?.fill(0.5 + random.uniform(), k, k + 1);
  }
  keepCovariances(workspace, posterior, whole);
  // Gives the offsets their variances, and the covariances their other entries.
  for (const set of [1, 0]) await halfStep(executor, posterior, set, { gradient: whole ? undefined : ONE_STEP });

  const rowsOf = (dense) =>
    range(dense.rows).map((row) => [
      ...floatsOf(workspace, dense)
        .subarray((row * dense.stride) / 4)
        .slice(0, dense.columns),
    ]);
  /** Each entity's mean, and its covariance as a function of two coordinates. */
  const entities = (set) => {
    const [means, variances, packed] = ["means", "variances", "covariances"].map(
      (key) => posterior.sets[set][key] && rowsOf(posterior.sets[set][key]),
    );
    const covariance = (row, a, b) =>
      packed
        ? packed[row][(Math.max(a, b) * (Math.max(a, b) + 1)) / 2 + Math.min(a, b)]
        : a === b
          ? variances[row][a]
          : 0;
    return means.map((mean, row) => ({ mean, covariance: (a, b) => covariance(row, a, b) }));
  };
  /** The cells as they are fitted, with every absent one of an implicit view. */
  const cellsOf = (view) => {
    const { kind, starts, columns, values } = dataset.views[view];
    const { centres, scales } = units[view];
    return range(SIZES[0]).flatMap((row) =>
      range(SIZES[1]).flatMap((column) => {
        const cell = columns.subarray(starts[row], starts[row + 1]).indexOf(column);
        const [value, unit] = [values[starts[row] + cell], kind === "table" ? column : 0];
        if (kind === "implicit")
          return {
            row,
            column,
            target: Number(cell >= 0),
            weight: 1 + (cell < 0 ? 0 : scales[0] * Math.log1p(value / centres[0])),
          };
        return cell < 0 ? [] : { row, column, target: (value - centres[unit]) / scales[unit], weight: 1 };
      }),
    );
  };
  /** Σ precision · weight · E (target − prediction)² / 2, with the factors' scales multiplied by `multiples`. */
  const misfit = (view, multiples = [1, 1, 1]) => {
    const { placements, noise, factorScales = [1, 1, 1] } = posterior.views[view];
    const [rows, columns] = [entities(0), entities(1)];
    // The prediction is Σ scale · u[a] · v[b] over these parts, where the coordinate −1 stands for the constant 1.
    const parts = [
      ...range(RANK).map((k) => [k, k, factorScales[k] * multiples[k]]),
      ...(placements[0].offset < 0 ? [] : [[placements[0].offset, -1, 1]]),
      ...(placements[1].offset < 0 ? [] : [[-1, placements[1].offset, 1]]),
    ];
    const first = ({ mean }, a) => mean[a] ?? 1;
    const second = (own, a, b) => first(own, a) * first(own, b) + (a < 0 || b < 0 ? 0 : own.covariance(a, b));
    const terms = cellsOf(view).map(({ row, column, target, weight }) => {
      const [u, v] = [rows[row], columns[column]];
      const expected = sum(parts.map(([a, b, scale]) => scale * first(u, a) * first(v, b)));
      const square = sum(
        parts.flatMap(([a, b, s]) => parts.map(([c, d, t]) => s * t * second(u, a, c) * second(v, b, d))),
      );
      return (
        noise.precision *
        (noise.columnPrecisions?.[column] ?? 1) *
        weight *
        (target ** 2 - 2 * target * expected + square)
      );
    });
    return sum(terms) / 2;
  };
  /** Of independent Gaussians from the prior. */
  const divergence = (set) => {
    const { ridge } = posterior.sets[set];
    const term = ({ mean, covariance }, k) =>
      ridge[k] * (mean[k] ** 2 + covariance(k, k)) - 1 - Math.log(ridge[k] * covariance(k, k));
    return sum(entities(set).flatMap((own) => range(ridge.length).map((k) => term(own, k)))) / 2;
  };
  return { executor, workspace, posterior, entities, cellsOf, misfit, divergence };
}

const expectNear = (got, expected, share = 1e-3) =>
  expect(Math.abs(got - expected)).toBeLessThanOrEqual(share * Math.abs(expected));

describe("the evidence bound", () => {
  test.each([["matrix"], ["table"], ["implicit"], ["matrix", "table"]].map((kinds) => [kinds]))(
    "of %j is the expected log-likelihood less the divergence",
    async (kinds) => {
      const { executor, posterior, cellsOf, misfit, divergence } = await setUp(kinds);
      const sweeps = async (count, options) => {
        for (let left = count; left > 1; left--) await sweep(executor, posterior, options);
        return sweep(executor, posterior, options);
      };
      await sweeps(150, { gradient: ONE_STEP });
      // Without steps the means stand still, so that all parts of the bound are of one state.
      const { bound } = await sweeps(30, { gradient: { gradientSteps: 0, tolerance: 0 } });
      const logPrecisions = posterior.views.map(({ noise }, view) =>
        sum(
          cellsOf(view).map(({ column, target }) =>
            kinds[view] !== "implicit" || target
              ? Math.log(noise.precision * (noise.columnPrecisions?.[column] ?? 1))
              : 0,
          ),
        ),
      );
      expectNear(
        bound,
        sum(kinds.map((_, view) => logPrecisions[view] / 2 - misfit(view))) - divergence(0) - divergence(1),
      );
    },
  );

  test("never falls in a half-step", async () => {
    const { executor, posterior, misfit, divergence } = await setUp(["matrix", "implicit"]);
    const loss = () => misfit(0) + misfit(1) + divergence(0) + divergence(1);
    for (const set of [1, 0, 1, 0]) {
      const before = loss();
      await halfStep(executor, posterior, set, { gradient: ONE_STEP });
      expect(loss()).toBeLessThan(before);
    }
  });

  test.each([
    [["matrix", "table"], true],
    [["matrix", "table"], false],
    [["implicit", "matrix"], false],
  ])(
    "has the derivatives in the factor scales that a half-step finds, for %j with whole covariances: %s",
    async (kinds, whole) => {
      for (const set of [0, 1]) {
        const { executor, posterior, misfit } = await setUp(kinds, { whole });
        // The misfit is quadratic in a scale, so differences give its derivatives exactly.
        const expected = kinds.map((_, view) =>
          range(RANK).map((k) => [0, 1, 2].map((multiple) => misfit(view, [1, 1, 1].with(k, multiple)))),
        );
        const findings = await halfStep(executor, posterior, set, {
          learnsScales: true,
          gradient: whole ? undefined : ONE_STEP,
        });
        for (const { view, scaleDerivatives } of findings) {
          expected[view].forEach(([below, at, above], k) => {
            const curvature = below - 2 * at + above;
            expectNear(scaleDerivatives.curvatures[k], curvature);
            expect((scaleDerivatives.slopes[k] - (below - above) / 2) / curvature).toBeCloseTo(0, 3);
          });
        }
      }
    },
  );
});

test.each([false, true])(
  "a half-step is the same when a view's factors lie in another order, with whole covariances: %s",
  async (whole) => {
    const solved = async (order) => {
      const { executor, posterior, entities } = await setUp(["matrix"], { whole });
      for (const placement of posterior.views[0].placements) placement.coordinates = order;
      await halfStep(executor, posterior, 1);
      return entities(1).flatMap(({ mean }) => mean);
    };
    expect(largestGap(await solved([2, 0, 1]), await solved([0, 1, 2]))).toBeLessThan(1e-5);
  },
);

describe("a rotation", () => {
  const correlation = (list, a, b) => {
    const moment = (p, q) => sum(list.map(({ mean, covariance }) => mean[p] * mean[q] + covariance(p, q)));
    return moment(a, b) / Math.sqrt(moment(a, a) * moment(b, b));
  };
  const largestCorrelation = (entities) =>
    Math.max(
      ...[0, 1].flatMap((set) =>
        [
          [0, 1],
          [0, 2],
          [1, 2],
        ].map(([a, b]) => Math.abs(correlation(entities(set), a, b))),
      ),
    );

  test("keeps the expected error, makes the factors uncorrelated, and gives colour 0 unit size", async () => {
    const { workspace, posterior, entities, misfit } = await setUp(["matrix"], { whole: true });
    const before = misfit(0);
    expect(largestCorrelation(entities)).toBeGreaterThan(0.3);
    for (const _ of range(8)) rotate(workspace, posterior);
    expectNear(misfit(0), before);
    expect(largestCorrelation(entities)).toBeLessThan(0.03);
    for (const { secondMoment } of momentsOf(workspace, posterior.sets[0]).slice(0, RANK))
      expectNear(secondMoment, 1, 0.01);
  });

  test("hardly mixes factors that the views of a cycle scale differently", async () => {
    const { workspace, posterior, misfit } = await setUp(["matrix", "matrix"], { whole: true });
    posterior.views[0].factorScales.set([1, 0, -1]);
    for (const { scaleInformation } of posterior.views) scaleInformation.fill(1e5);
    const before = misfit(0);
    rotate(workspace, posterior);
    expectNear(misfit(0), before, 0.01);
  });
});

describe("a prior", () => {
  test("learns the precision of the values behind noisy readings", async () => {
    const { workspace } = await setUp(["matrix"]);
    const random = randomSource("prior");
    // Values of variance 4 and 1/4, each read once with noise of variance 1.
    const readings = range(5000).map(() => [2, 0.5].map((deviation) => deviation * random.normal() + random.normal()));
    const [means, variances] = [0, 1].map(() => holdDense(workspace, readings.length, 2));
    const set = { means, variances, ridge: Float64Array.of(1, 1) };
    for (const _ of range(60)) {
      for (const k of [0, 1]) {
        setColumn(workspace, means, k, (row) => readings[row][k] / (1 + set.ridge[k]));
        setColumn(workspace, variances, k, () => 1 / (1 + set.ridge[k]));
      }
      updatePrior(workspace, set, NO_EXEMPTIONS);
    }
    // The marginal likelihood is largest where 1 + 1 / ridge is the readings' mean square.
    for (const k of [0, 1]) expectNear(1 + 1 / set.ridge[k], sum(readings.map((own) => own[k] ** 2)) / readings.length);
  });

  test("gets its mean from a ridge regression on the features, except where it is exempt", async () => {
    const { workspace, posterior, entities } = await setUp(["matrix"]);
    const features = range(SIZES[0]).map((row) => [1, row % 2 ? 2 : -2]);
    const [set] = posterior.sets;
    set.priorMeans = holdDense(workspace, SIZES[0], set.means.columns);
    set.regression = {
      features: { values: putSmall(workspace, features, 2), squaredLengths: [SIZES[0], 4 * SIZES[0]] },
      coefficients: [0, 1].map(() => new Float64Array(set.means.columns)),
      coefficientRidge: new Float64Array(set.means.columns).fill(30),
    };
    regress(workspace, set, [1]);
    const terms = entities(0).map(({ mean }, row) => ({
      weight: set.ridge[0],
      target: mean[0],
      vector: features[row],
    }));
    const [first, second] = floatsOf(workspace, set.priorMeans);
    expect([first, second]).toEqual([expect.closeTo(dot(features[0], solveRidge(terms, [30, 30]).mean), 5), 0]);
  });
});
