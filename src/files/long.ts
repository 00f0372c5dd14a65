import { oneOf } from "../checks.js";
import type { Clock } from "../data/clock.js";
import { show } from "../errors.js";
import { cells } from "../input/cells.js";
import { DuplicateCell } from "../input/compress.js";
import { observationOf, VIEW_KINDS } from "../observe/kinds.js";
import { repeatedCellError } from "./advice/long.js";
import { columnName } from "./columns.js";
import { fileError, lineName } from "./errors.js";
import { faded } from "./half-life.js";
import { readingToKeep } from "./kept-reading.js";
import type { LongLayout } from "./layout.js";
import { LineReader, type Lines, type LineTotals } from "./long-lines.js";
import { detectDecimal } from "./numbers.js";
import { viewName } from "./options.js";
import { type Context, dialectNotes, keyName, type Reading, type StoredLines } from "./reading.js";
import { withoutFloatMarks } from "./row-ids.js";
import type { Sheet } from "./sheet.js";

function decimalOf({ file, dialect, sample }: Sheet, { value, cellWeight }: LongLayout) {
  const sampled = sample.records.flatMap((fields, index) =>
    [value, cellWeight].map((column): [string, number] => [fields[column ?? -1] ?? "", sample.lines[index]]),
  );
  return detectDecimal(file, dialect.delimiter, sampled);
}

/** Lines that were stored leave none here. */
async function readLines(
  reader: LineReader,
  context: Context,
): Promise<{ lines: Lines; totals: LineTotals; clock?: Clock; stored?: StoredLines }> {
  const { sheet } = reader;
  // A table's columns each need all their cells.
  const storeLines = observationOf({ kind: sheet.file.options?.kind ?? "matrix" }).hasVariables
    ? undefined
    : context.storeLines;
  const stored = await (storeLines ? storeLines(reader) : reader.readWhole());
  const lines = reader.take();
  if (stored) return { lines, totals: stored.totals, clock: stored.clock, stored };
  const clock = reader.clock();
  return { lines: clock ? faded(lines, clock) : lines, totals: reader.totals, clock };
}

export async function readLong(sheet: Sheet, layout: LongLayout, context: Context): Promise<Reading> {
  const { file } = sheet;
  const isLog = layout.event !== undefined || (layout.time !== undefined && layout.value === undefined);
  const { kind = isLog ? "implicit" : undefined, weight, duplicates = isLog ? "sum" : undefined } = file.options ?? {};
  const decimal = decimalOf(sheet, layout);
  const holdsCounts = observationOf({ kind: oneOf("kind", kind ?? "matrix", VIEW_KINDS) }).absentIsZero;
  if (layout.event !== undefined && !holdsCounts)
    throw fileError(
      file,
      undefined,
      `events are counted, so the view cannot be of kind ${kind}. Leave out --kind.`,
      "bad-option",
    );
  const reader = await LineReader.of(sheet, layout, decimal, holdsCounts);
  const { lines, totals, clock, stored } = await readLines(reader, context);
  const { count, kept, firstMissing } = totals;
  if (kept === 0) throw fileError(file, firstMissing, "this line lacks an id, and so do all the others.");
  const ids = context.keepsFloatIds ? totals.ids : totals.ids.map(withoutFloatMarks);
  const value = layout.value === undefined ? undefined : columnName(sheet, layout.value);
  const nameOf = (column: number) => show(columnName(sheet, column));
  const notes = [
    ...dialectNotes(sheet, decimal),
    layout.event !== undefined &&
      `events in ${nameOf(layout.event)}${file.options?.eventWeights ? "" : " weighed alike (see --events)"}`,
    isLog && layout.time !== undefined && `times in ${nameOf(layout.time)}`,
    kept < count &&
      `${count - kept} without an id left out${firstMissing === undefined ? "" : ` (the first on ${lineName(file, firstMissing)})`}`,
  ];
  try {
    return {
      file,
      layout: "long",
      data: {
        ...cells(lines, { rowIds: ids[0], columnIds: ids[1], kind, weight, duplicates }).read(viewName(file)),
        reading: readingToKeep(sheet, layout, clock),
        valueName: kind === undefined ? value : undefined,
      },
      idNames: [keyName(sheet, layout.key), keyName(sheet, [layout.column])],
      value,
      unused: layout.unused.map((column) => columnName(sheet, column)),
      notes: notes.filter((note) => typeof note === "string"),
      list: { sheet, layout, decimal },
      stored: stored && { lines: stored, ids, duplicates: duplicates ?? "error" },
    };
  } catch (error) {
    throw error instanceof DuplicateCell ? await repeatedCellError(sheet, layout, error) : error;
  }
}
