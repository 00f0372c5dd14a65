// Decides whether a sheet is long or wide, and what each column is for. It asks rather than guesses.
import { range } from "../arrays.js";
import { show, showAll } from "../errors.js";
import { columnName, findColumn, findColumns, findKey, optionName } from "./columns.js";
import { declaredColumns } from "./declared.js";
import { ambiguous, type FileError, fileError, lineName, type Proposal, propose } from "./errors.js";
import { logLayout } from "./log-layout.js";
import { isEntityName, isIdName, isOccasionName, isTimeName } from "./names.js";
import { looksNumeric } from "./numbers.js";
import { countRepeats, repeatsThroughout } from "./repeats.js";
import { chooseKey, couldBeIds, holdsNumbers, isMeasured, proposeKey, sampled, tableProposals } from "./row-ids.js";
import type { Sheet } from "./sheet.js";

/** `key` lists the columns that name a row. A table without ids has none. */
export type Layout = { key: number[]; unused: number[] } & (
  | { layout: "wide"; variables: number[] }
  | { layout: "long"; column: number; value?: number; cellWeight?: number; time?: number; event?: number }
);

export type LongLayout = Layout & { layout: "long" };
export type WideLayout = Layout & { layout: "wide" };

/** More columns than this make a file wide. */
const FEW_COLUMNS = 6;

/** Whether an unnamed first column only numbers the lines, as R and pandas do, while the ids come after it. */
function isLineNumbers(sheet: Sheet): boolean {
  const { header, names, file } = sheet;
  if (!header || !/^(|Unnamed: 0|\.\.\.1)$/.test(names[0]) || names.length < 3) return false;
  const [numbers, next] = [0, 1].map((column) => sampled(sheet, column));
  if (!numbers.every((field) => /^\d+$/.test(field))) return false;
  if (isIdName(names[1])) return true;
  // Each part of a stack counts from the start.
  const counted = sampled(sheet.parts?.[0] ?? sheet, 0).map(Number);
  if (!counted.every((number, index) => number === index + counted[0]) || counted[0] > 1) return false;
  if (isMeasured(sheet, 1) || !next.every((field) => field !== "" && (/^\d+$/.test(field) || !looksNumeric(field))))
    return false;
  const distinct = new Set(next).size === next.length;
  if (distinct && !next.some(looksNumeric)) return true;
  if (!distinct && names.length > FEW_COLUMNS) return false;
  const proposals = [0, 1].map((column) => proposeKey(sheet, [column]));
  throw ambiguous(file, undefined, "the unnamed first column could hold the ids, or only line numbers.").proposing(
    ...(isEntityName(names[1]) ? proposals.reverse() : proposals),
  );
}

function proposeLong({ file }: Sheet): Proposal {
  return propose(file, "each line is one cell", { layout: "long" });
}

/** Ways to read a file whose `first` ids repeat. It is a list of cells if the next column holds ids too. */
export function repeatProposals(sheet: Sheet, first: number, others: number[]): Proposal[] {
  const areIds = (column: number) => isEntityName(sheet.names[column]) && !/^year$/i.test(sheet.names[column]);
  const proposals = tableProposals(sheet, first, others);
  if (areIds(first) && areIds(others[0])) return [proposeLong(sheet), ...proposals];
  return isMeasured(sheet, others[0]) ? proposals : [...proposals, { ...proposeLong(sheet), isLastResort: true }];
}

async function chooseLayout(sheet: Sheet, row: number, others: number[]): Promise<"long" | "wide"> {
  const { file, names } = sheet;
  const { duplicates } = file.options ?? {};
  if (others.length >= FEW_COLUMNS) return "wide";
  const found = await countRepeats(sheet, row);
  const measured =
    isMeasured(sheet, others[0]) ||
    (isOccasionName(names[others[0]]) && others.slice(2).some((own) => holdsNumbers(sheet, own)));
  if (!found.first || (duplicates && duplicates !== "error" && (measured || !repeatsThroughout(found)))) return "wide";
  if (repeatsThroughout(found) && !measured) return "long";
  const { id, lines } = found.first;
  const problem = `id ${show(id)} is also on ${lineName(file, lines[0])}, yet the file does not look like a list of cells.`;
  throw ambiguous(file, lines[1], problem).proposing(...repeatProposals(sheet, row, others));
}

