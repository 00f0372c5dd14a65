import { flag } from "../checks.js";
import type { Id } from "../data/ids.js";
import { PcmfError, show } from "../errors.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { countsOf, findSet, lineOf } from "./lookup.js";
import { type RankingOptions, rank, type Scored } from "./ranking.js";
import { residentOf } from "./resident.js";
import { type Entity, evidenceIn, queryOf, subjectOf } from "./subject.js";

export interface RecommendOptions extends RankingOptions {
  /** The set that the id belongs to. Default: the view's rows. Name its column set to rank rows for a column. */
  set?: string;
  /** Also rank the cells that were observed. Default false. */
  includeSeen?: boolean;
  /** Rank ratings by the bare prediction, without the discount for having few ratings. Default false. */
  raw?: boolean;
}

/** The side of a view on which a named set lies. Rows win when both have the name. */
export function sideOf(fitted: Fitted, view: FittedView, setName: string | undefined): number {
  if (setName === undefined) return 0;
  const names = view.ends.map(({ set }) => fitted.sets[set].name);
  if (names.includes(setName)) return names.indexOf(setName);
  findSet(fitted, setName);
  throw new PcmfError(
    "unknown-set",
    `View ${show(view.name)} links ${show(names[0])} and ${show(names[1])}, not ${show(setName)}.`,
  );
}

/**
 * Scores are predictions that are not clipped to the range. Ratings are then discounted by their
 * spread over √(1 + ratings of the item), so that an item does not top the list on one person's word.
 */
export function recommend(fitted: Fitted, view: FittedView, who: Id | Entity, options: RecommendOptions): Scored[] {
  const side = sideOf(fitted, view, options.set ?? (typeof who === "object" ? who?.set : undefined));
  const subject = subjectOf(fitted, view.ends[side].set, who);
  const across = fitted.sets[view.ends[1 - side].set];
  const counts = countsOf(view, fitted)[1 - side];
  const { centres, scales } = view.units;
  const [perColumn, discounted] = [
    view.kind === "table" && side === 0,
    view.kind === "matrix" && !flag("raw", options.raw),
  ];
  // An unseen id has no taste to go by, and an implicit view has no offsets: what is left is popularity.
  const line = subject.place >= 0 ? lineOf(fitted, view, side, subject.place) : evidenceIn(subject, view, side)?.line;
  const { query, constant } = queryOf(fitted, view, side, subject.mean);
  const popular = view.kind === "implicit" && query.every((value) => value === 0);
  const others = countsOf(view, fitted)[side].length;
  const shift = (count: number, place: number) => {
    if (perColumn) return count > 0 ? centres[place] : -Infinity;
    return popular ? count / others : discounted ? -view.spread / Math.sqrt(1 + count) : 0;
  };
  const resident = residentOf(fitted);
  const key = `${fitted.views.indexOf(view)} ${side}`;
  const scoring = {
    query,
    scales: resident.keep(`scales ${key}`, () => (perColumn ? scales : new Float32Array(counts.length).fill(1))),
    shifts: resident.keep(`shifts ${key} ${discounted} ${popular}`, () => Float32Array.from(counts, shift)),
    leftOut: flag("includeSeen", options.includeSeen) ? [] : (line?.neighbours ?? []),
  };
  const group = view.kind === "table" ? subject.place : 0;
  const units = group < 0 ? (evidenceIn(subject, view, side)?.units ?? view.units) : view.units;
  const [centre, scale] =
    perColumn || view.kind === "implicit"
      ? [0, 1]
      : [units.centres[Math.max(group, 0)], units.scales[Math.max(group, 0)]];
  return rank(fitted, across, scoring, options).map(({ id, score }) => ({
    id,
    score: centre + scale * (score + constant),
  }));
}
