// Compiles assembly/, and wraps each binary as a module of text.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

/** The inverse of `decodeKernels`. */
function encode(bytes) {
  const character = (code) => String.fromCharCode(35 + code);
  return Array.from(
    bytes,
    (byte) => (byte < 90 ? "" : character(89 + Math.floor(byte / 90))) + character(byte % 90),
  ).join("");
}

for (const entry of ["fit", "serve"]) {
  const name = `${entry}-kernels`;
  const { error } = await asc.main([`assembly/${entry}.ts`, "-o", `build/${name}.wasm`], {
    stdout: process.stdout,
    stderr: process.stderr,
  });
  if (error) throw error;
  writeFileSync(
    `build/${name}.text.js`,
    `export default ${JSON.stringify(encode(readFileSync(`build/${name}.wasm`)))};\n`,
  );
  writeFileSync(`build/${name}.text.d.ts`, "declare const text: string;\nexport default text;\n");
}
