// Splits the factors' prediction of a cell among the cells of its row.
import { range, sum } from "../arrays.js";
import type { Term } from "../engine/records.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import { trianglePlace } from "../linalg/triangle.js";
import { PREDICTORS } from "../predictors/predictors.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn } from "./lookup.js";
import { lineTerm } from "./solve-one.js";
import { termsOf } from "./stack.js";
import { queryOf, type Subject, trainedSubject } from "./subject.js";

/** For each cell of a term, its part of the right-hand side, w · target · v, times `direction`. */
function partsAlong(workspace: Workspace, term: Term, count: number, direction: number[]): number[] {
  const read = (address?: number) => (address ? workspace.floats(address, count) : new Float32Array(count).fill(1));
  const [values, cellWeights, neighbourWeights] = [term.values, term.cellWeights, term.neighbourWeights].map(read);
  return range(count).map((cell) => {
    const neighbour = workspace.floats((term.means as number) + cell * term.stride, term.stride / 4);
    const target = values[cell] - (neighbour[term.neighbourOffset] ?? 0);
    const weight = cellWeights[cell] * neighbourWeights[cell] + (term.background ? 1 : 0);
    const along = sum(term.coordinates.map((own, k) => direction[own] * (k < term.rank ? neighbour[k] : 1)));
    return (term.weight as number) * weight * target * along;
  });
}

/**
 * A row's vector is C · Σ w · target · v over its cells, plus its prior, with C its covariance. So the factors' prediction for
 * a column with vector q is a sum over those cells of w · target · vᵀ C q. This gives those parts, by line.
 */
export function factorParts(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number[][] {
  const coordinates = range(setOn(fitted, view, 0).size);
  const { query } = queryOf(fitted, view, 1, column.mean);
  const covariance = row.covariance();
  const direction = coordinates.map((a) => sum(coordinates.map((b) => covariance[trianglePlace(a, b)] * query[b])));
  return row
    .lines()
    .map((line) =>
      withScratch((workspace) =>
        partsAlong(workspace, lineTerm(workspace, fitted, line), line.neighbours.length, direction),
      ),
    );
}

/** The same over the stack's members that are factor models. The linked factors stand in for the rest. */
export function stackedParts(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number[][] {
  const linked = factorParts(fitted, view, row, column);
  const parts = linked.map((line) => [...line]);
  const inView = row.lines().findIndex((line) => line.view === view && line.side === 0);
  const members = view.members ?? {};
  for (const { member, weight, prediction } of column.place < 0 ? [] : termsOf(fitted, view, row)) {
    const lone = PREDICTORS[member]?.asFactors?.(members[member], { fitted, view, members }, row);
    if (!lone || Number.isNaN(prediction.meanAt(column.place))) continue;
    const [found] = factorParts(
      lone.fitted,
      lone.fitted.views[0],
      lone.row,
      trainedSubject(lone.fitted, 1, column.place),
    );
    for (const [n, line] of parts.entries())
      for (const cell of line.keys()) line[cell] += weight * ((n === inView ? found[cell] : 0) - linked[n][cell]);
  }
  return parts;
}
