// Learns a multivariate normal from rows with gaps, by expectation–maximisation. Fits use it, and so do draws.
import { clamp, mean, range, sum } from "../arrays.js";
import type { Cells } from "../data/cells.js";
import { withScratch } from "../engine/scratch.js";
import type { Workspace } from "../engine/workspace.js";
import type { Covariance } from "./fitted.js";

/** Work is counted in multiply-adds. */
export const NORMAL = {
  /** Beyond this many, the factors do as well for far less. */
  mostColumns: 128,
  /** More rows add time and little else. */
  mostRows: 5000,
  /** Many gaps in each of many rows make a step dear. It then takes a sample, if that has enough rows for each column. */
  mostStepWork: 5e7,
  sampledRowsPerColumn: 10,
  /** Steps end when no correlation moves more than this, or when they have done the work. */
  tolerance: 1e-3,
  mostWork: 1e7,
  fewestSteps: 5,
  mostSteps: 100,
} as const;

export type Normal = Omit<Covariance, "tables">;

/** The work of one row in a step. */
export function rowWork(width: number, cells: number): number {
  return width ** 2 + (width - cells) ** 3 / 2;
}

/**
 * For tables of one set with `width` columns in all: the rows that have cells, how many of them to learn from, and the work of
 * a step on those. Undefined if the tables are too wide, or if too few rows could be afforded.
 */
export function sizeNormal(
  tables: readonly Pick<Cells, "starts">[],
  width: number,
): { occupied: number[]; sampled: number; stepWork: number } | undefined {
  if (width > NORMAL.mostColumns) return undefined;
  const cellsOf = (row: number) => sum(tables.map(({ starts }) => starts[row + 1] - starts[row]));
  const occupied = range(tables[0].starts.length - 1).filter((row) => cellsOf(row) > 0);
  const work = mean(occupied.map((row) => rowWork(width, cellsOf(row))));
  const sampled = Math.min(occupied.length, NORMAL.mostRows, Math.floor(NORMAL.mostStepWork / work));
  const isEnough = sampled >= Math.min(occupied.length, NORMAL.sampledRowsPerColumn * width);
  return isEnough ? { occupied, sampled, stepWork: sampled * work } : undefined;
}

export function standardNormal(width: number, shrinkage: number): Normal {
  const precision = new Float64Array(width ** 2).map((_, at) => Number(at % (width + 1) === 0));
  return { shrinkage, means: new Float64Array(width), precision };
}

/** One step, which overwrites the normal. Returns the lower triangle of its new covariance. */
function improve(
  workspace: Workspace,
  { means, precision, shrinkage }: Normal,
  examples: Float64Array[],
): Float64Array {
  const { kernels } = workspace;
  const [width, rows] = [means.length, examples.length];
  const [data, centred, total, scatter] = [rows, 1, 1, width].map((count) => workspace.allocate(8 * count * width));
  const [normal, scratch] = [
    [precision, means].map((own) => workspace.putDoubles(own)),
    workspace.allocate(kernels.conditionBytes(width)),
  ];
  const numbers = workspace.doubles(data, rows * width);
  for (const [row, own] of examples.entries()) numbers.set(own, row * width);
  kernels.conditionRows(normal[0], normal[1], width, data, rows, centred, total, scatter, scratch);
  const [shift, matrix] = [
    workspace.doubles(total, width).map((own) => own / (rows || 1)),
    workspace.doubles(scatter, width ** 2),
  ];
  const priorRows = shrinkage * width;
  for (let a = 0; a < width; a++) {
    means[a] += shift[a];
    matrix[a * width + a] += priorRows;
    for (let b = 0; b <= a; b++)
      matrix[a * width + b] = (matrix[a * width + b] - rows * shift[a] * shift[b]) / (rows + priorRows);
  }
  const covariance = matrix.slice();
  kernels.invert(scatter, width, scratch);
  precision.set(matrix);
  return covariance;
}

function largestGap(first: Float64Array, second: Float64Array): number {
  return first.reduce((largest, entry, at) => Math.max(largest, Math.abs(entry - second[at])), 0);
}

/** Improves a normal in place, and yields the lower triangle of its covariance after each step. `examples` have NaN in their gaps. */
export function* learnNormal(normal: Normal, examples: Float64Array[], stepWork: number): Generator<Float64Array> {
  const mostSteps = clamp(NORMAL.mostWork / stepWork, NORMAL.fewestSteps, NORMAL.mostSteps);
  let before: Float64Array | undefined;
  for (let step = 0; step < mostSteps; step++) {
    const covariance = withScratch((workspace) => improve(workspace, normal, examples));
    yield covariance;
    if (before && largestGap(covariance, before) <= NORMAL.tolerance) return;
    before = covariance;
  }
}
