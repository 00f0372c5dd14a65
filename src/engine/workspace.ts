import { PcmfError } from "../errors.js";
import { LIMITS } from "../limits.js";
import { instantiate } from "./instantiate.js";
import { type Kernels, queryModule } from "./kernels.js";

const PAGE = 65536;
const ALIGNMENT = 64;

export function outOfMemory(problem: string): PcmfError {
  return new PcmfError("limit", `${problem} Lower the rank or maxFactors, or fit fewer rows and fold in the rest.`);
}

export function megabytes(bytes: number): string {
  return `${Math.ceil(bytes / 2 ** 20).toLocaleString("en-US")} MiB`;
}

function reserve(limit: number, shared: boolean): WebAssembly.Memory {
  try {
    return new WebAssembly.Memory({ initial: 1, maximum: Math.ceil(limit / PAGE), shared });
  } catch (error) {
    const cause = "A cap on address space (ulimit -v) must leave 10 GiB for each, though little of it is used.";
    throw new PcmfError("limit", `No WebAssembly memory could be reserved: ${(error as Error).message}. ${cause}`);
  }
}

interface Block {
  address: number;
  end: number;
}

/**
 * One WebAssembly memory with the kernels bound to it. What `allocate` gives lasts until the innermost
 * `scoped` ends, and what `hold` gives until `free`. Addresses are plain numbers and stay valid; typed
 * arrays over the memory last only until the next allocation.
 */
export class Workspace {
  readonly memory: WebAssembly.Memory;
  readonly kernels: Kernels;
  /** The most that the memory can grow to. */
  readonly reserved: number;
  readonly #limit: number;
  /** The whole memory. Asking it for its buffer is slow enough to show in small queries. */
  #bytes: Uint8Array;
  #top = ALIGNMENT;
  /** Memory above this has never been handed out, so it is still zero and not yet resident. */
  #used: number;
  /** The free blocks below the top, by address. None touches another, or the top. */
  #holes: Block[] = [];
  /** The blocks of the open scopes, oldest first. */
  #scoped: Block[] = [];
  readonly #held = new Map<number, Block>();

  /** It takes over the memory of an `ended` one. Being another object, it shares nothing that was remembered about that. */
  constructor(limit: number = LIMITS.memory, modules = [queryModule()], shared = false, ended?: Workspace) {
    this.#limit = limit;
    this.reserved = ended?.reserved ?? limit;
    this.#used = ended ? ended.#used : ALIGNMENT;
    this.memory = ended?.memory ?? reserve(limit, shared);
    this.#bytes = new Uint8Array(this.memory.buffer);
    this.kernels = ended?.kernels ?? instantiate(modules, this.memory);
  }

  /** The address of `bytes` zero bytes. A vector's worth follows them, for kernels that read whole vectors. */
  allocate(bytes: number): number {
    const block = this.#take(bytes);
    this.#scoped.push(block);
    return block.address;
  }

  /** As `allocate`, for an array that has an owner to free it. */
  hold(bytes: number): number {
    const block = this.#take(bytes);
    this.#held.set(block.address, block);
    return block.address;
  }

  free(address: number): void {
    this.#give(this.#held.get(address) as Block);
    this.#held.delete(address);
  }

  /** Frees everything, so that the memory can serve another job. */
  reset(): void {
    [this.#top, this.#holes, this.#scoped] = [ALIGNMENT, [], []];
    this.#held.clear();
  }

  #take(bytes: number): Block {
    const size = Math.ceil((bytes + 16) / ALIGNMENT) * ALIGNMENT;
    const index = this.#holes.findIndex((hole) => hole.end - hole.address >= size);
    const address = index < 0 ? this.#top : this.#holes[index].address;
    const end = address + size;
    if (end > this.#limit)
      throw outOfMemory(`This needs more than the ${megabytes(this.#limit)} of memory it may use.`);
    if (end > this.#bytes.length) this.#grow(Math.min(end + end / 8, this.#limit));
    if (address < this.#used) this.#bytes.fill(0, address, Math.min(end, this.#used));
    this.#used = Math.max(this.#used, end);
    if (index < 0) this.#top = end;
    else if (end < this.#holes[index].end) this.#holes[index].address = end;
    else this.#holes.splice(index, 1);
    return { address, end };
  }

  #give({ address, end }: Block): void {
    const holes = this.#holes;
    let index = holes.length;
    while (index > 0 && holes[index - 1].address > address) index--;
    if (holes[index]?.address === end) end = holes.splice(index, 1)[0].end;
    if (index > 0 && holes[index - 1].end === address) address = holes.splice(--index, 1)[0].address;
    if (end === this.#top) this.#top = address;
    else holes.splice(index, 0, { address, end });
  }

  #grow(to: number): void {
    try {
      this.memory.grow(Math.max(0, Math.ceil((to - this.memory.buffer.byteLength) / PAGE)));
      this.#bytes = new Uint8Array(this.memory.buffer);
    } catch {
      throw outOfMemory(`This needs at least ${megabytes(to)} of memory, which the system refused.`);
    }
  }

  #endScope(blocks: number): void {
    while (this.#scoped.length > blocks) this.#give(this.#scoped.pop() as Block);
  }

  /** Runs `work`, then frees what it allocated. */
  scoped<T>(work: () => T): T {
    const blocks = this.#scoped.length;
    try {
      return work();
    } finally {
      this.#endScope(blocks);
    }
  }

  /** The same for work that waits. A workspace serves one such job at a time. */
  async scopedAsync<T>(work: () => Promise<T>): Promise<T> {
    const blocks = this.#scoped.length;
    try {
      return await work();
    } finally {
      this.#endScope(blocks);
    }
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.#bytes.buffer, address, count);
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.#bytes.buffer, address, count);
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.#bytes.buffer, address, count);
  }

  bytes(address: number, count: number): Uint8Array {
    return new Uint8Array(this.#bytes.buffer, address, count);
  }

  putFloats(values: ArrayLike<number>): number {
    const address = this.allocate(4 * values.length);
    this.floats(address, values.length).set(values);
    return address;
  }

  putDoubles(values: ArrayLike<number>): number {
    const address = this.allocate(8 * values.length);
    this.doubles(address, values.length).set(values);
    return address;
  }

  putIntegers(values: ArrayLike<number>): number {
    const address = this.allocate(4 * values.length);
    this.integers(address, values.length).set(values);
    return address;
  }
}
