import { mean, padded, range } from "../../arrays.js";
import { multiplySparse, pickedRows, putSparse, transposed } from "../../linalg/sparse.js";
import { featureSpace } from "../../model/features.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { LINEAR, RELATIVE, ROOT } from "../forms.js";
import type { ScorerTrainer } from "../trainer.js";
import { type ContentState, columnFeatures } from "./score.js";
import { applyInverse, invertGram, withMatrix } from "./train-inverse.js";

/** The ridge is in columns, whose features have unit length. More directions add little. */
const REGRESSION = { ridge: 3, directions: 64 };

/** The other views whose rows are on one side of this one. Cells in blocks cannot be looked up. */
export function viewsDescribing({ views }: Fitted, view: FittedView, side: number): FittedView[] {
  return views.filter(
    (other) => other.name !== view.name && !other.census && other.placements[0].set === view.placements[side].set,
  );
}

export const contentTrainer: ScorerTrainer<ContentState> = {
  async train({ fitted, view, likes, isHeldOut, pause }, trial) {
    const { ids } = setOn(fitted, view, 1);
    const [, counts] = countsOf(view, fitted);
    const space = trial
      ? { ...trial.space }
      : featureSpace(fitted, viewsDescribing(fitted, view, 1), range(ids.length));
    if (!space) return undefined;
    const width = space.scales.length;
    const occupied = range(ids.length).filter((column) => counts[column] > 0);
    const features = columnFeatures({ fitted, view }, space);
    const inverse = trial?.inverse ?? (await invertGram(pickedRows(features, occupied), width, REGRESSION, pause));
    const learned = occupied.filter((column) => !isHeldOut?.[column]);
    const typical = mean(learned.map((column) => Math.log(counts[column])));
    const sizes = new Float32Array(ids.length * padded(1));
    for (const column of learned) sizes[column * padded(1)] = Math.log(counts[column]) - typical;
    const slopes = withMatrix(sizes, 1, (workspace, matrix) =>
      applyInverse(
        workspace,
        inverse,
        multiplySparse(workspace, putSparse(workspace, transposed(features, width)), matrix),
      ),
    );
    return {
      space,
      inverse,
      appeal: slopes.filter((_, at) => at % padded(1) === 0),
      decays: likes.times ? [0.2, 0.7] : [0],
    };
  },
  formsOf: (signal) =>
    signal === "content appeal"
      ? [LINEAR]
      : signal === "content regression 0"
        ? [LINEAR, ROOT, RELATIVE]
        : [ROOT, RELATIVE],
  isLinked: true,
  servesLate: true,
  servesNew: true,
};
