import { range, sum } from "../arrays.js";
import { wholeNumber } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import type { Term } from "../engine/records.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import { trianglePlace } from "../linalg/triangle.js";
import { PREDICTORS } from "../predictors/predictors.js";
import { describeColumn } from "./columns.js";
import { companionsOf, lateWeight } from "./companions.js";
import type { Fitted, FittedView } from "./fitted.js";
import { setOn, unknownId } from "./lookup.js";
import { lineTerm } from "./solve-one.js";
import { termsOf } from "./stack.js";
import { type Entity, lineIn, queryOf, type Subject, subjectOf, trainedSubject } from "./subject.js";
import { checkHasCells } from "./without-cells.js";

/** One of a row's cells, and how much it raised a prediction. */
export interface Contribution {
  view: string;
  /** The id across the cell from the row. */
  id: Id;
  value: number;
  contribution: number;
}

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
function factorParts(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number[][] {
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
function stackedParts(fitted: Fitted, view: FittedView, row: Subject, column: Subject): number[][] {
  const linked = factorParts(fitted, view, row, column);
  const parts = linked.map((line) => [...line]);
  const inView = row.lines().findIndex((line) => line.view === view && line.side === 0);
  const members = view.members ?? {};
  for (const { member, weight, prediction } of column.place < 0 ? [] : termsOf(fitted, view, row)) {
    const lone = PREDICTORS[member].asFactors?.(members[member], { fitted, view, members }, row);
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

/** The parts of the factors' score, and any companions'. */
export function explain(
  fitted: Fitted,
  view: FittedView,
  rowId: GivenId | Entity,
  columnId: GivenId | Entity,
  count = 10,
): Contribution[] {
  wholeNumber("count", count, 1);
  const [row, column] = [rowId, columnId].map((who, side) => {
    const subject = subjectOf(fitted, view.placements[side].set, who);
    if (subject.unseen) throw unknownId(setOn(fitted, view, side), who);
    return subject;
  });
  for (const own of row.place < 0 ? [] : fitted.views)
    if (own.placements.some(({ set }) => set === view.placements[0].set)) checkHasCells(own);
  const ranking = lineIn(fitted, row, view, 0)?.values.length ? view.ranking : undefined;
  const weight =
    ranking && (column.place < 0 || view.isLate?.[column.place] ? lateWeight(fitted, ranking) : ranking.factors);
  const byLine = stackedParts(fitted, view, row, column);
  const { scale } = describeColumn(fitted, view, column).unit;
  const contributions = row.lines().flatMap((line, n) => {
    const { ids } = setOn(fitted, line.view, 1 - line.side);
    const parts = byLine[n].map((part) => (weight ?? 1) * part);
    if (ranking && line.view === view && line.side === 0)
      companionsOf(fitted, ranking.slopes, line).forEach(([weight, { neighbours, values }], cell) => {
        parts[cell] += ranking.companions * weight * (values[neighbours.indexOf(column.place)] ?? 0);
      });
    return parts.map((part, cell) => ({
      view: line.view.name,
      id: ids[line.neighbours[cell]],
      value: line.values[cell],
      contribution: scale * part,
    }));
  });
  return contributions.sort((a, b) => b.contribution - a.contribution).slice(0, count);
}
