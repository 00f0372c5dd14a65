// Copies a fit out of its workspace, with the factors in a stable order and sign.
import { padded, range, sum } from "../arrays.js";
import { columnSquares, floatsOf } from "../engine/dense.js";
import { RIDGE_OFF } from "../engine/records.js";
import type { PosteriorSet } from "./automatic/posterior.js";
import type { End, Fitted, FittedSet, FittedView } from "./fitted.js";
import { viewError, viewErrors } from "./half-step.js";
import type { Problem } from "./problem.js";
import type { SetState, State, ViewState } from "./state.js";

type Body = Pick<Fitted, "sets" | "views" | "factorCount">;

function copySet({ workspace, dataset }: Problem, set: SetState & Partial<PosteriorSet>, index: number): FittedSet {
  const size = set.means.columns;
  const copy = {
    ...dataset.sets[index],
    size,
    means: floatsOf(workspace, set.means).slice(),
    ridge: Float32Array.from(set.ridge),
  };
  const variances = set.variances && floatsOf(workspace, set.variances).slice();
  if (!set.regression) return { ...copy, variances };
  const { features, coefficients: turned } = set.regression;
  const coefficients = new Float32Array(turned.length * padded(size));
  for (const feature of turned.keys()) {
    for (let k = 0; k < size; k++)
      coefficients[feature * padded(size) + k] = sum(turned.map((row, c) => row[k] * features.basis[c][feature]));
  }
  return { ...copy, variances, prior: { patterns: features.patterns, coefficients } };
}

/** The view with only the factors at the given places. */
function keepFactors<T extends Pick<ViewState, "factors" | "ends">>(view: T, places: number[]): T {
  const ends = view.ends.map((end) => ({ ...end, coordinates: places.map((place) => end.coordinates[place]) })) as [
    End,
    End,
  ];
  return { ...view, ends, factors: places.map((place) => view.factors[place]) };
}

/** What the factors explain together is measured on the cells, then split by the size of each one's term. */
async function explainedShares(
  problem: Problem,
  state: State,
  index: number,
  left: number,
): Promise<Pick<FittedView, "shares" | "residual">> {
  const { ends } = state.views[index];
  const offsetsOnly = { ...state, views: state.views.map((view) => keepFactors(view, [])) };
  const whole = await viewError(problem, offsetsOnly, index);
  const [rows, columns] = problem.sides[index].map(({ set, counts }) =>
    columnSquares(problem.workspace, state.sets[set].means, counts),
  );
  const sizes = ends[0].coordinates.map((coordinate, k) => rows[coordinate] * columns[ends[1].coordinates[k]]);
  const explained = whole > 0 && sum(sizes) > 0 ? Math.min(Math.max(1 - left / whole, 0), 1) : 0;
  return { shares: sizes.map((size) => explained && (explained * size) / sum(sizes)), residual: 1 - explained };
}

/** A factor's place in one view. */
type Use = [view: FittedView, place: number];

/** One list of uses per factor. Views that use a coordinate but are not joined through it have separate factors. */
function groupUses(views: FittedView[]): Use[][] {
  const byFactor = new Map<number, Use[][]>();
  for (const view of views) {
    view.factors.forEach((factor, place) => {
      const touches = (group: Use[]) =>
        group.some(([other]) => other.ends.some((end) => view.ends.some(({ set }) => set === end.set)));
      const groups = byFactor.get(factor) ?? [];
      byFactor.set(factor, [
        ...groups.filter((group) => !touches(group)),
        [...groups.filter(touches).flat(), [view, place]],
      ]);
    });
  }
  return [...byFactor.values()].flat();
}

/** By coordinate, the entry of largest magnitude. */
function largestEntries({ means, size }: FittedSet): Float32Array {
  const largest = new Float32Array(padded(size));
  for (let at = 0; at < means.length; at += largest.length) keepLarger(largest, means, at);
  return largest;
}

function keepLarger(largest: Float32Array, floats: Float32Array, at: number): void {
  for (let k = 0; k < largest.length; k++)
    if (Math.abs(floats[at + k]) > Math.abs(largest[k])) largest[k] = floats[at + k];
}

function negate(floats: Float32Array, at: number, coordinates: number[]): void {
  for (const k of coordinates) floats[at + k] = 0 - floats[at + k];
}

/** Makes each factor's largest loading positive, in the view that it explains most. */
function fixSigns(sets: FittedSet[], groups: Use[][]): void {
  const largest: Float32Array[] = [];
  const flipped = sets.map(() => new Set<number>());
  for (const uses of groups) {
    const [view, place] = uses.reduce((best, use) => (use[0].shares[use[1]] > best[0].shares[best[1]] ? use : best));
    const { set, coordinates } = view.ends[1];
    largest[set] ??= largestEntries(sets[set]);
    if (largest[set][coordinates[place]] >= 0) continue;
    for (const [{ ends }, k] of uses) for (const end of ends) flipped[end.set].add(end.coordinates[k]);
  }
  sets.forEach(({ means, prior, size }, set) => {
    const coordinates = [...flipped[set]];
    for (const floats of prior ? [means, prior.coefficients] : [means])
      for (let at = 0; at < floats.length; at += padded(size)) negate(floats, at, coordinates);
  });
}

/** Shared factors come first, then each view's private ones; within a kind, those that explain most. */
function putInOrder(sets: FittedSet[], views: FittedView[]): number {
  const kind = (uses: Use[]) => (uses.length > 1 ? -1 : views.indexOf(uses[0][0]));
  const explained = (uses: Use[]) => sum(uses.map(([view, place]) => view.shares[place]));
  const groups = groupUses(views).sort((a, b) => kind(a) - kind(b) || explained(b) - explained(a));
  fixSigns(sets, groups);
  groups.forEach((uses, factor) => {
    for (const [view, place] of uses) view.factors[place] = factor;
  });
  return groups.length;
}

/** `known` holds the views' errors, if they have just been measured. */
export async function finish(problem: Problem, state: State, known?: number[]): Promise<Body> {
  const errors = known ?? (await viewErrors(problem, state));
  const sets = state.sets.map((set, index) => copySet(problem, set, index));
  const views: FittedView[] = [];
  for (const [index, own] of state.views.entries()) {
    const { name, kind, weight, starts, columns, values, weights, categories, unused, listedColumns } =
      problem.dataset.views[index];
    const active = range(own.factors.length).filter((k) =>
      own.ends.every(({ set, coordinates }) => state.sets[set].ridge[coordinates[k]] < RIDGE_OFF),
    );
    const { shares, residual } = await explainedShares(problem, state, index, errors[index]);
    views.push({
      name,
      kind,
      weight,
      ...keepFactors(structuredClone(own), active),
      starts,
      columns,
      values,
      weights: kind === "implicit" ? undefined : weights,
      units: problem.units[index],
      spread: problem.spreads[index],
      categories,
      unused,
      listedColumns,
      shares: active.map((k) => shares[k]),
      residual,
    });
  }
  return { sets, views, factorCount: putInOrder(sets, views) };
}
