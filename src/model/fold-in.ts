import { padded, sum } from "../arrays.js";
import { badOption, isRecord } from "../checks.js";
import { effectOfNewLevel } from "../data/effects.js";
import type { Id } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import { PcmfError, show } from "../errors.js";
import { designValueOf } from "../observe/design.js";
import { pooledPrecision } from "../observe/noise.js";
import type { RowDesign } from "./design.js";
import { effectsFor, placeOfRole, takeFromGroup } from "./design.js";
import { factorsOf } from "./factors.js";
import type { Fitted, FittedSet, FittedView } from "./fitted.js";
import { countsOf, type Line } from "./lines.js";
import { findSet, findView, remembered, setOn, variablesOf } from "./lookup.js";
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

/** Puts a new row's value into its `design`, if the column is one of that. */
function readDesign(fitted: Fitted, view: FittedView, id: Id, value: unknown, design: RowDesign): boolean {
  const variable = variablesOf(view, fitted).get(String(id));
  for (const role of variable?.roles ?? []) {
    const place = placeOfRole(setOn(fitted, view, 0), role, role === "adjust" ? id : undefined);
    const found = designValueOf(variable as Variable, value, () => `View ${show(view.name)}`);
    if (place >= 0) design[place] ??= found;
  }
  return variable?.roles !== undefined;
}

/** A level that the model lacks has only this row to go by. */
function withEffects(fitted: Fitted, line: Line, design: RowDesign): Line {
  const { effects, schema } = line.view;
  if (!effects || line.side !== 0) return line;
  const affected = { ...line, effects: effectsFor(effects, setOn(fitted, line.view, 0), design) };
  for (const [index, part] of affected.effects.entries())
    if (!part.values) Object.assign(part, effectOfNewLevel(effects, index, schema.units, [affected]));
  return affected;
}

export function foldIn(fitted: Fitted, setName: string, cellsByView: Readonly<Record<string, NewCells>>): Entity {
  const first = findSet(fitted, setName);
  if (!isRecord(cellsByView)) throw badOption("The cells to fold in", "an object with one entry per view", cellsByView);
  const ignored: Entity["ignored"][number][] = [];
  const copies: Record<string, NewCells> = Object.create(null);
  const design: RowDesign = [];
  const given = Object.entries(cellsByView).map(([name, cells]): Line => {
    const view = findView(fitted, name);
    const side = view.placements.findIndex(({ set }) => fitted.sets[set].name === setName);
    if (side < 0)
      throw new PcmfError(
        "unknown-set",
        `View ${show(name)} has neither rows nor columns of set ${show(setName)}. Leave it out.`,
      );
    const pairs = pairsOf(cells, view);
    copies[name] = pairs as NewCells;
    const rest = side === 0 ? pairs.filter(([id, value]) => !readDesign(fitted, view, id, value, design)) : pairs;
    return newLine(fitted, view, side, rest as NewCells, (id) => ignored.push({ view: name, id }));
  });
  takeFromGroup(fitted.sets[first], design);
  const lines = given.map((line) => withEffects(fitted, line, design));
  const subjects = new Map(
    fitted.sets.flatMap(({ name, size }, set) => {
      const own = lines.filter(({ view, side }) => view.placements[side].set === set);
      return name === setName
        ? [[set, { ...solvedSubject(size, own, solveWithNoise(fitted, set, own)), design }] as const]
        : [];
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
