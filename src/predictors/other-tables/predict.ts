// A factor that is strong in one table has small, noisy loadings in another. In a row that lacks the first, those set
// the factor from noise. So a table that a row lacks is also predicted by kernel ridge regression on its other tables.
import { padded } from "../../arrays.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { countsOf } from "../../model/lines.js";
import { findView, setOn } from "../../model/lookup.js";
import { areFloats, areTablesBeside, isIndex } from "../../model/soundness.js";
import { type Predictor, placesAfter } from "../predictor.js";
import { SIMILARITIES, type Similarity, similaritiesOf } from "./similarity.js";

export interface Slopes {
  similarity: Similarity;
  /** A padded row of the table's columns for each landmark, then one of intercepts. */
  coefficients: Float32Array;
  /** By column: the root mean square of the errors on rows that were left out. */
  deviations: Float32Array;
}

export interface OtherTables extends Slopes {
  /** The names of the tables in which rows are compared. */
  sources: string[];
  /** The places of the rows that others are compared with. */
  landmarks: Int32Array;
  /** For a row whose batch is new, chosen by leaving whole batches out. */
  inNewLevels?: Slopes;
}

/** A regression leans on the sources that its rows had. So it serves a row only if this share of them had no others. */
const LEAST_FAMILIAR_SHARE = 0.1;

export function hasRow(fitted: Fitted, table: FittedView, row: number): boolean {
  return countsOf(table, fitted)[0][row] > 0;
}

export const otherTables: Predictor<OtherTables> = {
  predict(state, { fitted, view }, row) {
    const { sources: names, landmarks, inNewLevels } = state;
    const sources = names.map((name) => findView(fitted, name));
    const lines = row
      .lines()
      .filter((line) => line.side === 0 && line.values.length > 0 && sources.includes(line.view));
    const lacked = sources.filter((source) => lines.every((line) => line.view !== source));
    const hasAny = (tables: FittedView[], landmark: number) => tables.some((table) => hasRow(fitted, table, landmark));
    const examples = landmarks.filter((landmark) => hasRow(fitted, view, landmark) && hasAny(sources, landmark));
    const familiar = examples.filter((landmark) => !hasAny(lacked, landmark));
    if (lines.length === 0 || familiar.length < LEAST_FAMILIAR_SHARE * examples.length) return undefined;
    const isNew = lines[0].effects?.some((part) => part.isNew);
    const { similarity, coefficients, deviations } = (isNew && inNewLevels) || state;
    const means = new Float64Array(deviations.length);
    const stride = padded(means.length);
    [...similaritiesOf(fitted, landmarks, lines, similarity), 1].forEach((weight, landmark) => {
      for (let column = 0; column < means.length; column++)
        means[column] += weight * coefficients[landmark * stride + column];
    });
    return { meanAt: (column) => means[column], deviationAt: (column) => deviations[column] };
  },

  isValid(state, { fitted, view }) {
    const { sources, landmarks, inNewLevels = state } = state;
    const [rows, columns] = [0, 1].map((side) => setOn(fitted, view, side).ids.length);
    const tables = sources.map((name) => findView(fitted, name));
    return (
      areTablesBeside(view, tables) &&
      landmarks.every((row) => isIndex(row, rows)) &&
      [state, inNewLevels].every(
        ({ similarity, coefficients, deviations }) =>
          SIMILARITIES.includes(similarity) &&
          areFloats(coefficients, (landmarks.length + 1) * padded(columns)) &&
          areFloats(deviations, columns),
      )
    );
  },

  // A landmark's coefficients hold only while that row has the same sources.
  afterChange(state, { fitted, view, earlier, originsIn }) {
    const landmarks = placesAfter(originsIn(view, 0), state.landmarks);
    const sourcesOf = (model: Fitted, rows: Int32Array) =>
      String(state.sources.map((name) => Array.from(rows, (row) => hasRow(model, findView(model, name), row))));
    if (landmarks.includes(-1) || sourcesOf(fitted, landmarks) !== sourcesOf(earlier.fitted, state.landmarks))
      return undefined;
    const columns = originsIn(view, 1);
    if (columns.length === state.deviations.length) return { ...state, landmarks };
    const stride = padded(columns.length);
    const narrowed = ({ similarity, coefficients, deviations }: Slopes): Slopes => ({
      similarity,
      coefficients: new Float32Array((landmarks.length + 1) * stride).map(
        (_, at) => coefficients[Math.floor(at / stride) * padded(deviations.length) + columns[at % stride]] ?? 0,
      ),
      deviations: Float32Array.from(columns, (origin) => deviations[origin]),
    });
    return { ...state, ...narrowed(state), landmarks, inNewLevels: state.inNewLevels && narrowed(state.inNewLevels) };
  },
};
