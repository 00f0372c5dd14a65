import { flag } from "../checks.js";
import type { GivenId, Id } from "../data/ids.js";
import { fromScale, unboundedUnit, unitAt } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { blendedNumber, blendOf, isBlended } from "./blend.js";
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
import { isSelfView } from "./self-view.js";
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

/** What a blend, and a log scale, add to the score of an entity across the view, if anything. */
function blendShift(
  fitted: Fitted,
  view: FittedView,
  side: number,
  subject: Subject,
  constant: number,
): ((other: Subject, product: number) => number) | undefined {
  const { units } = view.schema;
  const blend = side === 0 ? blendOf(fitted, view, subject) : undefined;
  if (side === 1 ? !isBlended(view) : !blend && !units.pivots) return undefined;
  return (other, product) => {
    const number = product + constant;
    if (side === 1) return blendedNumber(blendOf(fitted, view, other), subject.place, number) - number;
    const { centre, scale, pivot } = observationOf(view).hasVariables
      ? unitAt(units, other.place)
      : unboundedUnit(0, 1);
    return (
      fromScale(pivot, centre + scale * blendedNumber(blend, other.place, number)) -
      (centre + scale * product + constant)
    );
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
  blended: ReturnType<typeof blendShift>;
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
  if (absentIsZero && side === 0 && view.blends?.present?.other === "baseline") plain.fill(0);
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
  const [shift, blended] = [shiftOf(view, by, others), blendShift(fitted, view, side, subject, constant)];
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
    if (ranking && line) {
      const address = workspace.allocate(4 * counts.length);
      const [shifts, usual] = [address, kept].map((own) => workspace.floats(own, counts.length));
      shifts.set(usual);
      addCompanions(shifts, companionsOf(fitted, ranking.slopes, line), ranking.companions);
      return [scales, address];
    }
    if (!blended && (!choice || withoutChoice)) return [scales, kept];
    const affinities = choice && affinitiesOf(fitted, view, line?.neighbours ?? []);
    const shifts = workspace.floats(kept, counts.length).slice();
    for (let place = 0; place < shifts.length; place++) {
      const other = blended && trainedSubject(fitted, set, place);
      shifts[place] +=
        (other ? blended(other, dot(query, other.mean)) : 0) + chosen(counts[place], affinities?.[place]);
    }
    return [scales, workspace.putFloats(shifts)];
  };
  const scoreNew: Scoring["scoreNew"] = (other, product) => {
    if (inOwnUnits) return predictValue(fitted, view, subject, other, { typical: true }) - constant;
    const count = lineIn(fitted, other, view, 1 - side)?.values.length ?? 0;
    return lateScale * product + shift(count, -1) + (blended?.(other, product) ?? 0) + chosen(count);
  };
  const seen = flag("includeSeen", options.includeSeen) ? undefined : line?.neighbours;
  const leftOut = [seen ?? [], ownPlaces(fitted, view, side, who)];
  const { centre, scale, pivot } = inOwnUnits ? unboundedUnit(0, 1) : describeColumn(fitted, view, subject).unit;
  // Ratings that are all alike have no scale, but what is chosen still ranks them.
  const shown = (score: number) => fromScale(pivot, centre + (scale || (choice ? 1 : 0)) * (score + constant));
  return { query, put, scoreNew, leftOut, side, set, by, line, choice, blended, shown };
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
