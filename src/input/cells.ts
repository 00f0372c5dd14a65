import { badOption, isList, isRecord, knownOptions } from "../checks.js";
import { codeIds, codePositions, type GivenId } from "../data/ids.js";
import { numberVariables } from "../data/schema.js";
import type { CellValue } from "../data/values.js";
import type { View, ViewData } from "../data/view.js";
import { badInput, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { type ArrowTable, arrowColumn, isArrowTable } from "./arrow.js";
import { checkCellCount, compress } from "./compress.js";
import { createView } from "./view.js";
import { checkRecords, pluck, resolveViewOptions, VIEW_OPTIONS, type ViewOptions } from "./view-options.js";

/** Arrays of equal length, typed or not, with one entry per cell. */
export interface Triplets {
  /** Ids, or positions in the option `rowIds`. */
  rows: ArrayLike<GivenId>;
  /** Ids, or positions in the option `columnIds`. */
  columns: ArrayLike<GivenId>;
  /** Left out for bare pairs, such as clicks. */
  values?: ArrayLike<CellValue>;
  /** A cell of weight 0 is missing. */
  weights?: ArrayLike<number>;
  /** For splitting by time. In an implicit view, recent cells may also count for more. */
  times?: ArrayLike<number | Date>;
}

/** Which field of a record holds what. */
export interface CellFields {
  row: string;
  column: string;
  /** Left out for bare pairs, such as clicks. */
  value?: string;
  cellWeight?: string;
  /** For splitting by time. In an implicit view, recent cells may also count for more. */
  time?: string;
}

type Loose = { [key in keyof Triplets]: ArrayLike<unknown> };

function fromFields(data: readonly object[] | ArrowTable, fields: Partial<CellFields>, view: string): Loose {
  if (!isArrowTable(data)) checkRecords(data, view);
  const take = (field?: string) =>
    field === undefined ? undefined : isArrowTable(data) ? arrowColumn(data, field, view) : pluck(data, field, view);
  const [rows, columns] = (["row", "column"] as const).map((side) => {
    const field = fields[side];
    if (typeof field !== "string") throw badOption(side, `the name of the field that holds the ${side} ids`, field);
    return take(field) as ArrayLike<unknown>;
  });
  return { rows, columns, values: take(fields.value), weights: take(fields.cellWeight), times: take(fields.time) };
}

function checkTriplets(triplets: Loose, view: string): void {
  knownOptions(`View ${show(view)}`, triplets, ["rows", "columns", "values", "weights", "times"]);
  for (const key of ["rows", "columns", "values", "weights", "times"] as const) {
    const array = triplets[key];
    if (array === undefined && key !== "rows" && key !== "columns") continue;
    if (!isList(array)) throw badInput(`View ${show(view)}: ${key} must be an array; got ${show(array)}.`);
    if (array.length !== triplets.rows.length) {
      const lengths = `${key} has ${array.length} entries and rows has ${triplets.rows.length}`;
      throw badInput(`View ${show(view)}: ${lengths}. Give each one entry per cell.`);
    }
  }
  checkCellCount(triplets.rows.length, view);
}

/**
 * A view given cell by cell, as ratings and purchases are: as records, an Arrow table, or arrays.
 *
 * @example
 * cells(ratings, { row: "userId", column: "movieId", value: "rating" })
 * cells({ rows: userIds, columns: movieIds, values: stars }, { rowSet: "user", columnSet: "movie" })
 */
export function cells(records: readonly object[] | ArrowTable, options: CellFields & ViewOptions): View;
export function cells(triplets: Triplets, options?: ViewOptions): View;
export function cells(
  data: readonly object[] | ArrowTable | Triplets,
  options: Partial<CellFields> & ViewOptions = {},
): View {
  const hasFields = Array.isArray(data) || isArrowTable(data);
  if (!hasFields && !isRecord(data))
    throw badOption("The data of cells()", "records, or { rows, columns, values }", data);
  knownOptions(
    "cells()",
    options,
    hasFields ? [...VIEW_OPTIONS, "row", "column", "value", "cellWeight", "time"] : VIEW_OPTIONS,
  );
  const read = (view: string): ViewData => {
    const given = hasFields ? fromFields(data, options, view) : (data as Triplets);
    checkTriplets(given, view);
    const kind = given.values ? "matrix" : "implicit";
    const [resolved, duplicates] = resolveViewOptions(options, {
      kind,
      rowSet: options.row ?? "rows",
      columnSet: options.column,
    });
    const [rows, columns] = (["rows", "columns"] as const).map((side) => {
      const list = side === "rows" ? options.rowIds : options.columnIds;
      const place = `View ${show(view)}, ${side}`;
      return list ? codePositions(given[side], list, place) : codeIds(given[side], place);
    });
    const observation = observationOf(resolved);
    const compressed = compress({ ...given, view, rows, columns, duplicates, observation });
    const ids = { rowIds: rows.ids, columnIds: columns.ids };
    return {
      name: view,
      ...resolved,
      ...ids,
      ...compressed,
      positional: [false, false],
      variables: observation.hasVariables ? numberVariables(columns.ids) : [],
      mayBeCodes: false,
      valueName: options.kind === undefined ? options.value : undefined,
    };
  };
  return createView(read);
}
