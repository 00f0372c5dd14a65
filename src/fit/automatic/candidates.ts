// Candidates for new factors are the leading singular vectors of the residuals, scaled to unit noise.
import { sum } from "../../arrays.js";
import { countOccupied } from "../../data/cells.js";
import { opposite, type ViewSide } from "../../data/graph.js";
import { allocateDense, copyDense, floatsOf, scaleRows } from "../../linalg/dense.js";
import { addScaled, orthonormalise, randomDense } from "../../linalg/subspace.js";
import type { Random } from "../../random.js";
import { countsAt, type Executor } from "../../solve/executor.js";
import { projectResiduals } from "../../solve/residuals.js";
import type { State } from "../../solve/state.js";
import { strictLeeway } from "./leeway.js";

/** Enough to find the residuals' leading directions, which sweeps then improve. */
const POWER_ITERATIONS = 3;

export interface Candidate {
  /** The sides, all of one set, in whose residuals it was found. */
  source: ViewSide[];
  /** Its singular value over the largest that noise alone would give. */
  strength: number;
  /** The geometric mean of the cells per row and per column of those residuals. */
  cellsPerLine: number;
  /** See leeway.ts. */
  strictLeeway: number;
  /** A unit vector over the set's entities. */
  direction: Float32Array;
  /** What turns the direction into factor values. */
  discounts: Float32Array;
}

/** 1 / √(cells + mean cells), which keeps the busiest entities from owning the singular vectors. */
function discountsOf(counts: ArrayLike<number>): Float32Array {
  const typical = sum(counts) / counts.length + 1;
  return Float32Array.from(counts, (count) => 1 / Math.sqrt(count + typical));
}

/** Squared discounts times noise precisions. They apply once on the way across a view, and once on the way back. */
function farScalesOf(executor: Executor, { views }: State, far: ViewSide): Float32Array {
  const { precision, columnPrecisions } = views[far.view].noise;
  const noise = (entity: number) => precision * (far.side === 1 && columnPrecisions ? columnPrecisions[entity] : 1);
  return discountsOf(countsAt(executor, far)).map((discount, entity) => discount * discount * noise(entity));
}

/** Subspace iteration on the residuals of some sides of one set, side by side. Gives up to `wanted` candidates. */
export async function findCandidates(
  executor: Executor,
  state: State,
  source: ViewSide[],
  wanted: number,
  random: Random,
): Promise<Candidate[]> {
  const { workspace } = executor;
  const [near, far] = [source, source.map(opposite)].map((sides) => sides.map((at) => countsAt(executor, at)));
  const rows = near[0].length;
  const count = Math.min(wanted, rows, sum(far.map(({ length }) => length)));
  if (count === 0) return [];
  const ownCounts = Float64Array.from(near[0], (_, row) => sum(near.map((counts) => counts[row])));
  const discounts = discountsOf(ownCounts);
  const farScales = source.map((at) => farScalesOf(executor, state, opposite(at)));
  const [cells, occupied, columns] = [sum(ownCounts), countOccupied(ownCounts), sum(far.map(countOccupied))];
  const noiseEdge = (Math.sqrt(occupied) + Math.sqrt(columns)) / (2 * Math.sqrt(cells));
  return workspace.scopedAsync(async () => {
    const basis = randomDense(workspace, rows, count, random);
    const [operand, part] = [0, 1].map(() => allocateDense(workspace, rows, count));
    let eigenvalues: number[] = [];
    for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
      scaleRows(workspace, copyDense(workspace, basis, operand), discounts);
      floatsOf(workspace, basis).fill(0);
      for (const [index, at] of source.entries()) {
        await workspace.scopedAsync(async () => {
          const across = allocateDense(workspace, far[index].length, count);
          await projectResiduals(executor, state, opposite(at), operand, across);
          await projectResiduals(executor, state, at, scaleRows(workspace, across, farScales[index]), part);
        });
        addScaled(workspace, basis, 1, part);
      }
      eigenvalues = orthonormalise(workspace, scaleRows(workspace, basis, discounts));
    }
    const floats = floatsOf(workspace, basis);
    return eigenvalues.map((eigenvalue, k) => ({
      source,
      strength: Math.sqrt(eigenvalue) / noiseEdge,
      cellsPerLine: cells / Math.sqrt(occupied * columns),
      strictLeeway: strictLeeway(occupied, columns),
      direction: discounts.map((_, row) => floats[(row * basis.stride) / 4 + k]),
      discounts,
    }));
  });
}
