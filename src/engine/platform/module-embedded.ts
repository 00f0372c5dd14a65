import kernels from "../../../build/kernels.hex.js";

/** The import "memory", of kind memory, up to the flags of its limits: 01 is "has a maximum", and 03 adds "shared". */
const MEMORY_IMPORT = "066d656d6f727902";

/**
 * The kernels travel inside the JavaScript, so there is no file to copy or fetch. They use no atomics,
 * so the build for shared memory differs in that one byte, and need not travel too.
 */
export function kernelModule(shared = false): WebAssembly.Module {
  const text = shared ? kernels.replace(`${MEMORY_IMPORT}01`, `${MEMORY_IMPORT}03`) : kernels;
  const bytes = Uint8Array.from({ length: text.length / 2 }, (_, at) =>
    Number.parseInt(text.slice(2 * at, 2 * at + 2), 16),
  );
  return new WebAssembly.Module(bytes);
}
