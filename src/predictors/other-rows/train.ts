import { evenlySpaced } from "../../arrays.js";
import { countOccupied } from "../../data/cells.js";
import { countsOf, occupiedRows } from "../../model/lines.js";
import { isPlainTable, setOn } from "../../model/lookup.js";
import { NORMAL } from "../gaussian/normal.js";
import type { Trainer } from "../trainer.js";
import type { OtherRows } from "./predict.js";

const RIDGES = [0.3, 1, 3];

/** A model takes about landmarks × their cells multiply-adds to set the regression up. */
const MOST_LANDMARKS = 400;
const MOST_CELLS = 5e5;

export const otherRowsTrainer: Trainer<OtherRows, Pick<OtherRows, "ridge">> = {
  candidates({ fitted, view }) {
    if (!isPlainTable(view)) return [];
    const [rows, columns] = countsOf(view, fitted).map(countOccupied);
    // A Gaussian is the same regression, by way of the columns. The factors know all the rows, and a small sample adds nothing to them.
    const isWorthTrying = columns > NORMAL.mostColumns && rows <= 2 * Math.min(MOST_LANDMARKS, MOST_CELLS / columns);
    return isWorthTrying
      ? RIDGES.map((ridge) => ({ config: { ridge }, isLinked: false, situations: ["present"] }))
      : [];
  },

  async train({ fitted, view }, { ridge }) {
    const most = Math.min(MOST_LANDMARKS, Math.ceil(MOST_CELLS / setOn(fitted, view, 1).ids.length));
    const landmarks = Int32Array.from(evenlySpaced(occupiedRows(fitted, view), most));
    return landmarks.length > 0 ? { ridge, landmarks } : undefined;
  },
};
