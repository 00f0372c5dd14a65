import { padded, sum } from "../arrays.js";
import { badOption, isRecord } from "../checks.js";
import { levelsOf } from "../data/columns.js";
import { findId, type Id, isId } from "../data/ids.js";
import { levelColumn } from "../data/matrix.js";
import { centredUnits, summarise } from "../data/units.js";
import { badCell, type CellValue, isUsable, toNumber } from "../data/values.js";
import { PcmfError, show } from "../errors.js";
import type { Fitted, FittedSet, FittedView } from "../fit/fitted.js";
import { pooledPrecision } from "../fit/pooling.js";
import { factorsOf } from "./factors.js";
import { countsOf, findCategory, findSet, findView, type Line, remembered } from "./lookup.js";
import { type Evidence, solveOne } from "./solve-one.js";
import { type Entity, foldedIn, solvedSubject } from "./subject.js";

/** A new entity's cells in one view: values by id, `[id, value]` pairs, or bare ids that each count as 1. */
export type NewCells = Readonly<Record<string, CellValue | readonly Id[]>> | Iterable<Id | readonly [Id, CellValue]>;

const NOISE_ROUNDS = 8;

type Ignored = Entity["ignored"][number][];

function pairsOf(given: NewCells, view: FittedView): [Id, unknown][] {
  if (isRecord(given) && !(Symbol.iterator in given)) return Object.entries(given);
  if (typeof given !== "object" || given === null)
    throw badOption(`The cells of view ${show(view.name)}`, "an object, a Map or an array", given);
  return Array.from(given as Iterable<unknown>, (entry) => {
    if (Array.isArray(entry) && isId(entry[0]) && entry.length === 2) return [entry[0], entry[1]];
    if (isId(entry) && view.kind === "implicit") return [entry, 1];
    throw new PcmfError(
      "bad-input",
      `View ${show(view.name)}: expected [id, value]; got ${show(entry)}. Only implicit views take bare ids.`,
    );
  });
}

/** Replaces a category's value by the 0/1 cells of its levels. */
function expandCategory(view: FittedView, [column, value]: [Id, unknown], ignored: Ignored): [Id, unknown][] {
  const category = findCategory(view, column);
  if (!category) return [[column, value]];
  const known = category.levels.map(String);
  const named = levelsOf(value, category.list).map(String);
  for (const level of named)
    if (!known.includes(level)) ignored.push({ view: view.name, id: levelColumn(column, level) });
  return named.some((level) => known.includes(level))
    ? known.map((level) => [levelColumn(column, level), Number(named.includes(level))])
    : [];
}

function lineFrom(fitted: Fitted, view: FittedView, side: number, given: NewCells, ignored: Ignored): Line {
  const { ids } = fitted.sets[view.ends[1 - side].set];
  const pairs = pairsOf(given, view).flatMap((pair) => (side === 0 ? expandCategory(view, pair, ignored) : [pair]));
  const cells = new Map<number, number>();
  for (const [id, value] of pairs) {
    const [place, number, implicit] = [findId(ids, id), toNumber(value), view.kind === "implicit"];
    if (place < 0) {
      ignored.push({ view: view.name, id });
      continue;
    }
    const where = `View ${show(view.name)}, ${side === 0 ? "column" : "row"} ${show(id)}`;
    if (!isUsable(number)) throw badCell(where, value);
    if (implicit && number < 0)
      throw new PcmfError("bad-input", `${where}: a count cannot be ${number}. Leave the cell out.`);
    if (Number.isNaN(number) || (implicit && number === 0)) continue;
    if (cells.has(place) && !implicit)
      throw new PcmfError("duplicate-cell", `${where} is given more than once. Remove the repeat.`);
    cells.set(place, (cells.get(place) ?? 0) + number);
  }
  const neighbours = Int32Array.from(cells.keys()).sort();
  return { neighbours, values: Float64Array.from(neighbours, (place) => cells.get(place) as number) };
}

/** A new column of a table brings its own unit. */
function newColumnUnits(fitted: Fitted, { values }: Line): Pick<Evidence, "units"> {
  const summaries = summarise({ kind: "matrix", columns: new Int32Array(values.length), values, columnIds: [] });
  return fitted.settings.offsets
    ? { units: centredUnits(summaries, (summary) => summary.deviation * fitted.factorScale ** 2) }
    : {};
}

/** The mean of a set's vectors, weighted by their cells in its first view that has a pattern. */
const typicalVector = remembered(({ means, size, prior }: FittedSet, fitted) => {
  const [{ view, side }] = prior?.patterns ?? [];
  const [counts, typical] = [countsOf(fitted.views[view], fitted)[side], new Float32Array(padded(size))];
  const total = sum(counts);
  for (let at = 0; at < means.length; at++)
    typical[at % typical.length] += (means[at] * counts[Math.floor(at / typical.length)]) / total;
  return typical;
});

/**
 * In training, having no ratings marks an item as obscure. A new one has had no chance to be rated,
 * so it starts from the typical rated item. The first view's rows are always solved as in training.
 */
function newcomerPrior(fitted: Fitted, set: number, evidence: Evidence[]): Float32Array | undefined {
  const patterns = set === fitted.views[0].ends[0].set ? [] : (fitted.sets[set].prior?.patterns ?? []);
  const given = patterns.some((pattern) => evidence.some(({ view }) => view === fitted.views[pattern.view]));
  return patterns.length === 0 || given ? undefined : typicalVector(fitted.sets[set], fitted);
}

/** A new column's noise is unknown, so it is learned with its loadings, as in training. */
function solveWithNoise(fitted: Fitted, set: number, evidence: Evidence[]) {
  const noisy = evidence.filter(({ view, side }) => side === 1 && view.columnPrecisions);
  const options = { measured: noisy, prior: newcomerPrior(fitted, set, evidence) };
  let solution = solveOne(fitted, set, evidence, options);
  for (let round = 0; noisy.length > 0 && round < NOISE_ROUNDS; round++) {
    noisy.forEach((own, index) => {
      own.ownPrecision = pooledPrecision(own.view.pooledNoise ?? 1, solution.errors[index], own.line.values.length);
    });
    solution = solveOne(fitted, set, evidence, options);
  }
  return solution;
}

export function foldIn(fitted: Fitted, setName: string, cellsByView: Readonly<Record<string, NewCells>>): Entity {
  const first = findSet(fitted, setName);
  if (!isRecord(cellsByView)) throw badOption("The cells to fold in", "an object with one entry per view", cellsByView);
  const ignored: Ignored = [];
  const evidence = Object.entries(cellsByView).map(([name, given]): Evidence => {
    const view = findView(fitted, name);
    const side = view.ends.findIndex(({ set }) => fitted.sets[set].name === setName);
    if (side < 0)
      throw new PcmfError(
        "unknown-set",
        `View ${show(name)} has neither rows nor columns of set ${show(setName)}. Leave it out.`,
      );
    const line = lineFrom(fitted, view, side, given, ignored);
    return { view, side, line, ...(side === 1 && view.kind === "table" ? newColumnUnits(fitted, line) : {}) };
  });
  const subjects = new Map(
    fitted.sets.flatMap(({ name, size }, set) => {
      const own = evidence.filter(({ view, side }) => view.ends[side].set === set);
      return name === setName ? [[set, solvedSubject(size, own, solveWithNoise(fitted, set, own))] as const] : [];
    }),
  );
  const factors = Object.freeze(factorsOf(fitted, first, subjects.get(first)?.mean as Float32Array));
  const entity = Object.freeze({ set: setName, factors, ignored });
  foldedIn.set(entity, { fitted, subjects });
  return entity;
}
