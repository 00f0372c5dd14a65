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

/**
 * One WebAssembly memory with the kernels bound to it, laid out as a stack. Addresses are plain
 * numbers and stay valid; typed arrays over the memory last only until the next allocation.
 */
export class Workspace {
  readonly memory: WebAssembly.Memory;
  readonly kernels: Kernels;
  readonly #limit: number;
  #top = ALIGNMENT;
  /** Memory above this has never been handed out, so it is still zero and not yet resident. */
  #used = ALIGNMENT;

  constructor(limit: number = LIMITS.memory, modules = [queryModule()], shared = false) {
    this.#limit = limit;
    try {
      this.memory = new WebAssembly.Memory({
        initial: 1,
        maximum: Math.ceil(limit / PAGE),
        shared,
      });
    } catch (error) {
      const cause = "A cap on address space (ulimit -v) must leave 10 GiB for each, though little of it is used.";
      throw new PcmfError("limit", `No WebAssembly memory could be reserved: ${(error as Error).message}. ${cause}`);
    }
    this.kernels = instantiate(modules, this.memory);
  }

  /** The address of `bytes` zero bytes. A vector's worth follows them, for kernels that read whole vectors. */
  allocate(bytes: number): number {
    const address = this.#top;
    const end = address + Math.ceil((bytes + 16) / ALIGNMENT) * ALIGNMENT;
    if (end > this.#limit)
      throw outOfMemory(`This needs more than the ${megabytes(this.#limit)} of memory it may use.`);
    const size = this.memory.buffer.byteLength;
    if (end > size) this.#grow(size, Math.min(end + end / 8, this.#limit));
    if (address < this.#used) new Uint8Array(this.memory.buffer, address, Math.min(end, this.#used) - address).fill(0);
    this.#top = end;
    this.#used = Math.max(this.#used, end);
    return address;
  }

  #grow(from: number, to: number): void {
    try {
      this.memory.grow(Math.ceil((to - from) / PAGE));
    } catch {
      throw outOfMemory(`This needs at least ${megabytes(to)} of memory, which the system refused.`);
    }
  }

  /** The point to which `release` frees everything allocated since. */
  mark(): number {
    return this.#top;
  }

  release(mark: number): void {
    this.#top = mark;
  }

  /** Runs `work`, then frees what it allocated. */
  scoped<T>(work: () => T): T {
    const mark = this.#top;
    try {
      return work();
    } finally {
      this.#top = mark;
    }
  }

  floats(address: number, count: number): Float32Array {
    return new Float32Array(this.memory.buffer, address, count);
  }

  doubles(address: number, count: number): Float64Array {
    return new Float64Array(this.memory.buffer, address, count);
  }

  integers(address: number, count: number): Int32Array {
    return new Int32Array(this.memory.buffer, address, count);
  }

  bytes(address: number, count: number): Uint8Array {
    return new Uint8Array(this.memory.buffer, address, count);
  }

  putFloats(values: ArrayLike<number>): number {
    const address = this.allocate(4 * values.length);
    this.floats(address, values.length).set(values);
    return address;
  }

  putIntegers(values: ArrayLike<number>): number {
    const address = this.allocate(4 * values.length);
    this.integers(address, values.length).set(values);
    return address;
  }
}
