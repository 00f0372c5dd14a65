// An automatic fit in memory checks, tunes and learns companions on some of the rows. A large view holds those same rows, so
// its fit comes out alike. Their cells are bounded, however many there are in all.
import { concatenated } from "../arrays.js";
import { type Cells, countPerRow, countsIn, startsOf } from "../data/cells.js";
import type { ViewData } from "../data/view.js";
import { companionStep } from "../fit/ranking/companions.js";
import { tuningSample } from "../fit/ranking/tuning.js";
import { PAIRS } from "../fit/validation/hide.js";
import { VALIDATION } from "../fit/validation/plan.js";
import { observationOf } from "../observe/kinds.js";
import { createRandom, type Seed, shuffled } from "../random.js";
import { joined } from "./block.js";
import type { Collection, Store } from "./store.js";

/** The rows to hide cells in have at least this many. */
const FEWEST_CELLS = 50_000;

function sampledRows(view: ViewData, seed: Seed): Uint8Array {
  const [[perRow], { isMeasured }] = [countsIn(view, view.columnIds.length), observationOf(view)];
  const marks = new Uint8Array(perRow.length);
  let [cells, rows] = [FEWEST_CELLS, isMeasured ? VALIDATION.rows : PAIRS.most];
  for (const row of shuffled(perRow.length, createRandom(seed, "hold out"))) {
    if (cells <= 0 && rows <= 0) break;
    marks[row] = 1;
    cells -= perRow[row];
    // A pair is hidden only in a row that has another.
    rows -= Number(perRow[row] > (isMeasured ? 0 : 1));
  }
  for (const step of isMeasured ? [] : [companionStep(view, view.columnIds.length), tuningSample(view).step])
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
  const [values, weights] = (["values", "weights"] as const).map((key) => joined(samples.map((own) => own[key])));
  return {
    starts: startsOf(concatenated(counts, Int32Array)),
    columns: joined(samples.map(({ columns }) => columns)) as Int32Array,
    values: values as Cells["values"],
    weights,
  };
}
