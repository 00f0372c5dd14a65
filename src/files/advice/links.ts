// Finds links by the ids themselves: over both sides of each file, its header, and its other columns that could hold ids.
import { range } from "../../arrays.js";
import { countCommon, FEW, type Id, overlap, sortIds } from "../../data/ids.js";
import { show, showAll } from "../../errors.js";
import { columnName, optionName, sameName } from "../columns.js";
import { cleanField } from "../csv.js";
import { ambiguous, type FileError, type Proposal, propose } from "../errors.js";
import { arePlaces, areWholeNumbers, hasNoIds, type Member, orderedIds, partnersOf } from "../members.js";
import { areKindred, isEntityName, isSampleName } from "../names.js";
import type { FileOptions } from "../options.js";
import type { Reading } from "../reading.js";
import { couldBeIds, holdsNumbers, sampled, withoutFloatMarks } from "../row-ids.js";
import { proposeStack } from "../stack.js";

/** Ids that a view has on a side, or would have with the `change`. */
interface Axis extends Member {
  change?: FileOptions;
  /** Such as `"movieId" of ratings`. */
  title: string;
}

interface Match {
  pair: [Axis, Axis];
  /** The ids in both, over those in either. */
  jaccard: number;
  isKindred: boolean;
}

const MOST_ID_COLUMNS = 20;

function otherAxes(reading: Reading): Axis[] {
  const { table, list, file, data } = reading;
  const axis = (side: number, texts: string[], change: FileOptions, set?: string): Axis => {
    const title = `${set ? show(set) : "the columns"} of ${data.name}`;
    return { reading, side, ids: sortIds(withoutFloatMarks(texts)).ids, set, declared: false, change, title };
  };
  if (list) {
    const { sheet, layout } = list;
    const value =
      layout.value === undefined
        ? { ignore: [optionName(sheet, layout.column)] }
        : { value: optionName(sheet, layout.value) };
    return layout.unused
      .filter((column) => isEntityName(sheet.names[column]))
      .map((column) =>
        axis(1, sampled(sheet, column), { column: optionName(sheet, column), ...value }, sheet.names[column]),
      );
  }
  if (!table || file.options?.transpose) return [];
  const { sheet, layout, records, variables } = table;
  const former = layout.key
    .filter((column) => sheet.names[column] && couldBeIds(sheet, column))
    .map((column) => optionName(sheet, column));
  const columns = range(sheet.names.length)
    .filter((own) => sheet.names[own] && !layout.key.includes(own))
    .filter((own) => (isEntityName(sheet.names[own]) || !holdsNumbers(sheet, own)) && couldBeIds(sheet, own))
    .slice(0, MOST_ID_COLUMNS);
  return [
    axis(
      0,
      variables.map((column) => columnName(sheet, column)),
      { transpose: true },
    ),
    ...columns.map((column) =>
      axis(
        0,
        records.map((fields) => cleanField(fields[column])),
        { row: optionName(sheet, column), ...(former.length > 0 && { ignore: former }) },
        sheet.names[column],
      ),
    ),
  ];
}

/** A view that is linked already stays as it is read. */
function axesOf(reading: Reading, members: Member[]): Axis[] {
  const ends = members.filter((own) => own.reading === reading && !(own.side === 1 && reading.table));
  const isLinked = ends.some(
    (end) => !arePlaces(end) && partnersOf(end, members).some((other) => overlap(end.ids, other.ids) >= FEW),
  );
  const titled = ends.map((end) => {
    const name = reading.idNames[end.side];
    return { ...end, title: `${name ? show(name) : end.side ? "the columns" : "the rows"} of ${reading.data.name}` };
  });
  return [...(hasNoIds(reading) ? [] : titled), ...(isLinked ? [] : otherAxes(reading))];
}

