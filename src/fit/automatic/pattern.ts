// Which cells are observed is evidence: people rate the films that they chose to see. The leading
// singular vectors of the pattern give each entity features, on which its prior mean is regressed.
import { mean, padded, range, sum } from "../../arrays.js";
import { type Graph, opposite, type ViewSide } from "../../data/graph.js";
import { allocateDense, type Dense, floatsOf, gramOf, scaleRows } from "../../linalg/dense.js";
import { singularVectors } from "../../linalg/eigen.js";
import { asColumns, type Small } from "../../linalg/small.js";
import { multiplyInPlace, orthonormalise, randomDense } from "../../linalg/subspace.js";
import type { FittedSet, Pattern } from "../../model/fitted.js";
import { featureCount, squaredLength, writeFeatures } from "../../model/pattern-features.js";
import type { Random } from "../../random.js";
import { countsAt, type Executor } from "../../solve/executor.js";
import { projectPattern } from "../../solve/residuals.js";
import type { AutomaticPlan } from "./plan.js";
import type { Regression } from "./posterior.js";

/** A set's features, turned so that their columns are orthogonal. */
export interface Features {
  patterns: Pattern[];
  values: Dense;
  /** By column. */
  squaredLengths: number[];
  /** Row c is column c of `values` in terms of the patterns' own features. */
  basis: Small;
}

function describe(executor: Executor, at: ViewSide, projection: Dense): Pattern {
  const logs = Array.from(countsAt(executor, at), Math.log1p);
  return {
    ...at,
    directions: projection.columns,
    projection: floatsOf(executor.workspace, projection).slice(),
    softening: 0,
    logCounts: [logs.reduce((a, b) => Math.min(a, b)), mean(logs), logs.reduce((a, b) => Math.max(a, b))],
  };
}

/** Subspace iteration on each view's pattern, with busy rows and columns discounted. Gives one pattern per side. */
export async function findPatterns(
  executor: Executor,
  { patternDirections, patternPasses }: AutomaticPlan,
  random: Random,
): Promise<Pattern[]> {
  const { workspace } = executor;
  const patterns: Pattern[] = [];
  for (const [view, directions] of patternDirections.entries()) {
    if (directions === 0) continue;
    const scales = executor.counts[view].map((counts) => Float32Array.from(counts, (count) => (1 + count) ** -0.25));
    await workspace.scopedAsync(async () => {
      const bases = [
        randomDense(workspace, scales[0].length, directions, random),
        allocateDense(workspace, scales[1].length, directions),
      ];
      scaleRows(workspace, bases[0], scales[0]);
      for (let pass = 1; pass <= patternPasses; pass++) {
        const side = pass % 2;
        await projectPattern(executor, { view, side }, bases[1 - side], bases[side]);
        orthonormalise(workspace, scaleRows(workspace, bases[side], scales[side]));
        scaleRows(workspace, bases[side], scales[side]);
      }
      patterns.push(...[0, 1].map((side) => describe(executor, { view, side }, bases[1 - side])));
    });
  }
  return patterns;
}

async function buildFeatures(executor: Executor, patterns: Pattern[]): Promise<Features> {
  const { workspace } = executor;
  const rows = countsAt(executor, patterns[0]).length;
  const values = allocateDense(workspace, rows, featureCount(patterns));
  for (const [index, pattern] of patterns.entries()) {
    const counts = countsAt(executor, pattern);
    await workspace.scopedAsync(async () => {
      const product = allocateDense(workspace, rows, pattern.directions);
      const neighbours = countsAt(executor, opposite(pattern)).length;
      const operand = { ...product, rows: neighbours, address: workspace.putFloats(pattern.projection) };
      await projectPattern(executor, pattern, operand, product);
      const [sums, out] = [floatsOf(workspace, product), floatsOf(workspace, values)];
      const [width, first] = [padded(pattern.directions), featureCount(patterns.slice(0, index))];
      // Entities with few cells keep short feature vectors instead of being stretched to unit length.
      pattern.softening ||=
        mean(range(rows).map((row) => squaredLength(pattern.directions, sums, row * width, counts[row]))) || 1;
      for (let row = 0; row < rows; row++) {
        out[(row * values.stride) / 4] = 1;
        writeFeatures(pattern, sums, row * width, counts[row], out, (row * values.stride) / 4 + first);
      }
    });
  }
  const { values: eigenvalues, vectors: basis } = singularVectors(workspace, gramOf(workspace, values));
  multiplyInPlace(workspace, values, asColumns(basis, values.columns));
  return { patterns, values, squaredLengths: eigenvalues, basis };
}

/** The features of each set that has any. They last until the present scope ends. */
export async function patternFeatures(
  executor: Executor,
  graph: Graph,
  patterns: Pattern[],
): Promise<(Features | undefined)[]> {
  const features: (Features | undefined)[] = [];
  for (const set of graph.sides.keys()) {
    const own = patterns.filter(({ view, side }) => graph.sets[view][side] === set);
    features.push(own.length > 0 ? await buildFeatures(executor, own) : undefined);
  }
  return features;
}

/** A regression's coefficients for the patterns' own features, as a model keeps them. */
export function savedPrior({ features, coefficients: turned }: Regression, size: number): FittedSet["prior"] {
  const coefficients = new Float32Array(turned.length * padded(size));
  for (const feature of turned.keys()) {
    for (let k = 0; k < size; k++)
      coefficients[feature * padded(size) + k] = sum(turned.map((row, c) => row[k] * features.basis[c][feature]));
  }
  return { patterns: features.patterns, coefficients };
}
