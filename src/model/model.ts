import { sum } from "../arrays.js";
import { flag, knownOptions, listOf } from "../checks.js";
import { checkedId, type GivenId, type Id } from "../data/ids.js";
import { type ColumnType, categoriesOf, columnTypeOf, unusedOf } from "../data/schema.js";
import type { ViewKind } from "../data/view.js";
import { PcmfError, show } from "../errors.js";
import { withoutCells } from "./census.js";
import { lacksUnit, unknownColumn } from "./columns.js";
import { CURATION_OPTIONS } from "./curation.js";
import { type Estimate, estimate, estimateValue } from "./estimate.js";
import { type Contribution, type ExplainOptions, explain } from "./explain.js";
import { allFactors, type FactorOptions, type Factors, factorsOf } from "./factors.js";
import { FILL_OPTIONS, type Filled, type FillOptions, fill } from "./fill.js";
import type { Filter } from "./filter.js";
import type { Fitted, Report, Settings } from "./fitted.js";
import { foldIn } from "./fold-in.js";
import { decode, encode } from "./format.js";
import { countsOf } from "./lines.js";
import { findCoded, findSet, findView, placeOf, unknownId } from "./lookup.js";
import { recommendMany } from "./many/recommend-many.js";
import type { NewCells } from "./new-cells.js";
import { cellsOf, type OrderedCells, type OwnCells } from "./own-cells.js";
import { ESTIMATE_OPTIONS, type EstimateOptions } from "./present.js";
import type { RankingOptions, Scored } from "./ranking.js";
import { type RecommendOptions, recommend } from "./recommend.js";
import { describeRules } from "./rules/describe.js";
import { similar } from "./similar.js";
import { type Structure, structureOf } from "./structure.js";
import { type Entity, subjectOf } from "./subject.js";

export interface ViewInfo {
  name: string;
  kind: ViewKind;
  rowSet: string;
  columnSet: string;
  /** The sizes of the two sets, and the number of observed cells. A category counts once per level. */
  rows: number;
  columns: number;
  cells: number;
  categories: { column: Id; levels: Id[]; list: boolean }[];
  /** Free-text columns, which the fit left out. */
  unused: Id[];
}

/** One of a model's `Name`s. A name that is only known to be some string is checked when the program runs. */
export type ViewName<Given extends string, Name extends string> = Given & (string extends Given ? unknown : Name);

export type ByView<Name extends string, Value> = Readonly<Partial<Record<Name, Value>>>;

const RANKING_OPTIONS = ["count", "allow", "deny"];
const LIST_OPTIONS = [...RANKING_OPTIONS, ...CURATION_OPTIONS, "set", "includeSeen", "raw"];

const contents = new WeakMap<object, Fitted>();

/** One program may hold several copies of pcmf, as `require` and `import` can give it. This key is the same in all. */
const SAVE = Symbol.for("pcmf.save");

/** What a model holds. One from another copy of pcmf is read through its saved form, which every version understands. */
export function fittedOf(model: ReadOnlyModel): Fitted {
  const known = contents.get(model);
  if (known) return known;
  const save = Object(model)[SAVE];
  if (!save) throw new PcmfError("bad-option", `Expected a model from fit() or load(); got ${show(model)}.`);
  const fitted = decode(save(), true);
  contents.set(model, fitted);
  return fitted;
}

/** A fitted model's queries. It is an immutable value, and its methods are synchronous. */
export class ReadOnlyModel<Name extends string = string> {
  /** @internal */
  constructor(fitted: Fitted) {
    contents.set(this, fitted);
    Object.defineProperty(this, SAVE, { value: () => encode(fitted) });
  }

  get settings(): Settings {
    return structuredClone(fittedOf(this).settings);
  }

  /** Whether and how the fit converged. */
  get report(): Report {
    const fitted = fittedOf(this);
    const rules = fitted.rules && { rules: describeRules(fitted) };
    return { ...structuredClone(fitted.report), ...rules, remarks: fitted.remarks.map(({ text }) => text) };
  }

