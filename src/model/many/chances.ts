// What the scorer `choice` adds to scores, for one column at a time, and the most that it can add in a stretch of them.
import { padded } from "../../arrays.js";
import { CHOICE, type Choice, logChance, patternOf } from "../../scorers/choice/score.js";
import type { Ranker } from "../fitted.js";
import { countsOf, sizeOf } from "../lines.js";
import { patternSums } from "../pattern-features.js";
import type { Weighing } from "../ranker.js";
import { residentOf } from "../resident.js";
import { type Catalogue, lengthOf } from "./catalogue.js";

export interface RowChances {
  at(place: number): number;
  mostIn(stretch: number): number;
}

/** Returns the chances of a row with these cells. They last for the current scope. */
export function chancesOf(
  weighing: Weighing,
  { order, stretches }: Catalogue,
): (neighbours: Iterable<number>) => RowChances {
  const { fitted, view } = weighing.context;
  const { taste } = (view.ranker as Ranker).scorers[CHOICE] as Choice;
  const weights = Float32Array.from(order, (_, place) => weighing.weightFor(CHOICE, { place, lines: () => [] }));
  const kinds = [...new Set(weights)];
  const rows = sizeOf(fitted, view, 0);
  const [, counts] = countsOf(view, fitted);
  const pattern = patternOf(fitted, view);
  const [resident, size] = [residentOf(fitted), padded(pattern?.directions ?? 0)];
  const { workspace } = resident;
  const most = (of: (place: number) => number) =>
    stretches.map(({ from, to }) => order.subarray(from, to).reduce((own, place) => Math.max(own, of(place)), 0));
  const mostCells = most((place) => counts[place]);
  const longest = most((place) => (pattern ? lengthOf(pattern.projection, place * size, size) : 0));
  const projection = pattern && resident.floats(pattern.projection);
  return (neighbours) => {
    const sums = pattern ? patternSums(pattern, neighbours) : new Float32Array();
    const [vector, out, length] = [workspace.putFloats(sums), workspace.allocate(16), lengthOf(sums, 0, size)];
    let affinity: Float32Array | undefined;
    return {
      at(place) {
        if (projection) workspace.kernels.dotRows(projection + 4 * size * place, 4 * size, 1, vector, 4 * size, out);
        affinity ??= workspace.floats(out, 1);
        // It is rounded as the kernel of a single list does.
        return Math.fround(weights[place] * Math.fround(logChance(taste, counts[place], rows, affinity[0])));
      },
      mostIn(n) {
        const most = Math.max(
          logChance(taste, mostCells[n], rows),
          logChance(taste, mostCells[n], rows, length * longest[n]),
        );
        return Math.max(...kinds.map((weight) => weight * most));
      },
    };
  };
}
