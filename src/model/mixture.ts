// A few factors cannot tell many levels apart. So a table is also taken as a mixture: each level of one category has
// its own centre, about which the other columns follow one normal.
import { sum } from "../arrays.js";
import { toFitted, unitAt } from "../data/units.js";
import { dotFrom } from "../linalg/cholesky.js";
import type { OtherPrediction } from "./blend.js";
import { conditionRows, numbersOf } from "./covariance.js";
import type { Fitted, FittedView, Mixture } from "./fitted.js";
import type { Subject } from "./subject.js";

export function predictByMixture(fitted: Fitted, view: FittedView, mixture: Mixture, row: Subject): OtherPrediction {
  const [{ levels, columns, centres, means, precision }, { units }] = [mixture, view.schema];
  const [given, width] = [numbersOf(fitted, { tables: [fitted.views.indexOf(view)] }, row.lines()), columns.length];
  const own = levels.findIndex((column) => given[column] > 0);
  const possible = own < 0 ? [...levels.keys()] : [own];
  const about = (level: number) =>
    Float64Array.from(columns, (column, n) => given[column] - centres[level * width + n]);
  const filled = conditionRows(mixture, possible.map(about));
  // A filled row's quadratic form is that of its cells alone.
  const lines = columns.map((_, n) => precision.subarray(n * width, (n + 1) * width));
  const forms = filled.map(({ centred }) => sum(lines.map((line, n) => centred[n] * dotFrom(0, line, centred))));
  const least = Math.min(...forms);
  const odds = possible.map((level, n) => units.centres[levels[level]] * Math.exp((least - forms[n]) / 2) + 1e-300);
  const total = sum(odds);
  const expect = (term: (n: number) => number) => sum(odds.map((own, n) => own * term(n))) / total;
  const [numbers, deviations] = [0, 1].map(() => given.map(() => Number.NaN));
  columns.forEach((column, k) => {
    if (!Number.isNaN(given[column])) return;
    const numberIf = (n: number) => centres[possible[n] * width + k] + means[k] + filled[n].centred[k];
    numbers[column] = expect(numberIf);
    deviations[column] = Math.sqrt(filled[0].variances[k] + expect((n) => (numberIf(n) - numbers[column]) ** 2));
  });
  for (const [n, column] of (own < 0 ? levels : []).entries())
    numbers[column] = toFitted(unitAt(units, column), odds[n] / total);
  return { numberAt: (column) => numbers[column], deviationAt: (column) => deviations[column] };
}
