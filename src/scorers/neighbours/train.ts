import { type Cells, countPerColumn } from "../../data/cells.js";
import { type Sparse, transposed } from "../../linalg/sparse.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { observationOf } from "../../observe/kinds.js";
import { LINEAR, RELATIVE, ROOT } from "../forms.js";
import { linkingRows, sampledRows, strongestLinks } from "../train-links.js";
import type { ScorerTrainer, Training, Workforce } from "../trainer.js";
import type { Neighbours } from "./score.js";
import { effortFor, neighbourStep, regressOnNeighbours } from "./train-regression.js";
import { timelineOf } from "./train-timeline.js";

/** Added to the counts by which links are divided, so that rare columns do not win by chance. */
const SOFTENING = 5;

/** For each column. */
const LINKS = 64;

const SEQUENCE = {
  /** An event is linked to this many after it, each by `fade` times as much as the one before. */
  window: 6,
  fade: 0.6,
} as const;

/** Baskets are learned from if at least this share of the events follow another of their basket. */
const FEWEST_IN_BASKETS = 0.1;

/** Links from each column to those of the next few events of its rows, or with a `step` of −1 the last few, in other baskets. */
async function sequenceLinks(training: Training, step: 1 | -1, decays: number[]) {
  const { fitted, view, likes } = training;
  if (!likes.times) return undefined;
  const { columns, starts, rows, baskets } = timelineOf(likes);
  const { length: width } = setOn(fitted, view, 1).ids;
  const softened = Float64Array.from(countPerColumn(columns, width), (count) => count + SOFTENING);
  // Each event has a row of its own, which is its window.
  const [firsts, ends, eachStart] = [0, 0, 1].map((more) => new Int32Array(columns.length + more));
  const values = new Float32Array(columns.length);
  for (let event = 0; event < columns.length; event++) {
    const nearest = step > 0 ? starts[baskets[event] + 1] : starts[baskets[event]] - 1;
    let length = 0;
    while (length < SEQUENCE.window && rows[nearest + step * length] === rows[event]) length++;
    firsts[event] = step > 0 ? nearest : nearest + 1 - length;
    ends[event] = firsts[event] + length;
    values[event] = step > 0 ? 1 : SEQUENCE.fade ** (length - 1);
    eachStart[event + 1] = event + 1;
  }
  const holders = transposed({ starts: eachStart, columns, values }, width);
  const scales = softened.map((count) => count ** -0.25);
  const linking = { holders, firsts, ends, columns, fade: SEQUENCE.fade ** step, scales, most: LINKS };
  const links = await strongestLinks(linking, (source) => softened[source] ** -0.5, training);
  return links.columns.length > 0 ? { links, decays } : undefined;
}

/** Links by the rows that two columns have in common. A busy row says less, and so does a popular column. */
function cooccurrences(
  cells: Pick<Cells, "starts" | "columns" | "census">,
  counts: Int32Array,
  workforce: Workforce,
): Promise<Sparse> {
  const { starts } = cells;
  const { length: width } = counts;
  const step = neighbourStep(cells, width, effortFor({ kind: "implicit" }));
  const sample = sampledRows(cells, step, (row) => step / (starts[row + 1] - starts[row]));
  const scales = Float64Array.from(counts, (count) => (count + SOFTENING) ** -0.5);
  const linking = { ...linkingRows(sample), holders: transposed(sample, width), scales, skipsSelf: true, most: LINKS };
  return strongestLinks(linking, (source) => scales[source], workforce);
}

const formsOf = () => [ROOT, RELATIVE];

export const togetherTrainer: ScorerTrainer<Neighbours> = {
  async train(training) {
    const { fitted, view, likes } = training;
    if (observationOf(view).isMeasured) return undefined;
    return {
      links: await cooccurrences(likes, countsOf(view, fitted)[1], training),
      decays: likes.times ? [0.2, 0.7] : [0],
    };
  },
  formsOf,
};

export const neighboursTrainer: ScorerTrainer<Neighbours> = {
  async train(training, trial) {
    const { fitted, view, likes } = training;
    // A trial of ratings hides too few of them to matter here.
    if (trial && observationOf(view).isMeasured) return trial;
    const links = await regressOnNeighbours(likes, countsOf(view, fitted)[1], effortFor(view), training);
    return { links, decays: likes.times ? [0, 0.03, 0.2] : [0] };
  },
  // With a decay, the plain sum grows with cells that have faded away.
  formsOf: (signal) => [signal === "neighbours 0" ? LINEAR : ROOT, RELATIVE],
};

export const basketsTrainer: ScorerTrainer<Neighbours> = {
  async train(training) {
    const { fitted, view, likes } = training;
    if (!likes.times) return undefined;
    const { columns, starts } = timelineOf(likes);
    if (columns.length - (starts.length - 1) <= FEWEST_IN_BASKETS * columns.length) return undefined;
    return {
      links: await cooccurrences(
        { starts, columns },
        countPerColumn(columns, setOn(fitted, view, 1).ids.length),
        training,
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
