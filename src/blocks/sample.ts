// An automatic fit in memory validates, and trains its scorers on some of the rows. A large view holds those same rows, so
// its fit comes out alike. Their cells are bounded, however many there are in all.
import { concatenated } from "../arrays.js";
import { type Cells, countPerRow, countsIn, startsOf } from "../data/cells.js";
import { eventsOf } from "../data/events.js";
import type { ViewData } from "../data/view.js";
import { PAIRS } from "../fit/validation/hide-pairs.js";
import { VALIDATION } from "../fit/validation/plan.js";
import { observationOf } from "../observe/kinds.js";
import { createRandom, type Seed, shuffled } from "../random.js";
import { effortFor, neighbourStep } from "../scorers/neighbours/train-regression.js";
import { joined } from "./block.js";
import type { Collection, Store } from "./store.js";

/** The rows to hide cells in have at least this many. */
const FEWEST_CELLS = 50_000;

function sampledRows(view: ViewData, seed: Seed): Uint8Array {
  const [[perRow], { isMeasured }] = [countsIn(view, view.columnIds.length), observationOf(view)];
  const marks = new Uint8Array(perRow.length);
  let [cells, rows] = [FEWEST_CELLS, isMeasured ? VALIDATION.rows : PAIRS.mostRows];
  for (const row of shuffled(perRow.length, createRandom(seed, "hold out"))) {
    if (cells <= 0 && rows <= 0) break;
    marks[row] = 1;
    cells -= perRow[row];
    // A pair is hidden only in a row that has another.
    rows -= Number(perRow[row] > (isMeasured ? 0 : 1));
  }
  const step = neighbourStep(view, view.columnIds.length, effortFor(view));
  for (let row = 0; row < marks.length; row += step) marks[row] = 1;
  return marks;
}

/** `view` has a census, and its cells are in the blocks of `rows`. */
export async function sampleOf(
  store: Store,
  view: ViewData,
  rows: Collection,
  bounds: number[],
  seed: Seed,
): Promise<Cells> {
  const samples = await store.collect("sample", rows, { bounds, marks: sampledRows(view, seed) });
  const counts = samples.map(({ starts }) => countPerRow(starts));
  const [values, weights, times] = (["values", "weights", "times"] as const).map((key) =>
    joined(samples.map((sample) => sample[key])),
  );
  const events = samples.some((sample) => sample.events) ? samples.map(eventsOf) : undefined;
  return {
    starts: startsOf(concatenated(counts, Int32Array)),
    columns: joined(samples.map(({ columns }) => columns)) as Int32Array,
    values: values as Cells["values"],
    weights,
    times,
    events: events && {
      starts: startsOf(
        concatenated(
          events.map(({ starts }) => countPerRow(starts)),
          Int32Array,
        ),
      ),
      times: concatenated(
        events.map((some) => some.times),
        Float64Array,
      ),
      values: concatenated(
        events.map((some) => some.values),
        Float64Array,
      ),
    },
  };
}
