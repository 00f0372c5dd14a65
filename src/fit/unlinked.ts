// Views are linked by the names of their sets. One that has another's ids under another name was probably meant to be linked.
import { countCommon, FEW, type Id, overlap } from "../data/ids.js";
import type { ViewData } from "../data/view.js";
import { badInput, show } from "../errors.js";

const OPTIONS = ["rowSet", "columnSet"] as const;

/** The rows or the columns of a view. */
interface Side {
  view: ViewData;
  option: (typeof OPTIONS)[number];
  set: string;
  ids: Id[];
  isDeclared: boolean;
}

/** A table's own columns are no entities that another view could have. */
function sidesOf(view: ViewData): Side[] {
  return OPTIONS.flatMap((option, side) => {
    const ids = side ? view.columnIds : view.rowIds;
    if (view[option] === undefined && view.variables.length > 0) return [];
    const set = view[option] ?? `${view.name} columns`;
    return { view, option, set, ids, isDeclared: !view.hasDefaultSet?.[side] };
  });
}

/**
 * Refuses a view that links to no other although it has another's ids, unless the user named one of the two sets. Returns a remark
 * where only one was named.
 */
export function checkLinks(views: readonly ViewData[]): string[] {
  const sides = views.flatMap(sidesOf);
  const isLinked = (view: ViewData) =>
    sides.some((side) => side.view === view && sides.some((other) => other.view !== view && other.set === side.set));
  // Later views are questioned first: the first is usually the main one.
  const apart = views.toReversed().filter((view) => !isLinked(view));
  const meetings = apart.flatMap((view) =>
    sidesOf(view).flatMap((side) =>
      sides
        .filter((other) => other.view !== view && !(side.isDeclared && other.isDeclared))
        .map((other) => ({ side, other, share: overlap(side.ids, other.ids) }))
        .filter(({ share }) => share >= FEW),
    ),
  );
  const undeclared = meetings.filter(({ side, other }) => !side.isDeclared && !other.isDeclared);
  const [likeliest] = (undeclared.length > 0 ? undeclared : meetings).sort((a, b) => b.share - a.share);
  if (!likeliest) return [];
  const { side, other } = likeliest;
  const problem = `View ${show(side.view.name)} links to no other, though ${countCommon(side.ids, other.ids)} of its ${side.ids.length} ${show(side.set)} ids are also ${show(other.set)} ids of view ${show(other.view.name)}.`;
  const link = `To link them, give it ${side.option}: ${show(other.set)}.`;
  if (undeclared.length === 0) return [`${problem} ${link}`];
  throw badInput(`${problem} ${link} To keep them apart, give it ${side.option}: ${show(side.set)}.`);
}
