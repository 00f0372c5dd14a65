import { range, sum } from "../arrays.js";
import { wholeNumber } from "../checks.js";
import type { Id } from "../data/ids.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { unknownId, vectorAt } from "./lookup.js";
import { cellWeights, covarianceAt, fittedValues } from "./solve-one.js";
import { type Entity, queryOf, subjectOf } from "./subject.js";

/** One of a row's cells, and how much it raised a prediction. */
export interface Contribution {
  view: string;
  /** The id across the cell from the row. */
  id: Id;
  value: number;
  contribution: number;
}

/**
 * A row's vector is C · Σ w · target · v over its cells, plus its prior, with C its covariance.
 * So a prediction for a column with vector q is a sum over those cells of w · target · vᵀ C q.
 */
export function explain(
  fitted: Fitted,
  view: FittedView,
  rowId: Id | Entity,
  columnId: Id | Entity,
  count = 10,
): Contribution[] {
  wholeNumber("count", count, 1);
  const [row, column] = [rowId, columnId].map((who, side) => {
    const subject = subjectOf(fitted, view.ends[side].set, who);
    if (subject.unseen) throw unknownId(fitted.sets[view.ends[side].set], who);
    return subject;
  });
  const { size } = fitted.sets[view.ends[0].set];
  const [{ query }, covariance] = [queryOf(fitted, view, 1, column.mean), row.covariance()];
  const pull = range(size).map((a) => sum(range(size).map((b) => covarianceAt(covariance, a, b) * query[b])));
  const unit = view.kind === "implicit" ? 1 : view.units.scales[view.kind === "table" ? Math.max(column.place, 0) : 0];
  const contributions = row.evidence().flatMap((evidence) => {
    const { view: source, side, line } = evidence;
    const across = fitted.sets[source.ends[1 - side].set];
    const [numbers, weights] = [fittedValues(evidence), cellWeights(evidence)];
    return Array.from(line.neighbours, (neighbour, cell) => {
      const loading = queryOf(fitted, source, 1 - side, vectorAt(across.means, across.size, neighbour));
      const target =
        source.kind === "implicit" ? 1 + numbers[cell] : weights[cell] * (numbers[cell] - loading.constant);
      const reach = sum(pull.map((entry, k) => entry * loading.query[k]));
      const contribution = unit * source.weight * source.precision * target * reach;
      return { view: source.name, id: across.ids[neighbour], value: line.values[cell], contribution };
    });
  });
  return contributions.sort((a, b) => b.contribution - a.contribution).slice(0, count);
}
