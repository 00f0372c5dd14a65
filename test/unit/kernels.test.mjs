import { readFileSync } from "node:fs";
import { describe, expect, test, vi } from "vitest";
import { fitModules } from "../../src/engine/platform/fit-modules.ts";
import { LINKS_FIELDS, STEP_FIELDS, TERM_FIELDS, writeStep } from "../../src/engine/records.ts";
import { Workspace } from "../../src/engine/workspace.ts";
import { cells, fit } from "../../src/index.ts";
import { allocateDense, floatsOf, putSmall } from "../../src/linalg/dense.ts";
import { plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, largestGap, range, solveRidge, sum } from "../support/reference.mjs";

/** Neither a multiple of four entities nor of a batch of cells, and different in every lane. */
const COUNTS = [0, 1, 2, 63, 64, 65, 2500, 7, 130];
const NEIGHBOURS = 2600;

/** One half-step in the kernels, and the same in float64. */
function halfStep({
  rank,
  kernel = "solveDirect",
  offsets = false,
  uncertainty,
  implicit = false,
  counts = COUNTS,
  gradient = { gradientSteps: 300, tolerance: 1e-7 },
  typicalSquares = false,
  workspace = new Workspace(undefined, fitModules(false)),
}) {
  const random = randomSource(rank);
  const size = rank + Number(offsets);
  const vectors = range(NEIGHBOURS).map(() => range(size).map(() => Math.fround(random.normal())));
  // Covariances that differ only in scale have the same correlations, so that pooling them is exact.
  const shape = range(rank).map(() => random.normal());
  const deviations = vectors.map((vector) =>
    shape.map((own) => 0.5 * (uncertainty === "pooled" ? own * vector[0] : random.normal())),
  );
  const covarianceOf = (j) =>
    uncertainty &&
    deviations[j].map((a, k) => deviations[j].map((b, n) => (uncertainty !== "diagonal" || k === n ? a * b : 0)));
  const lines = counts.map((count) =>
    random
      .shuffle(range(NEIGHBOURS))
      .slice(0, count)
      .sort((a, b) => a - b)
      .map((j) => ({ j, value: random.uniform() + 0.5, weight: random.uniform() + 0.5 })),
  );
  const ridge = range(size).map(() => 1 + random.uniform());
  const [priorMeans, before] = [0, 1].map(() => counts.map(() => range(size).map(() => 0.3 * random.normal())));

  const neighbours = putSmall(workspace, vectors, size);
  const [means, variances] = [putSmall(workspace, before, size), allocateDense(workspace, counts.length, size)];
  const triangle = (size * (size + 1)) / 2;
  const whole =
    uncertainty === "whole" &&
    putSmall(
      workspace,
      range(NEIGHBOURS).map((j) => covarianceOf(j).flatMap((row, k) => row.slice(0, k + 1))),
      triangle,
    );
  const gram =
    implicit && range(rank).map((a) => range(rank).map((b) => sum(vectors.map((vector) => vector[a] * vector[b]))));
  const term = {
    starts: workspace.putIntegers(range(counts.length + 1).map((entity) => sum(counts.slice(0, entity)))),
    neighbours: workspace.putIntegers(lines.flat().map(({ j }) => j)),
    values: workspace.putFloats(lines.flat().map(({ value }) => value)),
    cellWeights: workspace.putFloats(lines.flat().map(({ weight }) => weight)),
    weight: 0.7,
    means: neighbours.address,
    stride: neighbours.stride,
    variances:
      uncertainty &&
      putSmall(
        workspace,
        deviations.map((own) => own.map((deviation) => deviation * deviation)),
        size,
      ).address,
    covariances: whole.address,
    covarianceStride: whole.stride,
    correlations:
      uncertainty === "pooled" &&
      workspace.putFloats(range(size).flatMap((a) => range(a + 1).map((b) => Math.sign(shape[a] * shape[b]) || 0))),
    typicalSquares: typicalSquares && workspace.putFloats(new Array(rank).fill(1)),
    rank,
    neighbourOffset: offsets ? rank : -1,
    coordinates: range(size),
    background: implicit && putSmall(workspace, [...gram, gram.map((row, k) => row[k])], rank).address,
    errors: workspace.allocate(4 * counts.length),
  };
  const step = {
    size,
    ridge,
    terms: [term],
    means: means.address,
    variances: variances.address,
    priorMeans: putSmall(workspace, priorMeans, size).address,
  };
  const { job, scratchBytes } = writeStep(workspace, { ...step, ...gradient }, kernel);
  workspace.kernels[kernel](job, 0, counts.length, workspace.allocate(scratchBytes));

  const rowOf = (dense, entity) => [
    ...floatsOf(workspace, dense)
      .subarray((entity * dense.stride) / 4)
      .slice(0, size),
  ];
  return lines.map((line, entity) => {
    const present = new Map(line.map((cell) => [cell.j, cell]));
    const everyCell = () =>
      vectors.map((vector, j) => ({
        vector,
        target: present.get(j)?.value ?? 0,
        weight: 1 + (present.get(j)?.weight ?? 0),
      }));
    const ownCells = () =>
      line.map(({ j, value, weight }) => ({
        weight,
        target: value - (vectors[j][rank] ?? 0),
        vector: vectors[j].slice(0, rank).concat(offsets ? 1 : []),
        covariance: covarianceOf(j),
      }));
    const terms = implicit && line.length > 0 ? everyCell() : ownCells();
    const start = before[entity];
    const spread = (covariance) => sum((covariance || []).map((row, a) => start[a] * dot(row, start)));
    return {
      start,
      got: {
        mean: rowOf(means, entity),
        variances: rowOf(variances, entity),
        error: workspace.floats(term.errors, counts.length)[entity],
      },
      expected: solveRidge(
        terms.map((term) => ({ ...term, weight: 0.7 * term.weight })),
        ridge,
        priorMeans[entity],
      ),
      error: sum(
        terms.map(
          ({ weight, target, vector, covariance }) =>
            weight * ((target - dot(vector, start)) ** 2 + spread(covariance)),
        ),
      ),
    };
  });
}

