// Factors U·R and V·R⁻ᵀ predict what U and V do, but their penalty differs, and sweeps drift toward the
// best R only slowly. With UᵀU = AᵀA, VᵀV = BᵀB and A·Bᵀ = X·Σ·Yᵀ, it is
//
//   R = A⁻¹ · X · Σ^½        R⁻ᵀ = Aᵀ · X · Σ^−½
//
// Both Gram matrices then equal Σ. That leaves each entity's system nearly diagonal, so that a single
// step of conjugate gradient nearly solves it.
import { range } from "../../arrays.js";
import { isBipartite } from "../../data/graph.js";
import type { Workspace } from "../../engine/workspace.js";
import { addFrom, cholesky, dotFrom } from "../../linalg/cholesky.js";
import { copyColumns, type Dense, gramOf, multiply, pickColumns } from "../../linalg/dense.js";
import { singularVectors } from "../../linalg/eigen.js";
import { asColumns, type Small } from "../../linalg/small.js";
import type { State } from "../../solve/state.js";
import type { Placement } from "../../solve/term.js";

/** Added to a Gram matrix's diagonal, relative to its largest entry. It keeps R finite when factors have died. */
const JITTER = 1e-6;

/** The cosine to which the factors are made orthogonal. */
const ORTHOGONAL = 0.01;

/** Some factors, as one set holds them. */
type FactorGroup = Pick<Placement, "set" | "coordinates">;

/** Overwrites the upper triangle of the first matrix with the A for which AᵀA is the sum of all. */
function choleskyOfSum([gram, ...others]: Small[]): Small {
  for (const other of others) for (const [a, row] of gram.entries()) addFrom(a, row, 1, other[a]);
  const jitter = JITTER * Math.max(...gram.map((row, a) => row[a]));
  return cholesky(gram, () => jitter);
}

/** The columns of R and of R⁻ᵀ, unless one side is all zeros. */
function balancingMaps(workspace: Workspace, grams: Small[][]): Small[] | undefined {
  const [a, b] = grams.map(choleskyOfSum);
  const product = a.map((row, i) => row.map((_, j) => dotFrom(Math.max(i, j), row, b[j])));
  const { values, vectors } = singularVectors(workspace, product, ORTHOGONAL);
  if (!values.every((value) => value > 0 && value < Infinity)) return undefined;
  const [forward, inverse] = [0, 1].map(() => a.map((row) => new Float64Array(row.length)));
  vectors.forEach((x, k) => {
    const root = Math.sqrt(values[k]);
    for (let i = a.length - 1; i >= 0; i--) {
      forward[k][i] = (root * x[i] - dotFrom(i + 1, a[i], forward[k])) / a[i][i];
      addFrom(i, inverse[k], x[i] / root, a[i]);
    }
  });
  return [forward, inverse];
}

/** Balances factors that meet only across the two `sides`. */
function balanceGroup(workspace: Workspace, { sets }: State, sides: FactorGroup[][]): void {
  const rank = sides[0][0].coordinates.length;
  if (rank === 0) return;
  const all = range(rank);
  const withColumns = <T>({ set, coordinates }: FactorGroup, use: (columns: Dense) => T) =>
    workspace.scoped(() => {
      const { means } = sets[set];
      const inPlace = means.columns <= rank + 4 && coordinates.every((coordinate, k) => coordinate === k);
      if (inPlace) return use({ ...means, columns: rank });
      return use(pickColumns(workspace, means, coordinates));
    });
  const grams = sides.map((groups) => groups.map((group) => withColumns(group, (own) => gramOf(workspace, own))));
  balancingMaps(workspace, grams)?.forEach((columns, side) => {
    const map = asColumns(columns, rank);
    for (const group of sides[side]) {
      withColumns(group, (own) =>
        copyColumns(workspace, multiply(workspace, own, map, rank), all, sets[group.set].means, group.coordinates),
      );
    }
  });
}

/** Balances each view's private factors, and the shared ones if every view joins sets of different colours. */
export function balance(workspace: Workspace, state: State): void {
  const { graph } = state;
  const [first, second] = state.views;
  const shared = first.factors.filter((factor) => second?.factors.includes(factor)).length;
  const sharedGroups: FactorGroup[] = [];
  for (const { placements, factors } of state.views) {
    const own = factors.length - shared;
    balanceGroup(
      workspace,
      state,
      placements.map(({ set, coordinates }) => [{ set, coordinates: coordinates.slice(0, own) }]),
    );
    for (const { set, coordinates } of placements) sharedGroups[set] = { set, coordinates: coordinates.slice(own) };
  }
  if (!isBipartite(graph)) return;
  balanceGroup(
    workspace,
    state,
    [0, 1].map((colour) => sharedGroups.filter(({ set }) => graph.colours[set] === colour)),
  );
}
