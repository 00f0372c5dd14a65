import { range, sum } from "../arrays.js";
import { allocateDense, background, columnSquares, copyColumns, type Dense, putSmall } from "../engine/dense.js";
import type { RangeKernel } from "../engine/kernels.js";
import type { Link, Step } from "../engine/records.js";
import { pooledCorrelations } from "./pooled-correlations.js";
import { chunkBounds, type Problem, type Side } from "./problem.js";
import { linkCoordinates, type SetState, type State } from "./state.js";

/** Conjugate gradient with at most this many steps; without it, Cholesky. */
export interface Gradient {
  gradientSteps: number;
  tolerance: number;
  /** How many times as far as the steps say each vector moves. Default 1. */
  relaxation?: number;
}

const CACHE_BYTES = 2 ** 21;

/** Whether the matrices that a pass reads by neighbour overflow the cache. */
function isDistant(...read: (Dense | undefined)[]): number {
  return Number(sum(read.map((dense) => (dense ? dense.rows * dense.stride : 0))) > CACHE_BYTES);
}

/** Describes one side for the kernels, allocating what it needs. */
function linkOf(problem: Problem, state: State, { view, side, neighbourSet, arrays }: Side, kernel: RangeKernel): Link {
  const { workspace } = problem;
  const { ends, precision, columnPrecisions } = state.views[view];
  const across = ends[1 - side];
  const rank = across.coordinates.length;
  let { means, variances, covariances } = state.sets[neighbourSet];
  let neighbourOffset = across.offset;
  if (across.coordinates.some((coordinate, k) => coordinate !== k)) {
    // A compact copy, so that other views' private factors cost this view nothing.
    const used = linkCoordinates(across);
    means = copyColumns(workspace, means, used, allocateDense(workspace, means.rows, used.length), range(used.length));
    neighbourOffset = across.offset < 0 ? -1 : rank;
  }
  const matrix = problem.dataset.views[view];
  const link: Link = {
    ...arrays,
    weight: matrix.weight * precision,
    [side === 1 ? "ownWeights" : "neighbourWeights"]: columnPrecisions && workspace.putFloats(columnPrecisions),
    means: means.address,
    stride: means.stride,
    rank,
    distant: isDistant(means, variances),
    neighbourOffset,
    variances: variances?.address,
    covariances: covariances?.address,
    covarianceStride: covariances?.stride,
    coordinates: linkCoordinates(ends[side]),
  };
  const { counts } = problem.sides[view][1 - side];
  // A preconditioner may be rough, but variances come from the same diagonal and may not.
  if (kernel === "solveByGradient" && !variances) {
    const squares = columnSquares(workspace, means, counts).subarray(0, rank);
    link.typicalSquares = workspace.putFloats(squares.map((square) => square / matrix.columns.length));
  }
  if (matrix.kind !== "implicit") return link;
  const gram = background(workspace, means, variances, counts, rank);
  return { ...link, background: putSmall(workspace, [...gram, gram.map((row, k) => row[k])], rank).address };
}

function stepOf({ means, variances, covariances, priorMeans, ridge }: SetState, links: Link[]): Step {
  return {
    links,
    ridge,
    size: means.columns,
    means: means.address,
    variances: variances?.address,
    covariances: covariances?.address,
    covarianceStride: covariances?.stride,
    priorMeans: priorMeans?.address,
  };
}

/** Runs a kernel over some sides of one set. Returns each entity's squared error for the sides in `measured`. */
async function runOver(
  problem: Problem,
  state: State,
  kernel: RangeKernel,
  sides: Side[],
  measured: Side[],
  extra: Partial<Step>,
): Promise<Float32Array[]> {
  const { workspace } = problem;
  const { set } = sides[0];
  const { rows, columns: size } = state.sets[set].means;
  const mark = workspace.mark();
  const links = sides.map((side) => ({
    ...linkOf(problem, state, side, kernel),
    ...(kernel === "solveDirect" && pooledCorrelations(problem, state, side)),
    errors: measured.includes(side) ? workspace.allocate(4 * rows) : 0,
  }));
  const rank = Math.max(...links.map((link) => link.rank)) + 8;
  const [perCell, perEntity] = kernel === "solveDirect" ? [rank ** 2, size * rank ** 2] : [8 * rank, 100 * rank];
  await problem.runner.run(
    kernel,
    { ...stepOf(state.sets[set], links), ...extra },
    chunkBounds(problem, set, perCell, perEntity),
  );
  const errors = measured.map((side) => workspace.floats(links[sides.indexOf(side)].errors, rows).slice());
  workspace.release(mark);
  return errors;
}

/**
 * Solves every entity of a set with the other sets held still. Returns each entity's expected
 * squared error before the update, for the sides in `measured`.
 */
export function halfStep(
  problem: Problem,
  state: State,
  set: number,
  gradient?: Gradient,
  measured: Side[] = [],
): Promise<Float32Array[]> {
  return runOver(
    problem,
    state,
    gradient ? "solveByGradient" : "solveDirect",
    problem.meeting[set],
    measured,
    gradient ?? {},
  );
}

function withoutPrecisions(state: State): State {
  return { ...state, views: state.views.map((view) => ({ ...view, columnPrecisions: undefined })) };
}

/** A view's squared error at the means, without its weight or its columns' precisions. */
export async function viewError(problem: Problem, state: State, view: number): Promise<number> {
  // From the side with more entities, the neighbours are the fewer and stay in the cache.
  const [rows, columns] = problem.sides[view];
  const sides = [rows.counts.length > columns.counts.length ? rows : columns];
  const atMeans = { ...withoutPrecisions(state), sets: state.sets.map(({ means, ridge }) => ({ means, ridge })) };
  return sum((await runOver(problem, atMeans, "measureErrors", sides, sides, {}))[0]);
}

export async function viewErrors(problem: Problem, state: State): Promise<number[]> {
  const errors: number[] = [];
  for (const view of problem.sides.keys()) errors.push(await viewError(problem, state, view));
  return errors;
}

function projection(operand: Dense, product: Dense): Partial<Step> {
  return { operand: operand.address, operandStride: operand.stride, product: product.address };
}

/** product = R · operand, where R holds the side's residuals times their cell weights. */
export async function projectResiduals(
  problem: Problem,
  state: State,
  side: Side,
  operand: Dense,
  product: Dense,
): Promise<void> {
  await runOver(problem, withoutPrecisions(state), "projectResiduals", [side], [], projection(operand, product));
}

/** product = A · operand, where A has a 1 for each of the side's cells. */
export async function projectPattern(problem: Problem, side: Side, operand: Dense, product: Dense): Promise<void> {
  const link = {
    ...side.arrays,
    distant: isDistant(operand),
    rank: 0,
    stride: 16,
    neighbourOffset: -1,
    coordinates: [],
  };
  const step = { size: 0, ridge: [], links: [link], ...projection(operand, product) };
  await problem.runner.run("projectPattern", step, chunkBounds(problem, side.set, 2 * operand.columns, 100));
}
