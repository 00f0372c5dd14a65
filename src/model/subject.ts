import { padded, range } from "../arrays.js";
import type { GivenId, Id } from "../data/ids.js";
import { badInput, show } from "../errors.js";
import { overPairs, trianglePlace } from "../linalg/triangle.js";
import { observationOf } from "../observe/kinds.js";
import type { RowDesign } from "./design.js";
import type { Fitted, FittedView } from "./fitted.js";
import { findLine, type Line, lineOf } from "./lines.js";
import { placeOf, remembered, vectorAt } from "./lookup.js";
import { type Solution, solveOne } from "./solve-one.js";
import { lacksCells } from "./without-cells.js";

/** A new row or column, made by `model.foldIn`. Pass it wherever an id goes, to that model or to any that an update or a removal makes of it. */
export interface Entity {
  /** The name of its entity set. */
  readonly set: string;
  /** Its value for each of the set's factors, in the order of `model.factors(set).factors`. */
  readonly factors: readonly number[];
  /** The cells that were left out because the model does not know the id across them. */
  readonly ignored: readonly { view: string; id: Id }[];
}

/** What a query needs to know about a row or a column, be it trained, folded in or unseen. */
export interface Subject {
  /** Its place in its set, or −1. */
  place: number;
  unseen: boolean;
  /** For one that is folded in. */
  design?: RowDesign;
  mean: Float32Array;
  lines(): Line[];
  covariance(): Float32Array;
  /** The diagonal of the covariance, padded like `mean`. */
  variances(): Float32Array;
}

/** What stands behind a folded-in entity. */
interface Folded {
  /** Its model's. An update or a removal keeps that object, so it shows which models the entity can go to. */
  settings: Fitted["settings"];
  /** By model: a subject for each set of its name. */
  subjects: WeakMap<Fitted, Map<number, Subject> | undefined>;
  foldInto(later: Fitted): Entity;
}

export const foldedIn = new WeakMap<object, Folded>();

function trainingLines(fitted: Fitted, set: number, place: number): Line[] {
  const lines: Line[] = [];
  for (const view of fitted.views)
    for (let side = 0; side < 2; side++)
      if (view.placements[side].set === set && !lacksCells(view)) lines.push(lineOf(fitted, view, side, place));
  return lines;
}

export function solvedSubject(size: number, lines: Line[], { mean, covariance }: Solution): Subject {
  const variances = () => mean.map((_, k) => (k < size ? covariance[trianglePlace(k, k)] : 0));
  return { place: -1, unseen: false, mean, lines: () => lines, covariance: () => covariance, variances };
}

/** A covariance takes a solve, and many rows of a narrow table have the same. They are kept up to this many floats. */
const KEPT_FLOATS = 2 ** 18;
const keptCovariances = remembered(() => new Map<string, Float32Array>());

/** With more cells than this, rows are seldom alike, and are known by their places. */
const SHORT_LINE = 16;

/** All that a line gives to a covariance. Its values count only where they are weights. */
function patternOf({ view, neighbours, values, weights, precision }: Line): string {
  return `${neighbours.join()};${weights?.join()};${precision};${observationOf(view).absentIsZero && values.join()};`;
}

export function trainedSubject(fitted: Fitted, set: number, place: number): Subject {
  const own = fitted.sets[set];
  const lines = () => trainingLines(fitted, set, place);
  const covariance = () => {
    // Without its cells, the variances are all that is known of it.
    if (fitted.views.some((view) => lacksCells(view) && view.placements.some((across) => across.set === set)))
      return Float32Array.from(overPairs(range(own.size), (a, b) => (a === b ? variances()[a] : 0)));
    const [kept, given] = [keptCovariances(own, fitted), lines()];
    const isShort = given.every(({ neighbours }) => neighbours.length <= SHORT_LINE);
    const key = isShort ? given.map(patternOf).join() : String(place);
    const known = kept.get(key);
    if (known) return known;
    const found = solveOne(fitted, set, given).covariance;
    if (kept.size * (found.length + 64) > KEPT_FLOATS) kept.clear();
    kept.set(key, found);
    return found;
  };
  const variances = () => vectorAt(own, "variances", own.size, place);
  return { place, unseen: false, mean: vectorAt(own, "means", own.size, place), lines, covariance, variances };
}

/** Overwrites some entities' vectors with those that their cells give. Only for a model that is still being made. */
export function solveAgain(fitted: Fitted, set: number, places: number[]): void {
  const { size, means, variances } = fitted.sets[set];
  for (const place of places) {
    const solved = solvedSubject(size, [], solveOne(fitted, set, trainingLines(fitted, set, place)));
    means.set(solved.mean, place * padded(size));
    variances?.set(solved.variances(), place * padded(size));
  }
}

const unseenSubjects = new WeakMap<object, Subject>();

/** An entity about which nothing is known: the prior of its set. */
export function unseenSubject(fitted: Fitted, set: number): Subject {
  const own = fitted.sets[set];
  const subject = unseenSubjects.get(own) ?? {
    ...solvedSubject(own.size, [], solveOne(fitted, set, [])),
    unseen: true,
  };
  unseenSubjects.set(own, subject);
  return subject;
}

export function subjectOf(fitted: Fitted, set: number, who: GivenId | Entity): Subject {
  const folded = typeof who === "object" && who !== null ? foldedIn.get(who) : undefined;
  if (!folded) {
    const place = placeOf(fitted.sets[set], who);
    return place < 0 ? unseenSubject(fitted, set) : trainedSubject(fitted, set, place);
  }
  const isOfModel = folded.settings === fitted.settings;
  if (isOfModel && !folded.subjects.has(fitted))
    folded.subjects.set(fitted, foldedIn.get(folded.foldInto(fitted))?.subjects.get(fitted));
  const subject = folded.subjects.get(fitted)?.get(set);
  if (subject) return subject;
  const origin = isOfModel ? `set ${show((who as Entity).set)}` : "another model";
  throw badInput(
    `Expected an entity of this model's set ${show(fitted.sets[set].name)}; got one folded into ${origin}.`,
  );
}

export function lineIn(
  fitted: Fitted,
  subject: Pick<Subject, "place" | "lines">,
  view: FittedView,
  side: number,
): Line | undefined {
  return subject.place >= 0 ? lineOf(fitted, view, side, subject.place) : findLine(subject.lines(), view, side);
}

/** A subject's vector in the coordinates of the set across a view: query · neighbour + constant is the cell. */
export function queryOf(
  fitted: Fitted,
  view: FittedView,
  side: number,
  mean: Float32Array,
): { query: Float32Array; constant: number } {
  const [own, across] = [view.placements[side], view.placements[1 - side]];
  const query = new Float32Array(padded(fitted.sets[across.set].size));
  for (let k = 0; k < own.coordinates.length; k++)
    query[across.coordinates[k]] = mean[own.coordinates[k]] * (view.factorScales?.[k] ?? 1);
  if (across.offset >= 0) query[across.offset] = 1;
  return { query, constant: own.offset < 0 ? 0 : mean[own.offset] };
}
