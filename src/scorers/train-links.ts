import { range } from "../arrays.js";
import type { Pause } from "../engine/pause.js";
import { type Sparse, stacked } from "../linalg/sparse.js";
import { BestList } from "../model/many/best-list.js";
import { SparseSums } from "./links.js";

const SOURCES_PER_PAUSE = 32;

/** Keeps the `most` strongest links of each source. `count` adds up a source's, which are then multiplied by their columns' `scales`. */
export async function strongestLinks(
  sources: number,
  scales: ArrayLike<number>,
  count: (source: number, sums: SparseSums) => void,
  pause: Pause,
  most = 64,
): Promise<Sparse> {
  const sums = new SparseSums().start(scales.length);
  const rows = [];
  for (let source = 0; source < sources; source++) {
    count(source, sums);
    const { places, values } = sums.take();
    const best = new BestList(most);
    for (let n = 0; n < places.length; n++) {
      const strength = values[n] * scales[places[n]];
      if (strength > best.threshold && strength > 0) best.offer(places[n], strength);
    }
    const order = range(best.places.length).sort((a, b) => best.places[a] - best.places[b]);
    rows.push({
      columns: Int32Array.from(order, (n) => best.places[n]),
      values: Float32Array.from(order, (n) => best.scores[n]),
    });
    if (source % SOURCES_PER_PAUSE === 0) await pause();
  }
  return stacked(rows);
}
