// The records that TypeScript writes into memory. Every field is one 32-bit word, in the order
// of the lists in src/engine/records.ts. An address of 0 means that the array is absent.
//
// An entity's vector holds its factors and its offsets; a position in it is a coordinate.
// A covariance is a packed lower triangle: entry (a, b ≤ a) is float a(a+1)/2 + b.

/** One view, seen from the entity set being solved. The entities across it are neighbours. */
@unmanaged
export class Link {
  /** Entity i owns cells starts[i] … starts[i+1] − 1 of the next three arrays. */
  starts: usize;
  neighbours: usize;
  /** Standardised values; in an implicit view, each cell's confidence beyond 1. */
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

  /** Implicit views only: Σ E[v vᵀ] over all neighbours, in rows of whole vectors. Conjugate gradient needs its diagonal after it. */
  background: usize;
  /** Output: each entity's expected squared error before its update, without its own weight. */
  errors: usize;
  /** Where this link's sums lie, in bytes from the start of a thread's scratch space. */
  sums: usize;
}

/** A half-step: the entity set being solved and its links. */
@unmanaged
export class Step {
  links: usize;
  linkCount: i32;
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

export function linkOf(step: Step, index: i32): Link {
  return changetype<Link>(step.links + (index as usize) * offsetof<Link>());
}

export function triangle(a: i32, b: i32): i32 {
  return a >= b ? ((a * (a + 1)) >> 1) + b : ((b * (b + 1)) >> 1) + a;
}
