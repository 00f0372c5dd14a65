// How much each of a row's cells counts in what it is offered next.
import { mean } from "../arrays.js";
import type { Values } from "../data/cells.js";
import type { Line } from "../model/lines.js";
import { setOn } from "../model/lookup.js";
import { observationOf } from "../observe/kinds.js";
import type { Context, Part } from "./scorer.js";

const NEGLIGIBLE = 1e-7;

/** By cell: how many of the row's are later. Several signals ask about one row. */
const laterCounts = new WeakMap<Values, Int32Array>();

function laterCountsOf(times: Values): Int32Array {
  const known = laterCounts.get(times);
  if (known) return known;
  const later = new Map(Array.from(times.slice().sort(), (time, n) => [time, times.length - 1 - n]));
  const counts = new Int32Array(times.length).map((_, cell) => later.get(times[cell]) as number);
  laterCounts.set(times, counts);
  return counts;
}

/** A cell loses the share `decay` of its weight with each later one. The mean is 1. */
function fadesOf(times: Values, decay: number): Float64Array {
  const fades = new Float64Array(laterCountsOf(times));
  const rate = Math.log1p(-decay);
  for (let cell = 0; cell < fades.length; cell++) fades[cell] = Math.exp(rate * fades[cell]);
  const typical = mean(fades);
  // What has faded away is not followed up.
  for (let cell = 0; cell < fades.length; cell++) fades[cell] = fades[cell] < NEGLIGIBLE ? 0 : fades[cell] / typical;
  return fades;
}

/** By cell: 1 for a typical one, more for a high count or a recent time, and below 0 for a dislike. */
export function historyWeights(
  { fitted, view }: Context,
  { neighbours, values, times }: Line,
  decay = 0,
): Float64Array {
  const weights = times && decay > 0 ? fadesOf(times, decay) : new Float64Array(values.length).fill(1);
  if (observationOf(view).isMeasured) return weights;
  const extra = new Float32Array(values.length);
  observationOf(view).encode(view.schema.units, { columns: neighbours, values }, extra);
  for (let cell = 0; cell < weights.length; cell++)
    weights[cell] *= (Math.sign(values[cell]) * (1 + extra[cell])) / (1 + fitted.settings.confidence);
  return weights;
}

export function partsOfCells({ fitted }: Context, line: Line, amountAt: (cell: number) => number): Part[] {
  const { ids } = setOn(fitted, line.view, 1 - line.side);
  return Array.from(line.neighbours, (place, cell) => ({
    view: line.view.name,
    id: ids[place],
    value: line.values[cell],
    amount: amountAt(cell),
  }));
}

export function areDecays(decays: unknown): boolean {
  return Array.isArray(decays) && decays.every((decay) => decay >= 0 && decay < 1);
}
