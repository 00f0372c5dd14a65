import { padded } from "../arrays.js";
import type { Dataset } from "../data/dataset.js";
import { findId, type Id } from "../data/ids.js";
import { floatsOf } from "../engine/dense.js";
import { PcmfError, show } from "../errors.js";
import { type Posterior, selectFactors } from "./automatic/posterior.js";
import { regress } from "./automatic/priors.js";
import type { Fitted, Pattern } from "./fitted.js";
import type { Problem } from "./problem.js";
import type { State } from "./state.js";

/** Puts views in the earlier model's order, so that sets and coordinates are numbered alike. */
export function inEarlierOrder<T extends { name: string }>(matrices: T[], earlier: Fitted): T[] {
  const place = ({ name }: T) => earlier.views.findIndex((view) => view.name === name);
  return [...matrices].sort((a, b) => place(a) - place(b));
}

export function checkSameViews({ views }: Dataset, earlier: Fitted): void {
  const now = views.map(({ name, kind, sets }) => ({ name, kind, sets }));
  const before = earlier.views.map(({ name, kind, ends }) => ({ name, kind, sets: ends.map(({ set }) => set) }));
  if (JSON.stringify(now) === JSON.stringify(before)) return;
  const [got, expected] = [now, before].map((list) =>
    list.map(({ name, kind }) => `${show(name)} (${kind})`).join(", "),
  );
  throw new PcmfError(
    "bad-option",
    `A warm start needs the earlier model's views, linked the same way: ${expected}. Got ${got}. Rename them, or fit without a start.`,
  );
}

/** Copies rows of `width` floats from the entities that the earlier model had. */
function copyById(from: Float32Array, fromIds: Id[], to: Float32Array, toIds: Id[], width: number): Float32Array {
  let guess = 0;
  toIds.forEach((id, place) => {
    const found = fromIds[guess] === id ? guess : findId(fromIds, id);
    if (found < 0) return;
    for (let k = 0; k < width; k++) to[place * width + k] = from[found * width + k];
    guess = found + 1;
  });
  return to;
}

/** New entities start at zero. */
export function copyVectors({ workspace, dataset }: Problem, state: State, earlier: Fitted): void {
  state.sets.forEach((set, index) => {
    const old = earlier.sets[index];
    for (const key of ["means", "variances"] as const) {
      const [from, to] = [old[key], set[key]];
      if (from && to)
        copyById(from, old.ids, floatsOf(workspace, to).fill(0), dataset.sets[index].ids, padded(old.size));
    }
  });
}

export function earlierPatterns({ dataset }: Problem, earlier: Fitted, view: number): Pattern[] {
  const patterns = earlier.sets
    .flatMap(({ prior }) => prior?.patterns ?? [])
    .filter((pattern) => pattern.view === view);
  return patterns.map((pattern) => {
    const across = dataset.views[view].sets[1 - pattern.side];
    const [ids, width] = [dataset.sets[across].ids, padded(pattern.directions)];
    return {
      ...pattern,
      projection: copyById(
        pattern.projection,
        earlier.sets[across].ids,
        new Float32Array(ids.length * width),
        ids,
        width,
      ),
    };
  });
}

/** Gives an empty posterior the earlier model's factors, priors and noise. */
export function copyPosterior(problem: Problem, posterior: Posterior, earlier: Fitted): void {
  selectFactors(problem, posterior, new Array(earlier.sets[0].size - posterior.sets[0].means.columns).fill(-1));
  copyVectors(problem, posterior, earlier);
  posterior.sets.forEach((set, index) => {
    set.ridge.set(earlier.sets[index].ridge);
    // The regression's own ridge is not saved, and a few rounds find it again.
    for (let round = 0; round < 3; round++) regress(problem.workspace, set);
  });
  posterior.views.forEach((view, index) => {
    const { precision, columnPrecisions, ends } = earlier.views[index];
    view.precision = precision;
    if (!view.columnPrecisions || !columnPrecisions) return;
    const copied = copyById(
      columnPrecisions,
      earlier.sets[ends[1].set].ids,
      view.columnPrecisions.slice(),
      problem.dataset.views[index].columnIds,
      1,
    );
    view.columnPrecisions = view.columnPrecisions.map((used, column) => used * (copied[column] || 1));
  });
}
