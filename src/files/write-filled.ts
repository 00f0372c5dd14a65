import { range } from "../arrays.js";
import { knownOptions, wholeNumber } from "../checks.js";
import { type Variable, variablesById } from "../data/schema.js";
import { isMissingText } from "../data/values.js";
import { LIMITS } from "../limits.js";
import type { Filled, FillOptions } from "../model/fill.js";
import { findView } from "../model/lookup.js";
import { Model } from "../model/model.js";
import { ESTIMATE_OPTIONS } from "../model/present.js";
import { observationOf } from "../observe/kinds.js";
import { codecOf } from "../observe/variables.js";
import { dateFormatOf, textsOf } from "./cells.js";
import { cleanField, formatCsv } from "./csv.js";
import { fromIsoDate } from "./dates.js";
import { formatNumber } from "./numbers.js";
import { baseName } from "./options.js";
import type { ReadFiles } from "./read.js";
import type { TypedTable } from "./reading.js";
import { columnName } from "./sheet.js";

export interface FilledFile {
  view: string;
  /** The input's file name. Interval bounds go to NAME.lower.EXT and NAME.upper.EXT, probabilities to NAME.probabilities.EXT, and draws to NAME.1.EXT and on. */
  name: string;
  text: string;
}

/** The writer escapes formulas, so those that came in escaped are restored first. */
function typed(field: string): string {
  return field.startsWith("'") ? cleanField(field) : field.replace(/\r$/, "");
}

type Writer = (value: number | string) => string;

/** For each of a table's variables: what writes a value as the column's own are written. */
function writersOf(table: TypedTable, variables: Variable[]): Writer[] {
  const [{ records, decimal }, byId] = [table, variablesById(variables)];
  return table.variables.map((column): Writer => {
    const variable = byId.get(columnName(table, column));
    if (variable?.type === "date") {
      const dateFormat = dateFormatOf(table, column, textsOf(table, column), variable);
      return (value) => {
        const date = String(typeof value === "number" ? codecOf(variable).decode([value]) : value);
        return dateFormat ? fromIsoDate(date, dateFormat) : date;
      };
    }
    const texts = records.map((fields) => fields[column].trim());
    const percent = texts.every((text) => isMissingText(text) || text.endsWith("%"));
    return (value) =>
      typeof value === "string"
        ? value
        : percent
          ? `${formatNumber(100 * value, decimal)}%`
          : formatNumber(value, decimal);
  });
}

/** The typed records with their gaps taken from `grid`, and a new record for each id that the file lacks. */
function fillRecords(table: TypedTable, writers: Writer[], filled: Filled, grid: Filled["values"]): string[][] {
  const { records, row, variables, names } = table;
  const rowPlaces = new Map(filled.rows.map((id, place) => [String(id), place]));
  const columnPlaces = new Map(filled.columns.map((id, place) => [String(id), place]));
  const listed = new Set(records.map((fields) => cleanField(fields[row])));
  const added = [...rowPlaces.keys()]
    .filter((id) => !listed.has(id))
    .map((id) => names.map((_, column) => (column === row ? id : "")));
  const out = [...records.map((fields) => fields.slice(0, names.length).map(typed)), ...added];
  const places = [...records.map((fields) => cleanField(fields[row])), ...added.map((fields) => fields[row])].map(
    (id) => rowPlaces.get(id) as number,
  );
  for (const [variable, column] of variables.entries()) {
    const place = columnPlaces.get(columnName(table, column));
    if (place === undefined) continue;
    out.forEach((fields, index) => {
      const value = isMissingText(fields[column].trim()) ? grid[places[index]][place] : null;
      if (value !== null) fields[column] = writers[variable](value);
    });
  }
  return out;
}

function format({ sheet, names }: TypedTable, records: string[][], verbatim?: boolean): string {
  const { above, header, dialect, file } = sheet;
  const top = above.map((fields) => fields.map(typed));
  const turned = () => [
    ...top.slice(0, header ? -1 : undefined),
    ...range(names.length)
      .map((column) => [names[column], ...records.map((fields) => fields[column])])
      .slice(header ? 0 : 1),
  ];
  const all = file.options?.transpose
    ? turned()
    : [
        ...top.map((fields, line) => (header && line === top.length - 1 ? fields.slice(0, names.length) : fields)),
        ...records,
      ];
  const spaced =
    dialect.delimiter === " "
      ? all.map((fields, line) => fields.map((field) => field || (line < top.length ? "" : "NA")))
      : all;
  return (dialect.byteOrderMark ? "\uFEFF" : "") + formatCsv(spaced, { ...dialect, verbatim });
}

/** One line for each level of each gap, in the table's dialect. */
function formatProbabilities(
  { sheet: { dialect }, names, row, decimal }: TypedTable,
  filled: Filled,
  verbatim?: boolean,
): string {
  const lines = (filled.probabilities ?? []).flatMap((cells, place) =>
    cells.flatMap((levels, column) =>
      (levels ?? []).map(({ level, probability }) => [
        ...[filled.rows[place], filled.columns[column], level].map(String),
        formatNumber(probability, decimal),
      ]),
    ),
  );
  return formatCsv([[names[row] || "id", "column", "level", "probability"], ...lines], { ...dialect, verbatim });
}

/** Each wide file as it came, with its gaps filled by the model. */
export function writeFilled(
  read: ReadFiles,
  model: Model,
  options: Omit<FillOptions, "draw"> & { draws?: number; verbatim?: boolean } = {},
): FilledFile[] {
  knownOptions("writeFilled()", options, [...ESTIMATE_OPTIONS, "probabilities", "draws", "verbatim"]);
  const { interval, typical, round, probabilities, draws, verbatim } = options;
  return read.readings.flatMap(({ table, data, file }) => {
    if (!table) return [];
    const fileOf = (suffix: string, text: string) => ({
      view: data.name,
      name: baseName(file.path).replace(/(?<=.)(\.[^.]*)?$/, `${suffix}$&`),
      text,
    });
    const writers = writersOf(table, findView(Model.fittedOf(model), data.name).schema.variables);
    const wanted = { interval: observationOf(data).isMeasured ? interval : undefined, typical, round, probabilities };
    if (draws !== undefined) {
      return range(wholeNumber("draws", draws, 1, LIMITS.draws), 1).map((draw) => {
        const drawn = model.fill(data.name, { ...wanted, draw });
        return fileOf(`.${draw}`, format(table, fillRecords(table, writers, drawn, drawn.values), verbatim));
      });
    }
    const filled = model.fill(data.name, wanted);
    // A category has no bounds, so the files of bounds repeat its most likely level.
    const categories = new Set(
      model.views.find(({ name }) => name === data.name)?.categories.map(({ column }) => column),
    );
    const bound = (grid?: Filled["lower"]) =>
      grid?.map((cells, row) =>
        cells.map((value, column) => (categories.has(filled.columns[column]) ? filled.values[row][column] : value)),
      );
    const grids = Object.entries({ "": filled.values, ".lower": bound(filled.lower), ".upper": bound(filled.upper) });
    const texts = grids.flatMap(([suffix, grid]) =>
      grid ? [[suffix, format(table, fillRecords(table, writers, filled, grid), verbatim)]] : [],
    );
    if (probabilities && model.types(data.name).some(({ column, type }) => type === "binary" || categories.has(column)))
      texts.push([".probabilities", formatProbabilities(table, filled, verbatim)]);
    return texts.map(([suffix, text]) => fileOf(suffix, text));
  });
}
