// These headers let a fit use threads. A host without them serves the same page, on one thread.
const headers = { "Cross-Origin-Opener-Policy": "same-origin", "Cross-Origin-Embedder-Policy": "require-corp" };

export default {
  base: "./",
  worker: { format: "es" },
  server: { headers },
  preview: { headers },
  build: { outDir: "../build/playground", emptyOutDir: true },
};
