// A ranker scores a view's columns for a row by a weighted sum of its scorers' signals. Hidden pairs have set the weights, for
// each situation of the row and of the column.
import { LINEAR, RELATIVE, ROOT, rootScales, signedRoot } from "../scorers/forms.js";
import { originOf } from "../scorers/links.js";
import type { Context, Row, Signal, Signals } from "../scorers/scorer.js";
import { SCORERS } from "../scorers/scorers.js";
import type { FittedView, Ranker, RankingWeights, RowSituation, SignalWeights } from "./fitted.js";
import { countsOf } from "./lines.js";
import { remembered, setOn } from "./lookup.js";
import type { Resident } from "./resident.js";
import { lineIn, type Subject } from "./subject.js";

/** With this many cells, a column is half new. */
const HALF_NEW = 5;

/** The signal that lists take within their kernel. */
export const FACTORS = "factors";

/** A signal's name begins with its scorer's. */
export function kindOf(signal: string): string {
  return signal.split(" ")[0];
}

export function columnSignals(scorers: Ranker["scorers"], context: Context): Signals {
  return Object.assign(
    {},
    ...Object.entries(scorers).map(([kind, state]) => SCORERS[kind].ofColumns?.(state, context)),
  );
}

export function rowSignals(scorers: Ranker["scorers"], context: Context, row: Row): Signals {
  return Object.assign(
    {},
    ...Object.entries(scorers).map(([kind, state]) => SCORERS[kind].ofRow?.(state, context, row)),
  );
}

/** Whether other views, or their text, say anything of a row. */
export function isDescribed({ fitted, view }: Context, { place, lines, mean }: Subject): boolean {
  if (place < 0) return lines().some((line) => line.values.length > 0 || line.terms?.size);
  const { set } = view.placements[0];
  const describes = (other: FittedView) =>
    other.placements.some((placement, side) => placement.set === set && countsOf(other, fitted)[side][place] > 0) ||
    (other.contents !== undefined && other.placements[0].set === set);
  return mean.some((value) => value !== 0) || fitted.views.some(describes);
}

/** The first of a row's situations that has weights. */
export function situationOf(context: Context, { subject, line }: Row, includeSeen: boolean): RowSituation | undefined {
  const weights = context.view.ranker?.weights ?? {};
  const situations: (RowSituation | false)[] =
    line.values.length > 0
      ? [includeSeen && "repeat", subject.place < 0 && !line.times && "basket", "history"]
      : [isDescribed(context, subject) ? "linked" : "unknown"];
  return situations.find((situation): situation is RowSituation => situation !== false && situation in weights);
}

/** From 1 without cells, towards 0. */
export function newness(cells: number): number {
  return HALF_NEW / (HALF_NEW + cells);
}

/** By column: all ones if the fit knew no cells of it, as the kernel takes it. */
const latenessOf = remembered((view: FittedView, fitted) => {
  const set = setOn(fitted, view, 1);
  return new Int32Array(set.ids.length).map((_, place) => (view.ranker?.isKnown[originOf(set, place)] ? 0 : -1));
});

/** How far the weights of new columns hold for a column with some cells. */
const FADES = {
  never: () => 0,
  /** A signal that comes from a column's cells counts in full from the first. */
  atOnce: (cells: number) => Number(cells === 0),
  slowly: newness,
};

type Fade = keyof typeof FADES;

const sharesOf = remembered((view: FittedView, fitted) => {
  const counts = new Float32Array(countsOf(view, fitted)[1]);
  return { never: counts.map(FADES.never), atOnce: counts.map(FADES.atOnce), slowly: counts.map(FADES.slowly) };
});

/** A signal's part in a score is linear · value + root · √value. Each has an entry for known, late and new columns. */
interface Term {
  name: string;
  signal: Signal;
  linear: number[];
  root: number[];
}

function blended([known, late, fresh]: number[], isLate: number, share: number): number {
  return (1 - share) * (isLate ? late : known) + share * fresh;
}

