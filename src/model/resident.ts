// WebAssembly memories are scarce (a browser allows about a hundred) and never shrink. So a model
// lives in ordinary typed arrays, and only the few most recently queried have copies in a memory.
import { REUSABLE_BYTES } from "../engine/scratch.js";
import { Workspace } from "../engine/workspace.js";

const MOST_RESIDENT = 4;

export class Resident {
  readonly #addresses = new Map<unknown, number>();

  constructor(readonly workspace: Workspace) {}

  /** The address of the floats known as `key`, copied in on first use. Not for use inside `scoped`. */
  keep(key: unknown, make: () => ArrayLike<number>): number {
    const address = this.#addresses.get(key) ?? this.workspace.putFloats(make());
    this.#addresses.set(key, address);
    return address;
  }

  floats(array: Float32Array): number {
    return this.keep(array, () => array);
  }
}

/** Most recently used last. The keys are weak so that the list keeps no model alive. */
const recent: { resident: WeakMap<object, Resident>; workspace: Workspace; start: number }[] = [];

export function residentOf(owner: object): Resident {
  const index = recent.findIndex((entry) => entry.resident.has(owner));
  if (index >= 0) recent.push(...recent.splice(index, 1));
  else {
    const evicted = recent.length === MOST_RESIDENT ? recent.shift() : undefined;
    const reused = evicted && evicted.workspace.memory.buffer.byteLength <= REUSABLE_BYTES ? evicted : undefined;
    reused?.workspace.release(reused.start);
    const workspace = reused?.workspace ?? new Workspace();
    recent.push({ resident: new WeakMap([[owner, new Resident(workspace)]]), workspace, start: workspace.mark() });
  }
  return recent[recent.length - 1].resident.get(owner) as Resident;
}
