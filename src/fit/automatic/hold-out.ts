// An automatic fit checks its own intervals on cells that it hides until its last sweeps. They are
// hidden the way cells are missing: at random within rows, and as whole rows where rows lack a view.
import { sum } from "../../arrays.js";
import type { Dataset, LinkedView } from "../../data/dataset.js";
import { countPerRow, filterCells, levelPlaces } from "../../data/matrix.js";
import { type Random, shuffled } from "../../random.js";

export const SHOWN = 0;
export const HIDDEN_CELL = 1;
export const HIDDEN_ROW = 2;

/** Each checked row takes a solve, so their number is bounded. */
const CHECKED_ROWS = 400;
const MOST_HIDDEN_ROWS = 80;
const HIDDEN_SHARE = 0.1;

/** Fewer cells than this say too little, and are too precious to hide. */
const FEWEST_CELLS = 1000;

/** Scores have no interval, and hiding one level of a category would leave the others to give it away. */
function hidesCell({ kind, categories, columnIds }: LinkedView): (column: number) => boolean {
  const levels = new Set(categories.flatMap((category) => levelPlaces(columnIds, category)));
  return (column) => kind !== "implicit" && !levels.has(column);
}

export function isCheckable({ views }: Dataset): boolean {
  return sum(views.map(({ kind, columns }) => (kind === "implicit" ? 0 : columns.length))) >= FEWEST_CELLS;
}

/** Marks each cell of each view as shown or hidden. */
export function chooseHidden({ sets, views }: Dataset, random: Random): Uint8Array[] {
  const orders = sets.map(({ ids }) => shuffled(ids.length, random));
  return views.map((view, index) => {
    const marks = new Uint8Array(view.columns.length);
    const hides = hidesCell(view);
    const counts = countPerRow(view.starts);
    const present = orders[view.sets[0]].filter((row) => counts[row] > 0);
    for (const row of present.subarray(0, CHECKED_ROWS)) {
      for (let cell = view.starts[row]; cell < view.starts[row + 1]; cell++)
        marks[cell] = hides(view.columns[cell]) && random.uniform() < HIDDEN_SHARE ? HIDDEN_CELL : SHOWN;
    }
    const linked = views.some((other, place) => place !== index && other.sets.includes(view.sets[0]));
    if (!linked || view.kind === "implicit" || view.categories.length > 0 || present.length > 0.95 * counts.length)
      return marks;
    const rows = shuffled(present.length, random).subarray(
      0,
      Math.min(MOST_HIDDEN_ROWS, HIDDEN_SHARE * present.length),
    );
    for (const place of rows) marks.fill(HIDDEN_ROW, view.starts[present[place]], view.starts[present[place] + 1]);
    return marks;
  });
}

export function withoutHidden({ sets, views }: Dataset, marks: Uint8Array[]): Dataset {
  return { sets, views: views.map((view, index) => filterCells(view, (cell) => marks[index][cell] === SHOWN)) };
}
