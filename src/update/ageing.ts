// With a half-life, a model's cells have been aged to its clock, and a later file's to that file's own. Whichever is behind is
// aged to the other, so that each cell counts as it would in a fit of all the events.
import type { Cells } from "../data/cells.js";
import { aged, type Clock, conversion, timeText } from "../data/clock.js";
import type { ViewData, ViewKind } from "../data/view.js";
import { badInput, show } from "../errors.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { findView } from "../model/lookup.js";
import { observationOf } from "../observe/kinds.js";
import { rounded } from "../words.js";
import { settled } from "./changes.js";

/** After a pause of this many half-lives, a model's events have a thousandth of their weight. */
const LONGEST_PAUSE = 10;

export interface AgedView extends ViewData {
  /** By cell: 1 if it is newer than all of the model's, and otherwise what its age leaves of that. */
  freshness?: Float64Array;
}

/** A count holds its weight, and a rating has one beside it. */
function agedCells(view: Cells & { kind: ViewKind }, halfLivesAt: (cell: number) => number): Partial<Cells> {
  const age = (weight: number, cell: number) => aged(weight, halfLivesAt(cell));
  if (observationOf(view).absentIsZero) return { values: Float64Array.from(view.values, age) };
  return { weights: view.weights && Float32Array.from(view.weights, age) };
}

function checkNoLongPause({ name, times = new Float64Array() }: ViewData, start: number, { time, halfLife }: Clock) {
  const moments = Float64Array.from([start, ...times.filter((each) => each > start), time]).sort();
  const place = moments.findIndex((moment, n) => moment - moments[n - 1] >= LONGEST_PAUSE * halfLife);
  if (place < 0) return;
  const [before, stray] = moments.subarray(place - 1);
  throw badInput(
    `View ${show(name)}: the time ${timeText(stray, start)} is ${rounded((stray - before) / halfLife, 2)} half-lives after the model's events, which end at ${timeText(before, start)} and would fade away. Correct it, or if it is right, say from when ages count with \`asOf\`.`,
  );
}

function withClock(fitted: Fitted, name: string, clock: Clock, halfLives: number): Fitted {
  const whole = settled(fitted);
  const change = (view: FittedView): FittedView => ({
    ...view,
    ...agedCells(view, () => halfLives),
    reading: { ...view.reading, clock },
  });
  return { ...whole, views: whole.views.map((view) => (view.name === name ? change(view) : view)) };
}

/** Cells that come with no clock, as those of `cells` do, are aged one by one, and leave the model's clock where it is. */
export function onOneClock(fitted: Fitted, data: ViewData): { fitted: Fitted; data: AgedView } {
  const { halfLife: keptHalfLife, clock: kept } = findView(fitted, data.name).reading ?? {};
  const { times, reading: { clock: given } = {} } = data;
  if (keptHalfLife === undefined || !times?.length) return { fitted, data };
  // A model of format 2 has no clock until its first update.
  if (!kept) return { fitted: given ? withClock(fitted, data.name, given, 0) : fitted, data };
  const unit = conversion(kept.time, times[0]);
  const start = unit * kept.time;
  const halfLife = given?.halfLife ?? unit * kept.halfLife;
  const ageAt = (cell: number) => (start - times[cell]) / halfLife;
  const freshness = Float64Array.from(times, (_, cell) => aged(1, ageAt(cell)));
  if (given && given.time > start) {
    if (!given.isStated) checkNoLongPause(data, start, given);
    const clock = { time: given.time, halfLife: unit * kept.halfLife };
    return {
      fitted: withClock(fitted, data.name, clock, (given.time - start) / halfLife),
      data: { ...data, freshness },
    };
  }
  const halfLivesAt = given ? () => (start - given.time) / halfLife : ageAt;
  return { fitted, data: { ...data, ...agedCells(data, halfLivesAt), freshness } };
}
