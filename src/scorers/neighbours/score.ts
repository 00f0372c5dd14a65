// Factors catch a row's broad tastes, and miss what goes with one particular column. So each of a row's cells adds its weight
// times a link to a few other columns: those that it is had with, is bought with, leads to or comes after.
import type { Sparse } from "../../linalg/sparse.js";
import { setOn } from "../../model/lookup.js";
import { areDecays, historyWeights, partsOfCells } from "../history.js";
import { areValidLinks, fittedWidth, followLinks, linkTo, originOf } from "../links.js";
import type { Scorer, Signal } from "../scorer.js";

export interface Neighbours {
  /** By the column that a row has. */
  links: Sparse;
  /** Each gives a signal. */
  decays: number[];
}

export function neighboursNamed(kind: string): Scorer<Neighbours> {
  return {
    ofRow({ links, decays }, context, { line }) {
      const set = setOn(context.fitted, context.view, 1);
      const signalAt = (decay: number): Signal => {
        const sources = line.neighbours.map((place) => originOf(set, place));
        const weights = historyWeights(context, line, decay);
        return {
          ...followLinks(context, links, sources, weights),
          unit: sources.length,
          partsOf: ({ place }) =>
            partsOfCells(context, line, (cell) => weights[cell] * linkTo(context, links, sources[cell], place)),
        };
      };
      return Object.fromEntries(decays.map((decay) => [`${kind} ${decay}`, () => signalAt(decay)]));
    },

    isValid: ({ links, decays }, context) => areDecays(decays) && areValidLinks(links, fittedWidth(context), context),
  };
}
