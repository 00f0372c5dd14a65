// A signal's value v enters a score in three forms, each with a weight:
//
//   v        √(v / the signal's unit)        √(v / the row's highest v among the columns that it lacks)
//
// Roots keep the sign. They let many weak reasons outweigh one strong one, and the last puts all rows on one scale.
import type { Signal } from "./scorer.js";

export const LINEAR = 0;
export const ROOT = 1;
export const RELATIVE = 2;

export function signedRoot(value: number): number {
  return value < 0 ? -Math.sqrt(-value) : Math.sqrt(value);
}

/** What a signed root is multiplied by in each of the last two forms. `isSeen` marks the row's columns. */
export function rootScales({ values, places, unit = 1 }: Signal, isSeen: Uint8Array): [number, number] {
  let most = 0;
  for (let n = 0; n < values.length; n++) if (values[n] > most && !isSeen[places ? places[n] : n]) most = values[n];
  return [unit > 0 ? unit ** -0.5 : 0, most > 0 ? most ** -0.5 : 0];
}
