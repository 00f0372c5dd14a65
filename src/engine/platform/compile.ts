/** The kernels travel inside the JavaScript, so there is no file to copy or fetch. */
export function compileHex(text: string): WebAssembly.Module {
  return new WebAssembly.Module(
    Uint8Array.from({ length: text.length / 2 }, (_, at) => Number.parseInt(text.slice(2 * at, 2 * at + 2), 16)),
  );
}
