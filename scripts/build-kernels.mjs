// Compiles assembly/, and wraps the binary as a module of text. Hexadecimal gzips smaller than base64.
import { readFileSync, writeFileSync } from "node:fs";
import asc from "assemblyscript/asc";

const { error } = await asc.main([], { stdout: process.stdout, stderr: process.stderr });
if (error) throw error;
writeFileSync("build/kernels.hex.js", `export default "${readFileSync("build/kernels.wasm", "hex")}";\n`);
writeFileSync("build/kernels.hex.d.ts", "declare const text: string;\nexport default text;\n");
