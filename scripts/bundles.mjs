// Bundles src/ once per platform. The platforms differ in how they get the kernels and start threads.
import { chmodSync, cpSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { build } from "esbuild";
import { ENTRIES, MODULE_ENTRIES, pathsOf } from "./entries.mjs";

/** The file parsers and the command line's libraries. Any other package is bundled in. */
const DEPENDENCIES = Object.keys(JSON.parse(readFileSync("package.json")).dependencies);

/** Where `require` cannot load an ES module, it gets a copy of these. Elsewhere it gets dist/node. */
const MODULES_ONLY = /^(hyparquet|hucre|@exodus\/bytes|@uwdata\/flechette|shlex)/;

const allEntries = pathsOf({ ...ENTRIES, ...MODULE_ENTRIES });
const platformFile = (name) => `./src/engine/platform/${name}.ts`;
const FOR_NODE = { platform: "node", mainFields: ["module", "main"], sourcemap: true };

function bundle(platform, options, kernels = "module-embedded") {
  return build({
    bundle: true,
    splitting: options.outdir !== undefined,
    format: "esm",
    target: "es2022",
    charset: "utf8",
    metafile: true,
    external: DEPENDENCIES,
    // The aliases below replace the paths of tsconfig.json.
    tsconfigRaw: {},
    alias: { "#platform": platformFile(platform), "#kernel-module": platformFile(kernels) },
    ...options,
  });
}

function rewrite(folder, change) {
  for (const file of readdirSync(folder).filter((name) => name.endsWith(".js")))
    writeFileSync(`${folder}/${file}`, change(readFileSync(`${folder}/${file}`, "utf8")));
}

/** Nothing here has side effects, and bundlers warn about imports that are only for those. Lines keep their numbers. */
function dropBareImports(folder) {
  rewrite(folder, (code) => code.replace(/^import "\.\/chunk-\w+\.js";$/gm, ""));
}

async function bundleNode() {
  const entryPoints = { ...allEntries, cli: "src/cli/main.ts" };
  const result = await bundle("node", { ...FOR_NODE, entryPoints, outdir: "dist/node" });
  dropBareImports("dist/node");
  chmodSync("dist/node/cli.js", 0o755);
  return result;
}

/** Spark copies these two files to its executors. */
function bundleSparkExecutor() {
  cpSync("src/blocks/spark/pcmf_spark.py", "dist/node/spark/pcmf_spark.py");
  return bundle("node", {
    ...FOR_NODE,
    sourcemap: false,
    external: [],
    format: "cjs",
    entryPoints: ["src/blocks/spark/executor.ts"],
    outfile: "dist/node/spark/pcmf-executor.cjs",
  });
}

/** One bundle behind all entries, so that they share their classes. */
async function bundleCommonJs() {
  const contents = Object.entries(pathsOf(ENTRIES))
    .map(([name, path]) => `export * as ${name} from "./${path}";`)
    .join("\n");
  const result = await bundle("node", {
    ...FOR_NODE,
    external: DEPENDENCIES.filter((name) => !MODULES_ONLY.test(name)),
    format: "cjs",
    stdin: { contents, resolveDir: "." },
    outfile: "dist/cjs/all.js",
    inject: ["scripts/jsdom-globals.mjs"],
    supported: { "dynamic-import": false },
  });
  for (const name of Object.keys(ENTRIES))
    writeFileSync(`dist/cjs/${name}.js`, `module.exports = require("./all.js").${name};\n`);
  writeFileSync("dist/cjs/package.json", '{ "type": "commonjs" }\n');
  return result;
}

async function bundleWeb(outdir, external) {
  // As an entry, the kernels' text gets a chunk of its own, from which a bundler can drop those that are not used.
  const entryPoints = { ...allEntries, kernels: "build/kernels.text.js" };
  const result = await bundle("web", { entryPoints, outdir, external });
  // On its own, so that a bundler can copy it without following imports.
  await bundle("web", { entryPoints: [platformFile("pcmf-worker")], outdir });
  dropBareImports(outdir);
  return result;
}

async function bundleEdge() {
  const options = { entryPoints: pathsOf(ENTRIES), loader: { ".wasm": "copy" }, assetNames: "[name]" };
  const result = await bundle("edge", { ...options, outdir: "dist/workerd" }, "module-imported");
  dropBareImports("dist/workerd");
  // Vercel's edge functions are as workerd's, but ask for a module by a suffix.
  cpSync("dist/workerd", "dist/edge-light", { recursive: true });
  rewrite("dist/edge-light", (code) => code.replace(/(?<=^import \w+ from "[^"]+\.wasm)"/gm, '?module"'));
  return result;
}

/** Returns esbuild's results, which list the packages that went in. */
export function buildBundles() {
  return Promise.all([
    bundleNode(),
    bundleSparkExecutor(),
    bundleCommonJs(),
    bundleWeb("dist/bundler", DEPENDENCIES),
    // A plain module script cannot find packages by name.
    bundleWeb("dist/web", []),
    bundleEdge(),
  ]);
}
