// Rules are what every observed row of the tables obeys. A fit finds them, and fills and draws obey them too.
import type { Id } from "../../data/ids.js";
import type { Fitted } from "../fitted.js";
import { remembered } from "../lookup.js";
import { type ColumnName, keyOf, placesByName, type TableColumn, tableColumnsOf } from "../table-columns.js";

/** The second column is at least `leastGap` above the first. */
export interface Order {
  columns: ColumnName[];
  leastGap: number;
  meanGap: number;
  gapDeviation: number;
}

/** constant + Σ coefficient · value = 0, or the same of the logarithms in a product. The first coefficient is −1: that column follows from the others. */
export interface Equation {
  columns: ColumnName[];
  coefficients: number[];
  constant: number;
  isProduct: boolean;
  /** By column: the step to which it was rounded afterwards. All are 0 if the equation is exact. */
  roundings: number[];
}

/** Where the first column has one of the `levels`, the second has this `value`, or with `null` is blank. */
export interface Condition {
  columns: ColumnName[];
  levels: Id[];
  value: Id | null;
  /** By the user, so observed rows need not obey it. */
  isStated?: boolean;
}

/** Its one column has one value in each group. */
export interface Constant {
  columns: ColumnName[];
}

export interface Rules {
  orders: Order[];
  equations: Equation[];
  conditions: Condition[];
  constants: Constant[];
}

/** A rule with the places of its columns in a `RuleBook`. */
export type Placed<Rule> = Rule & { places: number[] };

/** `numbers` and `number` are its levels and its value as a `TableColumn` has them. A blank is NaN. */
export type PlacedCondition = Placed<Condition> & { numbers: number[]; number: number };

/** The rules of one set's tables. */
export interface RuleBook {
  columns: TableColumn[];
  /** The places of the columns that are in any rule. Each comes after those that can leave it blank. */
  ruled: number[];
  equations: Placed<Equation>[];
  /** By the place of the column. */
  constants: Map<number, Constant>;
  /** Both by the place of either column. */
  orders: Placed<Order>[][];
  conditions: PlacedCondition[][];
}

/** A level or a value as a `TableColumn` has it. A level that the column lacks is −1. */
export function numberOf({ variable: { levels } }: TableColumn, level: Id): number {
  return levels ? levels.findIndex((each) => String(each) === String(level)) : Number(level);
}

function byColumn<Rule extends { places: number[] }>(columns: TableColumn[], rules: Rule[]): Rule[][] {
  const lists = columns.map((): Rule[] => []);
  for (const rule of rules) for (const place of rule.places) lists[place].push(rule);
  return lists;
}

/** By column: the length of the longest chain of blanks that leads to it. A circle is cut where it closes. */
function depthsOf(conditions: PlacedCondition[][]): number[] {
  const depths: number[] = [];
  const depthOf = (column: number): number => {
    if (depths[column] === undefined) {
      depths[column] = 0;
      const blanks = conditions[column].filter(({ places, value }) => places[1] === column && value === null);
      depths[column] = blanks.reduce((most, { places }) => Math.max(most, 1 + depthOf(places[0])), 0);
    }
    return depths[column];
  };
  return conditions.map((_, column) => depthOf(column));
}

function makeBook(fitted: Fitted, set: number): RuleBook {
  const { orders = [], equations = [], conditions = [], constants = [] } = fitted.rules ?? {};
  const columns = tableColumnsOf(fitted, set);
  const byName = placesByName(columns);
  const placed = <Rule extends { columns: ColumnName[] }>(rules: Rule[]) =>
    rules
      .map((rule) => ({ ...rule, places: rule.columns.map((name) => byName.get(keyOf(name))?.[0] ?? -1) }))
      .filter(({ places }) => !places.includes(-1));
  const placedConditions = placed(conditions).flatMap((rule) =>
    (byName.get(keyOf(rule.columns[1])) as number[]).map((dependent) => ({
      ...rule,
      places: [rule.places[0], dependent],
      numbers: rule.levels.map((level) => numberOf(columns[rule.places[0]], level)),
      number: rule.value === null ? Number.NaN : numberOf(columns[dependent], rule.value),
    })),
  );
  const book = {
    columns,
    equations: placed(equations),
    constants: new Map(placed(constants).map((rule) => [rule.places[0], rule])),
    orders: byColumn(columns, placed(orders)),
    conditions: byColumn(columns, placedConditions),
  };
  const inEquations = new Set(book.equations.flatMap(({ places }) => places));
  const depths = depthsOf(book.conditions);
  const decides = (column: number) => book.conditions[column].filter(({ places }) => places[0] === column).length;
  const ruled = [...columns.keys()]
    .filter(
      (column) =>
        inEquations.has(column) ||
        book.constants.has(column) ||
        book.orders[column].length + book.conditions[column].length > 0,
    )
    .sort((a, b) => depths[a] - depths[b] || decides(b) - decides(a));
  return { ...book, ruled };
}

const books = remembered((_: Fitted) => new Map<number, RuleBook>());

export function ruleBookOf(fitted: Fitted, set: number): RuleBook {
  const known = books(fitted, fitted);
  if (!known.has(set)) known.set(set, makeBook(fitted, set));
  return known.get(set) as RuleBook;
}

/** Whether a column follows from others, in all rows or at some levels. */
export function isDecided({ conditions, equations }: RuleBook, column: number): boolean {
  return (
    conditions[column].some(({ places }) => places[1] === column) ||
    equations.some(({ places }) => places[0] === column)
  );
}
