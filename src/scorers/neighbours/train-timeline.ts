import type { Cells } from "../../data/cells.js";
import { eventsOf } from "../../data/events.js";

/** Rows are sampled to stay within about this many. */
const MOST_EVENTS = 5e6;

/** The columns of the events, each row's in the order of time. Basket b has the events starts[b] … starts[b + 1] − 1. */
interface Timeline {
  columns: Int32Array;
  starts: Int32Array;
  /** By event. */
  rows: Int32Array;
  baskets: Int32Array;
}

/** Several scorers learn from one. */
const timelines = new WeakMap<Cells, Timeline>();

export function timelineOf(cells: Cells): Timeline {
  const known = timelines.get(cells);
  if (known) return known;
  const events = eventsOf(cells);
  const [columns, starts, rows, baskets]: number[][] = [[], [], [], []];
  const step = Math.ceil(events.times.length / MOST_EVENTS) || 1;
  for (let row = 0; row + 1 < cells.starts.length; row += step) {
    const ofRow: [time: number, column: number][] = [];
    for (let cell = cells.starts[row]; cell < cells.starts[row + 1]; cell++)
      for (let event = events.starts[cell]; event < events.starts[cell + 1]; event++)
        if (events.values[event] > 0) ofRow.push([events.times[event], cells.columns[cell]]);
    ofRow.sort((a, b) => a[0] - b[0]);
    for (const [n, [time, column]] of ofRow.entries()) {
      if (time !== ofRow[n - 1]?.[0]) starts.push(columns.length);
      else if (column === ofRow[n - 1][1]) continue;
      columns.push(column);
      rows.push(row);
      baskets.push(starts.length - 1);
    }
  }
  const timeline = {
    columns: new Int32Array(columns),
    starts: new Int32Array([...starts, columns.length]),
    rows: new Int32Array(rows),
    baskets: new Int32Array(baskets),
  };
  timelines.set(cells, timeline);
  return timeline;
}
