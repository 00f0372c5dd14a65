// Subspaces as lists of basis vectors, over a prime field or over the reals.
import { Matrix, SingularValueDecomposition } from "ml-matrix";
import { sum } from "../arrays.js";

export type Vector = number[];

export interface Algebra {
  /** A basis of what `vectors` add to the span of the basis `known`. */
  extend(known: Vector[], vectors: Vector[]): Vector[];
  intersect(first: Vector[], second: Vector[]): Vector[];
  /** The weights that combine `vectors` into each of `targets`, or undefined where none do. */
  solve(vectors: Vector[], targets: Vector[]): (Vector | undefined)[];
}

export function transpose(rows: readonly (readonly number[])[], width: number): Vector[] {
  return Array.from({ length: width }, (_, column) => rows.map((row) => row[column]));
}

function unit(length: number, place: number): Vector {
  return Array.from({ length }, (_, index) => Number(index === place));
}

export function primeAlgebra(prime: number): Algebra {
  const reduce = (value: number) => ((value % prime) + prime) % prime;
  const power = (base: number, exponent: number): number =>
    exponent === 0 ? 1 : reduce(power(reduce(base * base), exponent >> 1) * (exponent & 1 ? base : 1));

  /** Gaussian elimination on the first `width` entries. Later entries ride along and record the combinations. */
  function eliminator(width: number) {
    const pivots: [place: number, row: Vector][] = [];
    const clear = (vector: Vector) =>
      pivots.reduce(
        (rest, [place, row]) => (rest[place] ? rest.map((value, k) => reduce(value - rest[place] * row[k])) : rest),
        vector.map(reduce),
      );
    const lead = (rest: Vector) => rest.findIndex((value, k) => k < width && value !== 0);
    /** Returns what is left of a vector that adds nothing. */
    const add = (vector: Vector) => {
      const rest = clear(vector);
      const place = lead(rest);
      if (place < 0) return rest;
      const inverse = power(rest[place], prime - 2);
      pivots.push([place, rest.map((value) => reduce(value * inverse))]);
      return undefined;
    };
    return { clear, lead, add };
  }

  return {
    extend(known, vectors) {
      const { add } = eliminator(Infinity);
      for (const vector of known) add(vector);
      return vectors.filter((vector) => !add(vector)).map((vector) => vector.map(reduce));
    },
    // Zassenhaus: eliminate (a | a) and (b | 0); a row that vanishes on the left lies in both on the right.
    intersect(first, second) {
      const width = first[0]?.length ?? 0;
      const { add } = eliminator(width);
      for (const vector of first) add([...vector, ...vector]);
      return first.length === 0
        ? []
        : second
            .map((vector) => add([...vector, ...vector.map(() => 0)])?.slice(width))
            .filter((rest) => rest !== undefined);
    },
    solve(vectors, targets) {
      const width = targets[0]?.length ?? 0;
      const { add, clear, lead } = eliminator(width);
      for (const [index, vector] of vectors.entries()) add([...vector, ...unit(vectors.length, index)]);
      return targets.map((target) => {
        const rest = clear([...target, ...unit(vectors.length, -1)]);
        return lead(rest) < 0 ? rest.slice(width).map((weight) => reduce(-weight)) : undefined;
      });
    },
  };
}

/** Singular values below `tolerance` times the largest count as zero. Bases are orthonormal. */
export function realAlgebra(tolerance: number): Algebra {
  const dot = (a: Vector, b: Vector) => sum(a.map((value, k) => value * b[k]));
  const length = (vector: Vector) => Math.sqrt(dot(vector, vector));
  const combine = (vectors: Vector[], weights: Vector, width: number) =>
    Array.from({ length: width }, (_, k) => sum(vectors.map((vector, n) => weights[n] * vector[k])));
  const beyond = (basis: Vector[], vector: Vector) =>
    combine([vector, ...basis], [1, ...basis.map((own) => -dot(own, vector))], vector.length);
  const decompose = (vectors: Vector[]) =>
    new SingularValueDecomposition(new Matrix(vectors).transpose(), { autoTranspose: true });
  const span = (vectors: Vector[]) => {
    if (vectors.length === 0 || vectors[0].length === 0) return [];
    const { diagonal, leftSingularVectors } = decompose(vectors);
    return diagonal.filter((value) => value > tolerance * diagonal[0]).map((_, k) => leftSingularVectors.getColumn(k));
  };
  return {
    // `known` lies within the span of `vectors`, so the dimension that is left is known exactly.
    extend(known, vectors) {
      const whole = span(vectors);
      return known.length === 0
        ? whole
        : span(whole.map((vector) => beyond(known, vector))).slice(0, whole.length - known.length);
    },
    // The singular values of what `second` has beyond `first` are the sines of their principal angles.
    intersect(first, second) {
      if (first.length === 0 || second.length === 0) return [];
      const { diagonal, rightSingularVectors } = decompose(second.map((vector) => beyond(first, vector)));
      return diagonal.flatMap((sine, k) =>
        sine <= tolerance ? [combine(second, rightSingularVectors.getColumn(k), second[0].length)] : [],
      );
    },
    solve(vectors, targets) {
      const largest = targets.reduce((most, target) => Math.max(most, length(target)), 0);
      const inverse =
        span(vectors).length > 0 ? decompose(vectors).inverse().to2DArray() : vectors.map(() => undefined);
      return targets.map((target) => {
        const weights = inverse.map((row) => (row ? dot(row, target) : 0));
        const miss = length(combine([target, ...vectors], [1, ...weights.map((weight) => -weight)], target.length));
        return miss <= tolerance * largest * Math.sqrt(targets.length + vectors.length) ? weights : undefined;
      });
    },
  };
}
