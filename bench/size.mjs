import { gzipSync } from "node:zlib";
import { buildSync } from "esbuild";

/** In kB. */
const TARGETS = { pcmf: 200, "pcmf/serve": 70 };

/** What an app for the web gains by importing all of an entry, kernels included. */
export function* bundleSizes() {
  for (const [entry, most] of Object.entries(TARGETS)) {
    const stdin = { contents: `export * from "${entry}";`, resolveDir: "." };
    const [{ contents }] = buildSync({ stdin, bundle: true, minify: true, format: "esm", write: false }).outputFiles;
    yield { measure: `kB of ${entry}, minified and gzipped`, value: gzipSync(contents).length / 1000, most };
  }
}
