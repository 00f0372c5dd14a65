// WebAssembly memories are scarce (a browser allows about a hundred) and never shrink. So a model
// lives in ordinary typed arrays, and only the few most recently queried have copies in a memory.
import { padded } from "../arrays.js";
import { REUSABLE_BYTES } from "../engine/scratch.js";
import { Workspace } from "../engine/workspace.js";
import type { Dense } from "../linalg/dense.js";
import type { PlacedSparse, Sparse } from "../linalg/sparse.js";
import type { Vectors } from "../solve/term.js";
import type { FittedSet } from "./fitted.js";

const MOST_RESIDENT = 4;

export class Resident {
  readonly #addresses = new Map<unknown, number>();

  constructor(readonly workspace: Workspace) {}

  /** The address of the floats known as `key`, copied in on first use. */
  keep(key: unknown, make: () => ArrayLike<number>): number {
    const known = this.#addresses.get(key);
    if (known !== undefined) return known;
    const values = make();
    const address = this.workspace.hold(4 * values.length);
    this.workspace.floats(address, values.length).set(values);
    this.#addresses.set(key, address);
    return address;
  }

  vectors({ size, means, variances }: FittedSet): Vectors {
    return { means: this.dense(means, size), variances: variances && this.dense(variances, size) };
  }

  floats(array: Float32Array): number {
    return this.keep(array, () => array);
  }

  integers(array: Int32Array): number {
    return this.keep(array, () => new Float32Array(array.buffer, array.byteOffset, array.length));
  }

  sparse({ starts, columns, values }: Sparse): PlacedSparse {
    return {
      rows: starts.length - 1,
      starts: this.integers(starts),
      columns: this.integers(columns),
      values: this.keep(values, () => values),
    };
  }

  /** A matrix whose rows are padded. */
  dense(array: Float32Array, columns: number): Dense {
    return { address: this.floats(array), rows: array.length / padded(columns), columns, stride: 4 * padded(columns) };
  }
}

/** Most recently used last. The keys are weak so that the list keeps no model alive. */
const recent: { resident: WeakMap<object, Resident>; workspace: Workspace }[] = [];

export function residentOf(owner: object): Resident {
  const index = recent.findIndex((entry) => entry.resident.has(owner));
  if (index >= 0) recent.push(...recent.splice(index, 1));
  else {
    const evicted = recent.length === MOST_RESIDENT ? recent.shift() : undefined;
    const reused = evicted && evicted.workspace.memory.buffer.byteLength <= REUSABLE_BYTES ? evicted : undefined;
    reused?.workspace.reset();
    const workspace = reused?.workspace ?? new Workspace();
    recent.push({ resident: new WeakMap([[owner, new Resident(workspace)]]), workspace });
  }
  return recent[recent.length - 1].resident.get(owner) as Resident;
}
