import { serveModule } from "#kernel-module";
import type { instantiate as fit } from "../../build/fit-kernels.js";
import type { instantiate as serve } from "../../build/serve-kernels.js";
import { PcmfError } from "../errors.js";

/** The exports of assembly/fit.ts and serve.ts, as the compiler declares them. */
export type Kernels = Awaited<ReturnType<typeof fit>> & Awaited<ReturnType<typeof serve>>;

/** Kernels that work on a range of entities, so that threads can split them. */
export type RangeKernel =
  | "solveDirect"
  | "solveByGradient"
  | "measureErrors"
  | "projectResiduals"
  | "projectPattern"
  | "transposeCells"
  | "findLinks"
  | "fillSystems"
  | "solveSystems";

let compiled: WebAssembly.Module | undefined;

/** The kernels of assembly/serve.ts, compiled on first use. A fit needs the platform's `fitModules` instead. */
export function queryModule(): WebAssembly.Module {
  try {
    compiled ??= serveModule();
    return compiled;
  } catch (error) {
    const needs = "pcmf needs WebAssembly with SIMD (Node 20, Chrome 110, Firefox 115, Safari 16.4 or later)";
    const policy = "A page's content security policy must allow 'wasm-unsafe-eval'.";
    throw new PcmfError(
      "unsupported-runtime",
      `${needs}, and this runtime refused it: ${(error as Error).message}. ${policy}`,
    );
  }
}
