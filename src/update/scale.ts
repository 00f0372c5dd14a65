// A value far outside a model's scale is from another column or another scale, such as a price, or marks out of 100.
import { cellPlace } from "../data/values.js";
import type { ViewData } from "../data/view.js";
import { badInput } from "../errors.js";
import type { FittedView } from "../model/fitted.js";
import { observationOf } from "../observe/kinds.js";

const ranges = new WeakMap<FittedView, [least: number, most: number]>();

function rangeOf(view: FittedView): [least: number, most: number] {
  const values = view.values as Float64Array;
  const range = ranges.get(view) ?? [
    values.reduce((least, value) => Math.min(least, value), Infinity),
    values.reduce((most, value) => Math.max(most, value), -Infinity),
  ];
  ranges.set(view, range);
  return range;
}

/** Refuses a rating that lies further outside the range of the model's than that range is wide. */
export function checkScale(view: FittedView, { name, starts, columns, values, rowIds, columnIds }: ViewData): void {
  const { isMeasured, hasVariables } = observationOf(view);
  if (!isMeasured || hasVariables) return;
  const [least, most] = rangeOf(view);
  // Values that are all alike, or none, show no scale.
  if (!(most > least)) return;
  const cell = values.findIndex((value) => value < 2 * least - most || value > 2 * most - least);
  if (cell < 0) return;
  const place = cellPlace(name, rowIds[starts.findIndex((start) => start > cell) - 1], columnIds[columns[cell]]);
  throw badInput(
    `${place}: ${values[cell]} is far outside the model's values, which run from ${least} to ${most}. Correct it, or name the column that holds the values. If the scale has changed, fit again.`,
  );
}
