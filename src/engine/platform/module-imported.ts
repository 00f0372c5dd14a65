import kernels from "../../../build/serve-kernels.wasm";

/** workerd refuses to compile WebAssembly from bytes, but takes an imported module. */
export function serveModule(): WebAssembly.Module {
  return kernels;
}
