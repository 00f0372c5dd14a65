import { concatenated } from "../arrays.js";
import { startsOf } from "../data/cells.js";
import { findId } from "../data/ids.js";
import { withScratch } from "../engine/scratch.js";
import type { Fitted } from "../model/fitted.js";
import { isNewcomer, typicalVector } from "../model/fold-in.js";
import { countsOf, type Line, valuesToFit } from "../model/lines.js";
import { backgrounds, lineTerm, priorMean, solveTerms } from "../model/solve-one.js";
import { solvedSubject, trainedSubject } from "../model/subject.js";
import { observationOf } from "../observe/kinds.js";
import { areMany, type Changes } from "./changes.js";
import { holdsVariables } from "./new-rows.js";

/** The ids that an update gave cells in one view, by side. */
export interface Touched {
  index: number;
  sides: string[][];
}

/** The entities on one side of a view that were solved together. */
interface Step {
  index: number;
  side: number;
  places: number[];
}

/**
 * A few cells hardly move a column that has many, and solving it takes them all. So it is solved whenever its cells have grown by
 * another step of this share, which bounds the work per cell added. Up to 10 cells, that is each time.
 */
const GROWTH_STEP = 0.1;

/** The kernel solves this many systems for the price of one. */
const LANES = 4;

/** Some entities' lines in one view, end to end. */
function joined(lines: Line[]): Line {
  return {
    ...lines[0],
    effects: undefined,
    neighbours: concatenated(
      lines.map(({ neighbours }) => neighbours),
      Int32Array,
    ),
    values: concatenated(lines.map(valuesToFit), Float64Array),
    weights:
      lines[0].weights &&
      concatenated(
        lines.map(({ weights = [] }) => weights),
        Float32Array,
      ),
  };
}

/** `solveOne` for several entities of a set, whose vectors it adds to the `changes`. */
function solveTogether(fitted: Fitted, { base, vectors }: Changes, set: number, group: string[]): void {
  const { ids, size } = fitted.sets[set];
  const lines = group.map((id) => trainedSubject(fitted, set, findId(ids, id)).lines());
  const priors = lines.map((own) =>
    isNewcomer(
      fitted,
      set,
      own.filter(({ values }) => values.length > 0),
    )
      ? typicalVector(base.sets[set], base)
      : priorMean(fitted, set, own),
  );
  withScratch((workspace) => {
    const terms = lines[0].map((_, side) => {
      const own = lines.map((all) => all[side]);
      const starts = startsOf(Int32Array.from(own, ({ values }) => values.length));
      return Object.assign(lineTerm(workspace, fitted, joined(own)), { starts: workspace.putIntegers(starts) });
    });
    for (const [n, solution] of solveTerms(workspace, fitted.sets[set], terms, priors).entries())
      vectors[set].set(group[n], {
        means: solution.mean,
        ...(base.sets[set].variances && { variances: solvedSubject(size, [], solution).variances() }),
      });
  });
}

/** Solves the new rows, then the columns, then all the rows. `current` gives the model as the `changes` have it by then. */
export function solveTouched(earlier: Fitted, changes: Changes, current: () => Fitted, touched: Touched[]): Step[] {
  const steps: Step[] = [];
  const { base, ids } = changes;
  const stepOf = (count = 0) => Math.floor(Math.log1p(count) / GROWTH_STEP);
  for (const [round, side] of [0, 1, 0].entries()) {
    const fitted = current();
    for (const [index, view] of areMany(changes) ? [] : base.views.entries())
      for (const background of observationOf(view).absentIsZero ? backgrounds : [])
        background.results.set(fitted.views[index], background(view, base));
    for (const { index, sides } of touched) {
      const { set } = base.views[index].placements[side];
      const [before, after] = [earlier, fitted].map((own) => countsOf(own.views[index], own)[side]);
      const due = sides[side].filter((id) => {
        const [old, place] = [earlier.sets[set].ids, ids[set]].map((own) => findId(own, id));
        if (side === 0) return round > 0 || old < 0;
        return after[place] <= 1 / GROWTH_STEP || stepOf(before[old]) < stepOf(after[place]);
      });
      if (holdsVariables(base, base.sets[set].name)) continue;
      steps.push({ index, side, places: due.map((id) => findId(ids[set], id)) });
      while (due.length > 0) solveTogether(fitted, changes, set, due.splice(-LANES));
    }
  }
  return steps;
}
