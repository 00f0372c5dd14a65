// What the factors give to the regressions: summaries of wide tables, and what views of other kinds say of each row.
import { range, sumOfSquares } from "../../arrays.js";
import { observationOf } from "../../observe/kinds.js";
import { noiseVarianceOf } from "../columns.js";
import type { Fitted, FittedView } from "../fitted.js";
import { solveOne } from "../solve-one.js";
import { trainedSubject } from "../subject.js";
import { tablesOf } from "../table-columns.js";
import { Completion, type Setting } from "./completion.js";
import { contrastsOf, type Feature, register, type Term } from "./features.js";
import { loadingsOf } from "./start.js";

function coordinatesIn(views: FittedView[], set: number): number[] {
  const placements = views.flatMap((view) => view.placements.filter((placement) => placement.set === set));
  return [
    ...new Set(placements.flatMap(({ coordinates, offset }) => (offset < 0 ? coordinates : [...coordinates, offset]))),
  ];
}

/** Adds a score for each factor of the tables. It sums the `mains` of some columns, each times its loading over its noise. */
export function addScores(fitted: Fitted, set: number, setting: Setting, mains: Map<number, Term[]>): void {
  const { columns, features, scores } = setting;
  const coordinates = coordinatesIn(tablesOf(fitted, set), set);
  scores.push(
    ...register(
      features,
      coordinates.map(() => ({ column: -1 })),
    ).flat(),
  );
  for (const [place, terms] of mains) {
    const { view, variable, places } = columns[place];
    const isCategory = variable.type === "category";
    const sources = isCategory
      ? contrastsOf(columns[place]).map((level) => places[level])
      : places.slice(0, terms.length);
    for (const [n, source] of sources.entries()) {
      const loadings = loadingsOf(fitted, view, source);
      const unit = noiseVarianceOf(view, source) * (isCategory ? view.schema.units.scales[source] : 1);
      features[terms[n][0]].loadings = Float32Array.from(coordinates, (k) => loadings[k] / unit || 0);
    }
  }
  const { inputs, rows } = new Completion(
    setting,
    columns.map(({ known }) => known),
  );
  const sizes = scores.map((score) => Math.sqrt(sumOfSquares(inputs[score]) / rows.length) || 1);
  for (const feature of features) feature.loadings &&= feature.loadings.map((loading, k) => loading / sizes[k]);
}

/** The factors that the tables share with ratings or clicks, as those views alone place each row. */
export function outsideFeatures(fitted: Fitted, set: number): Feature[] {
  const isOutside = (view: FittedView) => !observationOf(view).hasVariables;
  const outside = coordinatesIn(fitted.views.filter(isOutside), set);
  const shared = coordinatesIn(tablesOf(fitted, set), set).filter((k) => outside.includes(k));
  const means = range(shared.length > 0 ? fitted.sets[set].ids.length : 0).map(
    (row) =>
      solveOne(
        fitted,
        set,
        trainedSubject(fitted, set, row)
          .lines()
          .filter(({ view }) => isOutside(view)),
      ).mean,
  );
  return shared.map((k) => {
    const values = Float32Array.from(means, (mean) => mean[k]);
    const size = Math.sqrt(sumOfSquares(values) / values.length) || 1;
    return { column: -1, fixed: values.map((value) => value / size) };
  });
}
