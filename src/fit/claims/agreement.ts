// Whether two views both show a factor. A joint fit cannot say, since it bends each factor toward every view. So each view
// gives its leading singular vectors alone, and the factor is projected on both spans. The two images can correlate
// no more than the spans' largest canonical correlation, whose law under permuted rows is known, however the factor was found.
import { centred, clamp, evenlySpaced, mean, range, sum } from "../../arrays.js";
import { addFrom, dotFrom } from "../../linalg/cholesky.js";
import type { Dependence } from "../../model/design.js";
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

/** The independent units: entities, or those of one group together. */
type Units = ArrayLike<number>[];

function centredOver(units: Units, values: Float32Array): Float64Array {
  return centred(Float64Array.from(units, (unit) => mean(Array.from(unit, (entity) => values[entity]))));
}

function lengthOf(vector: Float64Array): number {
  return Math.sqrt(dotFrom(0, vector, vector));
}

function scaled(vector: Float64Array, scale: number): Float64Array {
  return vector.map((value) => value * scale);
}

/** Gram–Schmidt over the given units, which keeps the order of strength. */
function basisOver(units: Units, { vectors }: Span): Float64Array[] {
  const basis: Float64Array[] = [];
  for (const vector of vectors.slice(0, units.length / AGREEMENT.entitiesPerDimension)) {
    const own = centredOver(units, vector);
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

/** The units that two spans both have, and each one's basis over those. */
interface Common {
  units: Units;
  bases: Float64Array[][];
}

/** Many factors are tested on the same two spans. */
const commonBases = new WeakMap<Span, Map<Span, Common>>();

function inCommon(spans: Span[], count: number, groups?: Int32Array[]): Common {
  const known = commonBases.get(spans[0]) ?? new Map<Span, Common>();
  commonBases.set(spans[0], known);
  if (!known.has(spans[1])) {
    const isCommon = (entity: number) => spans.every((span) => span.has(entity));
    const common = groups?.map((rows) => rows.filter(isCommon)).filter(({ length }) => length > 0);
    const units = common
      ? evenlySpaced(common, AGREEMENT.mostEntities)
      : evenlySpaced(range(count).filter(isCommon), AGREEMENT.mostEntities).map((entity) => [entity]);
    known.set(spans[1], { units, bases: spans.map((span) => basisOver(units, span)) });
  }
  return known.get(spans[1]) as Common;
}

/** `factor` holds a value per entity. If the spans are unrelated, any number of factors pass with `probability` in all. */
export function agreeOn(
  factor: Float32Array,
  spans: Span[],
  probability: number,
  { groups, lostDegrees }: Dependence,
): boolean {
  const { units, bases } = inCommon(spans, factor.length, groups);
  const free = units.length * (1 - lostDegrees / (groups?.length ?? factor.length));
  const [first, second] = bases.map((basis) => imagesOf(centredOver(units, factor), basis));
  // The trials split the probability, with more for few dimensions, where it buys most.
  const [firstTotal, secondTotal] = [first, second].map((images) => sum(images.map(({ dimension }) => 1 / dimension)));
  const partOf = (a: Image, b: Image) => probability / (a.dimension * firstTotal * b.dimension * secondTotal);
  // Where the factor lies in neither span, its images are arbitrary, and may agree through another factor.
  const agree = (a: Image, b: Image) =>
    Math.max(a.length, b.length) * dotFrom(0, a.direction, b.direction) >
    chanceCorrelation(free, [a.dimension, b.dimension], partOf(a, b));
  return first.some((a) => second.some((b) => agree(a, b)));
}
