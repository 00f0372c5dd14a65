import { fileURLToPath } from "node:url";
import { ENTRIES, MODULE_ENTRIES, pathsOf } from "./scripts/entries.mjs";

const inProject = (path) => fileURLToPath(new URL(path, import.meta.url));

const platform = [
  { find: "#platform", replacement: inProject("src/engine/platform/node.ts") },
  { find: "#kernel-module", replacement: inProject("src/engine/platform/module-embedded.ts") },
];

const sources = Object.entries(pathsOf({ ...ENTRIES, ...MODULE_ENTRIES })).map(([name, path]) => ({
  find: new RegExp(name === "index" ? "^pcmf$" : `^pcmf/${name}$`),
  replacement: inProject(path),
}));

function tier(name, alias, more) {
  const test = {
    name,
    include: [`test/${name}/*.test.mjs`],
    // Files share a process, and so the work of loading and compiling.
    isolate: false,
    testTimeout: 300_000,
    hookTimeout: 300_000,
    server: { deps: { external: [/\/dist\//] } },
    ...more,
  };
  return { resolve: { alias }, test };
}

// In the unit tier "pcmf" is src/. In the others it is the build, as users get it.
export default {
  test: {
    maxWorkers: 2,
    projects: [
      tier("unit", [...platform, ...sources], { globalSetup: "test/support/unit-setup.mjs" }),
      ...["contract", "cli", "runtimes"].map((name) => tier(name, platform)),
    ],
  },
};
