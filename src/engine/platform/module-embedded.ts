import kernels from "../../../build/kernels.base64.js";
import { compileBase64 } from "./compile.js";

/** The kernels travel inside the JavaScript, so there is no file to copy or fetch. */
export function kernelModule(): WebAssembly.Module {
  return compileBase64(kernels);
}
