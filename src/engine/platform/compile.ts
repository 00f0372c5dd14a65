export function compileBase64(text: string): WebAssembly.Module {
  return new WebAssembly.Module(Uint8Array.from(atob(text), (character) => character.charCodeAt(0)));
}
