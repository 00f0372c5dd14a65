// The ways to score a list: by a view's ranker, by its predictions, and for a column without cells by its content.
import { padded, sum } from "../arrays.js";
import { observationOf } from "../observe/kinds.js";
import { CHOICE } from "../scorers/choice/score.js";
import { type ContentState, slopesToward } from "../scorers/content/score.js";
import type { Context, Row } from "../scorers/scorer.js";
import type { LineCells } from "./fitted.js";
import { countsOf, emptyLine, likesOf, rowCells, sizeOf } from "./lines.js";
import { setOn } from "./lookup.js";
import { predictValue } from "./predict.js";
import { columnSignals, FACTORS, rowSignals, type Weighing } from "./ranker.js";
import type { Scoring } from "./ranking.js";
import type { Resident } from "./resident.js";
import { rowShift, stackShifts } from "./stack-shifts.js";
import { lineIn, queryOf, type Subject } from "./subject.js";

export interface ListScoring extends Omit<Scoring, "leftOut"> {
  /** Lists with the same key have the same scales, and the same shifts before any of their own. */
  key: string;
  /** The signals and members that give it shifts of its own. */
  ownShifts: string[];
  /** `ownShifts` are those to take, if not all. */
  put(resident: Resident, ownShifts?: string[]): [scales: number, shifts: number];
}

/** A copy of the shifts at `kept`, with what `add` adds. It lasts for the current scope. */
function withShifts({ workspace }: Resident, kept: number, count: number, add: (shifts: Float32Array) => void): number {
  const address = workspace.allocate(4 * count);
  const shifts = workspace.floats(address, count);
  shifts.set(workspace.floats(kept, count));
  add(shifts);
  return address;
}

export function rankerScoring(weighing: Weighing, row: Row): ListScoring {
  const { context } = weighing;
  const { fitted, view } = context;
  const { scorers = {} } = view.ranker ?? {};
  const key = `${fitted.views.indexOf(view)} ${weighing.situation}`;
  const count = setOn(fitted, view, 1).ids.length;
  const signals = rowSignals(scorers, context, row);
  // A batch adds the choice apart, and last, and must round as a single list does.
  const names = weighing
    .weighted(signals)
    .filter((name) => name !== FACTORS)
    .sort((a, b) => Number(a === CHOICE) - Number(b === CHOICE));
  const stacked = observationOf(view).isMeasured ? stackShifts(fitted, view, 0, row.subject) : undefined;
  const ownShifts = stacked ? ["stack", ...names] : names;
  const termsOf = (wanted: string[]) =>
    weighing.terms(
      signals,
      names.filter((name) => wanted.includes(name)),
      row.line.neighbours,
    );
  const columnTerms = () => weighing.terms(columnSignals(scorers, context));
  let allTerms: ReturnType<typeof termsOf> | undefined;
  const commonShifts = (resident: Resident) =>
    resident.workspace.scoped(() => {
      const shifts = resident.workspace.allocate(4 * count);
      weighing.addTo(resident, shifts, columnTerms());
      return resident.workspace.floats(shifts, count).slice();
    });
  // The query carries the factors' weight for known columns, and the scales are relative to that.
  const unit = weighing.weightsOf(FACTORS)[0] || 1;
  return {
    key,
    ownShifts,
    query: queryOf(fitted, view, 0, row.subject.mean).query.map((entry) => entry * unit),
    put(resident, wanted = ownShifts) {
      const scales = resident.keep(`scales ${key}`, () =>
        weighing.scalesOf(FACTORS).map((weight) => weight / Math.fround(unit)),
      );
      const kept = resident.keep(`shifts ${key}`, () => commonShifts(resident));
      if (wanted.length === 0) return [scales, kept];
      const terms = termsOf(wanted);
      const added = wanted.includes("stack") ? stacked?.() : undefined;
      const add = (shifts: Float32Array) => {
        const weights = resident.workspace.floats(scales, count);
        for (let place = 0; added && place < count; place++) shifts[place] += unit * weights[place] * added[place];
      };
      const shifts = withShifts(resident, kept, count, add);
      weighing.addTo(resident, shifts, terms);
      return [scales, shifts];
    },
    scoreNew(column, product) {
      allTerms ??= [...columnTerms(), ...termsOf(names)];
      return (
        sum(allTerms.map((term) => weighing.partFor(term, column))) +
        (weighing.weightFor(FACTORS, column) * product) / unit
      );
    },
  };
}

