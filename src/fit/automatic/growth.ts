// New factors start as the leading singular vectors of the residuals, scaled to unit noise. They are
// sought in each view alone, so that a wide view cannot hide a narrow one's, and in all the views of
// a set together, where a weak shared factor stands out.
import { mean, range, sum } from "../../arrays.js";
import { countOccupied } from "../../data/matrix.js";
import { allocateDense, copyDense, floatsOf, scaleRows, setColumn } from "../../engine/dense.js";
import type { Random } from "../../random.js";
import { projectResiduals } from "../half-step.js";
import type { Problem, Side } from "../problem.js";
import { triangleSize } from "../state.js";
import { addScaled, orthonormalise, randomDense } from "../subspace.js";
import { type Posterior, selectFactors } from "./posterior.js";
import { isLarge } from "./size.js";

const POWER_ITERATIONS = 3;

/** Below 1, because a few iterations and a fit's own residuals both understate a candidate. */
const LEAST_STRENGTH = 0.8;

/** A weak factor started at its true size dies before it has found its direction. */
const LEAST_SIGNAL = 3;

interface Candidate {
  set: number;
  /** Its singular value over the largest that noise alone would give. */
  strength: number;
  /** The geometric mean of the cells per row and per column of the residuals searched. */
  cellsPerLine: number;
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

async function search(
  problem: Problem,
  posterior: Posterior,
  sides: Side[],
  wanted: number,
  random: Random,
): Promise<Candidate[]> {
  const { workspace } = problem;
  const { set } = sides[0];
  const rows = sides[0].counts.length;
  const across = sides.map(({ view, side }) => problem.sides[view][1 - side]);
  const count = Math.min(wanted, rows, sum(across.map(({ counts }) => counts.length)));
  if (count === 0) return [];
  const mark = workspace.mark();
  const ownCounts = Float64Array.from(sides[0].counts, (_, row) => sum(sides.map(({ counts }) => counts[row])));
  const discounts = discountsOf(ownCounts);
  // Squared discounts and noise precisions of the far side: they apply once on the way out and once back.
  const farScales = across.map(({ view, side, counts }) => {
    const { precision, columnPrecisions } = posterior.views[view];
    const noise = (column: number) => precision * (side === 1 && columnPrecisions ? columnPrecisions[column] : 1);
    return discountsOf(counts).map((discount, column) => discount * discount * noise(column));
  });
  const basis = randomDense(workspace, rows, count, random);
  const [operand, part] = [0, 1].map(() => allocateDense(workspace, rows, count));
  let values: number[] = [];
  for (let iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
    scaleRows(workspace, copyDense(workspace, basis, operand), discounts);
    floatsOf(workspace, basis).fill(0);
    for (const [index, side] of sides.entries()) {
      const inner = workspace.mark();
      const far = allocateDense(workspace, across[index].counts.length, count);
      await projectResiduals(problem, posterior, across[index], operand, far);
      await projectResiduals(problem, posterior, side, scaleRows(workspace, far, farScales[index]), part);
      addScaled(workspace, basis, 1, part);
      workspace.release(inner);
    }
    values = orthonormalise(workspace, scaleRows(workspace, basis, discounts));
  }
  const [cells, columns] = [sum(ownCounts), sum(across.map(({ counts }) => countOccupied(counts)))];
  const occupied = countOccupied(ownCounts);
  const edge = (Math.sqrt(occupied) + Math.sqrt(columns)) / (2 * Math.sqrt(cells));
  const floats = floatsOf(workspace, basis);
  const candidates = values.map((value, k) => ({
    set,
    strength: Math.sqrt(value) / edge,
    cellsPerLine: cells / Math.sqrt(occupied * columns),
    direction: discounts.map((_, row) => floats[(row * basis.stride) / 4 + k]),
    discounts,
  }));
  workspace.release(mark);
  return candidates;
}

/** Takes the strongest candidates that are not mostly repeats of those already taken. */
function choose(candidates: Candidate[], most: number, least: number): Candidate[] {
  const chosen: Candidate[] = [];
  for (const candidate of candidates
    .filter(({ strength }) => strength > least)
    .sort((a, b) => b.strength - a.strength)) {
    if (chosen.length === most) break;
    let repeated = 0;
    for (const other of chosen) {
      let overlap = 0;
      for (
        let row = 0;
        other.discounts !== candidate.discounts && other.set === candidate.set && row < other.direction.length;
        row++
      ) {
        overlap += other.direction[row] * candidate.direction[row];
      }
      repeated += overlap * overlap;
    }
    if (repeated < 0.5) chosen.push(candidate);
  }
  return chosen;
}

/**
 * Starts a factor at nearly unit size, with a loading ridge that matches its strength: a signal θ
 * shows as strength (θ + 1/θ) / 2, and a share 1/θ² of its singular vector is noise.
 */
function plant({ workspace, meeting }: Problem, posterior: Posterior, candidate: Candidate, factor: number): void {
  const { set, direction, discounts, strength, cellsPerLine } = candidate;
  const signal = Math.max(LEAST_SIGNAL, strength + Math.sqrt(Math.max(0, strength * strength - 1)));
  const doubt = 1 / signal ** 2;
  const values = direction.map((entry, row) => entry * discounts[row]);
  const scale = Math.sqrt(((1 - doubt) * values.length) / sum(values.map((value) => value * value)));
  const { means, variances, covariances } = posterior.sets[set];
  setColumn(workspace, means, factor, (row) => scale * values[row]);
  setColumn(workspace, variances, factor, () => doubt);
  if (covariances) setColumn(workspace, covariances, triangleSize(factor + 1) - 1, () => doubt);
  posterior.sets.forEach(({ ridge }, other) => {
    const { precision, columnPrecisions } = posterior.views[meeting[other][0].view];
    const typical = precision * (columnPrecisions ? mean(columnPrecisions) || 1 : 1);
    ridge[factor] = posterior.colours[other] ? typical * cellsPerLine * doubt : 1;
  });
}

/** Adds up to `most` factors, from the implicit views or from the others, to the sets of colour 0. Returns how many. */
export async function grow(
  problem: Problem,
  posterior: Posterior,
  most: number,
  implicit: boolean,
  random: Random,
): Promise<number> {
  const { views } = problem.dataset;
  const candidates: Candidate[] = [];
  for (const [set, all] of problem.meeting.entries()) {
    const sides = all.filter(
      ({ view }) => views[view].columns.length > 0 && (views[view].kind === "implicit") === implicit,
    );
    if (posterior.colours[set] !== 0 || sides.length === 0) continue;
    for (const group of sides.length > 1 && !implicit ? [sides, ...sides.map((side) => [side])] : [sides]) {
      // Many views rarely each hold a whole round's worth of factors.
      const wanted = group === sides ? most : Math.max(4, Math.ceil((2 * most) / sides.length));
      candidates.push(...(await search(problem, posterior, group, Math.min(most, wanted), random)));
    }
  }
  // Before there are factors the noise is overstated, which hides weak ones. A large fit cannot spare a round to find that out.
  const chosen = choose(candidates, most, posterior.rank === 0 && isLarge(problem) ? 0 : LEAST_STRENGTH);
  if (chosen.length === 0) return 0;
  const first = posterior.rank;
  selectFactors(problem, posterior, [...range(first), ...chosen.map(() => -1)]);
  for (const [index, candidate] of chosen.entries()) plant(problem, posterior, candidate, first + index);
  return chosen.length;
}
