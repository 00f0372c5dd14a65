import type { Dataset } from "../data/dataset.js";
import type { ViewKind } from "../data/view.js";
import { implicitLearner, implicitObservation } from "./implicit.js";
import { matrixLearner, matrixObservation } from "./matrix.js";
import type { Learner, Observation } from "./observation.js";
import { tableLearner, tableObservation } from "./table.js";

const OBSERVATIONS: Record<ViewKind, Observation> = {
  table: tableObservation,
  matrix: matrixObservation,
  implicit: implicitObservation,
};

export const VIEW_KINDS = Object.keys(OBSERVATIONS) as ViewKind[];

export function observationOf({ kind }: { kind: ViewKind }): Observation {
  return OBSERVATIONS[kind];
}

export function learnerOf({ kind }: { kind: ViewKind }): Learner {
  return { table: tableLearner, matrix: matrixLearner, implicit: implicitLearner }[kind];
}

/** Views without cells, such as those of texts alone, do not count. */
export function isAllImplicit({ views }: Dataset): boolean {
  return views.every((view) => view.columns.length === 0 || !observationOf(view).isMeasured);
}

/** Whether all the cells are those of one implicit view. */
export function isOneLog(dataset: Dataset): boolean {
  return isAllImplicit(dataset) && dataset.views.filter(({ columns }) => columns.length > 0).length === 1;
}

/** Whether the only view is one of ratings or clicks. */
export function isOneMatrix({ views }: Dataset): boolean {
  return views.length === 1 && !observationOf(views[0]).hasVariables;
}
