import { expect, test } from "vitest";
import { Runner } from "../../src/engine/runner.ts";
import { cells } from "../../src/input/cells.ts";
import { transpose } from "../../src/solve/transpose.ts";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

/** Skewed cells in random order, with repeats and gaps. Values that are `narrow` fit in float32. */
function looseCells(rowCount, columnCount, count, narrow) {
  const random = randomSource(count);
  const pick = (size) => Math.floor(size * random.uniform() ** 2);
  const value = () => (random.uniform() < 0.05 ? Number.NaN : narrow ? pick(100) : random.normal());
  return range(count).map(() => ({ row: pick(rowCount), column: pick(columnCount), value: value(), weight: pick(9) }));
}

function read(list, rowCount, columnCount) {
  const take = (key) => list.map((cell) => cell[key]);
  const triplets = { rows: take("row"), columns: take("column"), values: take("value"), weights: take("weight") };
  return cells(triplets, { duplicates: "last", rowIds: range(rowCount), columnIds: range(columnCount) }).read("a");
}

function lastOfEach(list) {
  const observed = list.filter(({ value, weight }) => !Number.isNaN(value) && weight > 0);
  return [...new Map(observed.map((cell) => [`${cell.row} ${cell.column}`, cell])).values()];
}

function listed(starts, ...arrays) {
  return range(starts.length - 1).flatMap((entity) =>
    range(starts[entity + 1] - starts[entity]).map((n) =>
      [entity, ...arrays.map((array) => array[starts[entity] + n])].join(),
    ),
  );
}

/** The first entry that differs, since a difference of long lists is slow to print. */
function expectSame(got, expected) {
  const place = expected.findIndex((entry, n) => entry !== got[n]);
  expect([got.length, got[place]]).toEqual([expected.length, expected[place]]);
}

test.each([
  [1, 1, 3, true],
  [257, 3, 500, false],
  [3, 70_000, 60_000, true],
  [70_000, 70_000, 40_000, false],
  [1024, 300, 100_000, false],
])("cells of a %i × %i matrix are ordered as a comparison sort orders them", (rowCount, columnCount, count, narrow) => {
  const list = looseCells(rowCount, columnCount, count, narrow);
  const { starts, columns, values, weights } = read(list, rowCount, columnCount);
  const sorted = lastOfEach(list).sort((a, b) => a.row - b.row || a.column - b.column);
  expectSame(
    listed(starts, columns, values, weights),
    sorted.map((cell) => Object.values(cell).join()),
  );
  expect(values).toBeInstanceOf(narrow ? Float32Array : Float64Array);
});

test("cells that are transposed in several parts come out in column order", async () => {
  const list = looseCells(20_000, 200, 400_000, true);
  const runner = new Runner({ threads: 1, memoryLimit: 2 ** 28 });
  const { workspace } = runner;
  const view = read(list, 20_000, 200);
  const byRow = {
    starts: workspace.putIntegers(view.starts),
    neighbours: workspace.putIntegers(view.columns),
    values: workspace.putFloats(view.values),
    cellWeights: workspace.putFloats(view.weights),
  };
  const { starts, neighbours, values, cellWeights } = await transpose(runner, byRow, view);
  const sorted = lastOfEach(list).sort((a, b) => a.column - b.column || a.row - b.row);
  const floats = [values, cellWeights].map((address) => workspace.floats(address, sorted.length));
  expectSame(
    listed(workspace.integers(starts, 201), workspace.integers(neighbours, sorted.length), ...floats),
    sorted.map(({ row, column, value, weight }) => [column, row, value, weight].join()),
  );
});
