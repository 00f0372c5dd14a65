import { padded } from "../arrays.js";
import type { Fitted, FittedSet } from "./fitted.js";

/** A padded row of `size` floats for each origin. That of −1 is zeros. */
function pickedRows(matrix: Float32Array, size: number, origins: Int32Array): Float32Array {
  const width = padded(size);
  const picked = new Float32Array(origins.length * width);
  for (let place = 0, end = 1; place < origins.length; place = end++) {
    if (origins[place] < 0) continue;
    while (origins[end] === origins[end - 1] + 1) end++;
    picked.set(matrix.subarray(origins[place] * width, (origins[end - 1] + 1) * width), place * width);
  }
  return picked;
}

/** Copies of the sets for other lists of entities, whose `origins` are their places here. The ids are left to the caller. */
export function renumberedSets({ sets, views }: Pick<Fitted, "sets" | "views">, origins: Int32Array[]): FittedSet[] {
  return sets.map((set, index) => ({
    ...set,
    means: pickedRows(set.means, set.size, origins[index]),
    variances: set.variances && pickedRows(set.variances, set.size, origins[index]),
    prior: set.prior && {
      ...set.prior,
      patterns: set.prior.patterns.map((pattern) => {
        const across = views[pattern.view].placements[1 - pattern.side].set;
        return { ...pattern, projection: pickedRows(pattern.projection, pattern.directions, origins[across]) };
      }),
    },
  }));
}
