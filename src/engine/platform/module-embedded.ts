import kernels from "../../../build/serve-kernels.hex.js";
import { compileHex } from "./compile.js";

export function serveModule(): WebAssembly.Module {
  return compileHex(kernels);
}
