import { runExperiment } from "pcmf/experiment";
import * as theory from "pcmf/theory";
import { describe, expect, test } from "vitest";
import { failure, randomSource } from "../support/planted.mjs";
import { dot, largestGap, range } from "../support/reference.mjs";

const {
  bestShared,
  factorizeExactly,
  failureProbability,
  gaussianBinomial,
  isConsistent,
  logGaussianBinomial,
  partialBound,
  recoveryError,
  sampleSize,
  singleBound,
} = theory;

const allVectors = (length, prime) =>
  range(prime ** length).map((code) => range(length).map((k) => Math.floor(code / prime ** k) % prime));
const projectivePoints = (length, prime) => allVectors(length, prime).filter((vector) => vector.find(Boolean) === 1);

test("Gaussian binomials have their known values", () => {
  expect([
    gaussianBinomial(4, 2, 2),
    gaussianBinomial(6, 3, 3),
    gaussianBinomial(10, 5, 2),
    gaussianBinomial(5, 0, 4),
  ]).toEqual([35n, 33880n, 109221651n, 1n]);
  expect(String(gaussianBinomial(200, 20, 2))).toHaveLength(1085);
  expect(logGaussianBinomial(200, 20, 2)).toBeCloseTo(2496.571911156941, 11);
  expect(logGaussianBinomial(1e6, 100, 2) - 100 * 999_900 * Math.LN2).toBeCloseTo(-Math.log(0.2887880950866024), 6);
});

test.each([
  [5, 2],
  [4, 3],
  [3, 5],
])("they count the subspaces of dimension %i over GF(%i)", (n, prime) => {
  const vectors = allVectors(n, prime);
  let spaces = [[vectors[0]]];
  for (const k of range(n + 1)) {
    expect([BigInt(spaces.length), Math.log(spaces.length)]).toEqual([
      gaussianBinomial(n, k, prime),
      expect.closeTo(logGaussianBinomial(n, k, prime), 12),
    ]);
    const larger = spaces.flatMap((space) =>
      vectors
        .filter((vector) => !space.some((own) => own.join() === vector.join()))
        .map((vector) =>
          range(prime)
            .flatMap((a) => space.map((own) => own.map((x, i) => (x + a * vector[i]) % prime)))
            .sort(),
        ),
    );
    spaces = [...new Map(larger.map((space) => [space.join(";"), space])).values()];
  }
});

const PAPER = { rows: 200, columns: [300, 500], observed: [6000, 10000], field: 2, delta: 0.05 };

test("Theorem 4 and its correction have their known values", () => {
  const bound = partialBound({ ...PAPER, shared: 6, private: [14, 14] });
  expect(bound).toMatchObject({
    published: expect.closeTo(0.533503, 6),
    corrected: expect.closeTo(0.913373, 6),
    vacuous: { published: false, corrected: true },
  });
  expect(partialBound({ ...PAPER, shared: 6, private: [14, 14], dependent: true }).corrected).toBe(2 * bound.corrected);
  const best = bestShared({
    ...PAPER,
    rows: 20,
    columns: [30, 30],
    observed: [100, 100],
    ranks: [10, 10],
    mostShared: 2,
  });
  expect([best.bounds.map(({ published }) => published.toFixed(4)), best.published, best.corrected]).toEqual([
    ["1.5135", "1.5689", "1.5876"],
    0,
    2,
  ]);
});

test("a sample size is the least that reaches its error", () => {
  const matrix = { rows: 200, columns: 300, rank: 2, field: 2, delta: 0.05 };
  for (const [which, observed] of Object.entries(sampleSize({ ...matrix, error: 0.1 }))) {
    expect([observed, observed - 1].map((count) => singleBound({ ...matrix, observed: count })[which] <= 0.1)).toEqual([
      true,
      false,
    ]);
  }
});

test("equation 16 is an exact fraction", () => {
  // 7 lines in GF(2)³, times C(4, 2) / C(6, 2), and 2² loadings for the corrected one.
  expect(failureProbability({ rows: 3, columns: 2, rank: 1, field: 2, observed: 2, wrong: 2 })).toEqual({
    published: { numerator: 14n, denominator: 5n },
    corrected: { numerator: 56n, denominator: 5n },
  });
});

/** For matrices of ones, by enumeration: the largest error of a rank-1 factor that some loadings make consistent. */
function worstConsistentError(rows, prime, sampledRowsByColumn) {
  const hits = (factor, loading, row) => (factor[row] * loading) % prime === 1;
  const consistent = projectivePoints(rows, prime).filter((factor) =>
    sampledRowsByColumn.every((sampled) =>
      range(prime).some((loading) => sampled.every((row) => hits(factor, loading, row))),
    ),
  );
  return Math.max(
    ...consistent.map(
      (factor) =>
        Math.min(...range(prime).map((loading) => range(rows).filter((row) => !hits(factor, loading, row)).length)) /
        rows,
    ),
  );
}

function sampleColumns(random, rows, columns, count) {
  const [cells, byColumn] = [new Set(), new Map()];
  while (cells.size < count) cells.add(random.below(rows * columns));
  for (const cell of cells)
    byColumn.set(cell % columns, [...(byColumn.get(cell % columns) ?? []), Math.floor(cell / columns)]);
  return [...byColumn.values()];
}

test("Lemma 5 as printed fails in each of 2,000 samples", () => {
  const random = randomSource("lemma");
  const { published, vacuous } = singleBound({
    rows: 4,
    columns: 10_000,
    rank: 1,
    field: 3,
    observed: 60,
    delta: 0.05,
  });
  expect([published.toFixed(3), vacuous]).toEqual(["0.111", { published: false, corrected: true }]);
  expect(
    range(2000).filter(() => worstConsistentError(4, 3, sampleColumns(random, 4, 10_000, 60)) > published),
  ).toHaveLength(2000);
});

