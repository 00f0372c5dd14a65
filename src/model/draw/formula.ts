// The terms that a user wants kept, written as in R: `outcome ~ age + dose^2 + arm * log(crp)`.
import { range } from "../../arrays.js";
import { badOption, listOf } from "../../checks.js";
import { PcmfError, show } from "../../errors.js";
import { type ColumnName, findColumnName, keyOf, type NamedVariables } from "../table-columns.js";

export interface Factor extends ColumnName {
  isLogarithm: boolean;
}

/** A term is a product of factors. It comes with every product of fewer of them. */
export interface Formula {
  outcome: ColumnName;
  terms: Factor[][];
}

const MOST_FACTORS = 3;

/** Splits at signs that are not inside backticks. */
function split(text: string, signs: string): string[] {
  return text.split(new RegExp(`[${signs}](?=(?:[^\`]*\`[^\`]*\`)*[^\`]*$)`)).map((part) => part.trim());
}

function refusal(problem: string): PcmfError {
  return new PcmfError("bad-option", `\`terms\`: ${problem}`);
}

/** A power is its factor, repeated. */
function factorsIn(tables: readonly NamedVariables[], text: string, isPredictor = true): Factor[] {
  const [, base, power = "1"] = /^(?:I\((?=.*\^\s*\d\)$))?(.*?)(?:\s*\^\s*([1-9])\)?)?$/s.exec(text) as string[];
  const [, logged] = /^log\((.*)\)$/s.exec(base) ?? [];
  const { view, column, variable } = findColumnName(
    tables,
    (logged ?? base).trim().replace(/^`(.*)`$/s, "$1"),
    "terms",
    isPredictor,
  );
  if (variable.levels && (logged !== undefined || (power !== "1" && variable.type !== "ordered")))
    throw refusal(`${show(column)} has levels, so ${show(text)} means nothing. Name the column alone.`);
  return range(Number(power)).map(() => ({ view, column, isLogarithm: logged !== undefined }));
}

function withLowerOrders(factors: Factor[]): Factor[][] {
  return range(2 ** factors.length - 1, 1).map((mask) => factors.filter((_, n) => (mask >> n) & 1));
}

function parse(tables: readonly NamedVariables[], text: string): Formula[] {
  const sides = typeof text === "string" ? split(text, "~") : [];
  if (sides.length !== 2 || sides.some((side) => split(side, "+*:").includes("")))
    throw badOption("Each of the `terms`", 'a formula such as "y ~ age + arm * dose"', text);
  const terms = split(sides[1], "+").flatMap((product) => {
    const factors = split(product, "*:").flatMap((factor) => factorsIn(tables, factor));
    if (factors.length > MOST_FACTORS)
      throw refusal(`${show(product)} has more than ${MOST_FACTORS} factors. Add it to the table as a column.`);
    return withLowerOrders(factors);
  });
  return split(sides[0], "+").map((outcome) => ({ outcome: factorsIn(tables, outcome, false)[0], terms }));
}

/** One for each outcome, each after the outcomes that it depends on. */
export function formulasOf(tables: readonly NamedVariables[], texts: readonly string[] = []): Formula[] {
  const open = new Map<string, Formula>();
  for (const { outcome, terms } of listOf("terms", texts).flatMap((text) => parse(tables, text)))
    open.set(keyOf(outcome), { outcome, terms: [...(open.get(keyOf(outcome))?.terms ?? []), ...terms] });
  return range(open.size).map(() => {
    const formulas = [...open.values()];
    const next = formulas.find(({ terms }) => !terms.flat().some((factor) => open.has(keyOf(factor))));
    if (!next)
      throw refusal(
        `${show(formulas[0].outcome.column)} is among its own predictors, or among theirs. Let it be an outcome or a predictor.`,
      );
    open.delete(keyOf(next.outcome));
    return next;
  });
}