/** The scores of a view's columns in one situation of a row. */
export class Weighing {
  readonly #weights: RankingWeights;
  readonly #sets: SignalWeights[];

  constructor(
    readonly context: Context,
    readonly situation: RowSituation,
  ) {
    this.#weights = context.view.ranker?.weights[situation] as RankingWeights;
    const { known, late = known, new: fresh = late } = this.#weights;
    this.#sets = [known, late, fresh];
  }

  #fadeOf(name: string): Fade {
    const fresh = this.#weights.new;
    return !fresh ? "never" : name in fresh ? "slowly" : "atOnce";
  }

  /** By situation of the column. */
  weightsOf(name: string, form = LINEAR): number[] {
    return this.#sets.map((weights) => weights[name]?.[form] ?? 0);
  }

  /** Those of the signals that have a weight. */
  weighted(signals: Signals): string[] {
    return Object.keys(signals).filter((name) => this.#sets.some((weights) => name in weights));
  }

  /** `seen` are the row's columns. */
  terms(signals: Signals, names = this.weighted(signals), seen: ArrayLike<number> = []): Term[] {
    const isSeen = new Uint8Array(names.length > 0 ? setOn(this.context.fitted, this.context.view, 1).ids.length : 0);
    for (let n = 0; n < seen.length; n++) isSeen[seen[n]] = 1;
    return names.map((name) => {
      const signal = signals[name]();
      const roots = this.weightsOf(name, ROOT);
      const relatives = this.weightsOf(name, RELATIVE);
      const [rootScale, relativeScale] = [...roots, ...relatives].some(Boolean) ? rootScales(signal, isSeen) : [0, 0];
      const root = roots.map((weight, n) => weight * rootScale + relatives[n] * relativeScale);
      return { name, signal, linear: this.weightsOf(name), root };
    });
  }

  /** By column: the weight of a signal's plain value. */
  scalesOf(name: string): Float32Array {
    const { fitted, view } = this.context;
    const isLate = latenessOf(view, fitted);
    const weights = this.weightsOf(name);
    return sharesOf(view, fitted)[this.#fadeOf(name)].map((share, place) => blended(weights, isLate[place], share));
  }

  /** Adds some terms to the scores of all the columns, which lie at an address. */
  addTo(resident: Resident, scores: number, terms: Term[]): void {
    const { fitted, view } = this.context;
    const { workspace } = resident;
    const isLate = resident.integers(latenessOf(view, fitted));
    for (const { name, signal, linear, root } of terms) {
      const { values, places } = signal;
      const shares = resident.floats(sharesOf(view, fitted)[this.#fadeOf(name)]);
      workspace.scoped(() => {
        const [own, weights] = [workspace.putFloats(values), workspace.putFloats([...linear, ...root])];
        const picks = places ? workspace.putIntegers(places) : 0;
        workspace.kernels.addSignal(scores, own, picks, values.length, isLate, shares, weights);
      });
    }
  }

  /** For a column of the model's or a folded-in one: its weight among those of a signal, which are by default the linear ones. */
  weightFor(name: string, column: Pick<Subject, "place" | "lines">, weights = this.weightsOf(name)): number {
    const { fitted, view } = this.context;
    const { place } = column;
    const cells = place < 0 ? (lineIn(fitted, column, view, 1)?.values.length ?? 0) : countsOf(view, fitted)[1][place];
    return blended(weights, latenessOf(view, fitted)[place] ?? 1, FADES[this.#fadeOf(name)](cells));
  }

  /** A term's part in one column's score. */
  partFor({ name, signal, linear, root }: Term, column: Subject): number {
    const { values, places } = signal;
    const { place } = column;
    const value = (place < 0 ? signal.ofFolded?.(column) : values[places ? places.indexOf(place) : place]) ?? 0;
    return this.weightFor(name, column, linear) * value + this.weightFor(name, column, root) * signedRoot(value);
  }
}
