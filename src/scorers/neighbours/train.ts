import { range } from "../../arrays.js";
import { type Cells, countPerColumn } from "../../data/cells.js";
import type { Pause } from "../../engine/pause.js";
import { type Sparse, transposed } from "../../linalg/sparse.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { observationOf } from "../../observe/kinds.js";
import { LINEAR, RELATIVE, ROOT } from "../forms.js";
import type { SparseSums } from "../links.js";
import { strongestLinks } from "../train-links.js";
import type { ScorerTrainer, Training } from "../trainer.js";
import type { Neighbours } from "./score.js";
import { effortFor, neighbourStep, regressOnNeighbours } from "./train-regression.js";
import { timelineOf } from "./train-timeline.js";

/** Added to the counts by which links are divided, so that rare columns do not win by chance. */
const SOFTENING = 5;

const SEQUENCE = {
  /** An event is linked to this many after it, each by `fade` times as much as the one before. */
  window: 6,
  fade: 0.6,
} as const;

/** Baskets are learned from if at least this share of the events follow another of their basket. */
const FEWEST_IN_BASKETS = 0.1;

/** Links from each column to those of the next few events of its rows, or with a `step` of −1 the last few, in other baskets. */
async function sequenceLinks({ fitted, view, likes, pause }: Training, step: 1 | -1, decays: number[]) {
  if (!likes.times) return undefined;
  const { columns, starts, rows, baskets } = timelineOf(likes);
  const { length: width } = setOn(fitted, view, 1).ids;
  const softened = Float64Array.from(countPerColumn(columns, width), (count) => count + SOFTENING);
  const eachEvent = {
    starts: Int32Array.from(range(columns.length + 1)),
    columns,
    values: new Float32Array(columns.length),
  };
  const events = transposed(eachEvent, width);
  const links = await strongestLinks(
    width,
    softened.map((count) => count ** -0.25),
    (source, sums) => {
      for (const event of events.columns.subarray(events.starts[source], events.starts[source + 1])) {
        const basket = baskets[event];
        let other = step > 0 ? starts[basket + 1] : starts[basket] - 1;
        let weight = 1 / Math.sqrt(softened[source]);
        for (let n = 0; n < SEQUENCE.window && rows[other] === rows[event]; n++, other += step, weight *= SEQUENCE.fade)
          sums.add(columns[other], weight);
      }
    },
    pause,
  );
  return links.columns.length > 0 ? { links, decays } : undefined;
}

/** Links by the rows that two columns have in common. A busy row says less, and so does a popular column. */
function cooccurrences(
  cells: Pick<Cells, "starts" | "columns" | "census">,
  counts: Int32Array,
  pause: Pause,
): Promise<Sparse> {
  const { starts, columns } = cells;
  const { length: width } = counts;
  const step = neighbourStep(cells, width, effortFor({ kind: "implicit" }));
  const holders = transposed({ starts, columns, values: new Float32Array(columns.length) }, width);
  const softened = Float64Array.from(counts, (count) => count + SOFTENING);
  const count = (source: number, sums: SparseSums) => {
    for (const row of holders.columns.subarray(holders.starts[source], holders.starts[source + 1])) {
      const weight = step / (starts[row + 1] - starts[row]) / Math.sqrt(softened[source]);
      for (let cell = starts[row]; row % step === 0 && cell < starts[row + 1]; cell++)
        if (columns[cell] !== source) sums.add(columns[cell], weight);
    }
  };
  return strongestLinks(
    width,
    softened.map((rows) => rows ** -0.5),
    count,
    pause,
  );
}

const formsOf = () => [ROOT, RELATIVE];

export const togetherTrainer: ScorerTrainer<Neighbours> = {
  async train({ fitted, view, likes, pause }) {
    if (observationOf(view).isMeasured) return undefined;
    return {
      links: await cooccurrences(likes, countsOf(view, fitted)[1], pause),
      decays: likes.times ? [0.2, 0.7] : [0],
    };
  },
  formsOf,
};

export const neighboursTrainer: ScorerTrainer<Neighbours> = {
  async train({ fitted, view, likes, pause }, trial) {
    // A trial of ratings hides too few of them to matter here.
    if (trial && observationOf(view).isMeasured) return trial;
    const links = await regressOnNeighbours(likes, countsOf(view, fitted)[1], effortFor(view), pause);
    return { links, decays: likes.times ? [0, 0.03, 0.2] : [0] };
  },
  // With a decay, the plain sum grows with cells that have faded away.
  formsOf: (signal) => [signal === "neighbours 0" ? LINEAR : ROOT, RELATIVE],
};

export const basketsTrainer: ScorerTrainer<Neighbours> = {
  async train({ fitted, view, likes, pause }) {
    if (!likes.times) return undefined;
    const { columns, starts } = timelineOf(likes);
    if (columns.length - (starts.length - 1) <= FEWEST_IN_BASKETS * columns.length) return undefined;
    return {
      links: await cooccurrences(
        { starts, columns },
        countPerColumn(columns, setOn(fitted, view, 1).ids.length),
        pause,
      ),
      decays: [0.2],
    };
  },
  formsOf,
};

export const followsTrainer: ScorerTrainer<Neighbours> = {
  train: (training) => sequenceLinks(training, 1, [0.2, 0.7]),
  formsOf,
};

export const precedesTrainer: ScorerTrainer<Neighbours> = {
  train: (training) => sequenceLinks(training, -1, [0.7]),
  formsOf,
};