function matchOf(pair: [Axis, Axis]): Match[] {
  const [first, second] = pair;
  const common = countCommon(first.ids, second.ids);
  const least = first.change || second.change || areWholeNumbers(first.ids) ? 0.5 : FEW;
  if (
    common < least * Math.min(first.ids.length, second.ids.length) ||
    (first.change?.transpose && second.change?.transpose)
  )
    return [];
  const [own, other] = pair.map(({ reading, set = "" }) => `${set} ${reading.table ? reading.data.name : ""}`);
  return [
    { pair, jaccard: common / (first.ids.length + second.ids.length - common), isKindred: areKindred(own, other) },
  ];
}

/** The set keeps the more telling name: a list's before a table's, and any before `id`. */
function proposeLink({ pair }: Match): Proposal {
  const standing = ({ set, reading, change }: Axis) =>
    !set ? 0 : /^(id|row)$/i.test(set) ? 1 : change ? 2 : reading.table ? 3 : 4;
  const [mover, keeper] = standing(pair[0]) > standing(pair[1]) ? [pair[1], pair[0]] : pair;
  const set = keeper.set ?? "id";
  const naming = (axis: Axis): FileOptions => ({ [axis.side ? "columnSet" : "rowSet"]: set });
  const joinsItself = mover.change && !areWholeNumbers(mover.ids) && (!mover.set || sameName(mover.set, set));
  const changes: Proposal["changes"] = [
    [mover.reading.file, { ...mover.change, ...(!joinsItself && naming(mover)) }],
    [keeper.reading.file, { ...keeper.change, ...(!keeper.set && naming(keeper)) }],
  ];
  return { condition: `${mover.title} and ${keeper.title} are the same things`, changes };
}

/** Among whole numbers, a match must stand out by its names, by being near perfect, or by being the only full one. */
function isClear([best, ...others]: Match[]): boolean {
  const rival = others.find(({ pair }) => pair.some((axis) => best.pair.includes(axis)));
  if (best.isKindred) return !rival?.isKindred;
  if (!rival) return best.jaccard >= 0.5;
  const coverage = ({ pair }: Match) => overlap(pair[0].ids, pair[1].ids);
  return best.jaccard >= 0.95
    ? rival.jaccard < 0.9 * best.jaccard
    : best.jaccard >= 0.5 && coverage(best) >= 0.99 && coverage(rival) < 0.9;
}

function shapesOf(ids: readonly Id[]): Set<string> {
  return new Set(ids.slice(0, 200).map((id) => String(id).replace(/\d+/g, "0")));
}

/** Files with one header are parts of one table, or tables with the same samples in their columns. */
function sameHeaderProposals(own: Reading, readings: Reading[]): Proposal[] {
  const namesOf = ({ table, list }: Reading) => sortIds((table ?? list?.sheet)?.names.slice(table ? 1 : 0) ?? []).ids;
  const alike = readings.filter(
    (other) => other.layout === own.layout && overlap(namesOf(own), namesOf(other)) >= (own.table ? 0.5 : 1),
  );
  if (alike.length < 2) return [];
  const stacking = proposeStack(alike.flatMap(({ file }) => file.parts ?? file));
  if (!own.table || alike.some(({ file, table }) => file.options?.transpose || table?.layout.key.length !== 1))
    return [stacking];
  const turning: Proposal = {
    condition: "their samples are in columns",
    changes: alike.map(({ file }) => [file, { transpose: true }]),
  };
  const [first, second] = alike.map(({ data }) => shapesOf(data.rowIds));
  const rowsAreAlike = [...first].some((shape) => second.has(shape));
  const corners = new Set(alike.map(({ idNames }) => idNames[0]?.toLowerCase()));
  if (rowsAreAlike) return [stacking];
  const areSamples = [...shapesOf(namesOf(own))].every((shape) => isSampleName(shape.replace(/0/g, "")));
  const areNumbers = alike.every(({ data }) => data.variables.every(({ type }) => type === "number"));
  return areSamples || (corners.size > 1 && areNumbers) ? [turning] : [stacking, turning];
}

