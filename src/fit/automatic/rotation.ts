// The likelihood is the same for factors f·R in one colour of sets and f·R⁻ᵀ in the other, but the
// prior is not. Sweeps drift toward the best R very slowly, so it is found directly (Virtanen, Klami,
// Khan and Kaski 2012). With the ridges at their optimum, R minimises
//
//   Σ_sets n · ( ½ Σ_k ln S[k][k] − ln |det| )
//
// where S is the set's transformed second moment about its prior mean. That is a joint
// diagonalisation, done here by a Newton step on one pair of factors at a time.
import { range } from "../../arrays.js";
import { allocateDense, copyDense, crossProduct, type Small, weightedSum } from "../../engine/dense.js";
import type { Workspace } from "../../engine/workspace.js";
import type { Problem } from "../problem.js";
import { identity, triangleSize } from "../state.js";
import { addScaled } from "../subspace.js";
import { type Posterior, type PosteriorSet, remap } from "./posterior.js";
import { momentsOf } from "./priors.js";

const PASSES = 2;

interface Scatter {
  moment: Small;
  count: number;
  colour: number;
}

function secondMoment(
  workspace: Workspace,
  { means, priorMeans, variances, covariances }: PosteriorSet,
  rank: number,
): Small {
  return workspace.scoped(() => {
    const gaps = copyDense(workspace, means, allocateDense(workspace, means.rows, means.columns));
    if (priorMeans) addScaled(workspace, gaps, -1, priorMeans);
    const moment = crossProduct(workspace, { ...gaps, columns: rank }, gaps).map((row) => row.slice(0, rank));
    const spread = weightedSum(
      workspace,
      covariances ?? variances,
      workspace.putFloats(new Float32Array(means.rows).fill(1)),
    );
    for (let a = 0; a < rank; a++) {
      moment[a][a] += (covariances ? spread[triangleSize(a) + a] : spread[a]) + 1e-12;
      for (let b = 0; b < a; b++) moment[b][a] = moment[a][b] += covariances ? spread[triangleSize(a) + b] : 0;
    }
    return moment;
  });
}

/** (a, b) becomes scale · (a + x·b, b + y·a) */
function shear(a: Float64Array, b: Float64Array, x: number, y: number, scale: number): void {
  for (let k = 0; k < a.length; k++) {
    const held = a[k];
    a[k] = scale * (held + x * b[k]);
    b[k] = scale * (b[k] + y * held);
  }
}

function shearMoment(moment: Small, a: number, b: number, x: number, y: number, scale: number): void {
  const [first, second] = [moment[a], moment[b]];
  shear(first, second, x, y, scale);
  const [aa, ab, bb] = [first[a] + x * first[b], first[b] + y * first[a], second[b] + y * second[a]];
  first[a] = scale * aa;
  first[b] = second[a] = scale * ab;
  second[b] = scale * bb;
  for (let k = 0; k < moment.length; k++) {
    const row = moment[k];
    row[a] = first[k];
    row[b] = second[k];
  }
}

/** Improves one pair. `rows` holds the transposed map of each colour. Returns the objective's expected fall. */
function improvePair(scatters: Scatter[], rows: Small[], a: number, b: number): number {
  let slopeX = 0;
  let slopeY = 0;
  let curveX = 0;
  let curveY = 0;
  let total = 0;
  for (const { moment, count, colour } of scatters) {
    const own = colour ? moment[b][b] : moment[a][a];
    const other = colour ? moment[a][a] : moment[b][b];
    const cross = colour ? -moment[a][b] : moment[a][b];
    slopeX += (count * cross) / own;
    slopeY += (count * cross) / other;
    curveX += (count * other) / own;
    curveY += (count * own) / other;
    total += count;
  }
  // Two factors with the same profile over the sets can be turned freely, so the Hessian needs damping.
  const coupling = 0.995 * total;
  const determinant = curveX * curveY - coupling * coupling;
  let x = (coupling * slopeY - curveY * slopeX) / determinant;
  let y = (coupling * slopeX - curveX * slopeY) / determinant;
  const balance = Math.sqrt(Math.sqrt(curveX / curveY));
  const restraint = Math.max(1, Math.abs(x * balance) / 0.4, Math.abs(y / balance) / 0.4);
  x /= restraint;
  y /= restraint;
  const fall = -(x * slopeX + y * slopeY) / 2;
  if (!(fall > 1e-3)) return 0;
  const scale = 1 / Math.sqrt(1 - x * y);
  for (const { moment, colour } of scatters) shearMoment(moment, a, b, colour ? -y : x, colour ? -x : y, scale);
  shear(rows[0][a], rows[0][b], x, y, scale);
  shear(rows[1][a], rows[1][b], -y, -x, scale);
  return fall;
}

/** Rotates the factors toward the basis that the priors favour, and gives colour 0 unit scale. */
export function rotate(problem: Problem, posterior: Posterior): void {
  const { workspace } = problem;
  const { rank, colours, sets } = posterior;
  if (rank === 0) return;
  const scatters = sets.map((set, index) => ({
    moment: secondMoment(workspace, set, rank),
    count: set.means.rows,
    colour: colours[index],
  }));
  const powers = sets.filter((_, index) => colours[index] === 0).map((set) => momentsOf(workspace, set));
  const rows = [identity(rank), identity(rank)];
  for (let pass = 0, fall = Infinity; pass < PASSES && fall > 0.1 * rank; pass++) {
    fall = 0;
    for (let a = 0; a < rank; a++) for (let b = 0; b < a; b++) fall += improvePair(scatters, rows, a, b);
  }
  const scales = range(rank).map((k) =>
    Math.sqrt(
      Math.max(
        1e-6,
        ...powers.map((moments) =>
          rows[0][k].reduce((total, entry, old) => total + entry * entry * moments[old].power, 0),
        ),
      ),
    ),
  );
  const maps = rows.map((own, colour) =>
    range(rank).map((old) =>
      Float64Array.from(own, (row, k) => (colour ? row[old] * scales[k] : row[old] / scales[k])),
    ),
  );
  remap(problem, posterior, maps, rank);
  sets.forEach((set, index) => {
    const { moment, count, colour } = scatters[index];
    for (let k = 0; k < rank && count > 0; k++) {
      set.ridge[k] = count / (moment[k][k] * scales[k] ** (colour ? 2 : -2));
    }
  });
}
