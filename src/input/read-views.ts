import { isRecord } from "../checks.js";
import type { Variable } from "../data/schema.js";
import type { View, ViewData, Views } from "../data/view.js";
import type { Pause } from "../engine/pause.js";
import { badInput, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { typedVariables } from "../model/columns.js";
import type { Fitted } from "../model/fitted.js";
import { findView } from "../model/lookup.js";
import { recogniseCodes } from "./codes.js";

/** Gives the variables that a model has for the view of a name. */
type Known = (name: string) => readonly Variable[];

export function checkViewCount(count: number): void {
  withinLimit(
    "Too many views",
    count,
    LIMITS.views,
    "Join tables that describe the same rows, or stack the parts of one.",
  );
}

export function checkedViews(views: Views): [string, View][] {
  const entries = isRecord(views) && !("isView" in views && "read" in views) ? Object.entries(views) : [];
  if (entries.length === 0) {
    throw badInput(`Expected views by name, such as { ratings: cells(...) }; got ${show(views)}.`);
  }
  checkViewCount(entries.length);
  for (const [name, view] of entries)
    if (view?.isView !== true) throw badInput(`View ${show(name)} is ${show(view)}. Wrap it in cells() or table().`);
  return entries;
}

/** Reads and checks every view. */
export function readViews(views: Views, known?: Known): ViewData[] {
  return checkedViews(views)
    .map(([name, view]) => view.read(name, known?.(name)))
    .map((data, _, all) => recogniseCodes(data, all));
}

/** Reads views of a model's names, whose columns get the model's types. */
export function readAsFitted(fitted: Fitted, views: Views): ViewData[] {
  return readViews(views, (name) => typedVariables(fitted, findView(fitted, name)));
}

/** `readViews` with pauses. The caller's data are read or copied before the first, after which they may be changed. */
export async function readViewsWithPauses(views: Views, pause: Pause, known?: Known): Promise<ViewData[]> {
  const begun = checkedViews(views).map(([name, view]) => (view.beginReading ?? view.read)(name, known?.(name)));
  const all: ViewData[] = [];
  for (const own of begun) all.push(typeof own === "function" ? await own(pause) : own);
  await pause();
  return all.map((data) => recogniseCodes(data, all));
}
