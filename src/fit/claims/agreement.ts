// Whether two views both show a factor. A joint fit cannot say, since it bends each factor toward every view. So each view
// gives its leading singular vectors alone, and the factor is projected on both spans. The two images can correlate
// no more than the spans' largest canonical correlation, whose law under permuted rows is known, however the factor was found.
import { centred, clamp, evenlySpaced, range, sum } from "../../arrays.js";
import { addFrom, dotFrom } from "../../linalg/cholesky.js";
import { chanceCorrelation } from "./chance.js";
import type { Span } from "./spans.js";

const AGREEMENT = {
  /** Larger spans would agree by chance alone. */
  entitiesPerDimension: 3,
  /** More entities add time and little power. */
  mostEntities: 1000,
  /** Images are clipped at this many standard deviations, since two outliers meet by chance far more often than the law allows. */
  clippedDeviations: 3,
} as const;

/** A factor's projection on the first `dimension` vectors of a span. */
interface Image {
  dimension: number;
  /** The projection's length, over the factor's. */
  length: number;
  /** At unit length, and then clipped. */
  direction: Float64Array;
}

function centredOver(entities: number[], values: Float32Array): Float64Array {
  return centred(new Float64Array(entities.map((entity) => values[entity])));
}

function lengthOf(vector: Float64Array): number {
  return Math.sqrt(dotFrom(0, vector, vector));
}

function scaled(vector: Float64Array, scale: number): Float64Array {
  return vector.map((value) => value * scale);
}

/** Gram–Schmidt over the given entities, which keeps the order of strength. */
function basisOver(entities: number[], { vectors }: Span): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const vector of vectors.slice(0, entities.length / AGREEMENT.entitiesPerDimension)) {
    const own = centredOver(entities, vector);
    const before = lengthOf(own);
    for (const earlier of basis) addFrom(0, own, -dotFrom(0, own, earlier), earlier);
    if (lengthOf(own) > 1e-3 * before) basis.push(scaled(own, 1 / lengthOf(own)));
  }
  return basis;
}

/** Few dimensions suit a strong factor, and many a weak one. So 2, 4, 8, … of them are tried, and then all. */
function imagesOf(factor: Float64Array, basis: Float64Array[]): Image[] {
  const [projection, bound] = [new Float64Array(factor.length), AGREEMENT.clippedDeviations / Math.sqrt(factor.length)];
  return basis.flatMap((vector, k) => {
    addFrom(0, projection, dotFrom(0, factor, vector), vector);
    const isTried = (k > 0 && (k & (k + 1)) === 0) || k === basis.length - 1;
    if (!isTried) return [];
    const length = lengthOf(projection);
    const direction = centred(projection.map((value) => clamp(value / length, -bound, bound)));
    return [{ dimension: k + 1, length: length / lengthOf(factor), direction }];
  });
}

/** The entities that two spans both have, and each one's basis over those. */
interface Common {
  entities: number[];
  bases: Float64Array[][];
}

/** Many factors are tested on the same two spans. */
const commonBases = new WeakMap<Span, Map<Span, Common>>();

function inCommon(spans: Span[], count: number): Common {
  const known = commonBases.get(spans[0]) ?? new Map<Span, Common>();
  commonBases.set(spans[0], known);
  if (!known.has(spans[1])) {
    const common = range(count).filter((entity) => spans.every((span) => span.has(entity)));
    const entities = evenlySpaced(common, AGREEMENT.mostEntities);
    known.set(spans[1], { entities, bases: spans.map((span) => basisOver(entities, span)) });
  }
  return known.get(spans[1]) as Common;
}

/** `factor` holds a value per entity. If the spans are unrelated, any number of factors pass with `probability` in all. */
export function agreeOn(factor: Float32Array, spans: Span[], probability: number): boolean {
  const { entities, bases } = inCommon(spans, factor.length);
  const [first, second] = bases.map((basis) => imagesOf(centredOver(entities, factor), basis));
  // The trials split the probability, with more for few dimensions, where it buys most.
  const [firstTotal, secondTotal] = [first, second].map((images) => sum(images.map(({ dimension }) => 1 / dimension)));
  const partOf = (a: Image, b: Image) => probability / (a.dimension * firstTotal * b.dimension * secondTotal);
  // Where the factor lies in neither span, its images are arbitrary, and may agree through another factor.
  const agree = (a: Image, b: Image) =>
    Math.max(a.length, b.length) * dotFrom(0, a.direction, b.direction) >
    chanceCorrelation(entities.length, [a.dimension, b.dimension], partOf(a, b));
  return first.some((a) => second.some((b) => agree(a, b)));
}
