// A wide table of few rows has more directions than can be told from noise one by one, and together they still predict.
// So a row x is also regressed on some landmark rows F, across the p columns, with the factors' predictions in all gaps
// and each column's mean taken off. That is ridge regression with a linear kernel:
//
//   prediction = Fᵀ · (F·Fᵀ + ridge · rows · I)⁻¹ · F·x
//
// Each row is then minus the sum of the rest, which would only hand its fills back. Adding p to F·Fᵀ holds the sum of the
// slopes near 0, and the same is done for any groups in which the rows were centred.
import { concatenated, mean, padded, range } from "../../arrays.js";
import { toFitted, toValue, unitAt } from "../../data/units.js";
import { withScratch } from "../../engine/scratch.js";
import { dotFrom } from "../../linalg/cholesky.js";
import { invertDefinite } from "../../linalg/definite.js";
import { sumRows } from "../../linalg/dense.js";
import { addProjection, dependenciesOf } from "../../linalg/dependencies.js";
import type { Small } from "../../linalg/small.js";
import type { FittedView } from "../../model/fitted.js";
import { denseNumbers, findLine, lineOf } from "../../model/lines.js";
import { remembered, setOn } from "../../model/lookup.js";
import { residentOf } from "../../model/resident.js";
import { productsWith, scoreColumns } from "../../model/score.js";
import { areTablesBeside, isIndex } from "../../model/soundness.js";
import { type Subject, trainedSubject } from "../../model/subject.js";
import { type Context, type Predictor, placesAfter } from "../predictor.js";

/** The rest follows from the model's cells and factors, on first use. */
export interface OtherRows {
  ridge: number;
  landmarks: Int32Array;
}

interface Regression {
  means: Float32Array;
  /** F, in padded rows. */
  numbers: Float32Array;
  gram: Small;
}

/** A row's fitted numbers, with the factors' in its gaps, and the columns that it has. */
export function completedRow({ fitted, view }: Context, row: Subject): { numbers: Float32Array; known: Int32Array } {
  const scores = scoreColumns(fitted, view, row);
  const line = findLine(row.lines(), view, 0);
  const known = line?.neighbours ?? new Int32Array();
  const numbers = line ? denseNumbers(line, scores.length) : new Float32Array(padded(scores.length));
  for (let column = 0, cell = 0; column < scores.length; column++) {
    if (known[cell] === column) cell++;
    else {
      const unit = unitAt(view.schema.units, column);
      numbers[column] = toFitted(unit, toValue(unit, scores[column]));
    }
  }
  return { numbers, known };
}

function regressionOn(context: Context, landmarks: Int32Array): Regression {
  const { fitted, view } = context;
  const width = setOn(fitted, view, 1).ids.length;
  const rowsOf = (numbersAt: (row: number) => Float32Array) => {
    const rows = Array.from(landmarks, numbersAt);
    const means = rows[0].map((_, column) => mean(rows.map((row) => row[column])));
    const centred = rows.map((row) => row.map((number, column) => number - means[column]));
    const numbers = concatenated(centred, Float32Array);
    return { means, numbers, gram: centred.map((row) => new Float64Array(productsWith(fitted, numbers, row))) };
  };
  const completed = rowsOf((row) => completedRow(context, trainedSubject(fitted, view.placements[0].set, row)).numbers);
  const groups = dependenciesOf(rowsOf((row) => denseNumbers(lineOf(fitted, view, 0, row), width)).gram);
  const gram = completed.gram.map((row) => row.map((product) => product + padded(width)));
  return { ...completed, gram: addProjection(gram, groups, landmarks.length * width) };
}

/** A view's candidates differ only in their ridges. */
const regressions = remembered<FittedView, Map<string, Regression>>(() => new Map());
const inverted = new WeakMap<OtherRows, Regression & { view: FittedView; inverse: Small }>();

function regressionOf(state: OtherRows, context: Context): Regression & { inverse: Small } {
  const { fitted, view } = context;
  const known = inverted.get(state);
  if (known?.view === view) return known;
  const { ridge, landmarks } = state;
  const regression = regressions(view, fitted).get(String(landmarks)) ?? regressionOn(context, landmarks);
  regressions(view, fitted).set(String(landmarks), regression);
  const system = regression.gram.map((row) => row.slice());
  for (const n of range(system.length)) system[n][n] += ridge * system.length;
  const found = { ...regression, view, inverse: withScratch((workspace) => invertDefinite(workspace, system)) };
  inverted.set(state, found);
  return found;
}

export const otherRows: Predictor<OtherRows> = {
  predict(state, context, row) {
    const { means, numbers, inverse } = regressionOf(state, context);
    const { numbers: completed, known } = completedRow(context, row);
    const centred = completed.map((number, column) => number - means[column]);
    const products = new Float64Array(productsWith(context.fitted, numbers, centred));
    const slopes = inverse.map((line) => dotFrom(0, line, products));
    // The row itself would explain all, so its slope is held at 0. It is known by its cells, so that folding it in changes nothing.
    const isSelf = (n: number) => known.every((column) => numbers[n * centred.length + column] === centred[column]);
    const self = range(slopes.length).findIndex(isSelf);
    const held =
      self < 0 ? slopes : slopes.map((slope, n) => slope - (inverse[self][n] * slopes[self]) / inverse[self][self]);
    const resident = residentOf(context.fitted);
    const matrix = {
      address: resident.floats(numbers),
      rows: held.length,
      columns: centred.length,
      stride: centred.byteLength,
    };
    const predicted = sumRows(resident.workspace, matrix, held);
    for (const column of known) predicted[column] = Number.NaN;
    return { meanAt: (column) => means[column] + predicted[column], deviationAt: () => Number.NaN };
  },

  isValid: ({ ridge, landmarks }, { fitted, view }) =>
    ridge > 0 &&
    areTablesBeside(view, []) &&
    landmarks.length > 0 &&
    landmarks.every((row) => isIndex(row, setOn(fitted, view, 0).ids.length)),

  afterChange({ ridge, landmarks }, { view, originsIn }) {
    const left = placesAfter(originsIn(view, 0), landmarks).filter((row) => row >= 0);
    return left.length > 0 ? { ridge, landmarks: left } : undefined;
  },
};
