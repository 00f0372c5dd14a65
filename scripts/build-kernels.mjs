// Compiles assembly/, and wraps each binary as a module of text. Hexadecimal gzips smaller than base64.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

for (const entry of ["fit", "serve"]) {
  const name = `${entry}-kernels`;
  const { error } = await asc.main([`assembly/${entry}.ts`, "-o", `build/${name}.wasm`], {
    stdout: process.stdout,
    stderr: process.stderr,
  });
  if (error) throw error;
  writeFileSync(`build/${name}.hex.js`, `export default "${readFileSync(`build/${name}.wasm`, "hex")}";\n`);
  writeFileSync(`build/${name}.hex.d.ts`, "declare const text: string;\nexport default text;\n");
}
