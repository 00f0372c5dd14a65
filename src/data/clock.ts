// With a half-life, an event's weight halves with its age. A view's clock says from when ages count.
import { dateText } from "../words.js";

/** Both are in the unit of the view's times. */
export interface Clock {
  time: number;
  halfLife: number;
  /** The user gave the time. Otherwise it is the latest event's. */
  isStated?: boolean;
}

/** An old event still counts as seen. */
const LEAST_FADE = 1e-6;

/** Times since 1970 are taken for seconds in this range, from 1973 to 2286, and for milliseconds, microseconds or nanoseconds in a multiple of it. */
const EPOCH_SECONDS = [1e8, 1e10];

/** A power of 1,000, or undefined if a time is no date. */
export function unitsPerSecond(time: number): number | undefined {
  return [1, 1e3, 1e6, 1e9].find((units) => time >= units * EPOCH_SECONDS[0] && time < units * EPOCH_SECONDS[1]);
}

/** What turns a time into the unit of an `other`: one log may have dates, and the next Unix times. */
export function conversion(time: number, other: number): number {
  const from = unitsPerSecond(time);
  const to = unitsPerSecond(other);
  return from && to ? to / from : 1;
}

/** A time as a date, if the view's `typical` time is one. */
export function timeText(time: number, typical: number): string {
  const date = new Date((1000 * time) / (unitsPerSecond(typical) ?? Number.NaN));
  return Number.isNaN(date.getTime()) ? String(time) : dateText(date.getTime());
}

/** What is left of a weight after so many half-lives. */
export function aged(weight: number, halfLives: number): number {
  const size = Math.abs(weight);
  return Math.sign(weight) * Math.max(size * 0.5 ** Math.max(halfLives, 0), Math.min(size, LEAST_FADE));
}
