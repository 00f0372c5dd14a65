import { sum } from "../arrays.js";
import { flag, wholeNumber } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import { partsOfCells } from "../scorers/history.js";
import type { Context, Part, Row } from "../scorers/scorer.js";
import { describeColumn } from "./columns.js";
import { stackedParts } from "./factor-parts.js";
import type { Fitted, FittedView } from "./fitted.js";
import { emptyLine } from "./lines.js";
import { setOn, unknownId } from "./lookup.js";
import { FACTORS, kindOf, rowSignals, situationOf, Weighing } from "./ranker.js";
import { type Entity, lineIn, type Subject, subjectOf } from "./subject.js";
import { checkHasCells } from "./without-cells.js";

/** One of a row's cells, and how much it raised a score. */
export interface Contribution {
  view: string;
  /** The id across the cell from the row. */
  id: Id;
  value: number;
  contribution: number;
  /** The scorer through which it gave most. */
  scorer: string;
  /** If their content counted: what this id and the column have in common, such as `title=lamp`. */
  features?: string[];
}

export interface ExplainOptions {
  /** How many to return. Default 10. */
  count?: number;
  /** Explain the score in a list that has this option. Default false. */
  includeSeen?: boolean;
}

type ScoredPart = Part & { scorer: string };

/** Each signal's part in the score is shared among the cells that it comes from. */
function rankerParts(weighing: Weighing, row: Row, column: Subject): ScoredPart[] {
  const { context } = weighing;
  const signals = rowSignals(context.view.ranker?.scorers ?? {}, context, row);
  return weighing.terms(signals, undefined, row.line.neighbours).flatMap((term) => {
    const parts = term.signal.partsOf?.(column) ?? [];
    const scale = term.signal.areExact
      ? weighing.weightFor(term.name, column)
      : weighing.partFor(term, column) / sum(parts.map(({ amount }) => amount));
    if (!Number.isFinite(scale)) return [];
    return parts.map((part) => ({ ...part, amount: scale * part.amount, scorer: kindOf(term.name) }));
  });
}

function predictionParts(context: Context, row: Subject, column: Subject): ScoredPart[] {
  const amounts = stackedParts(context.fitted, context.view, row, column);
  const parts = row.lines().flatMap((line, n) => partsOfCells(context, line, (cell) => amounts[n][cell]));
  return parts.map((part) => ({ ...part, scorer: FACTORS }));
}

/** One for each cell. */
function contributionsOf(parts: ScoredPart[], scale: number): Contribution[] {
  const byCell = new Map<string, ScoredPart[]>();
  for (const part of parts) {
    const key = JSON.stringify([part.view, String(part.id)]);
    byCell.get(key)?.push(part) ?? byCell.set(key, [part]);
  }
  return Array.from(byCell.values(), (ofCell) => {
    const [{ view, id, value }] = ofCell;
    const totalOf = (scorer?: string) =>
      sum(ofCell.map((part) => (part.scorer === (scorer ?? part.scorer) ? part.amount : 0)));
    const scorer = ofCell
      .map((part) => part.scorer)
      .reduce((best, next) => (totalOf(next) > totalOf(best) ? next : best));
    const features = ofCell.find((part) => part.features?.length)?.features;
    return { view, id, value, contribution: scale * totalOf(), scorer, ...(features && { features }) };
  });
}

export function explain(
  fitted: Fitted,
  view: FittedView,
  rowId: GivenId | Entity,
  columnId: GivenId | Entity,
  { count = 10, includeSeen }: ExplainOptions = {},
): Contribution[] {
  wholeNumber("count", count, 1);
  const [subject, column] = [rowId, columnId].map((who, side) => {
    const found = subjectOf(fitted, view.placements[side].set, who);
    if (found.unseen) throw unknownId(setOn(fitted, view, side), who);
    return found;
  });
  for (const other of subject.place < 0 ? [] : fitted.views)
    if (other.placements.some(({ set }) => set === view.placements[0].set)) checkHasCells(other);
  const context = { fitted, view };
  const row = { subject, line: lineIn(fitted, subject, view, 0) ?? emptyLine(view, 0) };
  const situation = situationOf(context, row, flag("includeSeen", includeSeen));
  const parts = situation
    ? rankerParts(new Weighing(context, situation), row, column)
    : predictionParts(context, subject, column);
  const contributions = contributionsOf(parts, describeColumn(fitted, view, column).unit.scale);
  return contributions.sort((a, b) => b.contribution - a.contribution).slice(0, count);
}
