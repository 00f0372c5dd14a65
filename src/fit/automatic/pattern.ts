// Which cells are observed is evidence: people rate the films that they chose to see. The leading
// singular vectors of the pattern give each entity features, on which its prior mean is regressed.
import { mean, padded, range } from "../../arrays.js";
import { countOccupied } from "../../data/matrix.js";
import { allocateDense, crossProduct, type Dense, floatsOf, type Small, scaleRows } from "../../engine/dense.js";
import type { Random } from "../../random.js";
import { asColumns, singularVectors } from "../eigen.js";
import type { Pattern } from "../fitted.js";
import { projectPattern } from "../half-step.js";
import { featureCount, squaredLength, writeFeatures } from "../pattern-features.js";
import type { Problem, Side } from "../problem.js";
import { multiplyInPlace, orthonormalise, randomDense } from "../subspace.js";
import { isLarge } from "./size.js";

const MOST_DIRECTIONS = 30;
const PASSES = 12;

/** A set's features, turned so that their columns are orthogonal. */
export interface Features {
  patterns: Pattern[];
  values: Dense;
  /** The squared length of each column. */
  strengths: number[];
  /** Row c is column c of `values` in terms of the patterns' own features. */
  basis: Small;
}

function describe(problem: Problem, side: Side, projection: Dense): Pattern {
  const logs = Array.from(side.counts, Math.log1p);
  const logCounts: Pattern["logCounts"] = [
    logs.reduce((a, b) => Math.min(a, b)),
    mean(logs),
    logs.reduce((a, b) => Math.max(a, b)),
  ];
  const copy = floatsOf(problem.workspace, projection).slice();
  return {
    view: side.view,
    side: side.side,
    directions: projection.columns,
    projection: copy,
    softening: 0,
    logCounts,
  };
}

/** Subspace iteration on the pattern, with busy rows and columns discounted. Returns one pattern per side. */
async function findPatterns(problem: Problem, view: number, random: Random): Promise<Pattern[]> {
  const { workspace, sides, dataset } = problem;
  const { kind, columns } = dataset.views[view];
  const sizes = sides[view].map(({ counts }) => countOccupied(counts));
  const directions = Math.min(MOST_DIRECTIONS, Math.floor(Math.min(...sizes) / 8));
  const density = columns.length / (sizes[0] * sizes[1]);
  if (kind === "implicit" || directions < 2 || density > (kind === "table" ? 0.1 : 0.5)) return [];
  const mark = workspace.mark();
  const scales = sides[view].map(({ counts }) => Float32Array.from(counts, (count) => (1 + count) ** -0.25));
  const bases = [
    randomDense(workspace, scales[0].length, directions, random),
    allocateDense(workspace, scales[1].length, directions),
  ];
  scaleRows(workspace, bases[0], scales[0]);
  for (let pass = 1; pass <= (isLarge(problem) ? PASSES / 3 : PASSES); pass++) {
    const side = pass % 2;
    await projectPattern(problem, sides[view][side], bases[1 - side], bases[side]);
    orthonormalise(workspace, scaleRows(workspace, bases[side], scales[side]));
    scaleRows(workspace, bases[side], scales[side]);
  }
  const patterns = sides[view].map((side) => describe(problem, side, bases[1 - side.side]));
  workspace.release(mark);
  return patterns;
}

async function buildFeatures(problem: Problem, set: number, patterns: Pattern[]): Promise<Features> {
  const { workspace } = problem;
  const rows = problem.dataset.sets[set].ids.length;
  const values = allocateDense(workspace, rows, featureCount(patterns));
  for (const [index, pattern] of patterns.entries()) {
    const side = problem.sides[pattern.view][pattern.side];
    const mark = workspace.mark();
    const product = allocateDense(workspace, rows, pattern.directions);
    await projectPattern(problem, side, { ...product, address: workspace.putFloats(pattern.projection) }, product);
    const [sums, out] = [floatsOf(workspace, product), floatsOf(workspace, values)];
    const [width, first] = [padded(pattern.directions), featureCount(patterns.slice(0, index))];
    // Entities with few cells keep short feature vectors instead of being stretched to unit length.
    pattern.softening ||=
      mean(range(rows).map((row) => squaredLength(pattern.directions, sums, row * width, side.counts[row]))) || 1;
    for (let row = 0; row < rows; row++) {
      out[(row * values.stride) / 4] = 1;
      writeFeatures(pattern, sums, row * width, side.counts[row], out, (row * values.stride) / 4 + first);
    }
    workspace.release(mark);
  }
  const { values: strengths, vectors: basis } = singularVectors(workspace, crossProduct(workspace, values, values));
  multiplyInPlace(workspace, values, asColumns(basis, values.columns));
  return { patterns, values, strengths: strengths.map((strength) => Math.max(strength, 0)), basis };
}

/** The features of each set that has any. `known` gives a view's patterns from an earlier model. */
export async function patternFeatures(
  problem: Problem,
  random: Random,
  known?: (view: number) => Pattern[],
): Promise<(Features | undefined)[]> {
  const patterns: Pattern[] = [];
  for (const view of problem.sides.keys())
    patterns.push(...(known?.(view) ?? (await findPatterns(problem, view, random))));
  const features: (Features | undefined)[] = [];
  for (const set of problem.meeting.keys()) {
    const own = patterns.filter(({ view, side }) => problem.sides[view][side].set === set);
    features.push(own.length > 0 ? await buildFeatures(problem, set, own) : undefined);
  }
  return features;
}
