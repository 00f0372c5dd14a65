// The half-step for a single entity, from what a model keeps. Fold-in, intervals and explanations all use it.
import { padded, range } from "../arrays.js";
import { standardise } from "../data/units.js";
import { allocateDense, background, copyColumns, type Dense, floatsOf, putSmall } from "../engine/dense.js";
import { type Link, writeStep } from "../engine/records.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import type { Fitted, FittedView } from "../fit/fitted.js";
import { featureCount, writeFeatures } from "../fit/pattern-features.js";
import { linkCoordinates, triangleSize } from "../fit/state.js";
import { countsOf, type Line, remembered, vectorAt } from "./lookup.js";
import { residentOf } from "./resident.js";

/** An entity's cells in one view, and the side of the view that it is on. */
export interface Evidence {
  view: FittedView;
  side: number;
  line: Line;
  /** For a new column of a table, the units of its own values. */
  units?: FittedView["units"];
  /** For a column of a table, its noise precision. */
  ownPrecision?: number;
}

export interface Solution {
  mean: Float32Array;
  /** A packed lower triangle. */
  covariance: Float32Array;
  /** The expected squared error of each `measured` line. */
  errors: number[];
}

/** Gathers some entities' coordinates `used` out of a model's array. */
export function gather(
  workspace: Workspace,
  floats: Float32Array,
  size: number,
  places: Int32Array,
  used: number[],
): Dense {
  const picked = allocateDense(workspace, places.length, size);
  const target = floatsOf(workspace, picked);
  for (let n = 0; n < places.length; n++) target.set(vectorAt(floats, size, places[n]), n * padded(size));
  return copyColumns(workspace, picked, used, allocateDense(workspace, places.length, used.length), range(used.length));
}

/** By side being solved: the sum over all neighbours that an implicit view needs. */
const backgrounds = remembered((view: FittedView, fitted) =>
  [1, 0].map((across) => {
    let gram: Float64Array[] | undefined;
    return () => {
      const { set, coordinates } = view.ends[across];
      const { means, variances, size, ids } = fitted.sets[set];
      const resident = residentOf(fitted);
      const dense = (floats: Float32Array) => ({
        address: resident.floats(floats),
        rows: ids.length,
        columns: size,
        stride: 4 * padded(size),
      });
      gram ??= background(
        resident.workspace,
        dense(means),
        variances && dense(variances),
        countsOf(view, fitted)[across],
        size,
      );
      return coordinates.map((a) => coordinates.map((b) => (gram as Float64Array[])[a][b]));
    };
  }),
);

/** The numbers that a line's values are fitted as. */
export function fittedValues({ view, side, line, units }: Evidence): Float32Array {
  const values = new Float32Array(line.values.length);
  const columns = side === 0 ? line.neighbours : new Int32Array(values.length);
  standardise(view.kind, units ?? view.units, { columns, values: line.values }, values);
  return values;
}

/** Each cell's weight, short of the view's. */
export function cellWeights({ view, side, line }: Evidence): Float32Array {
  const precision = (neighbour: number) => (side === 0 ? (view.columnPrecisions?.[neighbour] ?? 1) : 1);
  return Float32Array.from(line.neighbours, (neighbour, n) => precision(neighbour) * (line.weights?.[n] ?? 1));
}

function linkOf(workspace: Workspace, fitted: Fitted, evidence: Evidence): Link {
  const { view, side, line } = evidence;
  const across = view.ends[1 - side];
  const { means, variances, size } = fitted.sets[across.set];
  const [used, rank, count] = [linkCoordinates(across), across.coordinates.length, line.neighbours.length];
  const neighbours = gather(workspace, means, size, line.neighbours, used);
  return {
    starts: workspace.putIntegers([0, count]),
    neighbours: workspace.putIntegers(range(count)),
    values: workspace.putFloats(fittedValues(evidence)),
    cellWeights: workspace.putFloats(cellWeights(evidence)),
    weight: view.weight * view.precision * (evidence.ownPrecision ?? 1),
    means: neighbours.address,
    stride: neighbours.stride,
    variances: variances && gather(workspace, variances, size, line.neighbours, used).address,
    rank,
    neighbourOffset: across.offset < 0 ? -1 : rank,
    coordinates: linkCoordinates(view.ends[side]),
    background: view.kind === "implicit" ? putSmall(workspace, backgrounds(view, fitted)[side](), rank).address : 0,
  };
}

/** The prior mean that an entity's pattern of cells gives it. */
function priorMean(fitted: Fitted, set: number, evidence: Evidence[]): Float32Array {
  const { size, prior } = fitted.sets[set];
  const mean = new Float32Array(padded(size));
  if (!prior) return mean;
  const features = new Float32Array(featureCount(prior.patterns)).fill(1);
  prior.patterns.forEach((pattern, index) => {
    const { projection, directions } = pattern;
    const neighbours =
      evidence.find(({ view, side }) => view === fitted.views[pattern.view] && side === pattern.side)?.line
        .neighbours ?? [];
    const sums = new Float32Array(directions);
    for (const neighbour of neighbours)
      for (let k = 0; k < directions; k++) sums[k] += projection[neighbour * padded(directions) + k];
    writeFeatures(pattern, sums, 0, neighbours.length, features, featureCount(prior.patterns.slice(0, index)));
  });
  for (let c = 0; c < features.length; c++)
    for (let k = 0; k < size; k++) mean[k] += features[c] * prior.coefficients[c * mean.length + k];
  return mean;
}

export function solveOne(
  fitted: Fitted,
  set: number,
  evidence: Evidence[],
  { measured = [], prior }: { measured?: Evidence[]; prior?: Float32Array } = {},
): Solution {
  const { size, ridge } = fitted.sets[set];
  return withScratch((workspace) => {
    const errors = workspace.allocate(4 * measured.length);
    const links = evidence
      .filter(({ line }) => line.neighbours.length > 0)
      .map((own) => ({
        ...linkOf(workspace, fitted, own),
        errors: measured.includes(own) ? errors + 4 * measured.indexOf(own) : 0,
      }));
    const [means, variances, covariances] = [size, size, triangleSize(size)].map((columns) =>
      allocateDense(workspace, 1, columns),
    );
    const outputs = {
      means: means.address,
      variances: variances.address,
      covariances: covariances.address,
      covarianceStride: covariances.stride,
    };
    const priorMeans = workspace.putFloats(prior ?? priorMean(fitted, set, evidence));
    const { job, scratchBytes } = writeStep(workspace, { size, ridge, links, priorMeans, ...outputs }, "solveDirect");
    const scratch = workspace.allocate(scratchBytes);
    // A half-step measures the errors before its update, so measuring the solution takes a second one.
    for (let pass = measured.length > 0 ? 2 : 1; pass > 0; pass--) workspace.kernels.solveDirect(job, 0, 1, scratch);
    const [mean, covariance] = [means, covariances].map((dense) => floatsOf(workspace, dense).slice());
    return { mean, covariance, errors: [...workspace.floats(errors, measured.length)] };
  });
}

export function covarianceAt(covariance: Float32Array, a: number, b: number): number {
  return covariance[triangleSize(Math.max(a, b)) + Math.min(a, b)];
}
