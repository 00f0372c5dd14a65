import kernels from "../../../build/kernels.wasm";

/** workerd refuses to compile WebAssembly from bytes, but takes an imported module. */
export function kernelModule(): WebAssembly.Module {
  return kernels;
}
