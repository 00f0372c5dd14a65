import { range } from "../arrays.js";
import { fraction, knownOptions, oneOf, wholeNumber } from "../checks.js";
import { filterCells } from "../data/cells.js";
import { filterEvents } from "../data/events.js";
import type { ViewData, Views } from "../data/view.js";
import { PcmfError, show, showAll } from "../errors.js";
import { originalsOf } from "../fit/validation/copies.js";
import { bundlesOf } from "../fit/validation/together.js";
import { readViews } from "../input/read-views.js";
import { viewOf } from "../input/view.js";
import { observationOf } from "../observe/kinds.js";
import { createRandom, type Random, type Seed, shuffled } from "../random.js";

export interface FoldOptions {
  /** Hold out single cells, whole rows or whole columns of a view, or the latest events. Default `"cell"`. */
  by?: "cell" | "row" | "column" | "time";
  /** The views to hold cells out of. Default: all, but by column no table. The others go whole into training. */
  views?: readonly string[];
  seed?: Seed;
}

export interface SplitOptions extends FoldOptions {
  /** The share to hold out. Default 0.2. */
  fraction?: number;
}

export interface Split {
  train: Views;
  test: Views;
}

/**
 * The group that each cell is held out with, and the number of groups. As in a fit's own validation, a table's variables
 * that go missing together stay together, and so do the copies of a row.
 */
function groupCells(data: ViewData, by: FoldOptions["by"]): [Int32Array, number] {
  const { starts, columns } = data;
  const isTable = observationOf(data).hasVariables;
  if (by === "column" && isTable)
    throw new PcmfError(
      "bad-option",
      `View ${show(data.name)} is a table, whose columns cannot be held out. Split it by cell or row.`,
    );
  if (by === "column") return [columns, data.columnIds.length];
  const bundles = isTable ? bundlesOf([data])[0] : undefined;
  const originals = isTable ? originalsOf([data]) : undefined;
  const numbers = new Int32Array(columns.length);
  let count = 0;
  for (let row = 0; row + 1 < starts.length; row++) {
    const original = originals?.[row] ?? row;
    const open: number[] = [];
    if (original < row) numbers.copyWithin(starts[row], starts[original], starts[original + 1]);
    for (let cell = starts[row]; original === row && cell < starts[row + 1]; cell++) {
      const bundle = by === "row" ? 0 : bundles?.[columns[cell]];
      if (bundle !== undefined) open[bundle] ??= count++;
      numbers[cell] = bundle === undefined ? count++ : open[bundle];
    }
  }
  return [numbers, count];
}

/** Gives the part of a view whose places in [0, 1) are wanted. */
type Cutter = (isWanted: (place: number) => boolean) => ViewData;

function randomCutter(data: ViewData, by: FoldOptions["by"], random: Random): Cutter {
  const [groups, count] = groupCells(data, by);
  const order = shuffled(count, random);
  return (isWanted) => filterCells(data, (cell) => isWanted((order[groups[cell]] + 0.5) / count));
}

/** An event's place is its position in time. Those of one moment share a place. */
function timeCutter(data: ViewData): Cutter {
  const { times, events } = data;
  if (!times)
    throw new PcmfError(
      "bad-option",
      `View ${show(data.name)} has no times to split by. Give it some, or name the views to split.`,
    );
  const sorted = (events?.times ?? times).slice().sort();
  const places = new Map<number, number>();
  for (const [position, time] of sorted.entries())
    if (!places.has(time)) places.set(time, (position + 0.5) / sorted.length);
  return (isWanted) =>
    events
      ? filterEvents(data, (_, time) => isWanted(places.get(time) as number))
      : filterCells(data, (cell) => isWanted(places.get(times[cell]) as number));
}

/** Names the stream of random numbers that splits a view. */
type StreamOf = (data: ViewData, all: ViewData[]) => string;

function byName({ name }: ViewData): string {
  return name;
}

function splitter(views: Views, options: FoldOptions, streamOf: StreamOf): (from: number, to: number) => Split {
  const by = oneOf("by", options.by ?? "cell", ["cell", "row", "column", "time"] as const);
  const all = readViews(views);
  const names = all.map(({ name }) => name);
  const stray = options.views?.find((name) => !names.includes(name));
  if (stray !== undefined)
    throw new PcmfError("unknown-view", `There is no view ${show(stray)} to split. The views are ${showAll(names)}.`);
  const cutters = all.map((data) => {
    if (!(options.views?.includes(data.name) ?? (by !== "column" || !observationOf(data).hasVariables)))
      return undefined;
    return by === "time"
      ? timeCutter(data)
      : randomCutter(data, by, createRandom(options.seed ?? 0, `split ${streamOf(data, all)}`));
  });
  if (!cutters.some(Boolean))
    throw new PcmfError("bad-option", "No view is left to split. By column, that takes ratings or clicks.");
  return (from, to) => {
    const part = (held: boolean) =>
      all.flatMap((data, view) => {
        const cut = cutters[view];
        if (!cut) return held ? [] : [[data.name, viewOf(data)]];
        return [[data.name, viewOf(cut((place) => (place >= from && place < to) === held))]];
      });
    return { train: Object.fromEntries(part(false)), test: Object.fromEntries(part(true)) };
  };
}

export function checkOneWayToSplit(options: { fraction?: number; folds?: number }): void {
  if (options.fraction === undefined || options.folds === undefined) return;
  throw new PcmfError("bad-option", "fraction is for one split, and folds for several. Give one of them.");
}

export function splitOnce(views: Views, options: SplitOptions, streamOf: StreamOf): Split {
  return splitter(views, options, streamOf)(1 - fraction("fraction", options.fraction ?? 0.2), 1);
}

export function splitInFolds(views: Views, count: number, options: FoldOptions, streamOf: StreamOf): Split[] {
  oneOf("by", options.by ?? "cell", ["cell", "row", "column"]);
  wholeNumber("The number of folds", count, 2, 1000);
  const between = splitter(views, options, streamOf);
  return range(count).map((fold) => between(fold / count, (fold + 1) / count));
}

/** Splits views into cells to fit and cells to test on. Repeated cells are merged first, except by time. Both parts keep every id. */
export function split(views: Views, options: SplitOptions = {}): Split {
  knownOptions("split()", options, ["by", "views", "seed", "fraction"]);
  return splitOnce(views, options, byName);
}

/** `count` splits whose test parts cover every cell once. */
export function folds(views: Views, count: number, options: FoldOptions = {}): Split[] {
  knownOptions("folds()", options, ["by", "views", "seed"]);
  return splitInFolds(views, count, options, byName);
}
