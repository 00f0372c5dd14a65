import { sum } from "../arrays.js";
import { badInput, show } from "../errors.js";
import { cellsIn, countPerRow, filterCells, startsOf } from "./cells.js";
import { type DesignColumn, joinDesigns } from "./design.js";
import type { Effects } from "./effects.js";
import { checkEntityCount, type Id, placesAmong, sortIds } from "./ids.js";
import type { ViewData } from "./view.js";

export interface EntitySet {
  name: string;
  ids: Id[];
  design?: DesignColumn[];
}

/** A view whose rows and columns are numbered as in their entity sets. */
export interface JoinedView extends ViewData {
  sets: [rows: number, columns: number];
  effects?: Effects;
  /** See fit/validation/independent.ts. */
  hasAddedNoise?: boolean;
}

export interface Dataset {
  sets: EntitySet[];
  views: JoinedView[];
}

interface Member {
  data: ViewData;
  side: number;
  ids: Id[];
}

function checkShapes(name: string, members: Member[]): void {
  const numbered = members.find(({ data, side }) => data.positional[side]);
  if (!numbered) return;
  const count = numbered.ids.length;
  const fits = ({ data, side, ids }: Member) =>
    data.positional[side]
      ? ids.length === count
      : ids.every((id) => Number.isInteger(Number(id)) && Number(id) < count);
  const other = members.find((member) => !fits(member));
  if (!other) return;
  const [first, second] = [other, numbered].map(
    ({ data }) => `${show(data.name)} is ${data.rowIds.length} × ${data.columnIds.length}`,
  );
  const wayOut = "Transpose one of them, give them ids, or put them in different sets.";
  throw badInput(`View ${first} and view ${second}, so their ${show(name)} do not match by position. ${wayOut}`);
}

/** Unites the ids of each named set. Ids are in one order everywhere, so cells stay sorted. */
function uniteIds(given: readonly ViewData[], names: string[][]): { ids: Map<string, Id[]>; places: Int32Array[][] } {
  const members = new Map<string, Member[]>();
  given.forEach((data, view) => {
    [data.rowIds, data.columnIds].forEach((ids, side) => {
      members.set(names[view][side], [...(members.get(names[view][side]) ?? []), { data, side, ids }]);
    });
  });
  const ids = new Map<string, Id[]>();
  const places: Int32Array[][] = given.map(() => []);
  for (const [name, list] of members) {
    checkShapes(name, list);
    const [{ ids: first }] = list;
    const united =
      list.length > 1
        ? sortIds(list.flatMap((member) => member.ids))
        : { ids: first, places: Int32Array.from(first.keys()) };
    checkEntityCount(united.ids.length, `Set ${show(name)}`);
    ids.set(name, united.ids);
    let from = 0;
    for (const member of list) {
      places[given.indexOf(member.data)][member.side] = united.places.subarray(from, from + member.ids.length);
      from += member.ids.length;
    }
  }
  return { ids, places };
}

function renumber(
  data: ViewData,
  [rowIds, columnIds]: Id[][],
  [rowPlaces, columnPlaces]: Int32Array[],
): Omit<JoinedView, "sets"> {
  const counts = new Int32Array(rowIds.length);
  countPerRow(data.starts).forEach((count, row) => {
    counts[rowPlaces[row]] = count;
  });
  const sameColumns = columnIds.length === data.columnIds.length;
  const columns = sameColumns ? data.columns : data.columns.map((column) => columnPlaces[column]);
  return { ...data, rowIds, columnIds, starts: startsOf(counts), columns };
}

/** Joins views by id. A view from a set to itself gets a second set of the same name and ids for its columns. */
export function joinViews(given: readonly ViewData[]): Dataset {
  const names = given.map((data) => [data.rowSet, data.columnSet ?? `${data.name} columns`]);
  const { ids, places } = uniteIds(given, names);
  const sets = [...ids].map(([name, list]): EntitySet => {
    const design = joinDesigns(given.flatMap((data) => (data.rowSet === name && data.design) || []));
    return { name, ids: list, ...(design && { design }) };
  });
  const views = given.map((data, view): JoinedView => {
    const [rows, named] = names[view].map((name) => sets.findIndex((set) => set.name === name));
    const columns = rows === named ? sets.push({ name: sets[named].name, ids: sets[named].ids }) - 1 : named;
    return { ...renumber(data, [sets[rows].ids, sets[columns].ids], places[view]), sets: [rows, columns] };
  });
  return { sets, views };
}

/** The dataset with only the `kept` places of each set, or all where none are given. Rows may go with their cells, but columns only if they have none. */
export function withEntities({ sets, views }: Dataset, kept: (number[] | undefined)[]): Dataset {
  const fewer = sets.map((set, index) => ({ ...set, ids: kept[index]?.map((place) => set.ids[place]) ?? set.ids }));
  const narrowed = views.map((view) => {
    const [rowIds, columnIds] = view.sets.map((set) => fewer[set].ids);
    const [rowPlaces, columnPlaces] = view.sets.map((set) => placesAmong(sets[set].ids, fewer[set].ids));
    const counts = countPerRow(view.starts);
    const isKept = new Uint8Array(view.columns.length);
    for (const [row, place] of rowPlaces.entries())
      if (place >= 0) isKept.fill(1, view.starts[row], view.starts[row + 1]);
    const cells = isKept.includes(0) ? filterCells(view, (cell) => isKept[cell] === 1) : view;
    return {
      ...cells,
      rowIds,
      columnIds,
      starts: startsOf(counts.filter((_, row) => rowPlaces[row] >= 0)),
      columns: kept[view.sets[1]] ? cells.columns.map((column) => columnPlaces[column]) : cells.columns,
    };
  });
  return { sets: fewer, views: narrowed };
}

export function cellCount({ views }: Dataset): number {
  return sum(views.map(cellsIn));
}

export function entityCount({ sets }: Dataset): number {
  return sum(sets.map(({ ids }) => ids.length));
}
