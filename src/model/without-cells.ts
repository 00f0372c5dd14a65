// A model can do without the cells of its ratings and clicks. It keeps a census of them, and a query brings what it needs.
import { PcmfError, show } from "../errors.js";
import type { FittedView } from "./fitted.js";

/** During a fit, a view that has a census may still hold a sample of its rows. */
export function lacksCells(view: FittedView): boolean {
  // Asking an updated view for its columns would put them all together.
  return view.census !== undefined && !view.cellsAt && view.columns.length === 0;
}

export function checkHasCells(view: FittedView): void {
  if (lacksCells(view))
    throw new PcmfError(
      "bad-option",
      `The model lacks the cells of view ${show(view.name)}, which this needs. To recommend, pass seen. Otherwise fit again, and keep them.`,
    );
}
