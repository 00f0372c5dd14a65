// Known effects are learned once, from all the cells. Least squares says what they would have been without any one of those:
// its residual would be 1 / (1 − leverage) times as large.
import { sum } from "../../arrays.js";
import { placeOfLevel, shiftAt } from "../../data/effects.js";
import { designValuesOf, placeOfRole } from "../../model/design.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { countsOf, lineOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";

type Shifts = (row: number, columns: Int32Array, truths: Float64Array) => Float64Array;

/** Gives the effects on some of a row's cells, each without that cell. Noise that was added has made up half of the difference. */
export function shiftsWithoutEach(fitted: Fitted, view: FittedView, hasAddedNoise = false): Shifts | undefined {
  const { effects } = view;
  if (!effects) return undefined;
  const set = setOn(fitted, view, 0);
  const totals = countsOf(view, fitted)[1];
  const leverages = effects.terms.map(({ column: id, levels }): ((row: number, column: number) => number) => {
    if (!levels) return (_, column) => 1 / totals[column];
    const places = designValuesOf(set)[placeOfRole(set, "adjust", id)].map((value) => placeOfLevel(levels, value));
    const counts = new Int32Array(levels.length * totals.length);
    for (const [row, place] of places.entries())
      for (const column of lineOf(fitted, view, 0, row).neighbours) counts[place * totals.length + column]++;
    return (row, column) => 1 / counts[places[row] * totals.length + column];
  });
  return (row, columns, truths) => {
    const parts = lineOf(fitted, view, 0, row).effects ?? [];
    return truths.map((truth, n) => {
      const free = 1 - sum(leverages.map((leverageAt) => leverageAt(row, columns[n])));
      // A level's only cell leaves nothing to go by.
      if (free < 0.1) return shiftAt(effects, [], columns[n]);
      return truth - (truth - shiftAt(effects, parts, columns[n])) / (hasAddedNoise ? Math.sqrt(free) : free);
    });
  };
}
