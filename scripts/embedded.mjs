// The modules of text that src/ imports from build/: the kernels, Node's worker, and the report's page.
import { build } from "esbuild";
import { buildKernels } from "./kernels.mjs";
import { licencesOf } from "./licences.mjs";
import { writeTextModule } from "./text-module.mjs";

async function buildNodeWorker() {
  const { outputFiles } = await build({
    entryPoints: ["src/engine/platform/node-worker.ts"],
    platform: "node",
    format: "cjs",
    bundle: true,
    write: false,
  });
  writeTextModule("worker", { source: outputFiles[0].text });
}

/** Bundles src/page into the two texts that `studyPage` puts into each report. */
async function buildPage() {
  const result = await build({
    entryPoints: ["src/page/main.tsx", "src/page/style.css"],
    outdir: "build",
    bundle: true,
    minify: true,
    target: "es2022",
    legalComments: "none",
    metafile: true,
    write: false,
  });
  const [code, style] = [".js", ".css"].map((end) => result.outputFiles.find(({ path }) => path.endsWith(end)).text);
  const script = `${code}/*\n${licencesOf(result).replaceAll("*/", "* /")}*/`;
  if (/<\/script|<!--/i.test(script)) throw new Error("The page's script holds text that would end its element.");
  writeTextModule("page", { script, style });
  return result;
}

/** Returns esbuild's result for the page, which lists the packages in it. */
export async function buildEmbedded() {
  await buildKernels();
  await buildNodeWorker();
  return buildPage();
}