  get views(): ViewInfo[] {
    const fitted = fittedOf(this);
    return fitted.views.map((view) => {
      const { name, kind, placements, schema } = view;
      const [{ variables }, [rows, columns]] = [schema, placements.map(({ set }) => fitted.sets[set])];
      const cells = sum(countsOf(view, fitted)[0]);
      const sizes = { rows: rows.ids.length, columns: columns.ids.length, cells };
      return {
        name,
        kind,
        rowSet: rows.name,
        columnSet: columns.name,
        ...sizes,
        categories: categoriesOf(variables),
        unused: unusedOf(variables),
      };
    });
  }

  /** Which factors the data bear out in which views, and how much each explains. */
  get structure(): Structure {
    return structureOf(fittedOf(this));
  }

  /** The type of each column of a table. Other kinds of view have none. */
  types<Given extends string>(view: ViewName<Given, Name>): { column: Id; type: ColumnType }[] {
    const { variables } = findView(fittedOf(this), view).schema;
    return variables.map((variable) => ({ column: variable.id, type: columnTypeOf(variable) }));
  }

  ids(set: string): Id[] {
    const fitted = fittedOf(this);
    return [...fitted.sets[findSet(fitted, set)].ids];
  }

  has(set: string, id: GivenId): boolean {
    const fitted = fittedOf(this);
    return placeOf(fitted.sets[findSet(fitted, set)], id) >= 0;
  }

  /** The number that the model expects in a cell: for a date, milliseconds since 1970. An unseen id is no error, unless it names a table's column. */
  predict<Given extends string>(view: ViewName<Given, Name>, row: GivenId | Entity, column: GivenId | Entity): number {
    const fitted = fittedOf(this);
    const found = findView(fitted, view);
    if (findCoded(fitted, found, column)) {
      throw new PcmfError(
        "bad-option",
        `Column ${show(column)} of view ${show(view)} is a category. Use estimate() for its most likely level.`,
      );
    }
    const [own, across] = [row, column].map((who, side) => subjectOf(fitted, found.placements[side].set, who));
    if (lacksUnit(fitted, found, across)) throw unknownColumn(found, column);
    return estimateValue(fitted, found, own, across);
  }

  /** A prediction with what is known about it: an interval on request, and whether an id is unseen. */
  estimate<Given extends string>(
    view: ViewName<Given, Name>,
    row: GivenId | Entity,
    column: GivenId | Entity,
    options: EstimateOptions = {},
  ): Estimate {
    knownOptions("estimate()", options, ESTIMATE_OPTIONS);
    const fitted = fittedOf(this);
    return estimate(fitted, findView(fitted, view), row, column, options);
  }

  /** The whole view, with observed cells as they were and predictions in the gaps. */
  fill<Given extends string>(view: ViewName<Given, Name>, options: FillOptions = {}): Filled {
    knownOptions("fill()", options, [...FILL_OPTIONS, "draw"]);
    const fitted = fittedOf(this);
    return fill(fitted, findView(fitted, view), options);
  }

  /** The factors of every entity of a set. Those of a view's column set are its loadings. */
  factors(set: string, options: FactorOptions = {}): Factors {
    knownOptions("factors()", options, ["weak"]);
    const fitted = fittedOf(this);
    return allFactors(fitted, findSet(fitted, set), options);
  }

  /** One row of `factors(set).values`. */
  factorsOf(set: string, id: GivenId): number[] {
    const fitted = fittedOf(this);
    const index = findSet(fitted, set);
    const subject = subjectOf(fitted, index, id);
    if (subject.unseen) throw unknownId(fitted.sets[index], id);
    return factorsOf(fitted, index, subject.mean);
  }

  /** The best columns for a row, leaving out those it has seen, and itself. An unseen id gets what suits most rows. */
  recommend<Given extends string>(
    view: ViewName<Given, Name>,
    id: GivenId | Entity,
    options?: RecommendOptions<Filter>,
  ): Scored[];
  recommend<Given extends string>(
    view: ViewName<Given, Name>,
    id: GivenId | Entity,
    options: RecommendOptions<Filter<GivenId | Entity>>,
  ): Scored<Id | Entity>[];
  recommend<Given extends string>(
    view: ViewName<Given, Name>,
    id: GivenId | Entity,
    options: RecommendOptions<Filter<GivenId | Entity>> = {},
  ): Scored<Id | Entity>[] {
    knownOptions("recommend()", options, [...LIST_OPTIONS, "seen"]);
    const fitted = fittedOf(this);
    return recommend(fitted, findView(fitted, view), id, options);
  }

