// Learns what a Gaussian misses, one variable at a time. A row is filled as if it lacked the variable, and
// any that go missing with it, or the curve would learn from a leak. With the kernel K of rows and landmarks, that of the landmarks G,
// and the residuals y, the coefficients are (KᵀK + ridge · G)⁻¹ · Kᵀy: a Gaussian process in Nyström's approximation.
import { clamp, concatenated, evenlySpaced, range, sum } from "../../arrays.js";
import type { Workspace } from "../../engine/workspace.js";
import { withRegressionScratch } from "../../fit/scratch.js";
import { bundlesOf } from "../../fit/validation/together.js";
import { addFrom, dotFrom } from "../../linalg/cholesky.js";
import { solveDefinite } from "../../linalg/definite.js";
import { allocateDense, crossProduct, type Dense, floatsOf, gramOf, putSmall } from "../../linalg/dense.js";
import { asColumns } from "../../linalg/small.js";
import { setOn, variablesOf } from "../../model/lookup.js";
import { firstColumnOf, picked } from "../gaussian/columns.js";
import { conditionRows, NORMAL, type Normal, rowWork } from "../gaussian/normal.js";
import { type Gaussian, type GaussianConfig, tablesOf } from "../gaussian/predict.js";
import { examplesOf } from "../gaussian/train-columns.js";
import type { Context } from "../predictor.js";
import type { Trainer } from "../trainer.js";
import { type Curve, LANDMARK_STEP, pointOf } from "./predict.js";
import { type CurveExamples, metricOf } from "./train-metric.js";

/** Work is counted in multiply-adds. */
const CURVES = {
  /** More rows add time and little else. Many variables take fewer, to stay within the work in all tables together. */
  mostRows: 3000,
  mostWork: 4e9,
  /** A variable with fewer rows gets none. */
  fewestRows: 32,
  /** There is a landmark for every second row, within the first two. Over twice the last are tried on that many first. */
  usualLandmarks: 96,
  mostLandmarks: 256,
  trialLandmarks: 80,
  /** Added to each landmark's kernel with itself: above the rounding errors of float32, at the least ridge. */
  jitter: 0.02,
  /** Tried until the evidence falls. A curve needs one nat, and among more variables than a few, the log of how many times more. */
  ridges: [30, 5, 1, 0.2, 0.04],
  fewVariables: 10,
} as const;

function landmarksFor(rows: number): number {
  const wanted = clamp(rows / 2, Math.min(rows, CURVES.usualLandmarks), CURVES.mostLandmarks);
  return LANDMARK_STEP * Math.floor(wanted / LANDMARK_STEP);
}

function kernelOf(workspace: Workspace, points: Float32Array[], landmarks: Float32Array): Dense {
  const size = points[0].length;
  const out = allocateDense(workspace, points.length, landmarks.length / size);
  const [near, others] = [concatenated(points, Float32Array), landmarks].map((floats) => workspace.putFloats(floats));
  workspace.kernels.closeness(near, points.length, size, others, out.stride, out.address);
  return out;
}

/** The regression on `count` landmarks, at the ridge with the most evidence. Undefined unless that is enough. */
function regress(
  workspace: Workspace,
  points: Float32Array[],
  { residuals, scales }: CurveExamples,
  { count, leastEvidence }: { count: number; leastEvidence: number },
): Omit<Curve, "columns" | "weights"> | undefined {
  const chosen = evenlySpaced(points, count);
  const landmarks = concatenated(asColumns(chosen, points[0].length), Float32Array);
  const kernel = kernelOf(workspace, points, landmarks);
  const mutual = kernelOf(workspace, chosen, landmarks);
  const targets = putSmall(workspace, asColumns(residuals, points.length), residuals.length);
  const gram = gramOf(workspace, kernel);
  const products = crossProduct(workspace, targets, kernel);
  const floats = floatsOf(workspace, mutual);
  for (let n = 0; n < count; n++) floats[n * (count + 1)] += CURVES.jitter;
  const prior = range(count).map((n) => new Float64Array(floats.subarray(n * count, (n + 1) * count)));
  const squares = sum(residuals.map((column) => dotFrom(0, column, column)));
  const unridged = solveDefinite(workspace, prior, []);
  let best = { evidence: -Infinity, solutions: products, left: 1 };
  for (const ridge of CURVES.ridges) {
    const system = gram.map((row) => row.slice());
    for (const [n, row] of system.entries()) addFrom(0, row, ridge, prior[n]);
    const { solutions, logDeterminant } = solveDefinite(workspace, system, products);
    const left = 1 - sum(solutions.map((solution, n) => dotFrom(0, solution, products[n]))) / squares;
    // Against no curve, with the noise at its best for each.
    const evidence =
      (unridged.logDeterminant + count * Math.log(ridge) - logDeterminant - points.length * Math.log(left)) / 2;
    if (!(evidence > best.evidence)) break;
    best = { evidence, solutions, left };
  }
  if (best.evidence < leastEvidence) return undefined;
  const coefficients = concatenated(
    best.solutions.map((solution, n) => solution.map((entry) => entry / scales[n] || 0)),
    Float32Array,
  );
  return { landmarks, coefficients, narrowing: Math.sqrt(best.left) };
}

