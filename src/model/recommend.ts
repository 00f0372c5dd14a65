import { flag } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import { fromScale, unboundedUnit } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { describeColumn, lacksUnit, unknownColumn } from "./columns.js";
import { type CurationOptions, curated } from "./curation.js";
import type { Filter } from "./filter.js";
import type { Fitted, FittedView } from "./fitted.js";
import { emptyLine, type Line } from "./lines.js";
import { findSet, placeOf, setOn } from "./lookup.js";
import { type NewCells, newLine } from "./new-cells.js";
import { situationOf, Weighing } from "./ranker.js";
import type { RankingOptions, Scored } from "./ranking.js";
import { audienceScoring, type ListScoring, predictionScoring, rankerScoring } from "./scorings.js";
import { isSelfView } from "./self-view.js";
import { type Entity, lineIn, queryOf, subjectOf } from "./subject.js";

export interface RecommendOptions<Ids = Iterable<GivenId>> extends RankingOptions<Ids>, CurationOptions {
  /** The set that the id belongs to. Default: the view's rows. Name its column set to rank rows for a column. */
  set?: string;
  /**
   * The id's cells in this view, as bare ids or as `foldIn` takes them. They are left out of the list, and stand for its history
   * in place of any that the model holds. Its factors stay as they were fitted: `foldIn` gives new ones.
   */
  seen?: NewCells;
  /** Also rank the cells that were observed, apart from dislikes. Default false. */
  includeSeen?: boolean;
  /** Rank by the bare prediction: ratings without their discounts, and clicks by the factors alone. Default false. */
  raw?: boolean;
}

/** The side of a view on which a named set lies. Rows win when both have the name. */
function sideOf(fitted: Fitted, view: FittedView, setName: string | undefined): number {
  if (setName === undefined) return 0;
  const names = view.placements.map(({ set }) => fitted.sets[set].name);
  if (names.includes(setName)) return names.indexOf(setName);
  findSet(fitted, setName);
  throw new PcmfError(
    "unknown-set",
    `View ${show(view.name)} links ${show(names[0])} and ${show(names[1])}, not ${show(setName)}.`,
  );
}

/** The places across a view that are never worth recommending to an entity: its own, if it has one. */
export function ownPlaces(fitted: Fitted, view: FittedView, side: number, who: GivenId | Entity): number[] {
  if (typeof who === "object" || !isSelfView(view, fitted)) return [];
  return [placeOf(setOn(fitted, view, 1 - side), who)].filter((place) => place >= 0);
}

/** How one entity's list is scored. */
export interface Recommending extends ListScoring {
  side: number;
  /** The set that is ranked. */
  set: number;
  line: Line;
  leftOut: ArrayLike<number>[];
  weighing?: Weighing;
  /** A score as users see it. */
  shown(score: number): number;
  /** What a step of 1 in the score is shown as. */
  scale: number;
}

export function recommending(
  fitted: Fitted,
  view: FittedView,
  who: GivenId | Entity,
  options: RecommendOptions<Filter<GivenId | Entity>>,
): Recommending {
  const side = sideOf(fitted, view, options.set ?? (typeof who === "object" ? who?.set : undefined));
  const subject = subjectOf(fitted, view.placements[side].set, who);
  const raw = flag("raw", options.raw);
  const includeSeen = flag("includeSeen", options.includeSeen);
  if (side === 1 && lacksUnit(fitted, view, subject)) throw unknownColumn(view, who);
  const { hasVariables, absentIsZero } = observationOf(view);
  const line =
    options.seen === undefined
      ? (lineIn(fitted, subject, view, side) ?? emptyLine(view, side))
      : newLine(fitted, view, side, options.seen, () => 0, true);
  const context = { fitted, view };
  const situation = side === 0 && !raw ? situationOf(context, { subject, line }, includeSeen) : undefined;
  const weighing = situation && new Weighing(context, situation);
  const isNewColumn = side === 1 && !raw && line.values.length === 0;
  const scoring = weighing
    ? rankerScoring(weighing, { subject, line })
    : ((isNewColumn ? audienceScoring(context, subject) : undefined) ?? predictionScoring(context, side, subject, raw));
  const seen = includeSeen
    ? line.neighbours.filter((_, cell) => absentIsZero && line.values[cell] < 0)
    : line.neighbours;
  const unit = hasVariables && side === 0 ? unboundedUnit(0, 1) : describeColumn(fitted, view, subject).unit;
  // Ratings that are all alike have no scale, but what is chosen still ranks them.
  const scale = unit.scale || (weighing ? 1 : 0);
  const { constant } = queryOf(fitted, view, side, subject.mean);
  return Object.assign(scoring, {
    side,
    set: view.placements[1 - side].set,
    line,
    leftOut: [seen, ownPlaces(fitted, view, side, who)],
    weighing,
    scale,
    shown: (score: number) => fromScale(unit.pivot, unit.centre + scale * (score + constant)),
  });
}

export function recommend(
  fitted: Fitted,
  view: FittedView,
  who: GivenId | Entity,
  options: RecommendOptions<Filter<GivenId | Entity>>,
): Scored<Id | Entity>[] {
  const list = recommending(fitted, view, who, options);
  return curated(fitted, view, list, options).map(({ id, score }) => ({ id, score: list.shown(score) }));
}
