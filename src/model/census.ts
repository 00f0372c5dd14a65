import { summarise } from "../data/summary.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted } from "./fitted.js";
import { countsOf } from "./lines.js";
import { isWhole } from "./present.js";
import { isSelfView } from "./self-view.js";

/** The model with a census in place of the cells of each view but its tables, or `onlySamples`: of those that have one already. */
export function withoutCells(fitted: Fitted, onlySamples = false): Fitted {
  const views = fitted.views.map((view) =>
    observationOf(view).hasVariables || (onlySamples && !view.census)
      ? view
      : {
          ...view,
          census: view.census ?? {
            counts: countsOf(view, fitted),
            mean: summarise(view).mean,
            isWhole: isWhole(fitted, view, 0),
            isMutual: isSelfView(view, fitted),
          },
          starts: new Int32Array(view.starts.length),
          columns: new Int32Array(),
          values: new Float32Array(),
          weights: undefined,
          times: view.times && new Float32Array(),
        },
  );
  return { ...fitted, views };
}
