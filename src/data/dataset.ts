import { isRecord } from "../checks.js";
import { PcmfError, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { recogniseCodes } from "./codes.js";
import { checkEntityCount, type Id, sortIds } from "./ids.js";
import { countPerRow, type Matrix, startsOf, type Views } from "./matrix.js";

export interface EntitySet {
  name: string;
  ids: Id[];
}

/** A view whose rows and columns are numbered as in their entity sets. */
export interface LinkedView extends Matrix {
  sets: [rows: number, columns: number];
  /** Which ids of the column set the view itself lists, when it does not list all. */
  listedColumns?: Uint8Array;
}

export interface Dataset {
  sets: EntitySet[];
  views: LinkedView[];
}

/** Reads and checks every view. */
export function readViews(views: Views): Matrix[] {
  const entries = isRecord(views) && !("isView" in views && "read" in views) ? Object.entries(views) : [];
  if (entries.length === 0) {
    throw new PcmfError("bad-input", `Expected views by name, such as { ratings: cells(...) }; got ${show(views)}.`);
  }
  withinLimit("Too many views", entries.length, LIMITS.views, "Join tables that describe the same rows.");
  const matrices = entries.map(([name, view]) => {
    if (view?.isView !== true)
      throw new PcmfError("bad-input", `View ${show(name)} is ${show(view)}. Wrap it in cells() or table().`);
    return view.read(name);
  });
  return matrices.map((matrix) => recogniseCodes(matrix, matrices));
}

interface Member {
  matrix: Matrix;
  side: number;
  ids: Id[];
}

function checkShapes(name: string, members: Member[]): void {
  const numbered = members.find(({ matrix, side }) => matrix.positional[side]);
  if (!numbered) return;
  const count = numbered.ids.length;
  const fits = ({ matrix, side, ids }: Member) =>
    matrix.positional[side]
      ? ids.length === count
      : ids.every((id) => Number.isInteger(Number(id)) && Number(id) < count);
  const other = members.find((member) => !fits(member));
  if (!other) return;
  const [first, second] = [other, numbered].map(
    ({ matrix }) => `${show(matrix.name)} is ${matrix.rowIds.length} × ${matrix.columnIds.length}`,
  );
  const wayOut = "Transpose one of them, give them ids, or put them in different sets.";
  throw new PcmfError(
    "bad-input",
    `View ${first} and view ${second}, so their ${show(name)} do not match by position. ${wayOut}`,
  );
}

/** Unites the ids of each named set. Ids are in one order everywhere, so cells stay sorted. */
function uniteIds(matrices: readonly Matrix[], names: string[][]): { ids: Map<string, Id[]>; places: Int32Array[][] } {
  const members = new Map<string, Member[]>();
  matrices.forEach((matrix, view) => {
    [matrix.rowIds, matrix.columnIds].forEach((ids, side) => {
      members.set(names[view][side], [...(members.get(names[view][side]) ?? []), { matrix, side, ids }]);
    });
  });
  const ids = new Map<string, Id[]>();
  const places: Int32Array[][] = matrices.map(() => []);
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
      places[matrices.indexOf(member.matrix)][member.side] = united.places.subarray(from, from + member.ids.length);
      from += member.ids.length;
    }
  }
  return { ids, places };
}

function renumber(
  matrix: Matrix,
  [rowIds, columnIds]: Id[][],
  [rowPlaces, columnPlaces]: Int32Array[],
): Omit<LinkedView, "sets"> {
  const counts = new Int32Array(rowIds.length);
  countPerRow(matrix.starts).forEach((count, row) => {
    counts[rowPlaces[row]] = count;
  });
  const sameColumns = columnIds.length === matrix.columnIds.length;
  const columns = sameColumns ? matrix.columns : matrix.columns.map((column) => columnPlaces[column]);
  const listedColumns = sameColumns || matrix.kind !== "table" ? undefined : new Uint8Array(columnIds.length);
  if (listedColumns) for (const place of columnPlaces) listedColumns[place] = 1;
  return { ...matrix, rowIds, columnIds, starts: startsOf(counts), columns, listedColumns };
}

/**
 * Joins views by id. A view from a set to itself gets a second set of the same name and ids for its
 * columns. With `openCycles`, so does any view whose two sets are already connected: the sets then
 * form a forest, in which a factor can be switched off for each view alone.
 */
export function link(matrices: readonly Matrix[], openCycles: boolean): Dataset {
  const names = matrices.map((matrix) => [matrix.rowSet, matrix.columnSet ?? `${matrix.name} columns`]);
  const { ids, places } = uniteIds(matrices, names);
  const sets = [...ids].map(([name, list]) => ({ name, ids: list }));
  let component = sets.map((_, index) => index);
  const views = matrices.map((matrix, view): LinkedView => {
    const [rows, named] = names[view].map((name) => sets.findIndex((set) => set.name === name));
    const separate = rows === named || (openCycles && component[rows] === component[named]);
    const columns = separate ? sets.push({ ...sets[named] }) - 1 : named;
    if (!separate) component = component.map((root) => (root === component[named] ? component[rows] : root));
    return { ...renumber(matrix, [sets[rows].ids, sets[columns].ids], places[view]), sets: [rows, columns] };
  });
  return { sets, views };
}
