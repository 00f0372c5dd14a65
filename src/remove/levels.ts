// A level is a value too, such as a rare diagnosis or a name. Once no row has it, its column is taken out of the model.
import { concatenated, padded, range } from "../arrays.js";
import type { Id } from "../data/ids.js";
import type { Variable } from "../data/schema.js";
import { packUnits, unitAt } from "../data/units.js";
import { show } from "../errors.js";
import { firstColumnOf } from "../model/covariance.js";
import type { AbsentRegression, Covariance, Curve, Fitted, FittedView, Mixture } from "../model/fitted.js";
import { variablesOf } from "../model/lookup.js";
import { withIds } from "../update/changes.js";

/** The places that are kept, in order. */
type Kept = number[];

function picked<T extends Float32Array | Float64Array>(array: T, kept: Kept): T {
  return array.slice(0, kept.length).map((_, place) => array[kept[place]]) as T;
}

/** Of a matrix whose rows lie `stride` apart. They get the `newStride`. */
function pickedMatrix(matrix: Float32Array, stride: number, rows: Kept, columns: Kept, newStride = columns.length) {
  const result = new Float32Array(rows.length * newStride);
  for (const [place, row] of rows.entries())
    result.set(picked(matrix.subarray(row * stride), columns), place * newStride);
  return result;
}

/** Of a list of places: where those that are kept now lie, and which entries of the list they were. */
function renumbered(places: number[], kept: Kept): { places: number[]; entries: Kept } {
  const entries = range(places.length).filter((entry) => kept.includes(places[entry]));
  return { places: entries.map((entry) => kept.indexOf(places[entry])), entries };
}

/** A normal's marginal. Each column d that goes leaves the Schur complement P − P[·, d] · P[d, ·] / P[d, d]. */
function marginal(normal: Pick<Covariance, "means" | "precision">, kept: Kept) {
  const width = normal.means.length;
  const lines = range(width).map((row) => normal.precision.slice(row * width, (row + 1) * width));
  for (const gone of range(width).filter((column) => !kept.includes(column))) {
    const pivotLine = lines[gone].slice();
    for (const line of lines) {
      const multiple = line[gone] / pivotLine[gone];
      for (let column = 0; column < width; column++) line[column] -= multiple * pivotLine[column];
    }
  }
  const keptLines = kept.map((row) => picked(lines[row], kept));
  return { means: picked(normal.means, kept), precision: concatenated(keptLines, Float64Array) };
}

function narrowedCurve(curve: Curve, kept: Kept): Curve {
  // A point's last coordinate belongs to no column.
  const width = curve.weights.length;
  const count = curve.landmarks.length / (width + 1);
  const { places, entries } = renumbered(curve.columns, kept);
  return {
    ...curve,
    columns: places,
    weights: picked(curve.weights, kept),
    landmarks: pickedMatrix(curve.landmarks, count, [...kept, width], range(count)),
    coefficients: pickedMatrix(curve.coefficients, count, entries, range(count)),
  };
}

function narrowedMixture(mixture: Mixture, kept: Kept): Mixture {
  const levels = renumbered(mixture.levels, kept);
  const columns = renumbered(mixture.columns, kept);
  return {
    ...marginal(mixture, columns.entries),
    levels: levels.places,
    columns: columns.places,
    centres: pickedMatrix(mixture.centres, mixture.columns.length, levels.entries, columns.entries),
  };
}

function narrowedRegression(regression: AbsentRegression, kept: Kept): AbsentRegression {
  const { coefficients, deviations } = regression;
  const stride = padded(deviations.length);
  return {
    ...regression,
    coefficients: pickedMatrix(coefficients, stride, range(coefficients.length / stride), kept, padded(kept.length)),
    deviations: picked(deviations, kept),
  };
}

/** What a table holds by column, besides its cells. `keptBy` gives the kept places of each set. */
function narrowedTable(fitted: Fitted, view: FittedView, keptBy: Kept[]): Partial<FittedView> {
  const { schema, noise, sharpening, absentRegression, mixture, covariance, curves } = view;
  const keptIn = ({ placements }: FittedView) => keptBy[placements[1].set];
  const kept = keptIn(view);
  const keptInCovariance = (covariance?.tables ?? []).flatMap((table) =>
    keptIn(fitted.views[table]).map((place) => firstColumnOf(fitted, covariance as Covariance, table) + place),
  );
  const isKept = new Set(kept);
  const narrowedVariable = (variable: Variable): Variable => {
    const places = levelPlacesOf(fitted, view, variable);
    return places
      ? { ...variable, levels: variable.levels?.filter((_, level) => isKept.has(places[level])) }
      : variable;
  };
  return {
    schema: {
      variables: schema.variables.map(narrowedVariable),
      units: packUnits(kept.map((column) => unitAt(schema.units, column))),
    },
    noise: { ...noise, columnPrecisions: noise.columnPrecisions && picked(noise.columnPrecisions, kept) },
    sharpening: sharpening && { ...sharpening, weights: picked(sharpening.weights, kept) },
    absentRegression: absentRegression && narrowedRegression(absentRegression, kept),
    mixture: mixture && narrowedMixture(mixture, kept),
    covariance: covariance && { ...covariance, ...marginal(covariance, keptInCovariance) },
    curves: curves?.map((curve) => narrowedCurve(curve, keptInCovariance)),
  };
}

/** The column of each level, if a variable is fitted as one for each. */
function levelPlacesOf(fitted: Fitted, view: FittedView, { id, type }: Variable): number[] | undefined {
  return type === "category" || type === "list" ? variablesOf(view, fitted).get(String(id))?.places : undefined;
}

/** By set: the places of the levels that no row has, with their names. */
function emptyLevelsOf(fitted: Fitted): Map<number, Id>[] {
  const empty = fitted.sets.map(() => new Map<number, Id>());
  for (const view of fitted.views)
    for (const variable of view.schema.variables)
      for (const [level, place] of levelPlacesOf(fitted, view, variable)?.entries() ?? [])
        empty[view.placements[1].set].set(place, variable.levels?.[level] as Id);
  for (const { placements, columns, values } of fitted.views) {
    const levels = empty[placements[1].set];
    for (let cell = 0; levels.size > 0 && cell < values.length; cell++) if (values[cell]) levels.delete(columns[cell]);
  }
  return empty;
}

export function withoutEmptyLevels(fitted: Fitted): Fitted {
  const empty = emptyLevelsOf(fitted);
  const names = empty.flatMap((levels) => [...levels.values()].map((level) => show(level)));
  if (names.length === 0) return fitted;
  const keptBy = fitted.sets.map(({ ids }, set) => range(ids.length).filter((place) => !empty[set].has(place)));
  const rest = withIds(
    fitted,
    fitted.sets.map(({ ids }, set) => keptBy[set].map((place) => ids[place])),
  );
  const views = fitted.views.map((view, index) => ({
    ...rest.views[index],
    ...(view.schema.variables.length > 0 && narrowedTable(fitted, view, keptBy)),
  }));
  const remarks = fitted.report.remarks.filter((remark) => !names.some((name) => remark.includes(name)));
  return { ...rest, views, report: { ...rest.report, remarks } };
}
