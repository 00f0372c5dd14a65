// The records that TypeScript writes into memory. Every field is one 32-bit word, in the order
// of the tables in src/engine/records.ts. An address of 0 means that the array is absent.
//
// An entity's vector holds its factors and its offsets; a position in it is a coordinate.
// A covariance is a packed lower triangle: entry (a, b ≤ a) is float a(a+1)/2 + b.
import { vectorBytes } from "./simd";

/** One view's term in the objective of the set being solved. The entities across the view are neighbours. */
@unmanaged
export class Term {
  /** Entity i owns cells starts[i] … starts[i+1] − 1 of the next three arrays. */
  starts: usize;
  neighbours: usize;
  /** What each cell's prediction should be, and its weight. Either is 1 throughout if absent. */
  values: usize;
  cellWeights: usize;

  /** A cell weighs weight · ownWeights[i] · neighbourWeights[j] · cellWeights[cell]. */
  weight: f32;
  ownWeights: usize;
  neighbourWeights: usize;

  /** The neighbours' vectors, `stride` bytes apart, with the view's `rank` factors first. */
  means: usize;
  stride: usize;
  rank: i32;
  /** Whether `means` is too large for the cache, so that each batch's rows are worth fetching ahead. */
  distant: i32;
  /** Each factor's mean square over all cells. If given, it stands in for that over an entity's own. */
  typicalSquares: usize;
  /** The coordinate of the neighbours' offset, or −1. */
  neighbourOffset: i32;
  /** The neighbours' uncertainty: diagonals laid out as `means`, or whole covariances. */
  variances: usize;
  covariances: usize;
  covarianceStride: usize;
  /** In place of covariances: the packed correlations that any sum of them is taken to have. */
  correlations: usize;

  /** Own coordinates of the view's factors, then of the own offset if `size` is rank + 1. */
  coordinates: usize;
  size: i32;

  /**
   * Σ E[v vᵀ] over all neighbours, in rows of whole vectors, then its diagonal. It gives every pair a further
   * weight of 1, on the cell's value where there is one and on 0 elsewhere.
   */
  background: usize;
  /** Output: each entity's expected squared error before its update, without its own weight. */
  errors: usize;
  /**
   * Output, before the update: two rows of whole vectors per entity. If each factor's part of the prediction were
   * multiplied by c, they are the slope and minus the curvature of the expected log-likelihood at c = 1.
   */
  scaleDerivatives: usize;
  /** Where this term's sums lie, in bytes from the start of a thread's scratch space. */
  sums: usize;
}

/** A half-step: the entity set being solved and its terms. */
@unmanaged
export class Step {
  terms: usize;
  termCount: i32;
  /** Coordinates per entity, and the bytes between entities in means, variances and priorMeans. */
  size: i32;
  stride: usize;
  means: usize;
  variances: usize;
  covariances: usize;
  covarianceStride: usize;
  ridge: usize;
  priorMeans: usize;

  /** Row a of the system has entries from column firstColumns[a] on; (a, b) is entry rowBases[a] + b. */
  firstColumns: usize;
  rowBases: usize;
  entries: i32;

  /** Conjugate gradient stops after this many steps, or before an update of this relative size. */
  gradientSteps: i32;
  tolerance: f32;
  /** Each vector moves this many times as far as the steps say. Below 2, the objective still falls. */
  relaxation: f32;
  /** The widest stride among this set and its neighbours. */
  span: usize;

  /** For the projections: one row of `operandStride` bytes per neighbour in, one per entity out. */
  operand: usize;
  operandStride: usize;
  product: usize;
}

/** What the kernels of links.ts work on. */
@unmanaged
export class Links {
  /** Source s has the entries starts[s] … starts[s+1] − 1 of the next two arrays: the rows that hold it, and its weights there. */
  starts: usize;
  rows: usize;
  weights: usize;
  /** Row r has columns[firsts[r]] … columns[ends[r] − 1], each `fade` times as heavy as the one before. */
  firsts: usize;
  ends: usize;
  columns: usize;
  fade: f32;
  /** The number of columns, and what the sum of each is multiplied by. */
  width: i32;
  scales: usize;
  skipsSelf: i32;

  /** Each source has `most` slots in the last two arrays, of which its count are in use. */
  most: i32;
  counts: usize;
  targets: usize;
  strengths: usize;

  /** For regressing each column on its targets: the floats from systemStarts[c] on are their Gram matrix, as a packed triangle. */
  systems: usize;
  systemStarts: usize;
  ridge: f32;
  /** By column, in compressed rows: those that have it among their targets, and at which place, as a float. */
  useStarts: usize;
  users: usize;
  usePlaces: usize;
}

export function termOf(step: Step, index: i32): Term {
  return changetype<Term>(step.terms + (index as usize) * offsetof<Term>());
}

export function scaleDerivativesOf(term: Term, entity: i32): usize {
  return term.scaleDerivatives + 2 * (entity as usize) * vectorBytes(term.rank);
}

export function triangle(a: i32, b: i32): i32 {
  return a >= b ? ((a * (a + 1)) >> 1) + b : ((b * (b + 1)) >> 1) + a;
}
