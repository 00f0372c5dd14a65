import { range } from "../arrays.js";
import type { Small } from "../engine/dense.js";
import { identity } from "./state.js";

function rotate(first: Float64Array, second: Float64Array, cosine: number, sine: number): void {
  for (let k = 0; k < first.length; k++) {
    const held = first[k];
    first[k] = cosine * held - sine * second[k];
    second[k] = sine * held + cosine * second[k];
  }
}

/**
 * The eigenvalues of a small symmetric matrix, largest first, with one eigenvector per row, by
 * Jacobi rotations. A matrix library would add a quarter to the bundle for this one routine.
 */
export function symmetricEigen(matrix: Small): { values: number[]; vectors: Small } {
  const size = matrix.length;
  const a = matrix.map((row) => row.slice());
  const vectors = identity(size);
  const negligible = 1e-9 * Math.max(0, ...a.map((row, k) => Math.abs(row[k])));
  for (let pass = 0, turned = true; turned && pass < 30; pass++) {
    turned = false;
    for (let p = 0; p < size; p++) {
      for (let q = p + 1; q < size; q++) {
        const [pp, pq, qq] = [a[p][p], a[p][q], a[q][q]];
        if (!(Math.abs(pq) > negligible)) continue;
        turned = true;
        const ratio = (qq - pp) / (2 * pq);
        const tangent = (ratio < 0 ? -1 : 1) / (Math.abs(ratio) + Math.sqrt(1 + ratio * ratio));
        const cosine = 1 / Math.sqrt(1 + tangent * tangent);
        rotate(a[p], a[q], cosine, tangent * cosine);
        rotate(vectors[p], vectors[q], cosine, tangent * cosine);
        a[p][p] = pp - tangent * pq;
        a[q][q] = qq + tangent * pq;
        a[p][q] = a[q][p] = 0;
        for (let k = 0; k < size; k++) {
          a[k][p] = a[p][k];
          a[k][q] = a[q][k];
        }
      }
    }
  }
  const order = range(size).sort((p, q) => a[q][q] - a[p][p]);
  return { values: order.map((k) => a[k][k]), vectors: order.map((k) => vectors[k]) };
}

/** The matrix whose columns are the given vectors. */
export function asColumns(vectors: readonly ArrayLike<number>[], size: number): Small {
  return range(size).map((row) => Float64Array.from(vectors, (vector) => vector[row]));
}
