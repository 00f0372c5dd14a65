// A view's factors, fitted without the other views: the paper's IMF. With it in the stack, linking can lose only by chance.
import { withScratch } from "../../engine/scratch.js";
import { noiseVarianceOf } from "../../model/columns.js";
import type { Fitted, FittedSet, FittedView } from "../../model/fitted.js";
import { countsOf, findLine } from "../../model/lines.js";
import { setOn, vectorAt } from "../../model/lookup.js";
import { renumberedSets } from "../../model/renumber.js";
import { productsWith, scoreRow } from "../../model/score.js";
import { solveOne } from "../../model/solve-one.js";
import { hasValidFactors } from "../../model/soundness.js";
import { queryOf, type Subject, solveAgain, solvedSubject, trainedSubject } from "../../model/subject.js";
import type { Context, Predictor } from "../predictor.js";

/** Its two sets have a vector for each id of the view's sets. */
export interface Alone extends Pick<FittedView, "placements" | "noise"> {
  sets: Omit<FittedSet, "name" | "ids" | "design">[];
}

export function stateOf({ views }: Pick<Fitted, "views">, sets: FittedSet[]): Alone {
  const { placements, noise } = views[0];
  return { placements, noise, sets: sets.map(({ name, ids, design, ...vectors }) => vectors) };
}

const loneModels = new WeakMap<FittedView, { state: Alone; model: Fitted }>();

/** The model of one view that a state stands for. */
export function loneModel(state: Alone, { fitted, view }: Context): Fitted {
  const known = loneModels.get(view);
  if (known?.state === state) return known.model;
  const { sets: vectors, placements, noise } = state;
  const factors = [...placements[0].coordinates.keys()];
  // It inherits the cells, since an updated view puts them together only when asked.
  const lone = Object.assign(Object.create(view), { factors, placements, noise, weight: 1, factorScales: undefined });
  countsOf.results.set(lone, countsOf(view, fitted));
  const sets = vectors.map((set, side) => {
    const { name, ids, design } = setOn(fitted, view, side);
    return { ...set, name, ids, design };
  });
  const model = { ...fitted, factorCount: factors.length, sets, views: [lone] };
  loneModels.set(view, { state, model });
  return model;
}

export function asFactors(state: Alone, context: Context, row: Subject): { fitted: Fitted; row: Subject } {
  const fitted = loneModel(state, context);
  const [view] = fitted.views;
  if (countsOf(view, fitted)[0][row.place] > 0) return { fitted, row: trainedSubject(fitted, 0, row.place) };
  const line = findLine(row.lines(), context.view, 0);
  const lines = line ? [{ ...line, view }] : [];
  return { fitted, row: solvedSubject(fitted.sets[0].size, lines, solveOne(fitted, 0, lines)) };
}

export const alone: Predictor<Alone> = {
  asFactors,

  predict(state, context, subject) {
    const { fitted, row } = asFactors(state, context, subject);
    const [view] = fitted.views;
    const columns = fitted.sets[1];
    const counts = countsOf(view, fitted)[1];
    const vectorOf = (matrix: "means" | "variances", column: number) => vectorAt(columns, matrix, columns.size, column);
    // Of a column without cells, only the other views can know anything.
    const ifKnown = (find: (column: number) => number) => (column: number) =>
      counts[column] > 0 ? find(column) : Number.NaN;
    return {
      meanAt: ifKnown((column) =>
        withScratch((workspace) => {
          const address = workspace.putFloats(vectorOf("means", column));
          return scoreRow(workspace, fitted, view, row, address, 1)[0];
        }),
      ),
      // The noise, and the variance of u · v + offsets if all their coordinates are independent.
      deviationAt: ifKnown((column) => {
        const [{ coordinates, offset }, across] = view.placements;
        const rowVariances = row.variances();
        const means = vectorOf("means", column);
        const variances = vectorOf("variances", column);
        let variance = noiseVarianceOf(view, column);
        for (const k of coordinates)
          variance += rowVariances[k] * means[k] ** 2 + (row.mean[k] ** 2 + rowVariances[k]) * variances[k];
        return Math.sqrt(variance + (rowVariances[offset] ?? 0) + (variances[across.offset] ?? 0));
      }),
      allMeans() {
        const { query, constant } = queryOf(fitted, view, 0, row.mean);
        const means = new Float64Array(productsWith(context.fitted, columns.means, query));
        for (let column = 0; column < means.length; column++)
          means[column] = counts[column] > 0 ? means[column] + constant : Number.NaN;
        return means;
      },
    };
  },

  isValid: (state, context) =>
    state.placements.every(({ set }, side) => set === side) && hasValidFactors(loneModel(state, context)),

  afterChange(state, change) {
    const origins = [0, 1].map((side) => change.originsIn(change.view, side));
    const earlier = loneModel(state, change.earlier);
    const { columnPrecisions } = state.noise;
    const changed = {
      ...stateOf(earlier, renumberedSets(earlier, origins)),
      noise: {
        ...state.noise,
        columnPrecisions: columnPrecisions && Float32Array.from(origins[1], (origin) => columnPrecisions[origin] ?? 0),
      },
    };
    for (const { side, places } of change.solved) {
      // A model remembers sums over its vectors, so each step has a new one.
      solveAgain(loneModel({ ...changed }, change), side, places);
    }
    return changed;
  },
};
