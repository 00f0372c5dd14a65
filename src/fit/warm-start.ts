// A fit that starts from an earlier model: what it must have in common with it, and what it takes over.
import { padded } from "../arrays.js";
import type { Dataset, EntitySet } from "../data/dataset.js";
import { copyById } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import type { ViewData } from "../data/view.js";
import type { Workspace } from "../engine/workspace.js";
import { PcmfError, show } from "../errors.js";
import { floatsOf } from "../linalg/dense.js";
import { typedVariables } from "../model/columns.js";
import type { Fitted, Settings } from "../model/fitted.js";
import type { State } from "../solve/state.js";
import { hasUnanchoredBlock } from "./anchoring.js";

/**
 * The types to read a view with. Numbers and unused text are judged again, since more rows may show them to be a
 * category. Only a lone column of numbers is held to its type, as it could be taken for codes.
 */
export function earlierVariables(earlier: Fitted, name: string): Variable[] {
  const view = earlier.views.find((own) => own.name === name);
  const fitted = view ? typedVariables(earlier, view).filter(({ type, isUsed }) => type !== "text" || isUsed) : [];
  return fitted.length === 1 ? fitted : fitted.filter(({ type }) => type !== "number");
}

/** Puts views in the earlier model's order, so that sets and coordinates are numbered alike. */
export function inEarlierOrder(views: ViewData[], earlier: Fitted): ViewData[] {
  const place = ({ name }: ViewData) => earlier.views.findIndex((view) => view.name === name);
  return [...views].sort((a, b) => place(a) - place(b));
}

export function checkSameViews(dataset: Dataset, earlier: Fitted): void {
  const firstOfName = (sets: EntitySet[], set: number) => sets.findIndex(({ name }) => name === sets[set].name);
  const now = dataset.views.map(({ name, kind, sets }) => ({
    name,
    kind,
    sets: sets.map((set) => firstOfName(dataset.sets, set)),
  }));
  const before = earlier.views.map(({ name, kind, placements }) => ({
    name,
    kind,
    sets: placements.map(({ set }) => firstOfName(earlier.sets, set)),
  }));
  if (JSON.stringify(now) === JSON.stringify(before)) return;
  const [got, expected] = [now, before].map((list) =>
    list.map(({ name, kind }) => `${show(name)} (${kind})`).join(", "),
  );
  throw new PcmfError(
    "bad-option",
    `A warm start needs the earlier model's views, linked the same way: ${expected}. Got ${got}. Rename them, or fit without a start.`,
  );
}

/** New entities start at zero. */
export function copyVectors(workspace: Workspace, { sets }: Dataset, state: State, earlier: Fitted): void {
  state.sets.forEach((set, index) => {
    const old = earlier.sets[index];
    for (const [from, to] of [
      [old.means, set.means],
      [old.variances, set.variances],
    ] as const) {
      if (from && to) copyById(from, old.ids, floatsOf(workspace, to).fill(0), sets[index].ids, padded(old.size));
    }
  });
}

/** Why the earlier model cannot serve as a start, if it cannot. */
export function warmStartObstacle(dataset: Dataset, settings: Settings, earlier: Fitted): string | undefined {
  if (earlier.sets.length !== dataset.sets.length)
    return "it has its own copy of a set for some view, as fits no longer do";
  if (settings.mode === "automatic" && earlier.factorCount > settings.maxFactors)
    return `it has more than ${settings.maxFactors} factors`;
  const stray = dataset.views.find((view, index) => hasUnanchoredBlock(view, earlier, earlier.views[index]));
  return stray && `view ${show(stray.name)} has a block of new rows and columns that it says too little about`;
}
