// Values that a column's type cannot hold.
import type { Variable } from "../data/schema.js";
import { cellPlace, cellProblem, toNumber } from "../data/values.js";
import { PcmfError, show, showAll } from "../errors.js";
import type { Grid } from "./grid.js";

/** What to do about a stray besides correcting it. Each front end words these in its own terms. */
export type Remedy = "category" | "order" | "number" | "positive" | "model" | "date";

const REMEDIES: Record<Remedy, string> = {
  category: "Correct it, leave the cell empty, or list the column in the option categories.",
  order: "Correct it, or give the column's levels in their order, as its entry in the option types.",
  number: "Correct it, or give the column the type number.",
  positive: "Correct it, or give the column the type positive.",
  model: "The model has numbers in this column. Correct it, or leave the cell empty.",
  date: "Correct it, or leave the cell empty.",
};

/** `row` and `column` are positions in the input. `problem` gives the sentence, from the value as it was typed. */
export class StrayCell extends PcmfError {
  readonly wayOut: string;

  constructor(
    grid: Grid,
    view: string,
    readonly row: number,
    readonly column: number,
    readonly problem: (value: unknown) => string,
    readonly remedy: Remedy,
  ) {
    const place = cellPlace(view, grid.rowIds[row], grid.columnIds[column]);
    super("bad-input", `${place}: ${problem(grid.column(column)[row])} ${REMEDIES[remedy]}`);
    this.wayOut = REMEDIES[remedy];
  }
}

export type Fault = [problem: StrayCell["problem"], remedy: Remedy];

/** Why a variable's codec could not read a value. */
export function unreadable({ type, levels = [] }: Variable, isKnown: boolean): Fault {
  if (type !== "ordered")
    return [(value) => cellProblem(value, type === "date"), type === "date" ? type : isKnown ? "model" : "category"];
  const problem = levels.length > 0 ? `is none of the levels ${showAll(levels)}` : "and the other levels show no order";
  return [(value) => `${show(value)} ${problem}.`, "order"];
}

/** Why a number does not suit its variable's declared type, if it does not. That which stands for a censored `value` always does. */
export function unsuitable({ numberType }: Variable, value: unknown): Fault | undefined {
  const number = toNumber(value) ?? 0;
  const isCount = numberType === "count";
  if (!(isCount || numberType === "positive") || (number >= 0 && (!isCount || Number.isInteger(number))))
    return undefined;
  return [() => `a column of type ${numberType} cannot hold ${number}.`, number < 0 ? "number" : "positive"];
}

export function thirdLevel({ levels = [] }: Variable): Fault {
  return [
    (value) => `a binary column has two levels, but ${show(value)} makes ${levels.length}: ${showAll(levels)}.`,
    "category",
  ];
}
