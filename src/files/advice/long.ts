// What to propose when a file that was read as a list of cells does not hold up as one.
import { show } from "../../errors.js";
import type { DuplicateCell } from "../../input/compress.js";
import { isCountName } from "../../input/counts.js";
import { observationOf } from "../../observe/kinds.js";
import { columnName, optionName } from "../columns.js";
import { type FileError, fileError, lineName, type Proposal, propose } from "../errors.js";
import type { LongLayout } from "../layout.js";
import type { StrayField } from "../long-columns.js";
import { couldBeMarker } from "../missing.js";
import { isEntityName } from "../names.js";
import { holdsNumbers, keyOf, tableProposals } from "../row-ids.js";
import type { Sheet } from "../sheet.js";

/** Ways to read it as a table after all. There are none if the options or both id columns' names say that it is a list. */
export function proposeAsTable(sheet: Sheet, { key, column, value, unused, time, event }: LongLayout): Proposal[] {
  const { layout, column: givenColumn, value: givenValue } = sheet.file.options ?? {};
  const areIds = [key[0], column].every((own) => isEntityName(sheet.names[own]) && !/^year$/i.test(sheet.names[own]));
  if (areIds || (layout ?? givenColumn ?? givenValue ?? time ?? event) !== undefined) return [];
  return tableProposals(sheet, key[0], [column, value ?? [], unused.filter((own) => own > column)].flat());
}

export function strayProposals(sheet: Sheet, layout: LongLayout, { column, text }: StrayField): Proposal[] {
  const { file } = sheet;
  if (column !== layout.value) return [];
  if (holdsNumbers(sheet, column))
    return couldBeMarker(text) ? [propose(file, `${show(text)} marks a missing value`, { missing: [text] })] : [];
  const other = layout.unused.find((own) => own > column && holdsNumbers(sheet, own));
  const name = optionName(sheet, column);
  return [
    ...proposeAsTable(sheet, layout),
    other === undefined
      ? propose(file, `${show(columnName(sheet, column))} holds kinds of events`, { event: name })
      : propose(file, `the values are in ${show(columnName(sheet, other))}`, { value: optionName(sheet, other) }),
  ];
}

async function linesOfCell(sheet: Sheet, layout: LongLayout, { row, column }: DuplicateCell): Promise<number[]> {
  const isId = (text: string, id: unknown) => text === id || text === `${id}.0`;
  const found: number[] = [];
  for await (const { records, lines } of sheet.batches()) {
    const isCell = (_: number, n: number) =>
      isId(keyOf(records[n], layout.key), row) && isId(keyOf(records[n], [layout.column]), column);
    found.push(...lines.filter(isCell).slice(0, 2));
    if (found.length > 1) break;
  }
  return found;
}

export async function repeatedCellError(sheet: Sheet, layout: LongLayout, cell: DuplicateCell): Promise<FileError> {
  const { file, names, sample } = sheet;
  const [first, second] = await linesOfCell(sheet, layout, cell);
  const areCounts =
    layout.value === undefined ||
    isCountName(names[layout.value]) ||
    observationOf({ kind: file.options?.kind ?? "matrix" }).absentIsZero;
  const merging = [
    propose(file, "the repeats are to be averaged", { duplicates: "mean" }),
    propose(file, "the last one holds", { duplicates: "last" }),
  ];
  if (areCounts) merging.splice(0, 1, propose(file, "the repeats add up", { duplicates: "sum" }));
  const asTable = proposeAsTable(sheet, layout).slice(0, 2);
  // A table has many columns, or a few levels in its first, where a list has many ids.
  const isTable =
    layout.unused.length > 1 ||
    new Set(sample.records.map((fields) => keyOf(fields, layout.key))).size ** 2 < sample.records.length;
  const problem = `row ${show(cell.row)}, column ${show(cell.column)} is also on ${lineName(file, first)}.`;
  return fileError(file, second, problem, "duplicate-cell").proposing(
    ...(isTable && !isEntityName(names[layout.key[0]]) && asTable.length > 0
      ? asTable
      : [...merging, ...asTable.slice(0, 1)]),
  );
}
