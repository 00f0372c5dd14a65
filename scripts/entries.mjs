/** The package's entry points, and the module of src/ behind each. */
export const ENTRIES = {
  index: "index",
  serve: "serve",
  theory: "theory/index",
  experiment: "experiment/index",
  files: "files/index",
};

/** These are built only as ES modules, and not for the edge. */
export const MODULE_ENTRIES = { plots: "plots/index", report: "report/index" };

/** Turns each entry's module into a path. */
export function pathsOf(entries, pathOf = (module) => `src/${module}.ts`) {
  return Object.fromEntries(Object.entries(entries).map(([name, module]) => [name, pathOf(module)]));
}
