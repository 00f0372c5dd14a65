import { readdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { build } from "esbuild";
import { requireRuntime } from "./browser.mjs";

/** Bundles a worker into `folder` as Wrangler does, with `model` as ./model.pcmf, and returns a function that starts it. */
export async function bundleWorker(entry, folder, model) {
  await build({
    entryPoints: { worker: entry },
    outdir: folder,
    bundle: true,
    format: "esm",
    conditions: ["workerd", "worker", "browser"],
    loader: { ".wasm": "copy" },
    external: ["./model.pcmf"],
  });
  if (model) writeFileSync(join(folder, "model.pcmf"), model);
  const types = { js: "ESModule", wasm: "CompiledWasm", pcmf: "Data" };
  const files = ["worker.js", ...readdirSync(folder).filter((name) => name !== "worker.js")];
  const modules = files.map((name) => ({ type: types[name.split(".").at(-1)], path: join(folder, name) }));
  const { Miniflare } = requireRuntime("miniflare");
  return () => new Miniflare({ modules, modulesRoot: folder, compatibilityDate: "2025-01-01", cf: false });
}
