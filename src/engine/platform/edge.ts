import kernels from "../../../build/kernels.wasm";
import type { Threading } from "./types.js";

export function fitModule(): WebAssembly.Module {
  return kernels;
}

export function nextTurn(): Promise<void> {
  return new Promise((resolve) => setTimeout(resolve));
}

/** workerd has no workers. */
export function threading(): Threading | undefined {
  return undefined;
}
