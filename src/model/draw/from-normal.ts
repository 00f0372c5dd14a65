// Draws the gaps of narrow tables from a normal of all their columns. That is learned anew from a bootstrap sample of the
// rows for each draw, which carries the uncertainty of its parameters.
import { range, sum } from "../../arrays.js";
import { toFitted, toValue, unitAt } from "../../data/units.js";
import { cholesky } from "../../linalg/cholesky.js";
import { leftMultiply } from "../../linalg/small.js";
import { firstColumnOf, numbersOf, widthOf } from "../../predictors/gaussian/columns.js";
import {
  conditionRows,
  isAffordable,
  learnNormal,
  sizeNormal,
  standardNormal,
} from "../../predictors/gaussian/normal.js";
import type { Gaussian } from "../../predictors/gaussian/predict.js";
import type { Random } from "../../random.js";
import type { Fitted, FittedView } from "../fitted.js";
import { countsOf, lineOf } from "../lines.js";
import { isPlainTable, setOn } from "../lookup.js";
import { probabilitiesOf } from "../probabilities.js";
import { rankCountsOf, rankProbabilities } from "../ranks.js";
import { discreteVariables, drawDiscrete, type RowDrawer } from "./discrete.js";

/** With fewer rows for each column, the factors describe the tables better. */
const ROWS_PER_COLUMN = 2;

/** The prior, where the fit chose none. */
const USUAL_SHRINKAGE = 0.25;

/** Undefined unless all the views of this one's rows are unweighted tables, and narrow together. */
export function drawerFromNormal(fitted: Fitted, view: FittedView, random: Random): RowDrawer | undefined {
  const { set } = view.placements[0];
  const linked = fitted.views.filter(({ placements }) => placements.some((placement) => placement.set === set));
  if (!linked.every((table) => table.placements[0].set === set && isPlainTable(table))) return undefined;
  const width = widthOf(fitted, linked);
  const cellsOf = (row: number) => sum(linked.map((table) => countsOf(table, fitted)[0][row]));
  const occupied = range(fitted.sets[set].ids.length).filter((row) => cellsOf(row) > 0);
  const cells = occupied.map(cellsOf);
  if (!isAffordable(width, cells) || occupied.length < ROWS_PER_COLUMN * width) return undefined;
  const { sampled, stepWork } = sizeNormal(width, cells);

  const numbersAt = (row: number) =>
    numbersOf(
      fitted,
      linked,
      linked.map((table) => lineOf(fitted, table, 0, row)),
    );
  const examples = range(sampled).map(() => numbersAt(occupied[Math.floor(random.uniform() * occupied.length)]));
  const chosen = linked.map(({ members }) => members?.gaussian as Gaussian | undefined);
  const shrinkages = chosen.map((gaussian) => (gaussian && !gaussian.classes ? gaussian.shrinkage : Infinity));
  const normal = standardNormal(width, Math.min(USUAL_SHRINKAGE, ...shrinkages));
  const lower = [...learnNormal(normal, examples, stepWork)].at(-1) as Float64Array;
  const transposed = range(width).map((a) =>
    Float64Array.from(range(width), (b) => (b < a ? 0 : lower[b * width + a])),
  );
  const root = cholesky(transposed, () => Number.EPSILON);
  const discrete = linked.flatMap((table) =>
    discreteVariables(fitted, table).map((variable) => ({
      table,
      variable,
      first: firstColumnOf(fitted, linked, table),
    })),
  );
  const start = firstColumnOf(fitted, linked, view);
  return (place) => {
    const numbers = numbersAt(place);
    // Each level is drawn given those before it, and the numbers given them all.
    for (const { table, variable, first } of discrete.filter((each) =>
      Number.isNaN(numbers[each.first + each.variable.places[0]]),
    )) {
      const [{ centred, variances }] = conditionRows(normal, [numbers]);
      const places = variable.places.map((column) => first + column);
      const units = variable.places.map((column) => unitAt(table.schema.units, column));
      const predictions = places.map((place, n) => toValue(units[n], centred[place] + normal.means[place]));
      // The stack's deviations have been calibrated for ordered levels, and this normal's are others.
      const probabilities =
        variable.type === "ordered"
          ? rankProbabilities(rankCountsOf(fitted, table, variable), predictions[0], Math.sqrt(variances[places[0]]), 1)
          : probabilitiesOf(fitted, table, variable, predictions);
      const drawn = drawDiscrete(variable, probabilities, random);
      for (const [n, place] of places.entries()) numbers[place] = toFitted(units[n], drawn[n]);
    }
    // With z drawn from the centred normal, z + E[x − z | the cells] is a draw of x given the cells.
    const noise = leftMultiply(range(width).map(random.normal), root, width);
    const [{ centred }] = conditionRows(normal, [numbers.map((number, column) => number - noise[column])]);
    return Float64Array.from(setOn(fitted, view, 1).ids, (_, column) => {
      const at = start + column;
      return toValue(
        unitAt(view.schema.units, column),
        Number.isNaN(numbers[at]) ? centred[at] + normal.means[at] + noise[at] : numbers[at],
      );
    });
  };
}
