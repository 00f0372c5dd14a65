import kernels from "../../../build/kernels.hex.js";
import { compileHex } from "./compile.js";

/** The import "memory", of kind memory, up to the flags of its limits: 01 is "has a maximum", and 03 adds "shared". */
const MEMORY_IMPORT = "066d656d6f727902";

const compiled = new Map<boolean, WebAssembly.Module>();

/** All the kernels. They use no atomics, so the build for shared memory differs in one byte and need not travel too. */
export function fitModule(shared: boolean): WebAssembly.Module {
  const module =
    compiled.get(shared) ?? compileHex(shared ? kernels.replace(`${MEMORY_IMPORT}01`, `${MEMORY_IMPORT}03`) : kernels);
  compiled.set(shared, module);
  return module;
}
