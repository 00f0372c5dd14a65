// A trial's model as it would be used: with only the cells that were shown, and asked for the lists that would find the rest.
import { range, sum } from "../../arrays.js";
import { type Cells, countDislikes, countsIn, filterCells } from "../../data/cells.js";
import { eventsOf, filterEvents } from "../../data/events.js";
import type { FittedView } from "../../model/fitted.js";
import { countsOf, emptyLine, type Line, lineOf } from "../../model/lines.js";
import { solveOne } from "../../model/solve-one.js";
import { solvedSubject, trainedSubject } from "../../model/subject.js";
import { observationOf } from "../../observe/kinds.js";
import { type Random, shuffled } from "../../random.js";
import type { Context, Row } from "../../scorers/scorer.js";
import type { Trial } from "../validation/hidden-rows.js";
import { type Hidden, hiddenCells } from "../validation/hide.js";
import { PAIRS, rowsToAsk } from "../validation/hide-pairs.js";
import type { Question } from "./shortlists.js";

/** The columns that are taken for new ones: this share of those with cells, up to a number. */
const HELD_OUT = { share: 0.15, most: 1500 };

/** The most rows that are asked about new columns, or about baskets. */
const MOST_FURTHER_ROWS = 800;

export interface Rehearsal extends Context {
  cells: Cells;
  /** For rows that were shown some cells, and for those that were shown none. */
  withHistory: Question[];
  withoutHistory: Question[];
  /** For each row of `withHistory`: the columns of its next basket. */
  baskets: number[][];
}

export function withoutDislikes(view: FittedView, cells: Cells): Cells {
  return view.dislikes ? filterCells(cells, (cell) => cells.values[cell] > 0) : cells;
}

/** The model with `cells` in place of those that its view has in `all`. */
function withCells({ fitted, view }: Context, all: Cells, cells: Cells): Context {
  const { starts, columns, values, weights, times } = cells;
  const { length: width } = countsOf(view, fitted)[1];
  const dislikes = observationOf(view).absentIsZero ? countDislikes(cells, width) : undefined;
  const shown = { ...view, cellsAt: undefined, starts, columns, values, weights, times, dislikes };
  const left = countsIn({ ...cells, census: undefined }, width);
  // A view in blocks holds only a sample of its rows.
  const held = all.census && countsIn({ ...all, census: undefined }, width);
  const counts = held
    ? countsIn(all, width).map((side, n) => side.map((count, place) => count - held[n][place] + left[n][place]))
    : left;
  countsOf.results.set(shown, counts);
  return { fitted: { ...fitted, views: fitted.views.map((each) => (each === view ? shown : each)) }, view: shown };
}

/** A row with many hidden columns counts for more than one with few, but not in proportion. */
function tempered(hidden: Map<number, number>): Map<number, number> {
  const total = Math.sqrt(sum([...hidden.values()]));
  return new Map(Array.from(hidden, ([column, weight]) => [column, weight / total]));
}

/** Whether a cell is one that a list should have found: a like, or a rating above the mean. */
function isLiked(view: FittedView, value: number): boolean {
  return observationOf(view).isMeasured ? value >= view.schema.units.centres[0] : value > 0;
}

/** Gives the columns of a row's hidden likes, in baskets by time. */
function hiddenBaskets(view: FittedView, all: Cells, hidden: Hidden): (row: number) => number[][] {
  const events = hidden.since && eventsOf(all);
  return (row) => {
    const since = hidden.since?.get(row);
    if (!events || since === undefined) {
      const liked = (hidden.get(row) ?? []).filter((cell) => isLiked(view, all.values[cell]));
      return [
        liked.slice(0, observationOf(view).isMeasured ? PAIRS.mostPerRow : undefined).map((cell) => all.columns[cell]),
      ];
    }
    const byTime = new Map<number, Set<number>>();
    for (let cell = all.starts[row]; cell < all.starts[row + 1]; cell++)
      for (let event = events.starts[cell]; event < events.starts[cell + 1]; event++) {
        const time = events.times[event];
        if (time >= since && events.values[event] > 0 && all.values[cell] > 0)
          byTime.set(time, (byTime.get(time) ?? new Set()).add(all.columns[cell]));
      }
    return [...byTime].sort(([a], [b]) => a - b).map(([, columns]) => [...columns]);
  };
}

