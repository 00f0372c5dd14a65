// Draws the gaps of narrow tables from a normal of all their columns. That is learned anew from a bootstrap sample of the
// rows for each draw, which carries the uncertainty of its parameters.
import { range } from "../../arrays.js";
import { toFitted, toValue, unitAt } from "../../data/units.js";
import { cholesky } from "../../linalg/cholesky.js";
import { leftMultiply } from "../../linalg/small.js";
import { observationOf } from "../../observe/kinds.js";
import type { Random } from "../../random.js";
import { conditionRows, firstColumnOf, numbersOf, widthOf } from "../covariance.js";
import type { Fitted, FittedView } from "../fitted.js";
import { lineOf } from "../lines.js";
import { setOn } from "../lookup.js";
import { learnNormal, sizeNormal, standardNormal } from "../normal.js";
import { probabilitiesOf } from "../probabilities.js";
import { discreteVariables, drawDiscrete, type RowDrawer } from "./discrete.js";

/** With fewer rows for each column, the factors describe the tables better. */
const ROWS_PER_COLUMN = 2;

/** The prior, where the fit chose none. */
const USUAL_SHRINKAGE = 0.25;

/** Undefined unless all the views of this one's rows are unweighted tables, and narrow together. */
export function drawerFromNormal(fitted: Fitted, view: FittedView, random: Random): RowDrawer | undefined {
  const { set } = view.placements[0];
  const linked = fitted.views.filter(({ placements }) => placements.some((own) => own.set === set));
  const isPlainTable = (own: FittedView) =>
    own.placements[0].set === set && observationOf(own).hasVariables && !own.weights && own.weight === 1;
  const joined = { tables: linked.map((own) => fitted.views.indexOf(own)) };
  const width = widthOf(fitted, joined);
  const size = linked.every(isPlainTable) && sizeNormal(linked, width);
  if (!size || size.occupied.length < ROWS_PER_COLUMN * width) return undefined;
  const { occupied, sampled, stepWork } = size;

  const numbersAt = (row: number) =>
    numbersOf(
      fitted,
      joined,
      linked.map((own) => lineOf(fitted, own, 0, row)),
    );
  const examples = range(sampled).map(() => numbersAt(occupied[Math.floor(random.uniform() * occupied.length)]));
  const normal = standardNormal(
    width,
    Math.min(USUAL_SHRINKAGE, ...linked.map(({ covariance }) => covariance?.shrinkage ?? Infinity)),
  );
  const lower = [...learnNormal(normal, examples, stepWork)].at(-1) as Float64Array;
  const transposed = range(width).map((a) =>
    Float64Array.from(range(width), (b) => (b < a ? 0 : lower[b * width + a])),
  );
  const root = cholesky(transposed, () => Number.EPSILON);
  const discrete = linked.flatMap((own, n) =>
    discreteVariables(fitted, own).map((variable) => ({
      own,
      variable,
      first: firstColumnOf(fitted, joined, joined.tables[n]),
    })),
  );
  const start = firstColumnOf(fitted, joined, fitted.views.indexOf(view));
  return (place) => {
    const numbers = numbersAt(place);
    // Each level is drawn given those before it, and the numbers given them all.
    for (const { own, variable, first } of discrete.filter((each) =>
      Number.isNaN(numbers[each.first + each.variable.places[0]]),
    )) {
      const [{ centred, variances }] = conditionRows(normal, [numbers]);
      const places = variable.places.map((column) => first + column);
      const units = variable.places.map((column) => unitAt(own.schema.units, column));
      const predictions = places.map((place, n) => toValue(units[n], centred[place] + normal.means[place]));
      const probabilities = probabilitiesOf(fitted, own, variable, predictions, Math.sqrt(variances[places[0]]));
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
