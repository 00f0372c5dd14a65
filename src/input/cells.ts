import { badOption, isList, isRecord, knownOptions } from "../checks.js";
import { codeIds, codePositions, type GivenId } from "../data/ids.js";
import { numberVariables } from "../data/schema.js";
import type { CellValue } from "../data/values.js";
import type { KeptReading, View, ViewData } from "../data/view.js";
import { badInput, PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import { type ArrowTable, arrowColumn, isArrowTable } from "./arrow.js";
import { asFloats, checkCellCount, compress, type LooseCells } from "./compress.js";
import { eventWeigher } from "./event-weights.js";
import { clockOf, fadedWeights, LatestMoments } from "./half-life.js";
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
  /** A cell of weight 0 is missing. In an implicit view, a negative weight is a dislike or a refund. */
  weights?: ArrayLike<number>;
  /** Numbers, dates or ISO 8601 texts. An implicit view learns from them what follows what, and what is popular now. */
  times?: ArrayLike<number | Date | string>;
  /** The kind of each event, such as `view` or `buy`. */
  events?: ArrayLike<string>;
}

/** Which field of a record holds what. */
export interface CellFields {
  row: string;
  column: string;
  /** Left out for bare pairs, such as clicks. */
  value?: string;
  cellWeight?: string;
  /** Numbers, dates or ISO 8601 texts. An implicit view learns from them what follows what, and what is popular now. */
  time?: string;
  /** The kind of each event, such as `view` or `buy`. */
  event?: string;
}

export interface CellOptions extends ViewOptions {
  /** What each kind of event counts, such as `{ view: 1, buy: 10, refund: -10 }`. */
  eventWeights?: Readonly<Record<string, number>>;
  /** The age at which a cell counts half: a text such as `"30d"`, or a number in the unit of the times. */
  halfLife?: number | string;
  /** The time from which ages count. Default: the latest. */
  asOf?: number | string | Date;
}

const CELL_OPTIONS = [...VIEW_OPTIONS, "eventWeights", "halfLife", "asOf"];
const FIELDS = ["row", "column", "value", "cellWeight", "time", "event"];
const ARRAYS = ["rows", "columns", "values", "weights", "times", "events"] as const;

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
  const [values, weights, times, events] = [fields.value, fields.cellWeight, fields.time, fields.event].map(take);
  return { rows, columns, values, weights, times, events };
}

function checkTriplets(triplets: Loose, view: string): void {
  knownOptions(`View ${show(view)}`, triplets, ARRAYS);
  for (const key of ARRAYS) {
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

/** The cells with the weights that their kinds of event and their ages give them. */
function weighed(
  loose: LooseCells,
  events: ArrayLike<unknown> | undefined,
  { event = "event", eventWeights, halfLife, asOf }: Partial<CellFields> & CellOptions,
): { loose: LooseCells; reading?: KeptReading } {
  const refuseOption = (problem: string) => new PcmfError("bad-option", `View ${show(loose.view)}: ${problem}`);
  const refuseAt = (entry: number | undefined, problem: string) =>
    badInput(`View ${show(loose.view)}, entry ${entry}: ${problem}`);
  if (eventWeights && !events) throw refuseOption("`eventWeights` needs events. Name their field with `event`.");
  if (events && !loose.observation.absentIsZero)
    throw refuseOption("events are counted, so its kind must be implicit.");
  if (halfLife !== undefined && !loose.times)
    throw refuseOption("a half-life needs times. Name their field with `time`.");
  if (asOf !== undefined && halfLife === undefined)
    throw refuseOption("`asOf` says from when ages count. Give `halfLife` too.");
  const given = loose.weights && asFloats(loose, loose.weights);
  const weigh = eventWeigher(eventWeights);
  const weightAt = (kind: unknown, entry: number) =>
    (given?.[entry] ?? 1) * weigh(String(kind ?? "").trim(), (problem) => refuseAt(entry, problem));
  const weights = events ? Float64Array.from(events, weightAt) : given;
  const reading = events && { event, eventWeights: eventWeights && { ...eventWeights } };
  if (halfLife === undefined || !loose.times) return { loose: { ...loose, weights }, reading };
  const times = asFloats(loose, loose.times, true);
  const latest = new LatestMoments();
  latest.add(times, (entry) => entry);
  const clock = clockOf({ halfLife, asOf, refuseOption, refuseTime: refuseAt }, latest.list(), times.length);
  return {
    loose: { ...loose, times, weights: fadedWeights(times, weights, clock) },
    reading: { ...reading, halfLife, clock },
  };
}

/**
 * A view given cell by cell, as ratings and purchases are: as records, an Arrow table, or arrays.
 *
 * @example
 * cells(ratings, { row: "userId", column: "movieId", value: "rating" })
 * cells(log, { row: "user", column: "item", time: "at", event: "kind", eventWeights: { view: 1, buy: 10 } })
 * cells({ rows: userIds, columns: movieIds, values: stars }, { rowSet: "user", columnSet: "movie" })
 */
export function cells(records: Iterable<object> | ArrowTable, options: CellFields & CellOptions): View;
export function cells(triplets: Triplets, options?: CellOptions): View;
export function cells(
  input: Iterable<object> | ArrowTable | Triplets,
  options: Partial<CellFields> & CellOptions = {},
): View {
  // A generator can be read only once, and a view may be read many times.
  const data =
    isRecord(input) && Symbol.iterator in input && !isArrowTable(input) ? [...(input as Iterable<object>)] : input;
  const hasFields = Array.isArray(data) || isArrowTable(data);
  if (!hasFields && !isRecord(data))
    throw badOption("The data of cells()", "records, or { rows, columns, values }", data);
  knownOptions("cells()", options, hasFields ? [...CELL_OPTIONS, ...FIELDS] : CELL_OPTIONS);
  const read = (view: string): ViewData => {
    const given = hasFields ? fromFields(data, options, view) : (data as Triplets);
    checkTriplets(given, view);
    const isLog = given.events !== undefined || (given.times !== undefined && !given.values);
    const kind = given.values && !isLog ? "matrix" : "implicit";
    const [resolved, duplicates] = resolveViewOptions(
      { ...options, duplicates: options.duplicates ?? (isLog && (options.kind ?? kind) === kind ? "sum" : undefined) },
      { kind, rowSet: options.row ?? "rows", columnSet: options.column },
    );
    const [rows, columns] = (["rows", "columns"] as const).map((side) => {
      const list = side === "rows" ? options.rowIds : options.columnIds;
      const place = `View ${show(view)}, ${side}`;
      return list ? codePositions(given[side], list, place) : codeIds(given[side], place);
    });
    const observation = observationOf(resolved);
    const { loose, reading } = weighed(
      { ...given, view, rows, columns, duplicates, observation },
      given.events,
      options,
    );
    return {
      name: view,
      ...resolved,
      rowIds: rows.ids,
      columnIds: columns.ids,
      ...compress(loose),
      positional: [false, false],
      variables: observation.hasVariables ? numberVariables(columns.ids) : [],
      mayBeCodes: false,
      valueName: options.kind === undefined ? options.value : undefined,
      reading,
    };
  };
  return createView(read);
}
