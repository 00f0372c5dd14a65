// A multivariate normal of rows with gaps, learned by expectation–maximisation: see assembly/normal.ts. Draws use it too.
import { clamp, concatenated, mean, range } from "../../arrays.js";
import { withScratch } from "../../engine/scratch.js";
import type { Workspace } from "../../engine/workspace.js";
import { addFrom } from "../../linalg/cholesky.js";
import { picked } from "./columns.js";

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

export interface Normal {
  /** The uncorrelated rows that its prior is worth, for each column. */
  shrinkage: number;
  means: Float64Array;
  /** The inverse of the covariance, row after row. */
  precision: Float64Array;
}

/** By column, for one row: each number less its mean, with the expected ones in the gaps, and the variances, which are 0 elsewhere. */
export interface Conditional {
  centred: Float64Array;
  variances: Float64Array;
}

/** The `rows` have NaN in their gaps. They are also taken to lack the `hidden` columns. */
export function conditionRows(
  { means, precision }: Normal,
  rows: readonly Float64Array[],
  hidden: readonly number[] = [],
): Conditional[] {
  const width = means.length;
  return withScratch((workspace) => {
    const { kernels } = workspace;
    const matrix = workspace.putDoubles(precision);
    const centre = workspace.putDoubles(means);
    const scratch = workspace.allocate(kernels.conditionBytes(width));
    // | the row | centred | variances |
    const address = workspace.allocate(24 * width);
    const numbers = workspace.doubles(address, 3 * width);
    const results = new Float64Array(2 * width * rows.length);
    const latest = numbers.subarray(width);
    return rows.map((row, n) => {
      numbers.fill(0).set(row);
      for (const column of hidden) numbers[column] = Number.NaN;
      kernels.conditionRows(matrix, centre, width, address, 1, address + 8 * width, 0, address + 16 * width, scratch);
      const from = 2 * width * n;
      results.set(latest, from);
      return {
        centred: results.subarray(from, from + width),
        variances: results.subarray(from + width, from + 2 * width),
      };
    });
  });
}

/** The normal of the `kept` columns. Each column d that goes leaves the Schur complement P − P[·, d] · P[d, ·] / P[d, d]. */
export function marginal({ means, precision }: Normal, kept: number[]): Omit<Normal, "shrinkage"> {
  const width = means.length;
  const lines = range(width).map((row) => precision.slice(row * width, (row + 1) * width));
  for (const gone of range(width).filter((column) => !kept.includes(column))) {
    const pivotLine = lines[gone].slice();
    for (const line of lines) addFrom(0, line, -line[gone] / pivotLine[gone], pivotLine);
  }
  const keptLines = kept.map((row) => picked(lines[row], kept));
  return { means: picked(means, kept), precision: concatenated(keptLines, Float64Array) };
}

/** The work of one row in a step. */
export function rowWork(width: number, cells: number): number {
  return width ** 2 + (width - cells) ** 3 / 2;
}

/** How many rows to learn from, of those that have these `cells`, and the work of a step on them. */
export function sizeNormal(width: number, cells: number[]): { sampled: number; stepWork: number } {
  const work = mean(cells.map((count) => rowWork(width, count)));
  const sampled = Math.min(cells.length, NORMAL.mostRows, Math.floor(NORMAL.mostStepWork / work));
  return { sampled, stepWork: sampled * work };
}

/** Whether that sample has all the rows, or enough for each column. */
export function isAffordable(width: number, cells: number[]): boolean {
  const needed = Math.min(cells.length, NORMAL.sampledRowsPerColumn * width);
  return width <= NORMAL.mostColumns && sizeNormal(width, cells).sampled >= needed;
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
