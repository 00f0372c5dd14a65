// Compiles assembly/, and wraps the result as a module of text. The option "debug" only adds the names that a profile shows.
import { readFileSync } from "node:fs";
import { writeTextModule } from "./text-module.mjs";
import { unlessCurrent } from "./unless-current.mjs";

const MODULES = ["serve", "fit"];

/** The inverse of `decodeKernels`. */
function encode(bytes) {
  const character = (code) => String.fromCharCode(35 + code);
  return Array.from(
    bytes.map((byte) => byte + 3),
    (byte) => (byte < 90 ? "" : character(89 + Math.floor(byte / 90))) + character(byte % 90),
  ).join("");
}

async function compile() {
  // The compiler takes a second to load.
  const { default: asc } = await import("assemblyscript/asc");
  const texts = {};
  for (const name of MODULES) {
    const path = `build/${name}-kernels.wasm`;
    const { error } = await asc.main([`assembly/${name}.ts`, "-o", path], process);
    if (error) throw error;
    texts[`${name}Kernels`] = encode(readFileSync(path));
  }
  writeTextModule("kernels", texts);
}

export function buildKernels() {
  const paths = ["assembly", "asconfig.json", "scripts/kernels.mjs", "package-lock.json", "build/kernels.text.js"];
  return unlessCurrent("build/kernels.stamp", paths, compile);
}
