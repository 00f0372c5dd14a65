import { flag } from "../checks.js";
import type { GivenId } from "../data/ids.js";
import { fromScale, unboundedUnit, unitAt } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { blendedNumber, blendOf, isBlended } from "./blend.js";
import { describeColumn } from "./columns.js";
import { visitCompanions } from "./companions.js";
import type { Fitted, FittedSet, FittedView } from "./fitted.js";
import { countsOf } from "./lines.js";
import { findSet, placeOf, setOn } from "./lookup.js";
import { type RankingOptions, type Scored, type Scoring, topScores } from "./ranking.js";
import { residentOf } from "./resident.js";
import { isSelfView } from "./self-view.js";
import { type Entity, lineIn, queryOf, type Subject, subjectOf, trainedSubject } from "./subject.js";

export interface RecommendOptions extends RankingOptions {
  /** The set that the id belongs to. Default: the view's rows. Name its column set to rank rows for a column. */
  set?: string;
  /** Also rank the cells that were observed. Default false. */
  includeSeen?: boolean;
  /** Rank by the bare prediction: ratings without the discount for having few, and clicks by the factors alone. Default false. */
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

/** How the fitted numbers of the entities on one `side` are scaled and shifted before they are ranked. */
function adjustments(
  fitted: Fitted,
  view: FittedView,
  side: number,
  by: "prediction" | "discounted" | "popularity" | "mix" | "own unit",
): Pick<Scoring, "scales" | "shifts"> {
  const [counts, others] = [side, 1 - side].map((own) => countsOf(view, fitted)[own]);
  const { centres, scales } = view.schema.units;
  const shift = {
    prediction: () => 0,
    discounted: (count: number) => -observationOf(view).discount(view.spread, count),
    popularity: (count: number) => count / others.length,
    mix: (count: number) => ((view.ranking?.popularity ?? 0) * count) / others.length,
    "own unit": (count: number, place: number) => (count > 0 ? centres[place] : -Infinity),
  }[by];
  const [resident, key] = [residentOf(fitted), `${fitted.views.indexOf(view)} ${side}`];
  return {
    scales: resident.keep(`scales ${key}`, () =>
      by === "own unit" ? scales : new Float32Array(counts.length).fill(1),
    ),
    shifts: resident.keep(`shifts ${key} ${by}`, () => Float32Array.from(counts, shift)),
  };
}

/** The places across a view that are never worth recommending to an entity: its own, if it has one. */
export function ownPlaces(fitted: Fitted, view: FittedView, side: number, who: GivenId | Entity): number[] {
  if (typeof who === "object" || !isSelfView(view, fitted)) return [];
  return [placeOf(setOn(fitted, view, 1 - side), who)].filter((place) => place >= 0);
}

/** What a blend, and a log scale, add to the factors' score of each entity across the view, if anything. */
function extraShifts(fitted: Fitted, view: FittedView, side: number, subject: Subject): Float64Array | undefined {
  const { units } = view.schema;
  if (!isBlended(view) && !units.pivots) return undefined;
  const { set } = view.placements[1 - side];
  const { query, constant } = queryOf(fitted, view, side, subject.mean);
  const across = (shift: (other: Subject, fromFactors: number) => number) =>
    Float64Array.from(fitted.sets[set].ids, (_, place) => {
      const other = trainedSubject(fitted, set, place);
      return shift(
        other,
        query.reduce((total, value, k) => total + value * other.mean[k], constant),
      );
    });
  if (side === 1)
    return across((row, number) => blendedNumber(blendOf(fitted, view, row), subject.place, number) - number);
  const blend = blendOf(fitted, view, subject);
  if (!blend && !units.pivots) return undefined;
  return across(({ place }, number) => {
    const { centre, scale, pivot } = observationOf(view).hasVariables ? unitAt(units, place) : unboundedUnit(0, 1);
    return fromScale(pivot, centre + scale * blendedNumber(blend, place, number)) - (centre + scale * number);
  });
}

/** `topScores`, after `shift` has changed a copy of the shifts. */
function topShifted(
  fitted: Fitted,
  set: FittedSet,
  scoring: Scoring,
  options: RankingOptions,
  shift?: (shifts: Float32Array) => void,
): Scored[] {
  if (!shift) return topScores(fitted, set, scoring, options);
  const { workspace } = residentOf(fitted);
  const shifts = workspace.floats(scoring.shifts, set.ids.length).slice();
  shift(shifts);
  return workspace.scoped(() => topScores(fitted, set, { ...scoring, shifts: workspace.putFloats(shifts) }, options));
}

/** Scores are the middles of predictions, not clipped to the range, less the discount of the view's kind, or an implicit view's mix. */
export function recommend(
  fitted: Fitted,
  view: FittedView,
  who: GivenId | Entity,
  options: RecommendOptions,
): Scored[] {
  const side = sideOf(fitted, view, options.set ?? (typeof who === "object" ? who?.set : undefined));
  const [subject, raw] = [subjectOf(fitted, view.placements[side].set, who), flag("raw", options.raw)];
  const { hasVariables, absentIsZero } = observationOf(view);
  const { query, constant } = queryOf(fitted, view, side, subject.mean);
  if (absentIsZero && side === 0 && view.blends?.present?.other === "baseline") query.fill(0);
  const inOwnUnits = hasVariables && side === 0;
  // An unseen id has no taste to go by, and an implicit view has no offsets: what is left is popularity.
  const popular = absentIsZero && query.every((value) => value === 0);
  const line = lineIn(fitted, subject, view, side);
  const ranking = side === 0 && line?.values.length && !raw ? view.ranking : undefined;
  const plain = popular ? "popularity" : raw ? "prediction" : "discounted";
  const by = inOwnUnits ? "own unit" : ranking ? "mix" : plain;
  const seen = flag("includeSeen", options.includeSeen) ? undefined : line?.neighbours;
  const leftOut = [seen ?? [], ownPlaces(fitted, view, side, who)];
  const scoring = {
    query: query.map((own) => own * (ranking?.factors ?? 1)),
    ...adjustments(fitted, view, 1 - side, by),
    leftOut,
  };
  const extra = extraShifts(fitted, view, side, subject);
  const shift = (shifts: Float32Array) => {
    for (const [place, own] of extra?.entries() ?? []) shifts[place] += own;
    if (ranking && line)
      visitCompanions(fitted, ranking.slopes, line, (_, column, own) => {
        shifts[column] += ranking.companions * own;
      });
  };
  const { centre, scale, pivot } = inOwnUnits ? unboundedUnit(0, 1) : describeColumn(fitted, view, subject).unit;
  return topShifted(fitted, setOn(fitted, view, 1 - side), scoring, options, (extra ?? ranking) && shift).map(
    ({ id, score }) => ({
      id,
      score: fromScale(pivot, centre + scale * (score + constant)),
    }),
  );
}
