import { padded, sum } from "../arrays.js";
import { badOption, isRecord } from "../checks.js";
import { PcmfError, show } from "../errors.js";
import { pooledPrecision } from "../observe/noise.js";
import { factorsOf } from "./factors.js";
import type { Fitted, FittedSet } from "./fitted.js";
import { countsOf, type Line } from "./lines.js";
import { findSet, findView, remembered } from "./lookup.js";
import { type NewCells, newLine, pairsOf } from "./new-cells.js";
import { type Solution, solveOne } from "./solve-one.js";
import { type Entity, foldedIn, solvedSubject } from "./subject.js";

/** The rounds in which a new column's noise and loadings are learned from each other. */
const NOISE_ROUNDS = 8;

/** The mean of a set's vectors, weighted by their cells in its first view that has a pattern. */
export const typicalVector = remembered(({ means, size, prior }: FittedSet, fitted) => {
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
export function isNewcomer(fitted: Fitted, set: number, lines: Line[]): boolean {
  const patterns = set === fitted.views[0].placements[0].set ? [] : (fitted.sets[set].prior?.patterns ?? []);
  const given = patterns.some((pattern) => lines.some(({ view }) => view === fitted.views[pattern.view]));
  return patterns.length > 0 && !given;
}

/** A new column's noise is unknown, so it is learned with its loadings, as in training. */
function solveWithNoise(fitted: Fitted, set: number, lines: Line[]): Solution {
  const noisy = lines.filter(({ view, side }) => side === 1 && view.noise.columnPrecisions);
  const options = {
    measured: noisy,
    prior: isNewcomer(fitted, set, lines) ? typicalVector(fitted.sets[set], fitted) : undefined,
  };
  let solution = solveOne(fitted, set, lines, options);
  for (let round = 0; noisy.length > 0 && round < NOISE_ROUNDS; round++) {
    noisy.forEach((own, index) => {
      own.precision = pooledPrecision(own.view.noise.pooledVariance ?? 1, solution.errors[index], own.values.length);
    });
    solution = solveOne(fitted, set, lines, options);
  }
  return solution;
}

export function foldIn(fitted: Fitted, setName: string, cellsByView: Readonly<Record<string, NewCells>>): Entity {
  const first = findSet(fitted, setName);
  if (!isRecord(cellsByView)) throw badOption("The cells to fold in", "an object with one entry per view", cellsByView);
  const ignored: Entity["ignored"][number][] = [];
  const copies: Record<string, NewCells> = Object.create(null);
  const lines = Object.entries(cellsByView).map(([name, given]): Line => {
    const view = findView(fitted, name);
    const side = view.placements.findIndex(({ set }) => fitted.sets[set].name === setName);
    if (side < 0)
      throw new PcmfError(
        "unknown-set",
        `View ${show(name)} has neither rows nor columns of set ${show(setName)}. Leave it out.`,
      );
    copies[name] = pairsOf(given, view) as NewCells;
    return newLine(fitted, view, side, copies[name], (id) => ignored.push({ view: name, id }));
  });
  const subjects = new Map(
    fitted.sets.flatMap(({ name, size }, set) => {
      const own = lines.filter(({ view, side }) => view.placements[side].set === set);
      return name === setName ? [[set, solvedSubject(size, own, solveWithNoise(fitted, set, own))] as const] : [];
    }),
  );
  const factors = Object.freeze(factorsOf(fitted, first, subjects.get(first)?.mean as Float32Array));
  const entity = Object.freeze({ set: setName, factors, ignored });
  foldedIn.set(entity, {
    settings: fitted.settings,
    subjects: new WeakMap([[fitted, subjects]]),
    foldInto: (later) => foldIn(later, setName, copies),
  });
  return entity;
}
