import { rollup } from "rollup";
import { dts } from "rollup-plugin-dts";
import ts from "typescript";
import { ENTRIES, MODULE_ENTRIES, pathsOf } from "./entries.mjs";

/** Only the declarations that the entries reach are shipped. Checking the types is left to `npm run typecheck`. */
export async function buildTypes() {
  const entries = { ...ENTRIES, ...MODULE_ENTRIES };
  const { options } = ts.getParsedCommandLineOfConfigFile("tsconfig.build.json", {}, ts.sys);
  const { diagnostics } = ts.createProgram(Object.values(pathsOf(entries)), options).emit();
  if (diagnostics.length > 0) throw new Error(ts.formatDiagnostics(diagnostics, ts.createCompilerHost({})));
  const types = await rollup({
    input: pathsOf(entries, (module) => `build/types/src/${module}.d.ts`),
    plugins: [dts()],
    external: (id) => id.includes("-kernels"),
    treeshake: { moduleSideEffects: false },
  });
  for (const dir of ["dist/types", "dist/cjs/types"]) await types.write({ dir, hoistTransitiveImports: false });
}
