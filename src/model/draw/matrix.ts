// The gaps of ratings are too many, and their columns too thin, for a regression each. They are the model's predictions,
// moved by a draw of the loadings, of each row's vector and of each cell's noise.
import { padded, range } from "../../arrays.js";
import { toValue } from "../../data/units.js";
import { cholesky } from "../../linalg/cholesky.js";
import { leftMultiply } from "../../linalg/small.js";
import { trianglePlace } from "../../linalg/triangle.js";
import type { Random } from "../../random.js";
import { trainedColumn } from "../columns.js";
import type { Fitted, FittedView } from "../fitted.js";
import { type Line, lineOf } from "../lines.js";
import { setOn } from "../lookup.js";
import { roundingOf } from "../present.js";
import { solveOne } from "../solve-one.js";
import { stackedMean, termsOf } from "../stack.js";
import { queryOf, type Subject, solvedSubject, trainedSubject } from "../subject.js";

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

/**
 * `streamFor` gives the same numbers for the same purpose, so the views of a set draw the same vectors for it.
 * `drawnLines` gives a row's cells in its tables, as this draw has completed them.
 */
export function drawMatrix(
  fitted: Fitted,
  view: FittedView,
  streamFor: (purpose: string) => Random,
  drawnLines: (place: number) => Line[],
): { values: number[][]; observed: boolean[][] } {
  const [rows, columns] = view.placements.map(({ set }) => set);
  const [forRows, forColumns, forCells] = [
    `rows ${rows}`,
    `columns ${columns}`,
    `cells ${fitted.views.indexOf(view)}`,
  ].map(streamFor);
  const { ids, size, means, variances } = setOn(fitted, view, 1);
  const loadings = means.map((value, at) => value + Math.sqrt(variances?.[at] ?? 0) * forColumns.normal());
  const { unit, noiseVariance } = trainedColumn(view, 0);
  const round = roundingOf(fitted, view, 0, { round: true });
  const numberOf = ({ query, constant }: ReturnType<typeof queryOf>, vectors: Float32Array, column: number) => {
    let number = constant;
    for (let k = 0, at = column * padded(size); k < size; k++) number += query[k] * vectors[at + k];
    return number;
  };
  const givenTables = (row: Subject) => {
    const drawn = drawnLines(row.place);
    if (drawn.length === 0) return row;
    const lines = [...drawn, ...row.lines().filter((line) => !drawn.some((table) => table.view === line.view))];
    return solvedSubject(fitted.sets[rows].size, lines, solveOne(fitted, rows, lines));
  };
  const observed = fitted.sets[rows].ids.map(() => ids.map(() => false));
  const values = observed.map((marks, place) => {
    const row = trainedSubject(fitted, rows, place);
    const usual = queryOf(fitted, view, 0, row.mean);
    const drawn = queryOf(fitted, view, 0, drawVector(givenTables(row), fitted.sets[rows].size, forRows));
    const terms = termsOf(fitted, view, row);
    const cells = ids.map((_, column) => {
      const fromFactors = numberOf(usual, means, column);
      const signal = stackedMean(terms, column, fromFactors) + numberOf(drawn, loadings, column) - fromFactors;
      return round(toValue(unit, signal + Math.sqrt(noiseVariance) * forCells.normal()));
    });
    const line = lineOf(fitted, view, 0, place);
    for (const [cell, column] of line.neighbours.entries()) {
      cells[column] = line.values[cell];
      marks[column] = true;
    }
    return cells;
  });
  return { values, observed };
}