function expectAgreement(options) {
  for (const { got, expected, error } of halfStep(options)) {
    if (options.kernel !== "measureErrors") expect(largestGap(got.mean, expected.mean)).toBeLessThan(2e-4);
    expect(Math.abs(got.error - error)).toBeLessThanOrEqual(1e-4 * error + 1e-5);
    if (!options.kernel)
      expect(
        largestGap(
          got.variances,
          expected.covariance.map((row, k) => row[k]),
        ),
      ).toBeLessThan(1e-4);
  }
}

describe("the half-step agrees with float64", () => {
  test.each([undefined, "solveByGradient"])("at ranks 1 to 70, by %s", (kernel) => {
    for (const rank of range(70)) expectAgreement({ rank: rank + 1, kernel, offsets: rank % 3 === 0 });
  });

  test.each([3, 4, 13, 32])("with uncertain neighbours, implicit cells and errors alone, at rank %i", (rank) => {
    for (const offsets of [false, true]) {
      expectAgreement({ rank, offsets, uncertainty: "whole" });
      expectAgreement({ rank, offsets, uncertainty: "pooled" });
      expectAgreement({ rank, offsets, typicalSquares: true, kernel: "solveByGradient" });
      expectAgreement({ rank, offsets, uncertainty: "diagonal" });
      expectAgreement({ rank, offsets, uncertainty: "diagonal", kernel: "solveByGradient" });
      expectAgreement({ rank, offsets, kernel: "measureErrors" });
    }
    for (const kernel of [undefined, "solveByGradient", "measureErrors"])
      expectAgreement({ rank, kernel, implicit: true });
  });

  test("and a relaxed gradient overshoots the solution by its factor", () => {
    const gradient = { gradientSteps: 300, tolerance: 1e-7, relaxation: 1.5 };
    for (const { start, got, expected } of halfStep({ rank: 7, offsets: true, kernel: "solveByGradient", gradient }))
      expect(
        largestGap(
          got.mean,
          expected.mean.map((value, k) => start[k] + 1.5 * (value - start[k])),
        ),
      ).toBeLessThan(3e-4);
  });

  test("when entities have the same neighbours", () => {
    expectAgreement({ rank: 6, counts: [NEIGHBOURS, NEIGHBOURS, 0, NEIGHBOURS, 5] });
  });

  test("at addresses above 2 GiB", () => {
    const workspace = new Workspace(undefined, fitModules(false));
    workspace.allocate(3 * 2 ** 30);
    for (const kernel of [undefined, "solveByGradient"])
      expectAgreement({ rank: 9, offsets: true, uncertainty: "diagonal", kernel, workspace });
  });
});

test("no array over the memory is used after an allocation that could have moved it", async () => {
  const { allocate } = Workspace.prototype;
  const spy = vi.spyOn(Workspace.prototype, "allocate").mockImplementation(function (bytes) {
    this.memory.grow(0);
    return allocate.call(this, bytes);
  });
  const ratings = plantRatings();
  const views = { ratings: cells(ratings, RATING_FIELDS), clicks: cells(ratings, { row: "user", column: "item" }) };
  for (const options of [{}, { ranks: { shared: 2, private: 2 } }]) {
    const model = await fit(views, { start: await fit(views, { ...options, maxSweeps: 25 }) });
    const visitor = model.foldIn("user", { ratings: { 1: 5 }, clicks: [4] });
    expect(model.recommend("clicks", visitor)).toHaveLength(10);
    expect(
      model
        .fill("ratings", { interval: options.ranks ? undefined : 0.9 })
        .values.flat()
        .every(Number.isFinite),
    ).toBe(true);
  }
  spy.mockRestore();
});

test("TypeScript writes the records' fields in the order that AssemblyScript declares them", () => {
  const [, ...records] = readFileSync("assembly/records.ts", "utf8").split("export class");
  const fields = (text) => [...text.split("\n}")[0].matchAll(/^ {2}(\w+): /gm)].map(([, name]) => name);
  expect(records.map(fields)).toEqual([TERM_FIELDS, STEP_FIELDS, LINKS_FIELDS].map(Object.keys));
});

test.each(["fit", "serve"])("the %s kernels have no memory, globals or data of their own", (name) => {
  const bytes = readFileSync(`build/${name}-kernels.wasm`);
  const sections = [];
  for (let at = 8; at < bytes.length; ) {
    sections.push(bytes[at++]);
    let length = 0;
    for (let shift = 0, more = true; more; shift += 7)
      [length, more] = [length | ((bytes[at] & 127) << shift), bytes[at++] > 127];
    at += length;
  }
  expect(sections).toContain(10);
  expect(sections.filter((id) => [5, 6, 11].includes(id))).toEqual([]);
});
