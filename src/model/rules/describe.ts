// The rules in words.
import { show, showAll } from "../../errors.js";
import { DAY } from "../../observe/date.js";
import { listed, rounded } from "../../words.js";
import type { Fitted } from "../fitted.js";
import type { ColumnName } from "../table-columns.js";
import type { Condition, Equation, Order } from "./rules.js";

/** What the sentences need to know of a column. */
type Describe = (name: ColumnName) => { text: string; isDate: boolean };

function describeOrder({ columns, leastGap }: Order, describe: Describe): string {
  const [lower, higher] = columns.map(describe);
  const [below, above] = lower.isDate ? ["before", "after"] : ["below", "above"];
  return `${higher.text} is ${leastGap > 0 ? above : `never ${below}`} ${lower.text}`;
}

function describeEquation({ columns, coefficients, constant, isProduct }: Equation, describe: Describe): string {
  const [first, ...others] = columns.map(describe);
  const unitOf = ({ isDate }: typeof first) => (isDate ? DAY : 1);
  const number = (value: number) => rounded(Math.abs(value), 6);
  const parts = others.map((column, n) => {
    const coefficient = (coefficients[n + 1] * unitOf(column)) / unitOf(first);
    const size = number(coefficient);
    const text = size === "1" ? column.text : isProduct ? `${column.text}^${size}` : `${size} × ${column.text}`;
    return { isInverse: coefficient < 0, text };
  });
  parts.sort((a, b) => Number(a.isInverse) - Number(b.isInverse));
  const fixed = isProduct ? Math.exp(constant) : constant / unitOf(first);
  const isLeading = isProduct || parts[0].isInverse;
  if (number(fixed) !== (isProduct ? "1" : "0") || parts[0].isInverse)
    parts.splice(isLeading ? 0 : parts.length, 0, { isInverse: fixed < 0, text: number(fixed) });
  const [join, invert] = isProduct ? ["×", "/"] : ["+", "-"];
  const right = parts.map(({ isInverse, text }, n) =>
    n === 0 && !isInverse ? text : `${isInverse ? invert : join} ${text}`,
  );
  return `${first.text} = ${right.join(" ")}`;
}

/** Those that differ only in the column that they decide are one sentence. */
function describeConditions(conditions: Condition[], describe: Describe): string[] {
  const dependents = new Map<string, string[]>();
  for (const { columns, levels, value } of conditions) {
    const [deciding, dependent] = columns.map(describe);
    const ending = `${value === null ? "blank" : show(value)} where ${deciding.text} is ${showAll(levels).replace(/, ([^,]*)$/, " or $1")}`;
    dependents.set(ending, [...(dependents.get(ending) ?? []), dependent.text]);
  }
  return [...dependents].map(([ending, names]) => `${listed(names)} ${names.length > 1 ? "are" : "is"} ${ending}`);
}

/** One sentence for each, with the blanks first. A column's name has its view's in front if several tables have it. */
export function describeRules({ rules, views, sets }: Fitted): string[] {
  if (!rules) return [];
  const describe: Describe = ({ view, column }) => {
    const namesakes = views.flatMap(({ name, schema }) =>
      schema.variables.filter(({ id }) => id === column).map(({ type }) => ({ name, type })),
    );
    const isDate = namesakes.some(({ name, type }) => name === view && type === "date");
    return { text: namesakes.length > 1 ? `${view}.${column}` : String(column), isDate };
  };
  const isBlank = ({ value }: Condition) => value === null;
  const constantIn = sets.flatMap(({ design = [] }, set) => {
    const names = rules.constants
      .map(({ columns: [name] }) => name)
      .filter(({ view }) => views.some(({ name, placements }) => name === view && placements[0].set === set))
      .map((name) => describe(name).text);
    const group = design.find(({ role }) => role === "group")?.id;
    return names.length > 0 ? `${listed(names)} ${names.length > 1 ? "are" : "is"} constant within each ${group}` : [];
  });
  return [
    ...describeConditions(rules.conditions.filter(isBlank), describe),
    ...constantIn,
    ...rules.equations.map((equation) => describeEquation(equation, describe)),
    ...rules.orders.map((order) => describeOrder(order, describe)),
    ...describeConditions(
      rules.conditions.filter((condition) => !isBlank(condition)),
      describe,
    ),
  ];
}
