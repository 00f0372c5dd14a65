// Sets the drawn values of each column beside its observed ones.
import { mean, range } from "../arrays.js";
import type { Filled } from "../model/fill.js";
import type { Fitted } from "../model/fitted.js";
import { findView, variablesOf } from "../model/lookup.js";
import { fittedOf, type ReadOnlyModel } from "../model/model.js";
import { tableColumnsOf, tableSets, tablesOf } from "../model/table-columns.js";
import { levelsOf } from "../observe/category.js";
import { toTime } from "../observe/date.js";
import type { PlacedVariable } from "../observe/variables.js";
import { digits } from "../words.js";
import type { DrawnBesideObserved, Spread } from "./study.js";

type Value = number | string;

const SHARES = [0.05, 0.25, 0.5, 0.75, 0.95];

const MOST_CODES = 4;

/** Further draws would not change the picture. */
const MOST_DRAWS = 5;

/** A report draws this many cells and columns at most, over all its draws. Documented in docs/limits.md. */
const REPORTED = { cells: 250_000, columns: 1000 };

/** The quantiles of fewer values are single rows' values, which a report may have to leave out. */
const FEWEST_REPORTED = 10;

function spreadOf(values: Value[], { type }: PlacedVariable, levels?: string[]): Spread {
  if (levels) {
    const counts = new Map<string, number>();
    for (const level of values.flatMap((value) => levelsOf(value, type === "list").map(String)))
      counts.set(level, (counts.get(level) ?? 0) + 1);
    return { count: values.length, shares: levels.map((level) => (counts.get(level) ?? 0) / (values.length || 1)) };
  }
  if (values.length === 0) return { count: 0 };
  const sorted = Float64Array.from(values, (value) =>
    typeof value === "number" ? value : (toTime(value) as number),
  ).sort();
  const quantiles = SHARES.map((share) => {
    const place = share * (sorted.length - 1);
    const below = sorted[Math.floor(place)];
    return below + (place % 1) * (sorted[Math.ceil(place)] - below);
  });
  return { count: values.length, mean: mean(sorted), quantiles };
}

/** The quantiles of a few codes say little, so these are shown as levels. */
function fewNumbersIn(values: Value[]): number[] | undefined {
  const distinct = [...new Set(values)];
  const areCodes = distinct.length <= MOST_CODES && distinct.every((value) => typeof value === "number");
  return areCodes ? distinct.sort((a, b) => a - b) : undefined;
}

export class DrawTally {
  /** By view: its first draws. */
  readonly #draws = new Map<string, Filled[]>();

  add(view: string, drawn: Filled): void {
    this.#draws.set(view, [...(this.#draws.get(view) ?? []), drawn].slice(0, MOST_DRAWS));
  }

  /** The columns with the most gaps come first. */
  compare(fitted: Fitted): DrawnBesideObserved[] {
    const compared = [...this.#draws].flatMap(([view, draws]) =>
      draws[0].columns.flatMap((column, place) => {
        const variable = variablesOf(findView(fitted, view), fitted).get(String(column));
        const valuesIn = ({ values, observed }: Filled, areObserved: boolean) =>
          values.flatMap((cells, row) => (observed[row][place] === areObserved ? (cells[place] ?? []) : []));
        const drawn = draws.flatMap((filled) => valuesIn(filled, false));
        if (!variable || drawn.length === 0) return [];
        const observed = valuesIn(draws[0], true);
        const levels = (variable.levels ?? fewNumbersIn([...observed, ...drawn]))?.map(String);
        return {
          view,
          column,
          gaps: Math.ceil(drawn.length / draws.length),
          ...(variable.type === "date" && { isDate: true }),
          ...(levels && { levels }),
          observed: spreadOf(observed, variable, levels),
          drawn: spreadOf(drawn, variable, levels),
        };
      }),
    );
    return compared.sort((a, b) => b.gaps - a.gaps);
  }
}

/** The comparison for a report, from as many draws as are quick to make. */
export function studyDraws(model: ReadOnlyModel, incomplete: string[], remarks: string[]): DrawnBesideObserved[] {
  const fitted = fittedOf(model);
  const tally = new DrawTally();
  for (const set of fitted.settings.mode === "automatic" ? tableSets(fitted) : []) {
    const tables = tablesOf(fitted, set).filter(({ name }) => incomplete.includes(name));
    const [rows, columns] = [fitted.sets[set].ids.length, tableColumnsOf(fitted, set).length];
    const draws = Math.floor(Math.min(MOST_DRAWS, REPORTED.cells / (rows * columns), REPORTED.columns / columns));
    if (tables.length > 0 && draws === 0)
      remarks.push(
        `The tables have ${digits(rows)} rows and ${digits(columns)} columns, too many to draw for a report. pcmf fill sets its draws beside the observed values.`,
      );
    for (const draw of range(draws, 1)) for (const { name } of tables) tally.add(name, model.fill(name, { draw }));
  }
  return tally.compare(fitted).filter(({ observed }) => observed.count >= FEWEST_REPORTED);
}
