import { range } from "../arrays.js";
import type { Dataset } from "../data/dataset.js";
import { HIDDEN_CELL, HIDDEN_ROW, SHOWN } from "../fit/automatic/hold-out.js";
import type { Calibration, Fitted, FittedView } from "../fit/fitted.js";
import { countsOf } from "./lookup.js";
import { predictCells } from "./predict.js";
import { trainedSubject } from "./subject.js";

const QUANTILES = 101;

/** A view with fewer checks than this borrows those of all views. */
const ENOUGH_ALONE = 500;
const ENOUGH_TOGETHER = 80;

function quantilesOf(ratios: number[]): Float32Array {
  const sorted = Float32Array.from(ratios).sort();
  return Float32Array.from(
    range(QUANTILES),
    (step) => sorted[Math.min(sorted.length - 1, Math.floor((step / (QUANTILES - 1)) * (sorted.length + 1)))],
  );
}

/** Compares hidden cells with what a model that never saw them expects. Returns each view's calibration. */
export function calibrate(fitted: Fitted, { views }: Dataset, marks: Uint8Array[]): Calibration[] {
  const ratios = views.map((): number[][] => [[], [], []]);
  fitted.sets.forEach(({ ids }, set) => {
    for (let place = 0; place < ids.length; place++) {
      for (const [index, { sets, starts, columns, values }] of views.entries()) {
        if (sets[0] !== set) continue;
        const view: FittedView = fitted.views[index];
        const known = (cell: number) => view.kind !== "table" || countsOf(view, fitted)[1][columns[cell]] > 1;
        const cells: number[] = [];
        for (let cell = starts[place]; cell < starts[place + 1]; cell++)
          if (marks[index][cell] !== SHOWN && known(cell)) cells.push(cell);
        if (cells.length === 0) continue;
        const predicted = predictCells(
          fitted,
          view,
          trainedSubject(fitted, set, place),
          Int32Array.from(cells, (cell) => columns[cell]),
        );
        cells.forEach((cell, n) => {
          const [value, deviation] = predicted[n];
          if (deviation > 0) ratios[index][marks[index][cell]].push(Math.abs(values[cell] - value) / deviation);
        });
      }
    }
  });
  const choose = (own: number[][], mark: number) => {
    const chosen = own[mark].length >= ENOUGH_ALONE ? own[mark] : ratios.flatMap((other) => other[mark]);
    return chosen.length >= ENOUGH_TOGETHER ? quantilesOf(chosen) : undefined;
  };
  return ratios.map((own) => ({ present: choose(own, HIDDEN_CELL), absent: choose(own, HIDDEN_ROW) }));
}
