import { Matrix, SingularValueDecomposition } from "ml-matrix";
import { expect, test } from "vitest";
import { graphOf } from "../../src/data/graph.ts";
import { fitModules } from "../../src/engine/platform/fit-modules.ts";
import { Workspace } from "../../src/engine/workspace.ts";
import { balance } from "../../src/fit/fixed/balance.ts";
import { fixedState } from "../../src/fit/fixed/state.ts";
import { floatsOf } from "../../src/linalg/dense.ts";
import { randomSource } from "../support/planted.mjs";
import { range, sum } from "../support/reference.mjs";

/** Random, lopsided vectors for ratings views that join the given pairs of sets. */
function lopsided(pairs, ranks, { sizes = [30, 20, 25], dead = false } = {}) {
  const workspace = new Workspace(undefined, fitModules(false));
  const sets = [...new Set(pairs.flat())].sort();
  const dataset = {
    views: pairs.map(() => ({ kind: "matrix" })),
    sets: sets.map((set) => ({ ids: range(sizes[set]) })),
  };
  const state = fixedState(workspace, dataset, graphOf(pairs), ranks, true);
  const random = randomSource(pairs.length);
  const visit = (set, use) => {
    const { means } = state.sets[set];
    const floats = floatsOf(workspace, means);
    return range(means.rows).map((row) => use(floats.subarray((row * means.stride) / 4).subarray(0, means.columns)));
  };
  for (const set of sets)
    visit(set, (row) => row.set(row.map((_, k) => (dead && k === 1 ? 0 : random.normal() * (set ? 0.2 : 1 + k)))));
  const pick = ({ set }, coordinates) => new Matrix(visit(set, (row) => coordinates.map((k) => row[k])));
  return {
    run: () => balance(workspace, state),
    products: () =>
      state.views.map(({ placements: [u, v] }) => pick(u, u.coordinates).mmul(pick(v, v.coordinates).transpose())),
    offsets: () =>
      state.views.flatMap(({ placements }) =>
        placements.map((placement) => pick(placement, [placement.offset]).to1DArray()),
      ),
    squares: () => sum(sets.flatMap((set) => visit(set, (row) => sum([...row].map((value) => value * value))))),
  };
}

function expectBalanced(factors) {
  const [products, offsets, squares] = [factors.products(), factors.offsets(), factors.squares()];
  factors.run();
  for (const [view, product] of factors.products().entries())
    expect(Matrix.sub(product, products[view]).norm() / products[view].norm()).toBeLessThan(1e-4);
  expect(factors.offsets()).toEqual(offsets);
  expect(factors.squares()).toBeLessThan(squares);
}

test.each([
  [{ shared: 0, private: [7] }, {}],
  [{ shared: 5, private: [0] }, {}],
  [{ shared: 2, private: [3] }, {}],
  [{ shared: 0, private: [6] }, { dead: true }],
  [{ shared: 0, private: [9] }, { sizes: [30, 4] }],
])("balancing one view with ranks %j and %j brings the penalty to twice the nuclear norm", (ranks, options) => {
  const factors = lopsided([[0, 1]], ranks, options);
  expectBalanced(factors);
  const nuclear = sum(new SingularValueDecomposition(factors.products()[0]).diagonal);
  const offsetSquares = sum(
    factors
      .offsets()
      .flat()
      .map((value) => value * value),
  );
  expect((factors.squares() - offsetSquares) / (2 * nuclear)).toBeCloseTo(1, 2);
});

test.each([
  [
    "a star",
    [
      [0, 1],
      [0, 2],
    ],
  ],
  [
    "a chain",
    [
      [0, 1],
      [1, 2],
    ],
  ],
  [
    "a triangle",
    [
      [0, 1],
      [1, 2],
      [2, 0],
    ],
  ],
])("balancing %s of views changes no prediction and lowers the penalty", (_, pairs) => {
  expectBalanced(lopsided(pairs, { shared: 3, private: pairs.map((_, view) => 2 + view) }));
});
