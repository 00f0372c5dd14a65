import { padded } from "../arrays.js";
import type { Id } from "../data/ids.js";
import type { Units } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { lineOf, placeOf, vectorAt } from "./lookup.js";
import { covarianceAt, type Evidence, type Solution, solveOne } from "./solve-one.js";

/** A new row or column, made by `model.foldIn`. Pass it to the same model wherever an id goes. */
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
  mean: Float32Array;
  evidence(): Evidence[];
  covariance(): Float32Array;
  /** The diagonal of the covariance, padded like `mean`. */
  variances(): Float32Array;
}

/** What stands behind each folded-in entity: its model, and a subject for each set of its name. */
export const foldedIn = new WeakMap<object, { fitted: Fitted; subjects: Map<number, Subject> }>();

/** One column's units, as the only entry. */
export function unitsOfColumn({ centres, scales, lows, highs }: Units, column: number): Units {
  const one = (array: Float64Array) => array.subarray(column, column + 1);
  return { centres: one(centres), scales: one(scales), lows: one(lows), highs: one(highs) };
}

function trainingEvidence(fitted: Fitted, set: number, place: number): Evidence[] {
  return fitted.views.flatMap((view) =>
    [0, 1].flatMap((side) => {
      if (view.ends[side].set !== set) return [];
      const isVariable = side === 1 && view.kind === "table";
      const own = isVariable
        ? { units: unitsOfColumn(view.units, place), ownPrecision: view.columnPrecisions?.[place] }
        : {};
      return [{ view, side, line: lineOf(fitted, view, side, place), ...own }];
    }),
  );
}

export function solvedSubject(size: number, evidence: Evidence[], { mean, covariance }: Solution): Subject {
  const variances = () => mean.map((_, k) => (k < size ? covarianceAt(covariance, k, k) : 0));
  return { place: -1, unseen: false, mean, evidence: () => evidence, covariance: () => covariance, variances };
}

/** Queries about one entity tend to come together, and its covariance takes a solve. */
const lastCovariance = new WeakMap<object, { place: number; covariance: Float32Array }>();

export function trainedSubject(fitted: Fitted, set: number, place: number): Subject {
  const own = fitted.sets[set];
  const evidence = () => trainingEvidence(fitted, set, place);
  const covariance = () => {
    const last = lastCovariance.get(own);
    const found = last?.place === place ? last.covariance : solveOne(fitted, set, evidence()).covariance;
    lastCovariance.set(own, { place, covariance: found });
    return found;
  };
  const variances = () =>
    own.variances ? vectorAt(own.variances, own.size, place) : new Float32Array(padded(own.size));
  return { place, unseen: false, mean: vectorAt(own.means, own.size, place), evidence, covariance, variances };
}

const unseenSubjects = new WeakMap<object, Subject>();

/** An entity about which nothing is known: the prior of its set. */
function unseenSubject(fitted: Fitted, set: number): Subject {
  const own = fitted.sets[set];
  const subject = unseenSubjects.get(own) ?? {
    ...solvedSubject(own.size, [], solveOne(fitted, set, [])),
    unseen: true,
  };
  unseenSubjects.set(own, subject);
  return subject;
}

export function subjectOf(fitted: Fitted, set: number, who: Id | Entity): Subject {
  const folded = typeof who === "object" && who !== null ? foldedIn.get(who) : undefined;
  if (!folded) {
    const place = placeOf(fitted.sets[set], who);
    return place < 0 ? unseenSubject(fitted, set) : trainedSubject(fitted, set, place);
  }
  const subject = folded.fitted === fitted && folded.subjects.get(set);
  if (subject) return subject;
  const origin = folded.fitted === fitted ? `set ${show((who as Entity).set)}` : "another model";
  throw new PcmfError(
    "bad-input",
    `Expected an entity of this model's set ${show(fitted.sets[set].name)}; got one folded into ${origin}.`,
  );
}

export function evidenceIn(subject: Subject, view: FittedView, side: number): Evidence | undefined {
  return subject.evidence().find((evidence) => evidence.view === view && evidence.side === side);
}

/** A subject's vector in the coordinates of the set across a view: query · neighbour + constant is the cell. */
export function queryOf(
  fitted: Fitted,
  view: FittedView,
  side: number,
  mean: Float32Array,
): { query: Float32Array; constant: number } {
  const [own, across] = [view.ends[side], view.ends[1 - side]];
  const query = new Float32Array(padded(fitted.sets[across.set].size));
  for (let k = 0; k < own.coordinates.length; k++) query[across.coordinates[k]] = mean[own.coordinates[k]];
  if (across.offset >= 0) query[across.offset] = 1;
  return { query, constant: own.offset < 0 ? 0 : mean[own.offset] };
}
