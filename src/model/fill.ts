import { flag } from "../checks.js";
import { compareIds, type Id } from "../data/ids.js";
import { hasLevels, numberVariables } from "../data/schema.js";
import { PcmfError, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { observationOf } from "../observe/kinds.js";
import { type PlacedVariable, placeVariables } from "../observe/variables.js";
import { trainedColumn } from "./columns.js";
import { drawerOf } from "./draw/drawer.js";
import type { Fitted, FittedView } from "./fitted.js";
import { intervalsIn, unitCellsOf } from "./intervals.js";
import { isEmptyVariable, lineOf } from "./lines.js";
import { setOn, variablesOf } from "./lookup.js";
import { predictRow } from "./predict.js";
import { type EstimateOptions, expectedValue, needsDeviation, roundingOf } from "./present.js";
import { checkSharpening, guessLevel, hasProbabilities, type LevelProbability } from "./probabilities.js";
import { stackedDeviation, termsOf } from "./stack.js";
import { trainedSubject } from "./subject.js";
import { checkInterval } from "./uncertainty.js";

/** A whole view. Each grid has one row per id of `rows` and one entry per id of `columns`. */
export interface Filled {
  /** Every id of the view's row set. */
  rows: Id[];
  columns: Id[];
  /** Observed cells as they were given, and predictions in the gaps. A table's empty column stays `null`. */
  values: (number | string | null)[][];
  observed: boolean[][];
  /** Given when an interval was asked for. `null` for observed cells, levels, and columns of only a few equal values. Dates are in milliseconds since 1970. */
  lower?: (number | null)[][];
  upper?: (number | null)[][];
  /** Given on request. For the gaps of columns that have levels or only 0 and 1, and otherwise `null`. */
  probabilities?: (LevelProbability[] | null)[][];
}

export interface FillOptions extends EstimateOptions {
  /** Also give the probability of each level. Default false. */
  probabilities?: boolean;
  /** For multiple imputation: fill with random draw number 1, 2, … Views filled with one number are drawn jointly. It takes no other option. */
  draw?: number;
}

/** The columns as the user knows them, in the order of their ids. */
function columnsToFill(fitted: Fitted, view: FittedView): PlacedVariable[] {
  const { ids } = setOn(fitted, view, 1);
  if (!observationOf(view).hasVariables) return placeVariables(numberVariables(ids), ids);
  const used = [...variablesOf(view, fitted).values()].filter(({ type }) => type !== "text");
  return used.sort((a, b) => compareIds(a.id, b.id));
}

/** A draw is one set of valid values, so it is rounded and has nothing else to ask for. */
function optionsOfDraw({ draw, round, ...others }: FillOptions): FillOptions {
  const [clash] = Object.entries({ ...others, round: round === false }).find(([, value]) => value) ?? [];
  if (clash === undefined) return { round: true, typical: true };
  throw new PcmfError("bad-option", `A draw cannot take the option ${clash}. Fill once more for that, without draws.`);
}

export function checkFillSize(view: string, cells: number): void {
  const wayOut = "Fit a model, and predict the cells that you need.";
  withinLimit(`View ${show(view)} has too many cells to fill`, cells, LIMITS.filledCells, wayOut);
}

export function fill(fitted: Fitted, view: FittedView, given: FillOptions): Filled {
  const options = given.draw === undefined ? given : optionsOfDraw(given);
  if (flag("probabilities", options.probabilities) && hasLevels(view.schema)) checkSharpening(view);
  const level = checkInterval(fitted, view, options.interval);
  const rows = setOn(fitted, view, 0).ids;
  const variables = columnsToFill(fitted, view);
  checkFillSize(view.name, rows.length * variables.length);
  const width = setOn(fitted, view, 1).ids.length;
  const isEmpty = variables.map(({ places }) => places.length === 0 || isEmptyVariable(fitted, view, places[0]));
  const filled: Filled = {
    rows: [...rows],
    columns: variables.map(({ id }) => id),
    values: [],
    observed: [],
    ...(level && { lower: [], upper: [] }),
    ...(options.probabilities && { probabilities: [] }),
  };
  const units = variables.map(({ places: [column] }) => trainedColumn(view, column).unit);
  const roundings = variables.map(({ places: [column] }) => roundingOf(fitted, view, column, options));
  const isSkewed = units.map((unit) => needsDeviation(unit, options));
  const drawRow = given.draw === undefined ? undefined : drawerOf(fitted, view, given.draw);
  const wantsDeviations =
    level !== undefined || isSkewed.includes(true) || variables.some(({ type }) => type === "ordered");
  const [observed, nulls] = [new Array<boolean>(width), variables.map(() => null)];
  for (let place = 0; place < rows.length; place++) {
    const [row, line] = [trainedSubject(fitted, view.placements[0].set, place), lineOf(fitted, view, 0, place)];
    const { values, deviations } = drawRow
      ? { values: drawRow(place) }
      : predictRow(fitted, view, row, wantsDeviations && line.values.length < width);
    observed.fill(false);
    for (let cell = 0; cell < line.values.length; cell++) {
      observed[line.neighbours[cell]] = true;
      values[line.neighbours[cell]] = line.values[cell];
    }
    const intervalOf = level === undefined ? level : intervalsIn(fitted, view, row, level);
    for (const grid of [filled.lower, filled.upper, filled.probabilities]) grid?.push(nulls.slice());
    filled.observed.push(variables.map(({ places }) => observed[places[0]] === true));
    const fillCell = (variable: PlacedVariable, index: number) => {
      if (isEmpty[index]) return null;
      const { places, codec } = variable;
      const column = places[0];
      const parts = codec.isNumber ? [values[column]] : places.map((own) => values[own]);
      if (observed[column] || (drawRow && !codec.isNumber)) return codec.decode(parts);
      if (!codec.isNumber || (filled.probabilities && hasProbabilities(view, variable))) {
        const deviation = deviations && stackedDeviation(termsOf(fitted, view, row), column, deviations[column]);
        const guess = guessLevel(fitted, view, variable, parts, deviation);
        if (filled.probabilities) filled.probabilities[place][index] = guess.probabilities ?? null;
        if (!codec.isNumber) return guess.value;
      }
      const round = roundings[index];
      const unitCells = unitCellsOf(fitted, view, column);
      const gap = deviations && {
        column,
        unit: units[index],
        unitCells,
        value: parts[0],
        deviation: deviations[column],
      };
      const bounds = gap && intervalOf?.(gap);
      if (bounds && filled.lower && filled.upper) {
        filled.lower[place][index] = round(bounds.lower);
        filled.upper[place][index] = round(bounds.upper);
      }
      return codec.decode([round(gap && isSkewed[index] ? expectedValue(fitted, view, row, gap) : parts[0])]);
    };
    filled.values.push(variables.map(fillCell));
  }
  return filled;
}
