// The products of a row's factors with the columns': those of the linked fit, and those of the view's lone fit.
import { factorParts, stackedParts } from "../../model/factor-parts.js";
import { countsOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { dot, productsWith } from "../../model/score.js";
import { queryOf, trainedSubject } from "../../model/subject.js";
import { observationOf } from "../../observe/kinds.js";
import { type Alone, asFactors } from "../../predictors/alone/predict.js";
import { partsOfCells } from "../history.js";
import type { Scorer } from "../scorer.js";

/** A list takes this signal within its kernel, and for ratings adds the stack's other members to it. */
export const factors: Scorer<object> = {
  ofRow: (_, context, { subject }) => ({
    factors() {
      const { fitted, view } = context;
      const { query } = queryOf(fitted, view, 0, subject.mean);
      const split = observationOf(view).isMeasured ? stackedParts : factorParts;
      return {
        values: productsWith(fitted, setOn(fitted, view, 1).means, query),
        ofFolded: ({ mean }) => dot(query, mean),
        areExact: true,
        partsOf(column) {
          const amounts = split(fitted, view, subject, column);
          return subject.lines().flatMap((line, n) => partsOfCells(context, line, (cell) => amounts[n][cell]));
        },
      };
    },
  }),

  isValid: () => true,
};

/** Its vectors are those of the view's member of this name. */
export const alone: Scorer<object> = {
  ofRow: (_, context, { subject }) => ({
    alone() {
      const { fitted, view } = context;
      const members = view.members ?? {};
      const { fitted: lone, row } = asFactors(members.alone as Alone, { fitted, view, members }, subject);
      const [loneView] = lone.views;
      return {
        values: productsWith(fitted, lone.sets[1].means, queryOf(lone, loneView, 0, row.mean).query),
        areExact: true,
        partsOf({ place }) {
          if (!(countsOf(view, fitted)[1][place] > 0)) return [];
          const amounts = factorParts(lone, loneView, row, trainedSubject(lone, 1, place));
          return row
            .lines()
            .flatMap((line, n) => partsOfCells({ fitted: lone, view: loneView }, line, (cell) => amounts[n][cell]));
        },
      };
    },
  }),

  isValid: (_, { view }) => view.stacks?.some(({ weights }) => "alone" in weights) === true,
};
