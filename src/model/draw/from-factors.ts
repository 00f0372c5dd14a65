// Draws a view's gaps about the model's predictions: the loadings once, each row's vector from its posterior, and each cell's noise.
import { padded, range } from "../../arrays.js";
import { toValue } from "../../data/units.js";
import { cholesky } from "../../linalg/cholesky.js";
import { leftMultiply } from "../../linalg/small.js";
import { trianglePlace } from "../../linalg/triangle.js";
import type { Random } from "../../random.js";
import { trainedColumn } from "../columns.js";
import type { Fitted, FittedView } from "../fitted.js";
import { setOn } from "../lookup.js";
import { probabilitiesOf } from "../probabilities.js";
import { stackedMean, termsOf } from "../stack.js";
import { queryOf, type Subject, trainedSubject } from "../subject.js";
import { discreteVariables, drawDiscrete, type RowDrawer } from "./discrete.js";

function drawVector({ mean, covariance }: Subject, size: number, random: Random): Float32Array {
  const packed = covariance();
  const upper = range(size).map((a) =>
    Float64Array.from(range(size), (b) => (b < a ? 0 : packed[trianglePlace(a, b)])),
  );
  // The jitter is above the rounding errors of float32, and keeps a coordinate that is held at zero from a pivot of 0.
  const root = cholesky(upper, (k) => 1e-5 * packed[trianglePlace(k, k)] + 1e-30);
  const shift = leftMultiply(range(size).map(random.normal), root, size);
  return mean.map((value, k) => value + (shift[k] ?? 0));
}

/** `streamFor` gives the same numbers for the same purpose, so the views of a set draw the same vectors for it. */
export function drawerFromFactors(fitted: Fitted, view: FittedView, streamFor: (purpose: string) => Random): RowDrawer {
  const [rows, columns] = view.placements.map(({ set }) => set);
  const [forRows, forColumns, forCells] = [
    `rows ${rows}`,
    `columns ${columns}`,
    `cells ${fitted.views.indexOf(view)}`,
  ].map(streamFor);
  const { ids, size, means, variances } = setOn(fitted, view, 1);
  const loadings = means.map((value, at) => value + Math.sqrt(variances?.[at] ?? 0) * forColumns.normal());
  const described = ids.map((_, column) => trainedColumn(view, column));
  const discrete = discreteVariables(fitted, view);
  const numberOf = ({ query, constant }: ReturnType<typeof queryOf>, vectors: Float32Array, column: number) => {
    let number = constant;
    for (let k = 0, at = column * padded(size); k < size; k++) number += query[k] * vectors[at + k];
    return number;
  };
  return (place) => {
    const row = trainedSubject(fitted, rows, place);
    const [usual, drawn] = [row.mean, drawVector(row, fitted.sets[rows].size, forRows)].map((own) =>
      queryOf(fitted, view, 0, own),
    );
    const terms = termsOf(fitted, view, row);
    const own = ids.map((_, column) => numberOf(usual, means, column));
    const predicted = own.map((number, column) => stackedMean(terms, column, number));
    const shifts = own.map((number, column) => numberOf(drawn, loadings, column) - number);
    const signals = predicted.map((number, column) => number + shifts[column]);
    const values = Float64Array.from(described, ({ unit, noiseVariance }, column) =>
      toValue(unit, signals[column] + Math.sqrt(noiseVariance) * forCells.normal()),
    );
    for (const variable of discrete) {
      const { places } = variable;
      const valuesOf = (numbers: number[]) => places.map((column) => toValue(described[column].unit, numbers[column]));
      // Sharpening was chosen for the predictions. It would magnify the shifts too.
      const probabilities =
        variable.type === "category"
          ? probabilitiesOf(fitted, view, variable, valuesOf(predicted)).map(
              (probability, n) => probability + described[places[n]].unit.scale * shifts[places[n]],
            )
          : probabilitiesOf(fitted, view, variable, valuesOf(signals), Math.sqrt(described[places[0]].noiseVariance));
      for (const [n, value] of drawDiscrete(variable, probabilities, forCells).entries()) values[places[n]] = value;
    }
    return values;
  };
}
