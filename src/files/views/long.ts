import type { Clock } from "../../data/clock.js";
import { cells } from "../../input/cells.js";
import { DuplicateCell } from "../../input/compress.js";
import { observationOf } from "../../observe/kinds.js";
import { count } from "../../words.js";
import { columnName, shownName } from "../base/columns.js";
import { fileError, lineName } from "../base/errors.js";
import { viewName } from "../base/options.js";
import type { LongLayout } from "../layout/roles.js";
import { withoutFloatMarks } from "../layout/row-ids.js";
import type { Sheet } from "../sheets/sheet.js";
import { sampled } from "../sheets/sheet.js";
import { Markers } from "../text/missing.js";
import type { Decimal } from "../text/numbers.js";
import { detectDecimal, parseNumber } from "../text/numbers.js";
import { checkCodes } from "./codes.js";
import { readingToKeep } from "./kept-reading.js";
import { repeatedCellError } from "./long-faults.js";
import { faded, LineReader, type Lines, type LineTotals } from "./long-lines.js";
import { type Context, dialectNotes, keyName, type Reading, type StoredLines } from "./reading.js";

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

/** Of the sample, so that the answer is the same wherever the lines are kept. */
function checkSampledCodes(sheet: Sheet, column: number, decimal: Decimal): void {
  const isMissing = new Markers(sheet).valueTest(column, decimal);
  const values = sampled(sheet, column).map((text) => (isMissing(text) ? null : parseNumber(text, decimal)));
  checkCodes(sheet, [{ column, values, areRatings: true }]);
}

export async function readLong(sheet: Sheet, layout: LongLayout, context: Context): Promise<Reading> {
  const { file } = sheet;
  const { isLog } = layout;
  const { kind = isLog ? "implicit" : undefined, weight } = file.options ?? {};
  const decimal = decimalOf(sheet, layout);
  const holdsCounts = observationOf({ kind: kind ?? "matrix" }).absentIsZero;
  const adding = isLog && layout.value !== undefined ? "net" : "sum";
  const { duplicates = isLog || (holdsCounts && context.addsRepeats) ? adding : undefined } = file.options ?? {};
  if (layout.value !== undefined && !holdsCounts) checkSampledCodes(sheet, layout.value, decimal);
  const reader = await LineReader.of(sheet, layout, decimal, holdsCounts && duplicates !== "net");
  const { lines, totals, clock, stored } = await readLines(reader, context);
  const { count: lineCount, kept, returns, firstMissing } = totals;
  if (kept === 0) throw fileError(file, firstMissing, "this line lacks an id, and so do all the others.");
  const ids = context.keepsFloatIds ? totals.ids : totals.ids.map(withoutFloatMarks);
  const value = layout.value === undefined ? undefined : columnName(sheet, layout.value);
  const notes = [
    ...dialectNotes(sheet, decimal),
    layout.event !== undefined &&
      `events in ${shownName(sheet, layout.event)}${file.options?.eventWeights ? "" : lines.weights?.some((each) => each < 0) ? ", with dislikes and refunds counted against (see `eventWeights`)" : " weighed alike (see `eventWeights`)"}`,
    isLog && layout.time !== undefined && `times in ${shownName(sheet, layout.time)}`,
    kept < lineCount &&
      `${lineCount - kept} without an id left out${firstMissing === undefined ? "" : ` (the first on ${lineName(file, firstMissing)})`}`,
    returns > 0 && `${count(returns, "return")} netted`,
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
      unused: layout.unused
        .filter((column) => column !== file.origin?.viewColumn)
        .map((column) => columnName(sheet, column)),
      notes: notes.filter((note) => typeof note === "string"),
      list: { sheet, layout, decimal },
      stored: stored && { lines: stored, ids, duplicates: duplicates ?? "error" },
    };
  } catch (error) {
    throw error instanceof DuplicateCell ? await repeatedCellError(sheet, layout, error) : error;
  }
}
