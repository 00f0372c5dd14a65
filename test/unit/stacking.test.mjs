import { expect, test } from "vitest";
import { learnWeights } from "../../src/fit/stacking/weights.ts";
import { dependenciesOf } from "../../src/linalg/dependencies.ts";
import { randomSource } from "../support/planted.mjs";
import { dot, largestGap, mean, range, sum } from "../support/reference.mjs";

const momentsOf = (errors) => errors.map((first) => Float64Array.from(errors, (second) => first * second));

test("with many rows, the weights are the best on a grid", () => {
  const random = randomSource("weights");
  for (const _ of range(5)) {
    const mixing = range(4).map(() => range(4).map(random.normal));
    const rows = range(4000).map(() => {
      const sources = range(4).map(random.normal);
      return mixing.map((line) => dot(line, sources));
    });
    const moments = range(4).map((a) => range(4).map((b) => mean(rows.map((row) => row[a] * row[b]))));
    const lossOf = (weights) =>
      dot(
        weights,
        moments.map((line) => dot(line, weights)),
      );
    const steps = range(21).map((step) => step / 20);
    const grid = steps.flatMap((a) =>
      steps.filter((b) => a + b <= 1).flatMap((b) => steps.map((c) => [a, b, 1 - a - b, c])),
    );
    const entries = range(4).map((m) => ({ prior: 1, isCorrection: m === 3 }));
    const weights = [...learnWeights(rows.map(momentsOf), entries)];
    expect(sum(weights.slice(0, 3))).toBeCloseTo(1, 9);
    expect(weights.every((weight) => weight >= 0 && weight <= 1)).toBe(true);
    expect(lossOf(weights)).toBeLessThan(1.002 * Math.min(...grid.map(lossOf)));
  }
});

test("a weight follows rows that agree, and stays near its prior on rows that do not", () => {
  // The first member's weight is best at `share` in such a row.
  const weightFrom = (shares) =>
    learnWeights(
      shares.map((share) => momentsOf([share - 1, share])),
      [{ prior: 1 }, { prior: 2 }],
    )[0];
  expect(weightFrom([0.9, 0.92, 0.88, 0.9])).toBeCloseTo(0.9, 2);
  expect(weightFrom([-1, -1.1, -0.9, -1])).toBe(0);
  expect(weightFrom([3, -2, 2.5, 0.1])).toBeCloseTo(1 / 3, 1);
});

test("the dependencies of rows are the groups in which they were centred", () => {
  const random = randomSource("groups");
  const gramOf = (rows, groupOf) => {
    const centred = rows.map((row, n) => {
      const group = rows.filter((_, other) => groupOf(other) === groupOf(n));
      return row.map((value, column) => value - mean(group.map((each) => each[column])));
    });
    return centred.map((first) => centred.map((second) => dot(first, second)));
  };
  const noise = range(12).map(() => range(40).map(random.normal));
  const basis = dependenciesOf(gramOf(noise, (row) => row % 3));
  const projection = range(12).flatMap((a) => range(12).map((b) => sum(basis.map((vector) => vector[a] * vector[b]))));
  const expected = range(12).flatMap((a) => range(12).map((b) => Number(a % 3 === b % 3) / 4 - 1 / 12));
  expect(largestGap(projection, expected)).toBeLessThan(1e-9);
  expect(dependenciesOf(gramOf(noise, () => 0))).toEqual([]);
  const lowRank = noise.map(([a, b]) => noise[0].map((value, column) => a * value + b * noise[1][column]));
  expect(dependenciesOf(gramOf(lowRank, () => 0))).toEqual([]);
});