/** Lists cells by two columns of ids, with the first numbers after them as the values. */
function proposeCells(sheet: Sheet, [row, column]: number[], rest: number[]): Proposal {
  const isValue = (own: number) =>
    own > column && holdsNumbers(sheet, own) && !isIdName(sheet.names[own]) && !isTimeName(sheet.names[own]);
  const value = rest.find(isValue);
  const [first, second] = [row, column].map((own) => show(columnName(sheet, own)));
  const others = rest.filter((own) => own !== row && own !== column).map((own) => optionName(sheet, own));
  return propose(sheet.file, `each line is one cell of ${first} and ${second}`, {
    row: optionName(sheet, row),
    column: optionName(sheet, column),
    ...(value === undefined ? others.length > 0 && { ignore: others } : { value: optionName(sheet, value) }),
  });
}

function wideLayout(sheet: Sheet, key: number[], variables: number[], unused: number[]): Layout {
  const { file, names } = sheet;
  const { layout, transpose } = file.options ?? {};
  if (variables.length === 0) throw fileError(file, undefined, "a view needs a column of ids and at least one more.");
  const declared = transpose ? undefined : declaredColumns(sheet, []);
  const suspects = layout || !declared ? [] : variables.filter((own) => isIdName(names[own]) && !declared.has(own));
  if (suspects.length === 0) return { layout: "wide", key, variables, unused };
  const listed = showAll(
    suspects.map((column) => names[column]),
    40,
  );
  const problem =
    suspects.length > 1
      ? `columns ${listed} are named like ids but would be fitted as values.`
      : `column ${listed} is named like an id but would be fitted as a value.`;
  const isKey = key.length === 1 && couldBeIds(sheet, key[0]);
  const pair = isKey && suspects.length > 1 ? suspects : [...key, ...suspects];
  const cells =
    key.length === 1 &&
    pair[1] === pair[0] + 1 &&
    (variables.length < FEW_COLUMNS || !isKey) &&
    proposeCells(sheet, pair, [...key, ...variables]);
  const ids =
    !isKey && key.length < 2 && !file.options?.noId ? suspects.find((column) => couldBeIds(sheet, column)) : undefined;
  const ignoring = propose(file, `${suspects.length > 1 ? "they are" : "it is"} not to be fitted`, {
    ignore: suspects.map((column) => optionName(sheet, column)),
  });
  const isTable =
    isKey && (suspects.length === 1 ? !isEntityName(names[key[0]]) || names[key[0]].length < 3 : variables.length > 4);
  throw ambiguous(file, undefined, problem).proposing(
    ids !== undefined && proposeKey(sheet, [ids]),
    ...(isTable ? [ignoring, cells] : [cells, ignoring]),
  );
}

/** The columns that --keep and --ignore leave out. A first column of ids stays, unless the kept ones begin with ids. */
function ignoredColumns(sheet: Sheet, named: (number | undefined)[]): number[] {
  const { keep, ignore, row, noId, transpose } = sheet.file.options ?? {};
  const ignored = findColumns(sheet, ignore);
  if (keep === undefined) return ignored;
  const kept = findColumns(sheet, keep);
  if (
    transpose ||
    (row === undefined && !noId && couldBeIds(sheet, 0) && !isEntityName(sheet.names[Math.min(...kept)]))
  )
    kept.push(0);
  return range(sheet.names.length).filter(
    (column) => ignored.includes(column) || !(kept.includes(column) || named.includes(column)),
  );
}

function checkValue(sheet: Sheet, layout: LongLayout, rest: number[]): void {
  const { file, names } = sheet;
  const { key, column, value } = layout;
  if (value === undefined || !(isIdName(names[value]) || isTimeName(names[value]))) return;
  const name = optionName(sheet, value);
  const problem = `column ${show(columnName(sheet, value))} would be fitted as the value, but is named like an id or a time.`;
  const isFirstAnOrder = isIdName(names[value]) && /order|invoice|transaction|basket/i.test(names[key[0]]);
  throw ambiguous(file, undefined, problem).proposing(
    isTimeName(names[value]) && propose(file, "it holds times", { time: name }),
    isFirstAnOrder && proposeCells(sheet, [column, value], [...key, ...rest]),
    propose(file, "it is not to be fitted", { ignore: [name] }),
  );
}

/** The options that only a table can honour: each one's flag, and why a list of cells cannot. */
const TABLE_OPTIONS = [
  ["types", "--type", "the columns have no types"],
  ["categories", "--category", "the columns have no types"],
  ["numbers", "--number", "the columns have no types"],
  ["byPosition", "--by-position", "the rows have no order"],
  ["transpose", "--transpose", "no samples are in columns"],
] as const;

