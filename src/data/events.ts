// The events behind the cells of a view with times.
import { type Cells, type Events, filterCells } from "./cells.js";

/** Sums of events that cancel leave this share of their sizes, by rounding. */
const ROUNDING = 1e-6;

const MOST_STARTING_TOGETHER = 0.9;

/** The sum of a count and a further event, which is exactly 0 if they cancel. */
export function netted(count: number, more: number): number {
  return Math.abs(count + more) <= ROUNDING * Math.abs(more) ? 0 : count + more;
}

/** Where no pair is repeated, each cell is one event. */
export function eventsOf({ events, times = new Float64Array(), values }: Cells): Events {
  return (
    events ?? {
      starts: new Int32Array(times.length + 1).map((_, cell) => cell),
      times,
      values,
    }
  );
}

/** Calls `visit` for each event, row by row. */
export function forEachEvent(
  cells: Cells,
  visit: (row: number, cell: number, time: number, value: number) => void,
): void {
  const { starts, times, values } = eventsOf(cells);
  for (let row = 0; row + 1 < cells.starts.length; row++)
    for (let cell = cells.starts[row]; cell < cells.starts[row + 1]; cell++)
      for (let event = starts[cell]; event < starts[cell + 1]; event++) visit(row, cell, times[event], values[event]);
}

/** The same view with only the events for which `keep` holds. */
export function filterEvents<T extends Cells>(view: T, keep: (row: number, time: number) => boolean): T {
  const { length } = view.columns;
  const values = new Float64Array(length);
  const times = new Float64Array(length).fill(-Infinity);
  const starts = new Int32Array(length + 1);
  const all = eventsOf(view);
  const kept = { times: new Float64Array(all.times.length), values: new Float64Array(all.times.length) };
  let count = 0;
  forEachEvent(view, (row, cell, time, value) => {
    if (keep(row, time)) {
      values[cell] = netted(values[cell], value);
      times[cell] = Math.max(times[cell], time);
      kept.times[count] = time;
      kept.values[count++] = value;
    }
    starts[cell + 1] = count;
  });
  const events = view.events && { starts, ...kept };
  // A return without its purchase is no dislike.
  const isLeft = (cell: number) => values[cell] > 0 || (values[cell] < 0 && view.values[cell] < 0);
  return filterCells({ ...view, values, times, events }, isLeft);
}

/** By row: the times of its first and of its last event, which are infinite if it has none. */
export function spansOf(cells: Cells): { firsts: Float64Array; lasts: Float64Array } {
  const firsts = new Float64Array(cells.starts.length - 1).fill(Infinity);
  const lasts = new Float64Array(firsts.length).fill(-Infinity);
  forEachEvent(cells, (row, _, time) => {
    firsts[row] = Math.min(firsts[row], time);
    lasts[row] = Math.max(lasts[row], time);
  });
  return { firsts, lasts };
}

/** A log in which nearly every row starts at its first time only numbers each row's events, so it has no "now". */
export function hasSharedClock(cells: Cells): boolean {
  const firsts = spansOf(cells).firsts.filter(Number.isFinite).sort();
  return firsts[Math.floor(MOST_STARTING_TOGETHER * firsts.length)] > firsts[0];
}