function learnCurve(normal: Normal, examples: CurveExamples, leastEvidence: number): Curve | undefined {
  const metric = { columns: examples.columns, weights: metricOf(normal.precision, examples) };
  const points = examples.rows.map((row) => pointOf(metric, row));
  const regressOn = (count: number) =>
    withRegressionScratch((workspace) => regress(workspace, points, examples, { count, leastEvidence }));
  // Most variables of most tables are straight, which fewer landmarks are enough to show.
  const count = landmarksFor(points.length);
  const found = (count <= 2 * CURVES.trialLandmarks || regressOn(CURVES.trialLandmarks)) && regressOn(count);
  return found && { ...metric, ...found };
}

/** As many of the rows as the curves of so many `variables` can afford. */
function affordable(rows: Float64Array[], variables: number): Float64Array[] {
  const width = rows[0].length;
  const fillWork = sum(rows.map((row) => rowWork(width, row.filter(Number.isFinite).length - 1))) / rows.length;
  const workOf = (count: number) =>
    variables * count * (fillWork + landmarksFor(count) * (landmarksFor(count) + width));
  let count = Math.min(rows.length, CURVES.mostRows);
  while (workOf(count) > CURVES.mostWork) count = Math.floor(0.9 * count);
  return evenlySpaced(rows, count);
}

/** Yields the curve of each of a table's variables, or undefined if it shows none. */
function* curvesOf(context: Context): Generator<Curve | undefined> {
  const { fitted, view, members } = context;
  const gaussian = members.gaussian as Gaussian | undefined;
  if (!gaussian || gaussian.classes) return;
  const tables = tablesOf(fitted, gaussian);
  const first = firstColumnOf(fitted, tables, view);
  const { units } = view.schema;
  const variables = [...variablesOf(view, fitted).values()]
    .map(({ places }) => places.filter((place) => gaussian.columns.includes(first + place)))
    .filter((places) => places.length > 0);
  const leastEvidence = 1 + Math.log(Math.max(variables.length / CURVES.fewVariables, 1));
  const others = fitted.views.filter((other) => other !== view).map(({ schema }) => schema.variables.length);
  const rows = examplesOf(gaussian, context, NORMAL.mostRows).map((row) => picked(row, gaussian.columns));
  if (rows.length < CURVES.fewestRows) return;
  const used = affordable(rows, variables.length + sum(others.filter((count) => count <= NORMAL.mostColumns)));
  const described = tables.map((table) => ({ ...table, ...table.schema, columnIds: setOn(fitted, table, 1).ids }));
  const bundles = concatenated(bundlesOf(described), Int32Array);
  for (const places of variables) {
    const columns = places.map((place) => gaussian.columns.indexOf(first + place));
    const having = used.filter((row) => !Number.isNaN(row[columns[0]]));
    // With fewer rows than columns, the Gaussian has learned the residuals by heart.
    if (having.length < Math.max(CURVES.fewestRows, gaussian.means.length)) continue;
    const whole = Math.hypot(...places.map((place) => units.scales[place]));
    const scales = places.map((place) => units.scales[place] / whole);
    const bundled = range(gaussian.columns.length).filter(
      (n) => bundles[gaussian.columns[n]] === bundles[first + places[0]],
    );
    const blind = conditionRows(gaussian, having, bundled);
    const residuals = columns.map((column, n) =>
      Float64Array.from(
        having,
        (row, at) => scales[n] * (row[column] - gaussian.means[column] - blind[at].centred[column]),
      ),
    );
    yield learnCurve(gaussian, { columns, scales, rows: blind, residuals }, leastEvidence);
  }
}

export const curvesTrainer: Trainer<Curve[]> = {
  buildsOn: "gaussian",

  candidates: (_, { gaussian }) =>
    gaussian && (gaussian.config as GaussianConfig).categories !== "classes"
      ? [{ ...gaussian, design: undefined }]
      : [],

  async train(training) {
    const curves: Curve[] = [];
    for (const curve of curvesOf(training)) {
      if (curve) curves.push(curve);
      await training.setup.pause();
    }
    return curves.length > 0 ? curves : undefined;
  },

  // Nothing says which rows the landmarks were, and an update may have changed one since, so all are chosen again.
  afterRemoval(context) {
    const curves = [...curvesOf(context)].filter((curve) => curve !== undefined);
    return curves.length > 0 ? curves : undefined;
  },
};