/** A table whose ids are only places can take those of another that has as many rows, or as many columns. */
function positionProposals(own: Reading, members: Member[]): Proposal[] {
  const tables = members.filter(
    ({ reading, side }) => side === 0 && reading.table && reading.file.options?.byPosition === undefined,
  );
  const pairs = tables
    .toReversed()
    .flatMap((follower) =>
      tables
        .filter(
          (leader) => leader !== follower && arePlaces(follower) && [leader.reading, follower.reading].includes(own),
        )
        .map((leader) => [follower, leader]),
    );
  const proposals = pairs.flatMap(([follower, leader]) => {
    const [count, name] = [orderedIds(follower).length, leader.reading.data.name];
    const joining = propose(
      follower.reading.file,
      `${follower.reading.data.name} has the rows of ${name}, in the same order`,
      { byPosition: name },
    );
    if (count === orderedIds(leader).length) return [joining];
    if (count !== leader.reading.table?.variables.length || arePlaces(leader)) return [];
    return [
      {
        condition: `${name} has its samples in columns, and ${joining.condition}`,
        changes: [...joining.changes, [leader.reading.file, { transpose: true }]],
      } as Proposal,
    ];
  });
  return proposals.slice(0, 1);
}

function examplesOf(readings: Reading[], members: Member[]): string {
  const listOf = (member: Member) => {
    const [name, ids] = [member.reading.idNames[member.side], orderedIds(member)];
    if (hasNoIds(member.reading)) return `${ids.length} lines without ids`;
    return `${member.ids.length} ${name ? `${show(name)} ` : ""}ids (${showAll(ids.slice(0, 3))}${ids.length > 3 ? ", …" : ""})`;
  };
  const sentences = readings.slice(0, 4).map((reading, n) => {
    const ends = members.filter((own) => own.reading === reading && (own.side === 0 || !reading.table));
    return `${n === 0 ? "It" : reading.data.name} has ${ends.map(listOf).join(" and ")}`;
  });
  return `${sentences.join("; ")}.`;
}

/** The error for a `member` that does not meet the other views, with what might make it. */
export function linkError(member: Member, members: Member[], problem: string): FileError {
  const { reading } = member;
  const readings = [...new Set(members.map((own) => own.reading))];
  const [own, others] = [
    axesOf(reading, members),
    readings.flatMap((other) => (other === reading ? [] : axesOf(other, members))),
  ];
  const isSettled = (first: Axis, second: Axis) =>
    first.set === second.set && !first.change && !second.change && !arePlaces(first) && !arePlaces(second);
  const isWeak = ({ pair }: Match) => Number(areWholeNumbers(pair[0].ids));
  const matches = own
    .flatMap((first) => others.flatMap((second) => (isSettled(first, second) ? [] : matchOf([first, second]))))
    .sort((a, b) => isWeak(a) - isWeak(b) || Number(b.isKindred) - Number(a.isKindred) || b.jaccard - a.jaccard)
    // Views of one set are one rival.
    .filter(
      ({ pair }, n, all) =>
        all.findIndex(
          (other) =>
            other.pair[0] === pair[0] && other.pair[1].set === pair[1].set && !other.pair[1].change === !pair[1].change,
        ) === n,
    )
    .slice(0, 3);
  const ranked = [
    ...matches.filter((match) => !isWeak(match)).map(proposeLink),
    ...sameHeaderProposals(reading, readings),
    ...positionProposals(reading, members),
  ];
  const weak = matches.filter(isWeak);
  const isFound = ranked.length + weak.length > 0;
  const wayOut = isFound ? "" : " Write the ids alike in all the files, or fit the files separately.";
  const examples = examplesOf([...new Set([reading, ...readings])], members);
  const error = ambiguous(reading.file, undefined, `${problem} ${examples}${wayOut}`);
  const areBothPlaces = weak[0]?.pair.every(arePlaces);
  error.isAboutLinks = true;
  error.isOpenChoice =
    ranked.length === 0 && weak.length > 0 && (!isClear(weak) || (areBothPlaces && weak[0].jaccard < 1));
  return error.proposing(...ranked, ...weak.map(proposeLink));
}
