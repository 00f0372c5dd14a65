// Hides cells of tables whose rows have groups or times. Gaps in a series come in runs, and a run is harder to fill than a single cell.
import { range } from "../../arrays.js";
import type { JoinedView } from "../../data/dataset.js";
import type { Series } from "../../model/design.js";
import { type Random, shuffled } from "../../random.js";

/** Rows are taken in stretches of one group, which have up to this many. No run is longer. */
const STRETCH = 64;

/** One in this many groups stands for new ones. */
const NEW_GROUPS = 4;

export interface SeriesSample {
  /** In the order of time. */
  stretches: Int32Array[];
  /** Groups in which a column is hidden in all the rows or in none, so that the others cannot give it away. */
  newGroups: Int32Array[];
}

/** About `count` rows in stretches, and half as many in new groups. */
export function sampleSeries(
  { members, hasGroups }: Series,
  count: number,
  takesNew: boolean,
  random: Random,
): SeriesSample {
  const groups = Array.from(shuffled(members.length, random), (group) => members[group]);
  const within = (most: number, all: Int32Array[]) => {
    let kept = 0;
    for (let taken = 0; kept < all.length && taken < most; kept++) taken += all[kept].length;
    return all.slice(0, kept);
  };
  const newGroups = within(count / 2, groups.slice(0, hasGroups && takesNew ? groups.length / NEW_GROUPS : 0));
  const all = groups
    .slice(newGroups.length)
    .flatMap((rows) =>
      range(Math.ceil(rows.length / STRETCH)).map((n) => rows.subarray(n * STRETCH, (n + 1) * STRETCH)),
    );
  return {
    stretches: within(
      count,
      Array.from(shuffled(all.length, random), (place) => all[place]),
    ),
    newGroups,
  };
}

/** Cuts the stretches into runs that are as long as those of the real gaps, and gives each with a random number from 0 to 1. */
export function* runsLike(
  stretches: Int32Array[],
  isGap: (row: number) => boolean,
  { hasTimes }: Series,
  random: Random,
): Generator<{ rows: Int32Array; turn: number }> {
  const lengths: number[] = [];
  for (const rows of hasTimes ? stretches : [])
    for (const [n, row] of rows.entries())
      if (isGap(row)) lengths.push(n > 0 && isGap(rows[n - 1]) ? (lengths.pop() as number) + 1 : 1);
  for (const rows of stretches)
    for (let from = 0, length = 1; from < rows.length; from += length) {
      length = lengths[Math.floor(random.uniform() * lengths.length)] ?? 1;
      yield { rows: rows.subarray(from, from + length), turn: random.uniform() };
    }
}

export function hasCells({ starts }: JoinedView, row: number): boolean {
  return starts[row + 1] > starts[row];
}
