import { range } from "../arrays.js";
import { flag } from "../checks.js";
import { compareIds, type Id } from "../data/ids.js";
import { hasLevels, isFitted, numberVariables } from "../data/schema.js";
import { PcmfError, show } from "../errors.js";
import { LIMITS, withinLimit } from "../limits.js";
import { observationOf } from "../observe/kinds.js";
import { type PlacedVariable, placeVariables } from "../observe/variables.js";
import { trainedColumn } from "./columns.js";
import { DRAW_OPTIONS, type DrawOptions, drawView } from "./draw/draw.js";
import type { Fitted, FittedView } from "./fitted.js";
import { intervalsIn, unitCellsOf } from "./intervals.js";
import { isEmptyVariable, lineOf } from "./lines.js";
import { setOn, variablesOf } from "./lookup.js";
import { doubted, doubtOf } from "./misfit.js";
import type { Guess } from "./predict.js";
import { predictRow } from "./predict.js";
import { ESTIMATE_OPTIONS, type EstimateOptions, expectedValue, needsDeviation, roundingOf } from "./present.js";
import { checkSharpening, guessLevel, hasProbabilities, type LevelProbability } from "./probabilities.js";
import { obeying, rulingOf } from "./rules/rulings.js";
import { stackedDeviation, termsOf } from "./stack.js";
import { trainedSubject } from "./subject.js";
import { checkInterval } from "./uncertainty.js";
import { effectRemover } from "./without-effects.js";

/** A whole view. Each grid has one row per id of `rows` and one entry per id of `columns`. */
export interface Filled {
  /** Every id of the view's row set. */
  rows: Id[];
  columns: Id[];
  /** Observed cells as they were given, and predictions in the gaps. A table's empty column stays `null`, and so does a blank that is an answer. */
  values: (number | string | null)[][];
  observed: boolean[][];
  /** Given when an interval was asked for. `null` for observed cells, levels, and columns of only a few equal values. Dates are in milliseconds since 1970. */
  lower?: (number | null)[][];
  upper?: (number | null)[][];
  /** Given on request. For the gaps of columns that have levels or only two values, and otherwise `null`. */
  probabilities?: (LevelProbability[] | null)[][];
}

export interface FillOptions extends EstimateOptions, DrawOptions {
  /** Also give the probability of each level. Default false. */
  probabilities?: boolean;
  /** Take the effects of the adjusted columns out of all numbers, observed ones too. Default false. */
  removeEffects?: boolean;
  /** For multiple imputation: fill with random draw number 1, 2, … Views filled with one number are drawn jointly. It takes only `terms` and `shift`. */
  draw?: number;
}

/** Beside the number of a draw. */
export const FILL_OPTIONS = [...ESTIMATE_OPTIONS, ...DRAW_OPTIONS, "probabilities", "removeEffects"];

/** The columns as the user knows them, in the order of their ids. */
function columnsToFill(fitted: Fitted, view: FittedView): PlacedVariable[] {
  const { ids } = setOn(fitted, view, 1);
  if (!observationOf(view).hasVariables) return placeVariables(numberVariables(ids), ids);
  const used = [...variablesOf(view, fitted).values()].filter(isFitted);
  return used.sort((a, b) => compareIds(a.id, b.id));
}

/** A draw is one set of valid values, so it is rounded and has nothing else to ask for. */
function checkDrawOptions({ draw, terms, shift, round, ...others }: FillOptions): void {
  const unsuited = draw === undefined ? { terms, shift } : { ...others, round: round === false };
  const [clash] = Object.entries(unsuited).find(([, value]) => value) ?? [];
  if (clash === undefined) return;
  const problem =
    draw === undefined
      ? `The option ${clash} is for draws. Ask for draws too, or leave it out.`
      : `A draw cannot take the option ${clash}. Fill once more for that, without draws.`;
  throw new PcmfError("bad-option", problem);
}

export function checkFillSize(view: string, cells: number): void {
  const wayOut = "Fit a model, and predict the cells that you need.";
  withinLimit(`View ${show(view)} has too many cells to fill`, cells, LIMITS.filledCells, wayOut);
}