/** Ranks rows for a column of clicks that has none yet. Undefined unless the ranker knows such columns by their content. */
export function audienceScoring(context: Context, column: Subject): ListScoring | undefined {
  const { fitted, view } = context;
  const state = view.ranker?.weights.history?.new && (view.ranker.scorers.content as ContentState | undefined);
  const slopes = state && !view.census ? slopesToward(context, state, column) : undefined;
  if (!slopes) return undefined;
  const scoreOf = ({ neighbours, values }: LineCells) =>
    neighbours.reduce((score, other, cell) => score + Math.sign(values[cell]) * slopes[other], 0);
  const scores = new Float32Array(setOn(fitted, view, 0).ids.length).map((_, row) => scoreOf(rowCells(view, row)));
  return {
    key: "audience",
    ownShifts: ["content"],
    query: new Float32Array(padded(setOn(fitted, view, 0).size)),
    put: ({ workspace }) => [workspace.allocate(scores.byteLength), workspace.putFloats(scores)],
    scoreNew: (row) => scoreOf(lineIn(fitted, row, view, 0) ?? emptyLine(view, 0)),
  };
}

/** Scores are the middles of predictions, not clipped to the range. Unless they are `raw`, ratings have their discounts. */
export function predictionScoring(
  { fitted, view }: Context,
  side: number,
  subject: Subject,
  raw: boolean,
): ListScoring {
  const observation = observationOf(view);
  const { query, constant } = queryOf(fitted, view, side, subject.mean);
  if (side === 0 && view.isRankedByPopularity) query.fill(0);
  const inOwnUnits = observation.hasVariables && side === 0;
  // An unseen id has no taste to go by, and an implicit view has no offsets: what is left is popularity.
  const isPopular = observation.absentIsZero && query.every((value) => value === 0);
  const counts = side === 0 ? likesOf(view, fitted) : countsOf(view, fitted)[0];
  const others = sizeOf(fitted, view, side);
  const { centres, scales: unitScales } = view.schema.units;
  const shift = (count: number, place: number) => {
    if (inOwnUnits) return count > 0 ? centres[place] : -Infinity;
    return isPopular ? count / others : raw ? 0 : -observation.discount(view.spread, count);
  };
  const stacked = stackShifts(fitted, view, side, subject);
  const key = `${fitted.views.indexOf(view)} ${side} ${isPopular} ${raw}`;
  return {
    key,
    ownShifts: stacked ? ["stack"] : [],
    query,
    put(resident, wanted) {
      const scales = resident.keep(`scales ${key}`, () =>
        inOwnUnits ? unitScales : new Float32Array(counts.length).fill(1),
      );
      const kept = resident.keep(`shifts ${key}`, () => new Float32Array(counts).map(shift));
      const added = wanted?.length === 0 ? undefined : stacked?.();
      if (!added) return [scales, kept];
      const add = (shifts: Float32Array) => {
        for (let place = 0; place < shifts.length; place++) shifts[place] += added[place];
      };
      return [scales, withShifts(resident, kept, counts.length, add)];
    },
    scoreNew(other, product) {
      if (inOwnUnits) return predictValue(fitted, view, subject, other, { typical: true }) - constant;
      const count = lineIn(fitted, other, view, 1 - side)?.values.length ?? 0;
      return product + shift(count, -1) + (side === 1 ? rowShift(fitted, view, other, subject, product + constant) : 0);
    },
  };
}
