// A row borrows from the others of its group, and most from those near it in time. One that has other cells in the table
// borrows only what the factors miss in those rows.
import { scoreColumns } from "../../model/score.js";
import { lineIn } from "../../model/subject.js";
import type { Predictor } from "../predictor.js";
import { isValidSmoother, type Smoothed, type Smoother, smootherAfter, smoothRow } from "./smoother.js";

export interface Nearby {
  ofNumbers: Smoother;
  ofResiduals: Smoother;
}

export const nearby: Predictor<Nearby> = {
  predict({ ofNumbers, ofResiduals }, context, row) {
    const { fitted, view } = context;
    const hasCells = Boolean(lineIn(fitted, row, view, 0)?.values.length);
    const smoother = hasCells ? ofResiduals : ofNumbers;
    const smooth = smoothRow(smoother, context, row);
    const expected = hasCells ? scoreColumns(fitted, view, row) : undefined;
    const known: Smoothed[] = [];
    const at = (column: number) => (known[column] ??= smooth(column));
    const isKnownElsewhere = row.lines().some(({ values }) => values.length > 0);
    const isLeft = (column: number) => !at(column).isBorrowed && isKnownElsewhere;
    return {
      meanAt: (column) => (isLeft(column) && !hasCells ? Number.NaN : at(column).mean + (expected?.[column] ?? 0)),
      deviationAt: (column) => (isLeft(column) ? Number.NaN : Math.sqrt(at(column).left * smoother.variances[column])),
    };
  },

  isValid: ({ ofNumbers, ofResiduals }, context) =>
    [ofNumbers, ofResiduals].every((each) => isValidSmoother(each, context)),

  afterChange: ({ ofNumbers, ofResiduals }, change) => ({
    ofNumbers: smootherAfter(ofNumbers, change),
    ofResiduals: smootherAfter(ofResiduals, change),
  }),
};
