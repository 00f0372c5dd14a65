import { range } from "../../arrays.js";
import { countOccupied, countsIn } from "../../data/cells.js";
import { withEntities } from "../../data/dataset.js";
import { graphOf } from "../../data/graph.js";
import { placesAmong } from "../../data/ids.js";
import { pathFor } from "../../fit/automatic/plan.js";
import { learnFactors } from "../../fit/automatic/run.js";
import type { Prepared } from "../../fit/prepare.js";
import { isLinked, setOn } from "../../model/lookup.js";
import { renumberedSets } from "../../model/renumber.js";
import { observationOf } from "../../observe/kinds.js";
import type { Trainer, Training } from "../trainer.js";
import { type Alone, loneModel, stateOf } from "./predict.js";

/** Each takes a fit, so only this many views get one. They come largest first. */
const MOST_VIEWS = 16;

/** The view by itself, without the ids that only others have. Cells in blocks cannot be renumbered, so they keep all. */
function loneData({ setup: { data }, fitted, view }: Training): Prepared {
  const index = fitted.views.indexOf(view);
  const { dataset, scalings } = data;
  const cells = dataset.views[index];
  const kept = countsIn(cells, cells.columnIds.length).map((counts, side) => {
    const keepsAll = cells.census || (side === 1 && observationOf(view).hasVariables);
    return keepsAll || countOccupied(counts) === counts.length
      ? undefined
      : range(counts.length).filter((place) => counts[place] > 0);
  });
  const sets = cells.sets.map((set) => dataset.sets[set]);
  return {
    ...data,
    dataset: withEntities({ sets, views: [{ ...cells, weight: 1, sets: [0, 1] }] }, kept),
    graph: graphOf([[0, 1]]),
    scalings: [scalings[index]],
  };
}

export const aloneTrainer: Trainer<Alone> = {
  candidates({ fitted, view, setup }) {
    if (!isLinked(fitted, view) || setup.data.sharesAll || fitted.views.indexOf(view) >= MOST_VIEWS) return [];
    // For a row that lacks a table, it would only give the means.
    const situations = observationOf(view).hasVariables ? (["present"] as const) : (["present", "absent"] as const);
    return [{ config: {}, isLinked: false, family: "factors", situations: [...situations] }];
  },

  async train(training, _, earlier) {
    const { fitted, view, setup, hidden } = training;
    const data = loneData(training);
    // A warm start adds no factors, and small data lose some with the hidden cells.
    const isWarm = earlier?.members.alone && (setup.earlier || pathFor(data.dataset) !== "small");
    const start = isWarm ? loneModel(earlier.members.alone as Alone, earlier) : undefined;
    const lone = await learnFactors({ ...setup, data, earlier: start }, hidden);
    const origins = lone.sets.map(({ ids }, side) => placesAmong(setOn(fitted, view, side).ids, ids));
    return stateOf(lone, renumberedSets(lone, origins));
  },
};
