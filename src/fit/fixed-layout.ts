import { range, sum } from "../arrays.js";
import { allocateDense } from "../engine/dense.js";
import type { End } from "./fitted.js";
import type { Problem } from "./problem.js";
import { hasOffset, type State } from "./state.js";

export interface Ranks {
  shared: number;
  /** By view. */
  private: number[];
}

/**
 * Zero vectors for fixed ranks. A set's coordinates are
 *
 *   | private to view 1 | offset 1 | private to view 2 | offset 2 | … | shared |
 *
 * which gives each entity's system an arrow shape whose Cholesky factor has no fill between views.
 * The model numbers the shared factors first, then each view's private ones.
 */
export function fixedState(problem: Problem, ranks: Ranks, offsets: boolean): State {
  const { dataset, workspace } = problem;
  const ends: End[][] = dataset.views.map(() => []);
  const sets = problem.meeting.map((sides, set) => {
    let size = 0;
    for (const { view, side } of sides) {
      const coordinates = range(ranks.private[view], size);
      size += coordinates.length;
      ends[view][side] = { set, coordinates, offset: hasOffset(dataset.views[view], side, offsets) ? size++ : -1 };
    }
    for (const { view, side } of sides) ends[view][side].coordinates.push(...range(ranks.shared, size));
    size += ranks.shared;
    return { means: allocateDense(workspace, dataset.sets[set].ids.length, size), ridge: new Float64Array(size) };
  });
  const views = ends.map(([rows, columns], view) => {
    const own = range(ranks.private[view], ranks.shared + sum(ranks.private.slice(0, view)));
    return { factors: [...own, ...range(ranks.shared)], ends: [rows, columns] as [End, End], precision: 1 };
  });
  return { sets, views };
}
