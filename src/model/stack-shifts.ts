// A list's kernel takes the linked factors. These are what the rest of a prediction adds to their product.
import { fromScale, unitAt } from "../data/units.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn } from "./lookup.js";
import { dot, scoreColumns } from "./score.js";
import { isStacked, stackedMean, stackedMeans, termsOf } from "./stack.js";
import { queryOf, type Subject, trainedSubject } from "./subject.js";

/** What the stack's other members add to the score of a row, in a list for one column. */
export function rowShift(fitted: Fitted, view: FittedView, row: Subject, column: Subject, number: number): number {
  return stackedMean(termsOf(fitted, view, row), column.place, number) - number;
}

/** What those members, and a table's log scales, add to the score of each entity across the view. Undefined if that is nothing. */
export function stackShifts(
  fitted: Fitted,
  view: FittedView,
  side: number,
  subject: Subject,
): (() => Float64Array) | undefined {
  const { query, constant } = queryOf(fitted, view, side, subject.mean);
  if (side === 1) {
    const rowAt = (place: number) => trainedSubject(fitted, view.placements[0].set, place);
    const shiftAt = (row: Subject) => rowShift(fitted, view, row, subject, dot(query, row.mean) + constant);
    const shifts = () => Float64Array.from(setOn(fitted, view, 0).ids, (_, place) => shiftAt(rowAt(place)));
    return isStacked(view) ? shifts : undefined;
  }
  const { units } = view.schema;
  const terms = termsOf(fitted, view, subject);
  if (terms.length === 0 && !units.pivots) return undefined;
  return () => {
    const numbers = scoreColumns(fitted, view, subject);
    const means = stackedMeans(terms, numbers);
    if (observationOf(view).hasVariables)
      return means.map((mean, column) => {
        const { centre, scale, pivot } = unitAt(units, column);
        return fromScale(pivot, centre + scale * mean) - (centre + scale * (numbers[column] - constant) + constant);
      });
    for (let column = 0; column < means.length; column++) means[column] -= numbers[column];
    return means;
  };
}
