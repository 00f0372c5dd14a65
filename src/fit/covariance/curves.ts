// Learns what a covariance misses, one variable at a time: see model/curves.ts. A row is filled as if it lacked the
// variable, or the curve would learn from a leak. With the rows' closeness K to the landmarks, theirs G to each other,
// and the residuals y, the coefficients are (KᵀK + ridge · G)⁻¹ · Kᵀy: a Gaussian process in Nyström's approximation.
import { clamp, concatenated, evenlySpaced, range, sum } from "../../arrays.js";
import type { Workspace } from "../../engine/workspace.js";
import { addFrom, dotFrom } from "../../linalg/cholesky.js";
import { solveDefinite } from "../../linalg/definite.js";
import { allocateDense, crossProduct, type Dense, floatsOf, putSmall } from "../../linalg/dense.js";
import { asColumns } from "../../linalg/small.js";
import { conditionRows, firstColumnOf } from "../../model/covariance.js";
import { LANDMARK_STEP, pointOf } from "../../model/curves.js";
import type { Covariance, Curve, Fitted, FittedView } from "../../model/fitted.js";
import { variablesOf } from "../../model/lookup.js";
import { NORMAL, rowWork } from "../../model/normal.js";
import { CURVES } from "../automatic/constants.js";
import { withRegressionScratch } from "../scratch.js";
import { type CurveExamples, metricOf } from "./metric.js";

function landmarksFor(rows: number): number {
  const wanted = clamp(rows / CURVES.rowsPerLandmark, Math.min(rows, CURVES.usualLandmarks), CURVES.mostLandmarks);
  return LANDMARK_STEP * Math.floor(wanted / LANDMARK_STEP);
}

function closenessOf(workspace: Workspace, points: Float32Array[], landmarks: Float32Array): Dense {
  const size = points[0].length;
  const out = allocateDense(workspace, points.length, landmarks.length / size);
  const [own, others] = [concatenated(points, Float32Array), landmarks].map((floats) => workspace.putFloats(floats));
  workspace.kernels.closeness(own, points.length, size, others, out.stride, out.address);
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
  const [closeness, mutual] = [points, chosen].map((own) => closenessOf(workspace, own, landmarks));
  const targets = putSmall(workspace, asColumns(residuals, points.length), residuals.length);
  const [gram, products] = [closeness, targets].map((own) => crossProduct(workspace, own, closeness));
  const floats = floatsOf(workspace, mutual);
  for (let n = 0; n < count; n++) floats[n * (count + 1)] += CURVES.jitter;
  const prior = range(count).map((n) => new Float64Array(floats.subarray(n * count, (n + 1) * count)));
  const [squares, unridged] = [sum(residuals.map((own) => dotFrom(0, own, own))), solveDefinite(workspace, prior, [])];
  let best = { evidence: -Infinity, solutions: products, left: 1 };
  for (const ridge of CURVES.ridges) {
    const system = gram.map((row) => row.slice());
    for (const [n, row] of system.entries()) addFrom(0, row, ridge, prior[n]);
    const { solutions, logDeterminant } = solveDefinite(workspace, system, products);
    const left = 1 - sum(solutions.map((own, n) => dotFrom(0, own, products[n]))) / squares;
    // Against no curve, with the noise at its best for each.
    const evidence =
      (unridged.logDeterminant + count * Math.log(ridge) - logDeterminant - points.length * Math.log(left)) / 2;
    if (!(evidence > best.evidence)) break;
    best = { evidence, solutions, left };
  }
  if (best.evidence < leastEvidence) return undefined;
  const coefficients = concatenated(
    best.solutions.map((own, n) => own.map((entry) => entry / scales[n] || 0)),
    Float32Array,
  );
  return { landmarks, coefficients, narrowing: Math.sqrt(best.left) };
}

function learnCurve(covariance: Covariance, examples: CurveExamples, leastEvidence: number): Curve | undefined {
  const metric = { columns: examples.columns, weights: metricOf(covariance.precision, examples) };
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

/** Yields the curve of each `wanted` variable of a table, or undefined if it shows none. `rows` are the covariance's examples. */
export function* curvesOf(
  fitted: Fitted,
  view: FittedView,
  covariance: Covariance,
  rows: Float64Array[],
  isWanted = (_columns: number[]) => true,
): Generator<Curve | undefined> {
  const [first, { units }] = [firstColumnOf(fitted, covariance, fitted.views.indexOf(view)), view.schema];
  const variables = [...variablesOf(view, fitted).values()].filter(({ places }) =>
    places.some((place) => units.scales[place] > 0),
  );
  const leastEvidence = CURVES.leastEvidence + Math.log(Math.max(variables.length / CURVES.fewVariables, 1));
  const narrow = fitted.views
    .map(({ schema }) => schema.variables.length)
    .filter((count) => count <= NORMAL.mostColumns);
  const used = rows.length < CURVES.fewestRows ? [] : affordable(rows, sum(narrow));
  for (const { places } of variables) {
    const columns = places.map((place) => first + place);
    if (!isWanted(columns)) continue;
    const having = used.filter((row) => !Number.isNaN(row[columns[0]]));
    // With fewer rows than columns, the covariance has learned the residuals by heart.
    if (having.length < Math.max(CURVES.fewestRows, covariance.means.length)) continue;
    const whole = Math.hypot(...places.map((place) => units.scales[place]));
    const [scales, blind] = [
      places.map((place) => units.scales[place] / whole),
      conditionRows(covariance, having, columns),
    ];
    const residuals = columns.map((column, n) =>
      Float64Array.from(
        having,
        (row, at) => scales[n] * (row[column] - covariance.means[column] - blind[at].centred[column]),
      ),
    );
    yield learnCurve(covariance, { columns, scales, rows: blind, residuals }, leastEvidence);
  }
}

export async function learnCurves(
  fitted: Fitted,
  view: FittedView,
  covariance: Covariance,
  rows: Float64Array[],
  pause: () => Promise<void>,
): Promise<Curve[]> {
  const curves: Curve[] = [];
  for (const curve of curvesOf(fitted, view, covariance, rows)) {
    if (curve) curves.push(curve);
    await pause();
  }
  return curves;
}
