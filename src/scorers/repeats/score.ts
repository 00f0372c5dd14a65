// What a row has had, by how often and how lately. It counts only in lists that may repeat those.
import { areDecays, historyWeights, partsOfCells } from "../history.js";
import type { Scorer, Signal } from "../scorer.js";

export const repeats: Scorer<{ decays: number[] }> = {
  ofRow({ decays }, context, { line }) {
    const signalOf = (values: Float64Array): Signal => ({
      places: line.neighbours,
      values,
      partsOf: ({ place }) => partsOfCells(context, line, (cell) => Number(line.neighbours[cell] === place)),
    });
    const [typical] = context.view.schema.units.centres;
    return {
      repeats: () => signalOf(new Float64Array(line.values.length).fill(1)),
      "repeats count": () => signalOf(Float64Array.from(line.values, (count) => Math.log1p(Math.abs(count) / typical))),
      ...Object.fromEntries(
        decays.map((decay) => [
          `repeats ${decay}`,
          () => signalOf(historyWeights(context, line, decay).map((weight) => Math.log1p(Math.abs(weight)))),
        ]),
      ),
    };
  },

  isValid: ({ decays }) => areDecays(decays),
};
