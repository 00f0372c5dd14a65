import fitKernels from "../../../build/fit-kernels.hex.js";
import serveKernels from "../../../build/serve-kernels.hex.js";
import { queryModule } from "../kernels.js";
import { compileHex } from "./compile.js";

/** The import "memory", of kind memory, up to the flags of its limits: 01 is "has a maximum", and 03 adds "shared". */
const MEMORY_IMPORT = "066d656d6f727902";

const compiled = new Map<boolean, WebAssembly.Module[]>();

function compileShared(hex: string): WebAssembly.Module {
  return compileHex(hex.replace(`${MEMORY_IMPORT}01`, `${MEMORY_IMPORT}03`));
}

/** All the kernels. They use no atomics, so the builds for shared memory differ in one byte and need not travel too. */
export function fitModules(shared: boolean): WebAssembly.Module[] {
  // This comes first either way, to give a runtime without SIMD its clear message.
  const queries = queryModule();
  const modules =
    compiled.get(shared) ??
    (shared ? [serveKernels, fitKernels].map(compileShared) : [queries, compileHex(fitKernels)]);
  compiled.set(shared, modules);
  return modules;
}