  /** The list of `recommend` for each of many ids, which takes less time than asking for each. */
  recommendMany<Given extends string>(
    view: ViewName<Given, Name>,
    ids: Iterable<GivenId>,
    options: Omit<RecommendOptions<Filter>, "seen"> = {},
  ): Scored[][] {
    knownOptions("recommendMany()", options, LIST_OPTIONS);
    const fitted = fittedOf(this);
    const given = listOf("The ids", ids).map((id) => checkedId(id, () => "recommendMany()"));
    return [...recommendMany(fitted, findView(fitted, view), given, options)];
  }

  /** The other entities of a set, by the cosine between their factors and this one's, weak ones included. For those with few cells, text counts too. */
  similar(set: string, id: GivenId | Entity, options?: RankingOptions<Filter>): Scored[];
  similar(set: string, id: GivenId | Entity, options: RankingOptions<Filter<GivenId | Entity>>): Scored<Id | Entity>[];
  similar(
    set: string,
    id: GivenId | Entity,
    options: RankingOptions<Filter<GivenId | Entity>> = {},
  ): Scored<Id | Entity>[] {
    knownOptions("similar()", options, RANKING_OPTIONS);
    const fitted = fittedOf(this);
    return similar(fitted, findSet(fitted, set), id, options);
  }

  /** The row's cells, in any view, that raised its score for a column most. */
  explain<Given extends string>(
    view: ViewName<Given, Name>,
    row: GivenId | Entity,
    column: GivenId | Entity,
    options: ExplainOptions = {},
  ): Contribution[] {
    knownOptions("explain()", options, ["count", "includeSeen"]);
    const fitted = fittedOf(this);
    return explain(fitted, findView(fitted, view), row, column, options);
  }

  /**
   * Places a new row or column from its cells in any of its views. The model does not change.
   *
   * @example
   * const visitor = model.foldIn("user", { clicks: ["a17", "b40"], profile: { age: 31 } });
   * model.recommend("clicks", visitor);
   */
  foldIn(set: string, cells: ByView<Name, NewCells>): Entity {
    return foldIn(fittedOf(this), set, cells as Record<string, NewCells>);
  }

  /** The observed cells of one entity, in each of its set's views. With `order`, clicks have their place in time, if the model keeps that. */
  cellsOf(set: string, id: GivenId): OwnCells;
  cellsOf(set: string, id: GivenId, options: { order?: boolean }): OrderedCells;
  cellsOf(set: string, id: GivenId, options: { order?: boolean } = {}): OrderedCells {
    knownOptions("cellsOf()", options, ["order"]);
    return cellsOf(fittedOf(this), set, id, flag("order", options.order));
  }

  /** One versioned, checksummed buffer, which `load` turns back into this model. */
  save(options: SaveOptions = {}): Uint8Array<ArrayBuffer> {
    knownOptions("save()", options, ["cells"]);
    const fitted = fittedOf(this);
    return encode(flag("cells", options.cells, true) ? fitted : withoutCells(fitted));
  }
}

export interface SaveOptions {
  /** False leaves out the cells of ratings and clicks. `recommend` then needs its option `seen`. Default true. */
  cells?: boolean;
}

export interface LoadOptions {
  /** Use the given bytes in place, which halves the memory. They must not change afterwards. Default false. */
  borrow?: boolean;
}

export function open(bytes: Uint8Array | ArrayBuffer, options: LoadOptions): Fitted {
  knownOptions("load()", options, ["borrow"]);
  return decode(bytes, flag("borrow", options.borrow));
}

/** Opens a saved model for queries. Throws `bad-model` if it is damaged, and `newer-model` if a later pcmf wrote it. */
export function load<Name extends string = string>(
  bytes: Uint8Array | ArrayBuffer,
  options: LoadOptions = {},
): ReadOnlyModel<Name> {
  return new ReadOnlyModel(open(bytes, options));
}
