import { encodeFilled } from "pcmf/files";

/** Each filled table as delimited text, with any byte-order mark. */
export async function filledTexts(read, model, options) {
  const files = await encodeFilled(read, model, { format: "csv", ...options });
  return files.map(({ bytes }) => Buffer.from(bytes).toString());
}
