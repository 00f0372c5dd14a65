// What a user says of the rules: blanks that are answers, and columns for which no rule is to be found.
import { badOption, knownOptions, listOf } from "../../checks.js";
import { findId, type Id } from "../../data/ids.js";
import { valuesByColumn } from "../../data/summary.js";
import { toNumber } from "../../data/values.js";
import type { ViewData } from "../../data/view.js";
import { PcmfError, show, showAll } from "../../errors.js";
import type { Blank, Settings } from "../../model/fitted.js";
import type { Condition } from "../../model/rules/rules.js";
import { type ColumnName, findColumnName, keyOf } from "../../model/table-columns.js";

export interface Statements {
  blanks: Condition[];
  isIgnored(name: ColumnName): boolean;
}

/** A copy of the option `blanks`. */
export function checkedBlanks(blanks: readonly Blank[]): Blank[] {
  return listOf("blanks", blanks).map((blank) => {
    knownOptions("a blank", blank, ["columns", "where", "is"]);
    if (typeof blank.where !== "string") throw badOption("A blank's where", "the name of a column", blank.where);
    const is = listOf("A blank's is", blank.is).map(String);
    return { columns: listOf("A blank's columns", blank.columns).map(String), where: blank.where, is };
  });
}

/** The levels of a column, or its different numbers. */
function levelsIn({ variables, ...view }: ViewData, column: Id): Id[] {
  const { type, levels = [] } = variables.find(({ id }) => id === column) ?? {};
  if (type !== "number") return type === "list" ? [] : levels;
  const values = [...new Set(valuesByColumn(view, view.columnIds.length)[findId(view.columnIds, column)])];
  return values.length === 2 || values.every(Number.isInteger) ? values.sort((a, b) => a - b) : [];
}

function conditionsOf(views: ViewData[], { columns, where, is }: Blank): Condition[] {
  const find = (text: string) => {
    const { view, column } = findColumnName(views, text, "blanks");
    return { name: { view, column }, table: views.find(({ name }) => name === view) as ViewData };
  };
  const refusal = (problem: string) => new PcmfError("bad-option", `\`blanks\`: ${problem}`);
  const deciding = find(where);
  const known = levelsIn(deciding.table, deciding.name.column);
  if (known.length === 0) throw refusal(`${show(where)} has no single levels or whole codes. Name a column that has.`);
  const levels = is.map((text) => {
    const level = known.find((each) => String(each) === String(text) || each === toNumber(text));
    if (level === undefined) throw refusal(`${show(where)} is never ${show(text)}. It has ${showAll(known)}.`);
    return level;
  });
  return columns.map((text) => {
    const { name, table } = find(text);
    if (table.rowSet !== deciding.table.rowSet || keyOf(name) === keyOf(deciding.name))
      throw refusal(`${show(where)} cannot decide ${show(text)}. Name another column of the same rows.`);
    return { columns: [deciding.name, name], levels, value: null, isStated: true };
  });
}

/** Refuses names and levels that the tables lack. */
export function statementsOf(views: ViewData[], settings: Settings): Statements {
  const { blanks = [], ignoreRules = [] } = settings.mode === "automatic" ? settings : {};
  const named = ignoreRules.filter((text) => text !== "*");
  const ignored = new Set(named.map((text) => keyOf(findColumnName(views, text, "ignoreRules"))));
  return {
    blanks: blanks.flatMap((blank) => conditionsOf(views, blank)),
    isIgnored: (name) => named.length < ignoreRules.length || ignored.has(keyOf(name)),
  };
}