test("the corrected bound holds by enumeration where it is not vacuous", () => {
  const random = randomSource("corrected");
  const { corrected, vacuous } = partialBound({
    rows: 12,
    columns: [3, 3],
    observed: [15, 15],
    field: 2,
    delta: 0.5,
    shared: 1,
    private: [0, 0],
  });
  const errors = range(40).map(() =>
    worstConsistentError(
      12,
      2,
      [0, 1].flatMap(() => sampleColumns(random, 12, 3, 15)),
    ),
  );
  expect([vacuous.corrected, Math.max(...errors) > 0]).toEqual([false, true]);
  expect(errors.filter((error) => error > corrected).length).toBeLessThanOrEqual(0.5 * 40);
});

describe.each([undefined, 2, 101])("exact factorization over %s", (field) => {
  const reduce = (value) => (field ? ((value % field) + field) % field : value);
  const product = (left, right) =>
    left.map((row) =>
      right[0].map((_, j) =>
        reduce(
          dot(
            row,
            right.map((own) => own[j]),
          ),
        ),
      ),
    );

  test("finds the planted ranks and rebuilds every matrix", () => {
    const random = randomSource(field);
    const draw = (rows, columns) =>
      range(rows).map(() => range(columns).map(() => (field ? random.below(field) : random.normal())));
    const basis = draw(40, 9);
    const matrices = [
      [0, 1, 2, 3, 4],
      [0, 1, 2, 5],
      [0, 1, 3, 6, 7, 8],
    ].map((used) =>
      product(
        basis.map((row) => used.map((k) => row[k])),
        draw(used.length, 25),
      ),
    );
    const { sharedRank, privateRanks, factors, loadings } = factorizeExactly(matrices, { field });
    expect([sharedRank, privateRanks, factorizeExactly(matrices.slice(0, 2), { field }).sharedRank]).toEqual([
      2,
      [3, 2, 4],
      3,
    ]);
    for (const [t, matrix] of matrices.entries())
      expect(
        largestGap(
          product(
            factors.shared.map((row, i) => [...row, ...factors.private[t][i]]),
            loadings[t],
          ).flat(),
          matrix.flat(),
        ),
      ).toBeLessThan(1e-9);
    expect(isConsistent(factors, matrices, { field })).toBe(true);
  });

  test("three lines in a plane share nothing, and neither does a zero matrix", () => {
    expect(
      factorizeExactly(
        [
          [[1], [0]],
          [[0], [1]],
          [[1], [1]],
        ],
        { field },
      ).sharedRank,
    ).toBe(0);
    expect(
      factorizeExactly(
        [
          [[0], [0]],
          [[0], [1]],
        ],
        { field },
      ),
    ).toMatchObject({ sharedRank: 0, privateRanks: [0, 1] });
  });

  test("consistency and the recovery error follow equations 8 and 9", () => {
    const factors = { shared: [[1], [1], [0]], private: [[[], [], []]] };
    expect(
      [
        [[1], [1], [null]],
        [[1], [null], [1]],
      ].map((sample) => isConsistent(factors, [sample], { field })),
    ).toEqual([true, false]);
    expect(
      recoveryError(
        factors,
        [
          [
            [1, 1],
            [1, 0],
            [1, 1],
          ],
        ],
        { field },
      ),
    ).toBe(3 / 6);
  });
});

test.each([
  [() => gaussianBinomial(4, 2, 6), /field must be a prime power/],
  [() => gaussianBinomial(1e6, 100, 2), /^limit: .*logGaussianBinomial/],
  [() => partialBound({ ...PAPER, shared: 190, private: [14, 14] }), /private \(view 1\)/],
  [() => partialBound({ ...PAPER, observed: [60_001, 1], shared: 1, private: [1, 1] }), /observed \(view 1\)/],
  [() => partialBound({ ...PAPER, delta: 1, shared: 1, private: [1, 1] }), /delta must be/],
  [() => factorizeExactly([[[1]]], { field: 4 }), /field must be a prime;/],
  [() => factorizeExactly([[[0.5]]], { field: 3 }), /row 1, column 1/],
  [() => runExperiment({ rank: 201 }), /rank must be/],
])("impossible parameters %# are named", async (work, message) => {
  expect(await failure(work)).toMatch(message);
});

describe("the experiment", () => {
  const meansAt = ({ results }, shared) =>
    Object.fromEntries(results.filter((own) => own.shared === shared).map(({ method, mean }) => [method, mean]));

  test("as written, predicting zero has an error near √0.1 and no method recovers the matrices", async () => {
    const { zero, IMF, CMF, pCMF } = meansAt(await runExperiment({ shared: [6], trials: 1 }), 6);
    expect(zero).toBeCloseTo(Math.sqrt(0.1), 1);
    expect(Math.min(IMF, CMF, pCMF)).toBeGreaterThan(0.95 * zero);
  });

  test("in the recoverable version, pCMF matches IMF at c = 0 and beats both rivals after", async () => {
    const experiment = await runExperiment({ factors: "gaussian", observed: 0.15, shared: [0, 6, 12, 18], trials: 3 });
    expect(meansAt(experiment, 0).pCMF / meansAt(experiment, 0).IMF).toBeCloseTo(1, 1);
    for (const { IMF, CMF, pCMF } of [6, 12, 18].map((shared) => meansAt(experiment, shared)))
      expect(pCMF).toBeLessThan(0.7 * Math.min(IMF, CMF));
  });
});
