// What a shop lays over the scores: boosts, a cap for each level of a category, and places for new items.
import { badOption, isRecord, knownOptions, wholeNumber } from "../checks.js";
import { findId, type GivenId, type Id, toId } from "../data/ids.js";
import { PcmfError, show } from "../errors.js";
import { originOf } from "../scorers/links.js";
import { type Filter, reusable } from "./filter.js";
import type { Fitted, FittedView } from "./fitted.js";
import { countsOf, lineOf } from "./lines.js";
import { findCoded, findView, remembered, setOn } from "./lookup.js";
import { type RankingOptions, type Scored, type Scoring, topScores } from "./ranking.js";
import type { Recommending } from "./recommend.js";
import { type Entity, lineIn, subjectOf } from "./subject.js";

export interface CurationOptions {
  /** Amounts to add to the scores of some ids. They may be negative. */
  boost?: Readonly<Record<string, number>> | Iterable<readonly [GivenId, number]>;
  /** At `most` this many items of each level of a `column`, which is a category or a list in the table `view`. */
  cap?: { view: string; column: GivenId; most: number };
  /** Keep this many places for new items, as far as there are any: those without cells in the fit. Default 0. */
  reserve?: number;
}

export const CURATION_OPTIONS = ["boost", "cap", "reserve"] as const;

type Entry = Scored<Id | Entity>;
type Options = RankingOptions<Filter<GivenId | Entity>> & CurationOptions;

function boosted(fitted: Fitted, list: Recommending, boost: CurationOptions["boost"]): Scoring {
  if (boost === undefined) return list;
  if (typeof boost !== "object" || boost === null)
    throw badOption("boost", "an object or a Map of amounts by id", boost);
  const { ids } = fitted.sets[list.set];
  const amounts = Array.from(Symbol.iterator in boost ? boost : Object.entries(boost), (pair) => {
    const id = Array.isArray(pair) ? toId(pair[0]) : undefined;
    if (id === undefined || !Number.isFinite(pair[1]))
      throw badOption("Each boost", "an id with a finite number", pair);
    return [findId(ids, id), pair[1] / (list.scale || 1)];
  });
  return {
    ...list,
    put(resident) {
      const { workspace } = resident;
      const [scales, plain] = list.put(resident);
      const address = workspace.allocate(4 * ids.length);
      const shifts = workspace.floats(address, ids.length);
      shifts.set(workspace.floats(plain, ids.length));
      for (const [place, amount] of amounts) if (place >= 0) shifts[place] += amount;
      return [scales, address];
    },
  };
}

/** The levels of the column that a cap names, each as a column of its table. */
function levelsOf(fitted: Fitted, set: number, cap: NonNullable<CurationOptions["cap"]>) {
  if (!isRecord(cap)) throw badOption("cap", "an object with view, column and most", cap);
  knownOptions("cap", cap, ["view", "column", "most"]);
  const table = findView(fitted, cap.view);
  const { type, places = [] } = findCoded(fitted, table, cap.column) ?? {};
  if (table.placements[0].set !== set || (type !== "category" && type !== "list"))
    throw new PcmfError(
      "bad-option",
      `A cap needs a category or a list in a table of ${show(fitted.sets[set].name)}, which column ${show(cap.column)} of view ${show(cap.view)} is not. If it has many levels, declare it a category when you fit.`,
    );
  const isLevel = new Set(places);
  return {
    most: wholeNumber("The most of a cap", cap.most, 1),
    of(id: Id | Entity): number[] {
      const { neighbours = [], values = [] } = lineIn(fitted, subjectOf(fitted, set, id), table, 0) ?? {};
      return [...neighbours].filter((column, cell) => values[cell] > 0 && isLevel.has(column));
    },
    holdersOf(level: number): Int32Array {
      const { neighbours, values } = lineOf(fitted, table, 1, level);
      return neighbours.filter((_, cell) => values[cell] > 0);
    },
  };
}

/** By side: the places of the entities that had cells in the fit. */
const establishedOn = [0, 1].map((side) =>
  remembered((view: FittedView, fitted) => {
    const set = setOn(fitted, view, side);
    const counts = countsOf(view, fitted)[side];
    const wasKnown = (origin: number) => (side === 1 && view.ranker ? view.ranker.isKnown[origin] : origin >= 0);
    return Int32Array.from(counts.keys()).filter((place) => counts[place] > 0 && wasKnown(originOf(set, place)));
  }),
);

/** The best entries, as the options would have them. */
export function curated(fitted: Fitted, view: FittedView, list: Recommending, options: Options): Entry[] {
  const scoring = boosted(fitted, list, options.boost);
  if (options.cap === undefined && options.reserve === undefined) return topScores(fitted, list.set, scoring, options);
  const count = wholeNumber("count", options.count ?? 10, 1);
  const reserve = wholeNumber("reserve", options.reserve ?? 0, 0, count);
  const levels = options.cap === undefined ? undefined : levelsOf(fitted, list.set, options.cap);
  const { ids } = fitted.sets[list.set];
  // A filter may be readable only once.
  const [allow, deny] = [options.allow, options.deny].map(reusable);
  const leftOut = [...list.leftOut];
  const met = new Set<Id | Entity>();
  const taken: Entry[] = [];
  const uses = new Map<number, number>();
  const consider = (entry: Entry) => {
    met.add(entry.id);
    if (typeof entry.id !== "object") leftOut.push([findId(ids, entry.id)]);
    const held = levels?.of(entry.id) ?? [];
    if (held.some((level) => uses.get(level) === levels?.most)) return;
    taken.push(entry);
    for (const level of held) {
      uses.set(level, (uses.get(level) ?? 0) + 1);
      if (levels && uses.get(level) === levels.most) leftOut.push(levels.holdersOf(level));
    }
  };
  const fillTo = (length: number, barred: ArrayLike<number>) => {
    while (taken.length < length) {
      const asked = { allow, deny, count: length + met.size };
      const best = topScores(fitted, list.set, { ...scoring, leftOut: [...leftOut, barred] }, asked);
      const fresh = best.filter(({ id }) => !met.has(id));
      if (fresh.length === 0) return;
      for (const entry of fresh) if (taken.length < length) consider(entry);
    }
  };
  if (reserve > 0) fillTo(reserve, establishedOn[1 - list.side](view, fitted));
  fillTo(count, []);
  return taken.sort((a, b) => b.score - a.score);
}