/** `given` are all the cells of the view at `index`, with their times. */
export function rehearsalOf(trial: Trial, index: number, given: Cells): Rehearsal {
  const hidden = trial.hidden[index];
  const whole = { fitted: trial.fitted, view: trial.fitted.views[index] };
  const all = observationOf(whole.view).isMeasured ? { ...given, times: undefined } : given;
  const isHidden = new Uint8Array(all.columns.length);
  for (const cell of hiddenCells(hidden)) isHidden[cell] = 1;
  const left = filterCells(all, (cell) => !isHidden[cell]);
  const { since } = hidden;
  const cells = since && all.events ? filterEvents(left, (row, time) => time < (since.get(row) ?? Infinity)) : left;
  const { fitted, view } = withCells(whole, all, cells);
  const rehearsal: Rehearsal = { fitted, view, cells, withHistory: [], withoutHistory: [], baskets: [] };
  const basketsOf = hiddenBaskets(view, all, hidden);
  const most = rowsToAsk(countsOf(view, fitted)[1].length);
  for (const place of hidden.keys()) {
    const line = lineOf(fitted, view, 0, place);
    const questions = line.values.length > 0 ? rehearsal.withHistory : rehearsal.withoutHistory;
    const baskets = questions.length < most ? basketsOf(place) : [];
    if (!baskets[0]?.length) continue;
    // What comes next counts most.
    const wanted = new Map(
      baskets.flatMap((basket, n) => basket.map((column) => [column, 1 / (n + 1)] as const)).reverse(),
    );
    questions.push({
      row: { subject: trainedSubject(fitted, view.placements[0].set, place), line },
      hidden: tempered(wanted),
    });
    if (line.values.length > 0) rehearsal.baskets.push(baskets[0]);
  }
  return rehearsal;
}

/** A visitor who has only this line. */
function folded({ fitted, view }: Context, line: Line): Row {
  const { set } = view.placements[0];
  return { subject: solvedSubject(fitted.sets[set].size, [line], solveOne(fitted, set, [line])), line };
}

/** Half of a basket, for the rest of it. If few events come in baskets: a history without its times, for what came next. */
export function* basketQuestions(rehearsal: Rehearsal, random: Random): Generator<Question> {
  const { view, withHistory, baskets } = rehearsal;
  const full = baskets.filter(({ length }) => length > 1);
  if (2 * full.length < baskets.length) {
    for (const { row, hidden } of withHistory.slice(0, MOST_FURTHER_ROWS))
      yield { row: { ...row, line: { ...row.line, times: undefined } }, hidden };
    return;
  }
  for (const basket of full.slice(0, MOST_FURTHER_ROWS)) {
    const columns = shuffled(basket.length, random).map((n) => basket[n]);
    const count = 1 + Math.floor((random.uniform() * basket.length) / 2);
    const neighbours = columns.slice(0, count).sort();
    const line = { ...emptyLine(view, 0), neighbours, values: new Float64Array(count).fill(1) };
    const rest = new Map(Array.from(columns.subarray(count), (column) => [column, 1]));
    yield { row: folded(rehearsal, line), hidden: tempered(rest) };
  }
}

/** By column: 1 for some that have cells. */
export function holdOutColumns({ fitted, view }: Context, random: Random): Uint8Array {
  const [, counts] = countsOf(view, fitted);
  const occupied = shuffled(counts.length, random).filter((column) => counts[column] > 0);
  const isHeldOut = new Uint8Array(counts.length);
  for (const column of occupied.subarray(0, Math.min(HELD_OUT.most, HELD_OUT.share * occupied.length)))
    isHeldOut[column] = 1;
  return isHeldOut;
}

/** Rows that had some held-out columns, for those, from their other cells. With times, a row is asked just before its last. */
export function* newColumnQuestions(
  { fitted, view }: Context,
  isHeldOut: Uint8Array,
  random: Random,
): Generator<Question> {
  let asked = 0;
  for (const place of shuffled(view.starts.length - 1, random)) {
    const whole = lineOf(fitted, view, 0, place);
    const { neighbours, values, times } = whole;
    const found = range(values.length).filter((cell) => isHeldOut[neighbours[cell]] && values[cell] > 0);
    const timeOf = (cell: number) => times?.[cell] ?? 0;
    const time = found.reduce((latest, cell) => Math.max(latest, timeOf(cell)), -Infinity);
    const isShown = (_: number, cell: number) => !isHeldOut[neighbours[cell]] && (!times || times[cell] < time);
    const line = {
      ...whole,
      neighbours: neighbours.filter(isShown),
      values: values.filter(isShown),
      times: times?.filter(isShown),
    };
    if (found.length === 0 || line.values.length === 0) continue;
    const wanted = new Map(found.filter((cell) => timeOf(cell) === time).map((cell) => [neighbours[cell], 1]));
    yield { row: { subject: trainedSubject(fitted, view.placements[0].set, place), line }, hidden: tempered(wanted) };
    if (++asked === MOST_FURTHER_ROWS) return;
  }
}
