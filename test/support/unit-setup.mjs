import { buildEmbedded } from "../../scripts/embedded.mjs";

/** src/ imports the kernels as text. They are compiled here if assembly/ has changed. */
export async function setup() {
  await buildEmbedded();
}
