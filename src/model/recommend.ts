import { flag } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import { fromScale, unboundedUnit, unitAt } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { affinitiesOf, logChance } from "./choice.js";
import { describeColumn, lacksUnit, unknownColumn } from "./columns.js";
import { addCompanions, companionsOf, lateWeight } from "./companions.js";
import type { Filter } from "./filter.js";
import type { Choice, Fitted, FittedView } from "./fitted.js";
import { countsOf, type Line } from "./lines.js";
import { findSet, placeOf, setOn } from "./lookup.js";
import { type NewCells, newLine } from "./new-cells.js";
import { predictValue } from "./predict.js";
import { dot, type RankingOptions, type Scored, type Scoring, topScores } from "./ranking.js";
import type { Resident } from "./resident.js";
import { scoreColumns } from "./score.js";
import { isSelfView } from "./self-view.js";
import { isStacked, stackedMean, stackedMeans, termsOf } from "./stack.js";
import { type Entity, lineIn, queryOf, type Subject, subjectOf, trainedSubject } from "./subject.js";

export interface RecommendOptions<Ids = Iterable<GivenId>> extends RankingOptions<Ids> {
  /** The set that the id belongs to. Default: the view's rows. Name its column set to rank rows for a column. */
  set?: string;
  /** The id's cells in this view, as bare ids or as `foldIn` takes them. They replace those that the model holds, if it has any. */
  seen?: NewCells;
  /** Also rank the cells that were observed. Default false. */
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

type RankedBy = "prediction" | "discounted" | "popularity" | "mix" | "own unit";

/** What is added to the fitted number of an entity that has `count` cells, with `others` entities across the view. */
function shiftOf(view: FittedView, by: RankedBy, others: number): (count: number, place: number) => number {
  return {
    prediction: () => 0,
    discounted: (count: number) => -observationOf(view).discount(view.spread, count),
    popularity: (count: number) => count / others,
    mix: (count: number) => ((view.ranking?.popularity ?? 0) * count) / others,
    "own unit": (count: number, place: number) => (count > 0 ? view.schema.units.centres[place] : -Infinity),
  }[by];
}

/** The places across a view that are never worth recommending to an entity: its own, if it has one. */
export function ownPlaces(fitted: Fitted, view: FittedView, side: number, who: GivenId | Entity): number[] {
  if (typeof who === "object" || !isSelfView(view, fitted)) return [];
  return [placeOf(setOn(fitted, view, 1 - side), who)].filter((place) => place >= 0);
}

/** What the stack's other members add to the score of a row, in a list for one column. */
function rowShift(fitted: Fitted, view: FittedView, row: Subject, column: Subject, number: number): number {
  return stackedMean(termsOf(fitted, view, row), column.place, number) - number;
}

/** What those members, and a table's log scales, add to the score of each entity across the view. Undefined if that is nothing. */
function stackShifts(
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

/** How one entity's list is scored. */
export interface Recommending extends Scoring {
  put(resident: Resident, withoutChoice?: boolean): [scales: number, shifts: number];
  side: number;
  /** The set that is ranked. */
  set: number;
  by: RankedBy;
  line?: Line;
  choice?: Choice;
  /** Whether the stack gives it shifts of its own. */
  isStacked: boolean;
  /** A score as users see it. */
  shown(score: number): number;
}

/** Scores are the middles of predictions, not clipped to the range, less the discounts of ratings, or an implicit view's mix. */
export function recommending(
  fitted: Fitted,
  view: FittedView,
  who: GivenId | Entity,
  options: RecommendOptions<Filter<GivenId | Entity>>,
): Recommending {
  const side = sideOf(fitted, view, options.set ?? (typeof who === "object" ? who?.set : undefined));
  const [subject, raw] = [subjectOf(fitted, view.placements[side].set, who), flag("raw", options.raw)];
  if (side === 1 && lacksUnit(fitted, view, subject)) throw unknownColumn(view, who);
  const { hasVariables, absentIsZero } = observationOf(view);
  const { query: plain, constant } = queryOf(fitted, view, side, subject.mean);
  if (absentIsZero && side === 0 && view.isRankedByPopularity) plain.fill(0);
  const inOwnUnits = hasVariables && side === 0;
  // An unseen id has no taste to go by, and an implicit view has no offsets: what is left is popularity.
  const popular = absentIsZero && plain.every((value) => value === 0);
  const line =
    options.seen === undefined
      ? lineIn(fitted, subject, view, side)
      : newLine(fitted, view, side, options.seen, () => 0, true);
  const [ranking, choice] = side === 0 && !raw ? [line?.values.length ? view.ranking : undefined, view.choice] : [];
  const by = inOwnUnits ? "own unit" : ranking ? "mix" : popular ? "popularity" : raw ? "prediction" : "discounted";
  const counts = countsOf(view, fitted)[1 - side];
  const others = (view.census?.sizes?.[side] ?? countsOf(view, fitted)[side].length) || 1;
  const [{ set }, query] = [view.placements[1 - side], plain.map((own) => own * (ranking?.factors ?? 1))];
  const shift = shiftOf(view, by, others);
  const stacked = stackShifts(fitted, view, side, subject);
  const chosen = (count: number, affinity?: number) =>
    choice ? choice.weight * logChance(choice.taste, count, others, affinity) : 0;
  const lateScale = ranking ? lateWeight(fitted, ranking) / ranking.factors : 1;
  const put: Recommending["put"] = (resident, withoutChoice) => {
    const key = `${fitted.views.indexOf(view)} ${side} ${by}`;
    const scales = resident.keep(`scales ${key}`, () =>
      inOwnUnits
        ? view.schema.units.scales
        : new Float32Array(counts).map((_, place) => (view.isLate?.[place] ? lateScale : 1)),
    );
    const kept = resident.keep(`shifts ${key}`, () => new Float32Array(counts).map(shift));
    const { workspace } = resident;
    const heedsChoice = choice && !withoutChoice;
    if (!stacked && !ranking && !heedsChoice) return [scales, kept];
    const added = stacked?.();
    const affinities = heedsChoice ? affinitiesOf(fitted, view, line?.neighbours ?? []) : undefined;
    const address = workspace.allocate(4 * counts.length);
    const shifts = workspace.floats(address, counts.length);
    shifts.set(workspace.floats(kept, counts.length));
    if (ranking && line) addCompanions(shifts, companionsOf(fitted, ranking.slopes, line), ranking.companions);
    for (let place = 0; (added || heedsChoice) && place < shifts.length; place++) {
      const scale = ranking ? ranking.factors * (view.isLate?.[place] ? lateScale : 1) : 1;
      shifts[place] +=
        (added ? scale * added[place] : 0) + (heedsChoice ? chosen(counts[place], affinities?.[place]) : 0);
    }
    return [scales, address];
  };
  const scoreNew: Scoring["scoreNew"] = (other, product) => {
    if (inOwnUnits) return predictValue(fitted, view, subject, other, { typical: true }) - constant;
    const count = lineIn(fitted, other, view, 1 - side)?.values.length ?? 0;
    const added = side === 1 ? rowShift(fitted, view, other, subject, product + constant) : 0;
    return lateScale * product + shift(count, -1) + added + chosen(count);
  };
  const seen = flag("includeSeen", options.includeSeen) ? undefined : line?.neighbours;
  const leftOut = [seen ?? [], ownPlaces(fitted, view, side, who)];
  const { centre, scale, pivot } = inOwnUnits ? unboundedUnit(0, 1) : describeColumn(fitted, view, subject).unit;
  // Ratings that are all alike have no scale, but what is chosen still ranks them.
  const shown = (score: number) => fromScale(pivot, centre + (scale || (choice ? 1 : 0)) * (score + constant));
  return { query, put, scoreNew, leftOut, side, set, by, line, choice, isStacked: stacked !== undefined, shown };
}

export function recommend(
  fitted: Fitted,
  view: FittedView,
  who: GivenId | Entity,
  options: RecommendOptions<Filter<GivenId | Entity>>,
): Scored<Id | Entity>[] {
  const own = recommending(fitted, view, who, options);
  return topScores(fitted, own.set, own, options).map(({ id, score }) => ({ id, score: own.shown(score) }));
}
