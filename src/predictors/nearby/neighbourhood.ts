// Finds what the rows around a gap have in its column.
import { clamp, lowerBound } from "../../arrays.js";
import { type Position, type Series, seriesOf } from "../../model/design.js";
import type { Fitted, FittedView } from "../../model/fitted.js";
import { denseNumbers, lineOf } from "../../model/lines.js";
import { setOn } from "../../model/lookup.js";
import { scoreColumns } from "../../model/score.js";
import { trainedSubject } from "../../model/subject.js";
import { NEAREST, type Surroundings } from "./kriging.js";

/** The course in time that all groups have in common: straight between the `knots`, and level beyond them. */
export interface Trend {
  knots: number[];
  /** A row for each knot. */
  heights: Float32Array;
}

/** The knot at or before a time, and how far the time is toward the next. */
export function placeAmong(knots: number[], time: number): [knot: number, share: number] {
  const knot = clamp(lowerBound(knots, time) - 1, 0, knots.length - 2);
  return [knot, clamp((time - knots[knot]) / (knots[knot + 1] - knots[knot]), 0, 1)];
}

export function trendAt(trend: Trend | undefined, time: number, column: number): number {
  if (!trend || Number.isNaN(time)) return 0;
  const { knots, heights } = trend;
  const [knot, share] = placeAmong(knots, time);
  const width = heights.length / knots.length;
  return (1 - share) * heights[knot * width + column] + share * heights[(knot + 1) * width + column];
}

/** A gap looks no further than this many rows for its nearest. */
const FURTHEST = 256;

interface Group {
  /** Of the rows that have one, in order. */
  times: Float64Array;
  /** By column. */
  totals: Float64Array;
  counts: Int32Array;
}

/** A table's fitted numbers, or what the factors miss them by, less a trend. */
export class Neighbourhood {
  readonly series: Series;
  readonly width: number;
  readonly #rows: Float32Array[] = [];
  readonly #groups: Group[] = [];

  constructor(
    readonly fitted: Fitted,
    readonly view: FittedView,
    readonly isOfResiduals: boolean,
    readonly trend?: Trend,
  ) {
    this.series = seriesOf(setOn(fitted, view, 0)) as Series;
    this.width = setOn(fitted, view, 1).ids.length;
  }

  /** With NaN in the gaps. */
  numbersAt(row: number): Float32Array {
    if (this.#rows[row]) return this.#rows[row];
    const { fitted, view, width } = this;
    const line = lineOf(fitted, view, 0, row);
    const dense = denseNumbers(line, width);
    const expected = this.isOfResiduals
      ? scoreColumns(fitted, view, trainedSubject(fitted, view.placements[0].set, row))
      : undefined;
    const numbers = new Float32Array(width).fill(Number.NaN);
    for (const column of line.neighbours)
      numbers[column] = dense[column] - (expected?.[column] ?? 0) - trendAt(this.trend, this.series.times[row], column);
    this.#rows[row] = numbers;
    return numbers;
  }

  #groupAt(group: number): Group {
    if (this.#groups[group]) return this.#groups[group];
    const rows = this.series.members[group];
    const [totals, counts] = [new Float64Array(this.width), new Int32Array(this.width)];
    for (const row of this.series.hasGroups ? rows : []) {
      const numbers = this.numbersAt(row);
      for (let column = 0; column < numbers.length; column++) {
        totals[column] += numbers[column] || 0;
        counts[column] += Number(!Number.isNaN(numbers[column]));
      }
    }
    const times = Float64Array.from(rows, (row) => this.series.times[row]).filter(Number.isFinite);
    this.#groups[group] = { times, totals, counts };
    return this.#groups[group];
  }

  /** The row itself is left out. Undefined if no other has the column. */
  around({ place, group, time }: Position, column: number): Surroundings | undefined {
    if (group < 0) return undefined;
    const rows = this.series.members[group];
    const { times, totals, counts } = this.#groupAt(group);
    const own = place < 0 ? Number.NaN : this.numbersAt(place)[column];
    let [total, restCount] = [totals[column] - (own || 0), counts[column] - Number(!Number.isNaN(own))];
    const [distances, numbers]: number[][] = [[], []];
    const next = lowerBound(times, time);
    for (const step of Number.isNaN(time) ? [] : [-1, 1]) {
      const wanted = numbers.length + NEAREST;
      for (
        let at = next - Number(step < 0);
        at in times && numbers.length < wanted && Math.abs(at - next) < FURTHEST;
        at += step
      ) {
        const number = this.numbersAt(rows[at])[column];
        if (rows[at] === place || Number.isNaN(number)) continue;
        distances.push(times[at] - time);
        numbers.push(number);
        total -= number;
        restCount--;
      }
    }
    if (numbers.length === 0 && restCount <= 0) return undefined;
    return {
      distances,
      numbers,
      restMean: total / restCount,
      restCount,
      span: times[times.length - 1] - times[0] || 0,
    };
  }
}
