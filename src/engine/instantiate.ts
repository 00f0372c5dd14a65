import type { Kernels, RangeKernel } from "./kernels.js";

export function instantiate(modules: WebAssembly.Module[], memory: WebAssembly.Memory): Kernels {
  return Object.assign({}, ...modules.map((module) => new WebAssembly.Instance(module, { env: { memory } }).exports));
}

/** One kernel call, cut into chunks that any thread may take. */
export interface Task {
  kernel: RangeKernel;
  job: number;
  /** Chunk n holds entities bounds[n] … bounds[n + 1] − 1. */
  bounds: number[];
  /** The address of the number of chunks taken so far. */
  counter: number;
  scratch: number;
}

/** Takes and runs the next chunk. Returns false when none is left. */
export function runChunk(kernels: Kernels, memory: WebAssembly.Memory, task: Task): boolean {
  const chunk = Atomics.add(new Int32Array(memory.buffer, task.counter, 1), 0, 1);
  if (chunk + 1 >= task.bounds.length) return false;
  kernels[task.kernel](task.job, task.bounds[chunk], task.bounds[chunk + 1], task.scratch);
  return true;
}
