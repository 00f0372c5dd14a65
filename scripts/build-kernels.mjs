// Compiles assembly/ twice, for plain and for shared memory, and wraps each binary as a module of text.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

for (const [target, name] of [["single", "kernels"], ["shared", "kernels-shared"]]) {
  const { error } = await asc.main(["--target", target], { stdout: process.stdout, stderr: process.stderr });
  if (error) throw error;
  const text = readFileSync(`build/${name}.wasm`).toString("base64");
  writeFileSync(`build/${name}.base64.js`, `export default "${text}";\n`);
  writeFileSync(`build/${name}.base64.d.ts`, "declare const text: string;\nexport default text;\n");
}
