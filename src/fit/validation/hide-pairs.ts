// Chooses the pairs on which an implicit view's lists are validated: the latest events if there are times, by whole baskets.
import { clamp, range } from "../../arrays.js";
import { countsIn } from "../../data/cells.js";
import type { Dataset, JoinedView } from "../../data/dataset.js";
import { eventsOf, hasSharedClock, spansOf } from "../../data/events.js";
import { observationOf } from "../../observe/kinds.js";
import { type Random, shuffled } from "../../random.js";
import type { Hidden } from "./hide.js";
import { VALIDATION } from "./plan.js";

export const PAIRS = {
  /** Each row that is asked takes a score for every column. */
  fewestRows: 600,
  mostRows: 3000,
  mostScores: 2.5e7,
  mostPerRow: 10,
  /** Rows that are hidden whole, and their largest share of those that other views know. */
  mostNewRows: 400,
  newShare: 0.2,
} as const;

/** How many rows are asked for a list. */
export function rowsToAsk(columns: number): number {
  return Math.round(clamp(PAIRS.mostScores / columns, PAIRS.fewestRows, PAIRS.mostRows));
}

function cellsOf({ starts }: JoinedView, row: number): number[] {
  return range(starts[row + 1] - starts[row], starts[row]);
}

function countToHide(cells: number): number {
  return Math.min(Math.ceil(cells / VALIDATION.folds), PAIRS.mostPerRow);
}

/**
 * Hides all that happened from some time on, as it is when a model is used. In a log whose latest events are those of a few
 * rows, that would say too little, so each row has a time of its own.
 */
function hideLatest(view: JoinedView, rows: Int32Array, hidden: Hidden): void {
  const events = eventsOf(view);
  const timesIn = (from: number, to: number) => events.times.slice(events.starts[from], events.starts[to]).sort();
  const { firsts, lasts } = spansOf(view);
  const wanted = rowsToAsk(view.columnIds.length);
  const all = events.times.toSorted();
  const cutoff = Math.max(
    all[Math.floor(all.length * (1 - 1 / VALIDATION.folds))],
    lasts.toSorted().at(-2 * wanted) ?? -Infinity,
  );
  const active = rows.filter((row) => lasts[row] >= cutoff);
  const isEnough = hasSharedClock(view) && active.filter((row) => firsts[row] < cutoff).length >= PAIRS.fewestRows;
  const lastBaskets = (row: number) => {
    const times = timesIn(view.starts[row], view.starts[row + 1]);
    const second = times.find((time) => time > times[0]) as number;
    return Math.max(times[times.length - countToHide(times.length)], second);
  };
  const starts = isEnough
    ? Array.from(active, (row) => [row, cutoff] as const)
    : Array.from(
        rows.filter((row) => firsts[row] < lasts[row]).subarray(0, wanted),
        (row) => [row, lastBaskets(row)] as const,
      );
  hidden.since = new Map(starts);
  for (const [row, time] of starts)
    hidden.set(
      row,
      cellsOf(view, row).filter((cell) => timesIn(cell, cell + 1)[0] >= time),
    );
}

/** `rows` are those that have cells, in random order. Each trial hides others, but only one can hide the latest. */
export function hidePairs(view: JoinedView, rows: Int32Array, trials: Hidden[], random: Random): void {
  if (view.times && rows.length > 0) hideLatest(view, rows, trials[0]);
  if (trials[0].size > 0) return;
  trials[0].since = undefined;
  const chosen = rows
    .filter((row) => view.starts[row + 1] - view.starts[row] > 1)
    .subarray(0, rowsToAsk(view.columnIds.length));
  for (const row of chosen) {
    const cells = Array.from(
      shuffled(view.starts[row + 1] - view.starts[row], random),
      (place) => view.starts[row] + place,
    );
    const count = countToHide(cells.length);
    for (const [n, trial] of trials.slice(0, cells.length / count).entries())
      trial.set(row, cells.slice(n * count, (n + 1) * count));
  }
}

/** Hides all the cells of some rows that other views know, as a new user's are. */
export function hideNewRows({ views }: Dataset, view: JoinedView, rows: Int32Array, trials: Hidden[]): void {
  const [set] = view.sets;
  const others = views.filter((other) => other !== view && other.sets.includes(set));
  const counts = others.map((other) => countsIn(other, other.columnIds.length)[other.sets.indexOf(set)]);
  const hasText = others.some(({ variables, sets }) => sets[0] === set && variables.some(({ isUsed }) => isUsed));
  const known = rows.filter((row) => hasText || counts.some((byRow) => byRow[row] > 0));
  // The implicit views of a set take turns, so that each row keeps its cells in the others.
  const takers = views.filter((other) => other.sets[0] === set && observationOf(other).absentIsZero);
  const mine = known.filter((row) => row % takers.length === takers.indexOf(view));
  const count = Math.floor(Math.min(PAIRS.mostNewRows, PAIRS.newShare * known.length, rows.length / VALIDATION.folds));
  for (const [n, trial] of trials.entries())
    for (const row of mine.subarray(n * count, (n + 1) * count)) {
      trial.set(row, cellsOf(view, row));
      trial.since?.delete(row);
    }
}
