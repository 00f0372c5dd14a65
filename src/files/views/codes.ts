// A value that is frequent and far from all the rest, such as −200 or 999, may stand for a missing one. Only the user can tell.
// Zero is never questioned in a table, since so many things are truly none.
import { range, sum } from "../../arrays.js";
import { count, listed } from "../../words.js";
import type { Header } from "../base/columns.js";
import { optionName, shownName } from "../base/columns.js";
import { ambiguous, propose } from "../base/errors.js";
import { Markers } from "../text/missing.js";

/** Such as 9, 77, 998, −1, −99 and −200. */
const CODE = /^-?(9+(\.9+)?|9+[678]|7+|8+)$|^-(\d|\d+00)$/;

/** Fewer values show no gap, and a column has only a few codes, such as 7 for "refused" and 9 for "don't know". */
const FEWEST_VALUES = 30;
const MOST_CODES = 3;

/** A scale of answers has up to this many steps. More distinct values are measurements. */
const MOST_STEPS = 11;

/** A gap is no chance if this many values would lie in it at the frequency of its edge. */
const TELLING_GAP = 12;

/** A value, and how often it occurs. */
type Tally = [value: number, count: number];

const isCode = ([value]: Tally) => CODE.test(String(value));
const total = (tallies: Tally[]) => sum(tallies.map(([, count]) => count));

/** Both are in order from the outside in. */
function areApart(outer: Tally[], rest: Tally[], areRatings?: boolean): boolean {
  const [nearest] = outer[outer.length - 1];
  const [edge, atEdge] = rest[0];
  const [farEdge] = rest[rest.length - 1];
  const gap = Math.abs(nearest - edge);
  const span = Math.abs(edge - farEdge);
  const count = total(outer);
  const share = count / (count + total(rest));
  if (outer.every(([, ties]) => ties < 3) || share < 0.005) return false;
  if (nearest === 0) {
    // A rating of 0 stands for "unrated" where the lowest true ones are rare.
    const low = total(rest.filter(([value]) => value <= 0.25 * farEdge));
    const areStars = Boolean(areRatings) && edge > 0 && farEdge >= 5 && farEdge <= 10 && rest.length <= 2 * MOST_STEPS;
    return areStars && outer.length === 1 && share >= 0.1 && low < 0.05 * count;
  }
  const least = Math.min(edge, farEdge);
  if (!outer.every(isCode))
    return outer.length === 1 && Number.isInteger(nearest) && rest.length > MOST_STEPS && count >= 5 && gap > span;
  const isScale = rest.length <= MOST_STEPS && rest.length === span + 1 && span > 0 && (least === 0 || least === 1);
  // The far side of a scale such as −2, −1, 1, 2 is no code, nor is the thin tail of some counts.
  if (isScale)
    return (
      gap >= 2 &&
      outer[0][0] !== -farEdge &&
      ((gap - 1) * atEdge >= TELLING_GAP || count >= Math.max(TELLING_GAP, 2 * atEdge))
    );
  if (nearest < 0 && least >= 0 && rest.length > MOST_STEPS) return gap >= 5 || count > 2 * atEdge;
  return Math.abs(nearest) >= 77 && gap > (rest.length > MOST_STEPS ? 0.25 : 1) * span;
}

function codesAmong(values: readonly unknown[], areRatings?: boolean): number[] {
  const numbers = values.filter((value): value is number => Number.isFinite(value));
  const extremes = [Math.min, Math.max].map((pick) => numbers.reduce((a, b) => pick(a, b), numbers[0]));
  // Most columns need no sorting.
  if (numbers.length < FEWEST_VALUES || !extremes.some((value) => Number.isInteger(value) || isCode([value, 1])))
    return [];
  const counts = new Map<number, number>();
  for (const number of numbers) counts.set(number, (counts.get(number) ?? 0) + 1);
  const tallies = [...counts].sort(([a], [b]) => a - b);
  const codes: number[] = [];
  for (const _side of ["low", "high"]) {
    const sizes = range(Math.min(MOST_CODES, tallies.length - 1), 1).reverse();
    const size = sizes.find((n) => areApart(tallies.slice(0, n), tallies.slice(n), areRatings)) ?? 0;
    codes.push(...tallies.splice(0, size).map(([value]) => value));
    tallies.reverse();
  }
  return codes.sort((a, b) => a - b);
}

const MOST_NAMED = 8;

/** Stops and asks if any of the columns has such values. */
export function checkCodes(
  header: Header,
  columns: { column: number; values: readonly unknown[]; areRatings?: boolean }[],
): void {
  const { file } = header;
  const real = new Markers(header, "notMissing");
  const found = columns.flatMap(({ column, values, areRatings }) => {
    const codes = codesAmong(values, areRatings).filter((code) => !real.numbersOf(column, ".").includes(code));
    return codes.length > 0 ? [{ column, codes: codes.map(String) }] : [];
  });
  if (found.length === 0) return;
  const all = [...new Set(found.flatMap(({ codes }) => codes))];
  const isElsewhere = ({ column, values }: (typeof columns)[number]) =>
    all.some(
      (code) =>
        values.includes(Number(code)) && !found.some((each) => each.column === column && each.codes.includes(code)),
    );
  const isGeneral = found.length > MOST_NAMED && !columns.some(isElsewhere);
  const markers = isGeneral
    ? all
    : Object.fromEntries(found.map(({ column, codes }) => [optionName(header, column), codes]));
  const cases = found
    .slice(0, MOST_NAMED)
    .map(({ column, codes }) => `${listed(codes)} in ${shownName(header, column)}`);
  const more = found.length > MOST_NAMED ? `, and others in ${count(found.length - MOST_NAMED, "more column")}` : "";
  const problem = `some values are frequent and far from all the rest, as codes for a missing value are: ${cases.join("; ")}${more}.`;
  throw ambiguous(file, undefined, problem).offering(
    propose(file, "they mean missing", { missing: markers }),
    propose(file, "they are real", { notMissing: markers }),
  );
}