const CELL_OPTIONS = [
  ["column", "--column"],
  ["value", "--value"],
  ["cellWeight", "--cell-weight"],
  ["time", "--time"],
] as const;

/** For a list of cells. A column that the file lacks is named first, since the option may be meant for another file. */
function checkNoTableOptions(sheet: Sheet, proposals: () => Proposal[]): void {
  const options = sheet.file.options ?? {};
  const [, flag, reason] = TABLE_OPTIONS.find(([key]) => options[key]) ?? [];
  if (!flag) return;
  findColumns(sheet, [...(options.categories ?? []), ...(options.numbers ?? [])]);
  throw refuse(sheet, `each line is read as one cell, so ${reason}. Leave out ${flag}.`).proposing(...proposals());
}

function refuse({ file }: Sheet, problem: string): FileError {
  return fileError(file, undefined, problem, "bad-option");
}

/** Other files' id columns have the `linkedNames`. */
export async function detectLayout(sheet: Sheet, linkedNames: readonly string[]): Promise<Layout> {
  const { file, names } = sheet;
  const options = file.options ?? {};
  const givenKey = findKey(sheet);
  const [givenColumn, givenValue, cellWeight, time, event] = (
    ["column", "value", "cellWeight", "time", "event"] as const
  ).map((role) => (options[role] === undefined ? undefined : findColumn(sheet, options[role])));
  const named = [...(givenKey ?? []), givenColumn, givenValue, cellWeight, time];
  const ignored = ignoredColumns(sheet, [...named, event]).filter((column) => !named.includes(column));
  const roles = { row: givenKey?.[0], column: givenColumn, value: givenValue, cellWeight, time, event };
  const log = await logLayout(sheet, roles, [...ignored, ...(givenKey?.slice(1) ?? [])]);
  if (log) checkNoTableOptions(sheet, () => []);
  if (log) return { ...log, key: givenKey ?? log.key, unused: log.unused.filter((own) => !givenKey?.includes(own)) };
  const hasRoles = (givenColumn ?? givenValue ?? cellWeight ?? time) !== undefined;
  const isLong = options.layout ? options.layout === "long" : hasRoles && !options.transpose;
  if (options.noId && (givenKey || isLong || options.transpose))
    throw refuse(sheet, "a table without ids cannot be long, be transposed or have --row. Leave out one or the other.");
  if (options.transpose && givenKey && givenKey.length > 1)
    throw refuse(sheet, "with samples in columns, --row takes the one column that names the variables.");
  const [, cellFlag] = CELL_OPTIONS.find(([key]) => options[key] !== undefined) ?? [];
  if (cellFlag && !isLong)
    throw refuse(sheet, `it is read as a table, and ${cellFlag} is for lists of cells. Leave it out.`);
  const numbered =
    givenKey || options.noId
      ? !givenKey?.includes(0) && sheet.header && names[0] === ""
      : !options.transpose && !ignored.includes(0) && isLineNumbers(sheet);
  const unused = numbered && !ignored.includes(0) ? [0, ...ignored] : ignored;
  const all = range(names.length).filter((column) => !unused.includes(column) && !named.includes(column));
  const hasNoId = options.noId || (options.byPosition !== undefined && all.length === 1);
  const key =
    givenKey ??
    (hasNoId
      ? []
      : isLong || options.transpose || all.length < 2
        ? all.slice(0, 1)
        : chooseKey(sheet, all, linkedNames));
  const free = all.filter((column) => !key.includes(column));
  if (
    !isLong &&
    (options.layout ||
      options.transpose ||
      key.length !== 1 ||
      free.length === 0 ||
      (await chooseLayout(sheet, key[0], free)) === "wide")
  )
    return wideLayout(sheet, key, free, unused);
  checkNoTableOptions(sheet, () => repeatProposals(sheet, key[0], free));
  const column = givenColumn ?? free.shift();
  if (key.length === 0 || column === undefined)
    throw fileError(file, undefined, "a list of cells needs two columns of ids.");
  const value = givenValue ?? free.shift();
  const layout: LongLayout = { layout: "long", key, column, value, cellWeight, time, unused: [...unused, ...free] };
  if (givenValue === undefined) checkValue(sheet, layout, free);
  return layout;
}
