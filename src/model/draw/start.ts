// A chain starts from the model's own predictions, moved as far as the factors' posterior and the noise allow.
// Chained equations change a row slowly where its columns are much alike, so it must start with them in agreement.
import { clamp, range } from "../../arrays.js";
import { toFitted, toValue, unitAt } from "../../data/units.js";
import type { Random } from "../../random.js";
import { toStep } from "../bounds.js";
import { noiseVarianceOf } from "../columns.js";
import type { Fitted, FittedView } from "../fitted.js";
import { setOn, vectorAt } from "../lookup.js";
import { predictRow } from "../predict.js";
import { trainedSubject } from "../subject.js";
import type { DrawnColumn } from "./columns.js";
import { placeOfCode } from "./conditional.js";
import { drawPlace } from "./sampling.js";

/** By coordinate of the rows: what it adds to one of a view's fitted columns. */
export function loadingsOf(fitted: Fitted, view: FittedView, place: number): Float32Array {
  const [rows, columns] = view.placements;
  const set = setOn(fitted, view, 1);
  const vector = vectorAt(set, "means", set.size, place);
  const loadings = new Float32Array(setOn(fitted, view, 0).size);
  for (const [k, coordinate] of rows.coordinates.entries())
    loadings[coordinate] = vector[columns.coordinates[k]] * (view.factorScales?.[k] ?? 1);
  if (rows.offset >= 0) loadings[rows.offset] = 1;
  return loadings;
}

/** By column, then by gap and fitted column: the predicted number. */
function predictGaps(fitted: Fitted, set: number, columns: DrawnColumn[]): Float32Array[] {
  const predictions = columns.map(({ gaps, places }) => new Float32Array(gaps.length * places.length));
  const next = columns.map(() => 0);
  for (const view of new Set(columns.map((column) => column.view))) {
    const incomplete = [...columns.keys()].filter((n) => columns[n].view === view && columns[n].gaps.length > 0);
    const units = range(view.schema.units.centres.length).map((place) => unitAt(view.schema.units, place));
    for (const row of fitted.sets[set].ids.keys()) {
      const open = incomplete.filter((n) => columns[n].isGap[row]);
      if (open.length === 0) continue;
      const { values } = predictRow(fitted, view, trainedSubject(fitted, set, row), false);
      for (const n of open)
        for (const place of columns[n].places) predictions[n][next[n]++] = toFitted(units[place], values[place]);
    }
  }
  return predictions;
}

/** Gives a function that draws the first value of every gap. */
export function starterOf(fitted: Fitted, set: number, columns: DrawnColumn[]): (random: Random) => Float64Array[] {
  const rows = fitted.sets[set];
  const predictions = predictGaps(fitted, set, columns);
  return (random) => {
    const moves = rows.ids.map((_, row) =>
      vectorAt(rows, "variances", rows.size, row).map((variance) => Math.sqrt(variance) * random.normal()),
    );
    return columns.map((column, index) => {
      const { view, variable, places, known, gaps, codes, censored } = column;
      const values = known.slice();
      if (gaps.length === 0) return values;
      const units = places.map((place) => unitAt(view.schema.units, place));
      const loadings = places.map((place) => loadingsOf(fitted, view, place));
      const noise = Math.sqrt(noiseVarianceOf(view, places[0]));
      for (const [gap, row] of gaps.entries()) {
        if (censored.has(row)) continue;
        const signals = loadings.map((loading, n) =>
          loading.reduce((total, each, k) => total + each * moves[row][k], predictions[index][gap * places.length + n]),
        );
        if (variable.type === "category") {
          const chances = (codes as number[]).map((level) =>
            Math.max(toValue(units[level], signals[level]), Number.EPSILON),
          );
          values[row] = (codes as number[])[drawPlace(chances, random)];
        } else if (codes?.length === 2) {
          const share = (toValue(units[0], signals[0]) - codes[0]) / (codes[1] - codes[0]);
          values[row] = codes[Number(random.uniform() < clamp(share, 0, 1))];
        } else {
          const value = toValue(units[0], signals[0] + noise * random.normal());
          values[row] = codes ? codes[placeOfCode(codes, value)] : toStep(value, column.step, column);
        }
      }
      return values;
    });
  };
}
