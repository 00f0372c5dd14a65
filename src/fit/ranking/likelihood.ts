// The log-likelihood of a softmax regression, with its first two derivatives, by assembly/softmax.ts.
import { padded, range, sum } from "../../arrays.js";
import type { Pause } from "../../engine/pause.js";
import type { Workspace } from "../../engine/workspace.js";
import { allocateDense, copyColumns, type Dense } from "../../linalg/dense.js";
import type { Small } from "../../linalg/small.js";

/** So many are summed in single precision, between two pauses. */
const LISTS_AT_ONCE = 128;

/** One list's candidates. */
export interface Choices {
  /** A row for each candidate, of which the `terms` are used. */
  features: Float32Array;
  /** By candidate: how often it was chosen. */
  labels: Float32Array;
  /** One more candidate, whose score is given. */
  outside?: { score: number; label: number };
}

/** The log-likelihood near some weights. `curvature` is minus its Hessian. */
export interface Expansion {
  value: number;
  gradient: Float64Array;
  curvature: Small;
}

/** In a workspace. An outside candidate is the last, and has no features. */
interface PlacedChoices {
  features: Dense;
  labels: number;
  chosen: number;
  outsideScore?: number;
}

/** With only some `columns` of the features. */
export function putChoices(workspace: Workspace, lists: Choices[], columns: number[]): PlacedChoices[] {
  const places = range(columns.length);
  return lists.map(({ features, labels, outside }) => {
    const { length: rows } = labels;
    const kept = allocateDense(workspace, rows + (outside ? 1 : 0), columns.length);
    workspace.scoped(() => {
      const width = features.length / rows;
      const all = { address: workspace.putFloats(features), rows, columns: width, stride: 4 * width };
      copyColumns(workspace, all, columns, kept, places);
    });
    const address = workspace.putFloats(labels);
    workspace.floats(address, rows + 1)[rows] = outside?.label ?? 0;
    return {
      features: kept,
      labels: address,
      chosen: sum(labels) + (outside?.label ?? 0),
      outsideScore: outside?.score,
    };
  });
}

export async function expand(
  workspace: Workspace,
  lists: PlacedChoices[],
  weights: Float64Array,
  pause: Pause,
): Promise<Expansion> {
  const { length: size } = weights;
  const width = padded(size);
  const total = {
    value: 0,
    gradient: new Float64Array(size),
    curvature: range(size).map(() => new Float64Array(size)),
  };
  const { expandSoftmax, softmaxBytes } = workspace.kernels;
  const addUp = (some: PlacedChoices[]) => {
    const [vector, gradient, curvature] = [1, 1, width].map((rows) => workspace.allocate(4 * rows * width));
    const scratch = workspace.allocate(softmaxBytes(Math.max(...some.map(({ features }) => features.rows)), 4 * width));
    const normaliser = workspace.floats(scratch, 1);
    workspace.floats(vector, size).set(weights);
    for (const { features, labels, chosen, outsideScore = 0 } of some) {
      const { address, stride, rows } = features;
      total.value += expandSoftmax(address, stride, rows, labels, outsideScore, vector, gradient, curvature, scratch);
      total.value -= chosen * Math.log(normaliser[0]);
    }
    const [slopes, products] = [workspace.floats(gradient, size), workspace.floats(curvature, width * width)];
    for (let a = 0; a < size; a++) {
      total.gradient[a] += slopes[a];
      for (let b = 0; b <= a; b++) total.curvature[b][a] = total.curvature[a][b] += products[a * width + b];
    }
  };
  for (let first = 0; first < lists.length; first += LISTS_AT_ONCE) {
    workspace.scoped(() => addUp(lists.slice(first, first + LISTS_AT_ONCE)));
    await pause();
  }
  return total;
}