/** Gives the guess for each of one row's variables. An observed cell has only its value, and a gap that stays empty has none. */
function rowGuesser(fitted: Fitted, view: FittedView, variables: PlacedVariable[], options: FillOptions) {
  const level = checkInterval(fitted, view, options.interval);
  const width = setOn(fitted, view, 1).ids.length;
  const isEmpty = variables.map(({ places }) => places.length === 0 || isEmptyVariable(fitted, view, places[0]));
  const units = variables.map(({ places: [column] }) => trainedColumn(view, column).unit);
  const roundings = variables.map(({ places: [column] }) => roundingOf(fitted, view, column, options));
  const isSkewed = units.map((unit) => needsDeviation(unit, options));
  const undetected = variables.map(
    ({ censored, detectionLimit }) =>
      censored?.find(({ limit, side }) => side < 0 && limit === detectionLimit)?.standIn,
  );
  const wantsDeviations =
    level !== undefined || isSkewed.includes(true) || variables.some(({ type }) => type === "ordered");
  const observed = new Array<boolean>(width);
  return (place: number): ((Guess & { isObserved?: boolean }) | undefined)[] => {
    const row = trainedSubject(fitted, view.placements[0].set, place);
    const line = lineOf(fitted, view, 0, place);
    const { values, deviations } = predictRow(fitted, view, row, wantsDeviations && line.values.length < width);
    observed.fill(false);
    for (let cell = 0; cell < line.values.length; cell++) {
      observed[line.neighbours[cell]] = true;
      values[line.neighbours[cell]] = line.values[cell];
    }
    const intervalOf = level === undefined ? level : intervalsIn(fitted, view, row, level);
    const doubt = options.probabilities && line.values.length < width ? doubtOf(fitted, row) : 1;
    const guessGap = (variable: PlacedVariable, index: number, parts: number[]): Guess => {
      const {
        places: [column],
        codec,
      } = variable;
      const guessLevels = () => {
        const deviation = deviations && stackedDeviation(termsOf(fitted, view, row), column, deviations[column]);
        return guessLevel(fitted, view, variable, parts, deviation);
      };
      if (!codec.isNumber) return guessLevels();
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
      return {
        value: codec.decode([round(gap && isSkewed[index] ? expectedValue(fitted, view, row, gap) : parts[0])]),
        lower: bounds && round(bounds.lower),
        upper: bounds && round(bounds.upper),
        probabilities:
          options.probabilities && hasProbabilities(view, variable) ? guessLevels().probabilities : undefined,
      };
    };
    return variables.map((variable, index) => {
      if (isEmpty[index]) return undefined;
      const { places, codec } = variable;
      const parts = codec.isNumber ? [values[places[0]]] : places.map((column) => values[column]);
      if (observed[places[0]]) return { value: codec.decode(parts), isObserved: parts[0] !== undetected[index] };
      const ruling = rulingOf(fitted, view, row, variable, options);
      return ruling && Number.isNaN(ruling.value)
        ? undefined
        : obeying(doubted(guessGap(variable, index, parts), variable, doubt), variable, ruling);
    });
  };
}

/** `places` are those of the rows to fill, if not all. */
export function fill(
  fitted: Fitted,
  view: FittedView,
  options: FillOptions,
  places = range(setOn(fitted, view, 0).ids.length),
): Filled {
  checkDrawOptions(options);
  if (flag("probabilities", options.probabilities) && hasLevels(view.schema)) checkSharpening(view);
  const rows = places.map((place) => setOn(fitted, view, 0).ids[place]);
  const variables = columnsToFill(fitted, view);
  checkFillSize(view.name, rows.length * variables.length);
  const columns = variables.map(({ id }) => id);
  if (options.draw !== undefined) return { rows, columns, ...drawView(fitted, view, variables, places, options) };
  const guessesIn = rowGuesser(fitted, view, variables, options);
  const removeFrom = flag("removeEffects", options.removeEffects) ? effectRemover(fitted, view, variables) : undefined;
  const filled: Filled = {
    rows,
    columns,
    values: [],
    observed: [],
    ...(options.interval !== undefined && { lower: [], upper: [] }),
    ...(options.probabilities && { probabilities: [] }),
  };
  for (const place of places) {
    const guesses = removeFrom?.(guessesIn(place), place) ?? guessesIn(place);
    filled.values.push(guesses.map((guess) => guess?.value ?? null));
    filled.observed.push(guesses.map((guess) => guess?.isObserved === true));
    filled.lower?.push(guesses.map((guess) => guess?.lower ?? null));
    filled.upper?.push(guesses.map((guess) => guess?.upper ?? null));
    filled.probabilities?.push(guesses.map((guess) => guess?.probabilities ?? null));
  }
  return filled;
}
