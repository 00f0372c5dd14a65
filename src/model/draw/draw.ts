// Multiple imputation. One number gives one joint draw of all the views that have the same rows.
import { wholeNumber } from "../../checks.js";
import { observationOf } from "../../observe/kinds.js";
import type { PlacedVariable } from "../../observe/variables.js";
import { createRandom } from "../../random.js";
import type { Fitted, FittedView } from "../fitted.js";
import type { Line } from "../lines.js";
import { remembered } from "../lookup.js";
import { cellsOfValue, namedVariablesOf, tableColumnsOf } from "../table-columns.js";
import { checkHasNoise } from "../uncertainty.js";
import { type Plan, runChain } from "./chain.js";
import type { DrawnColumn } from "./columns.js";
import { formulasOf } from "./formula.js";
import { drawMatrix } from "./matrix.js";
import { planDraws } from "./plan.js";
import { shifted, shiftsOf } from "./shift.js";

/** A column is `"name"`, or `"view.name"` if several tables have it. */
export interface DrawOptions {
  /** Formulas of the analysis, such as `"y ~ age + arm * dose^2"`. Their terms are kept however weak they are. */
  terms?: readonly string[];
  /** By column: an amount to add to each drawn value, in days for a date. */
  shift?: Readonly<Record<string, number>>;
}

export const DRAW_OPTIONS = ["terms", "shift"];

export interface DrawnTables {
  columns: DrawnColumn[];
  /** By column, then by row. A blank is NaN. */
  values: Float64Array[];
}

/** By set. The views of one draw are filled one after another, so the last draw is kept with its plan. */
const latest = remembered(
  (_: Fitted) => new Map<number, { terms: string; plan: Plan; draw?: number; values?: Float64Array[] }>(),
);

export function drawTables(fitted: Fitted, set: number, draw: number, options: DrawOptions): DrawnTables {
  const tables = namedVariablesOf(fitted);
  const shifts = shiftsOf(tables, options.shift);
  const formulas = formulasOf(tables, options.terms);
  if (tableColumnsOf(fitted, set).length === 0) return { columns: [], values: [] };
  const kept = latest(fitted, fitted);
  const terms = JSON.stringify(formulas);
  const last = kept.get(set);
  const plan = last?.terms === terms ? last.plan : planDraws(fitted, set, formulas);
  const known = last?.plan === plan && last.draw === draw ? last.values : undefined;
  const values = known ?? runChain(plan, createRandom(fitted.settings.seed, `draw ${draw} tables ${set}`)).values;
  kept.set(set, { terms, plan, draw, values });
  return { columns: plan.columns.filter(({ variable }) => !variable.roles), values: shifted(plan, values, shifts) };
}

/** One row of each table, with its drawn cells. */
function linesOf({ columns, values }: DrawnTables, row: number): Line[] {
  const cells = new Map<FittedView, number[][]>();
  for (const [place, column] of columns.entries()) {
    if (Number.isNaN(values[place][row])) continue;
    if (!cells.has(column.view)) cells.set(column.view, []);
    cells
      .get(column.view)
      ?.push(...cellsOfValue(column, values[place][row]).map((value, n) => [column.places[n], value]));
  }
  return [...cells].map(([view, pairs]) => {
    pairs.sort(([a], [b]) => a - b);
    return {
      view,
      side: 0,
      neighbours: Int32Array.from(pairs, ([place]) => place),
      values: Float64Array.from(pairs, ([, value]) => value),
    };
  });
}

/** The grids of one draw of a view, for these of its variables and rows. A censored reading is drawn, and so does not count as observed. */
export function drawView(
  fitted: Fitted,
  view: FittedView,
  variables: PlacedVariable[],
  rows: number[],
  { draw, ...options }: DrawOptions & { draw?: number },
): { values: (number | string | null)[][]; observed: boolean[][] } {
  const number = wholeNumber("draw", draw, 1);
  checkHasNoise(fitted, view, "Draws");
  const { set } = view.placements[0];
  const drawn = drawTables(fitted, set, number, options);
  if (!observationOf(view).hasVariables) {
    const streamFor = (purpose: string) => createRandom(fitted.settings.seed, `draw ${number} ${purpose}`);
    const { values, observed } = drawMatrix(fitted, view, streamFor, (row) => linesOf(drawn, row));
    return { values: rows.map((row) => values[row]), observed: rows.map((row) => observed[row]) };
  }
  const placesOf = new Map(variables.map((variable): [PlacedVariable, number[]] => [variable, []]));
  for (const [place, { variable }] of drawn.columns.entries()) placesOf.get(variable)?.push(place);
  const parts = [...placesOf.values()];
  const cellOf = (row: number, places: number[], { codec }: PlacedVariable) =>
    places.length === 0 || Number.isNaN(drawn.values[places[0]][row])
      ? null
      : codec.decode(places.flatMap((place) => cellsOfValue(drawn.columns[place], drawn.values[place][row])));
  return {
    values: rows.map((row) => parts.map((places, n) => cellOf(row, places, variables[n]))),
    observed: rows.map((row) => parts.map(([place]) => drawn.columns[place]?.isObserved[row] === 1)),
  };
}
