// Builds dist/, unless nothing has changed since the last build.
import { rmSync, writeFileSync } from "node:fs";
import { buildBundles } from "./bundles.mjs";
import { buildEmbedded } from "./embedded.mjs";
import { licencesOf } from "./licences.mjs";
import { unlessCurrent } from "./unless-current.mjs";

const SETTINGS = ["package.json", "package-lock.json", "asconfig.json", "tsconfig.json", "tsconfig.build.json"];

await unlessCurrent("build/dist.stamp", ["src", "assembly", "scripts", ...SETTINGS, "dist"], async () => {
  rmSync("dist", { recursive: true, force: true });
  const page = await buildEmbedded();
  // esbuild works in a process of its own meanwhile.
  const [bundles] = await Promise.all([buildBundles(), import("./types.mjs").then(({ buildTypes }) => buildTypes())]);
  writeFileSync("dist/THIRD-PARTY-LICENSES.txt", licencesOf(page, ...bundles));
});
