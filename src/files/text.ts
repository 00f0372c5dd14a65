import { badOption } from "../checks.js";
import { fileError, type InputFile, viewName } from "./options.js";

function decoderFor(encoding = "utf-8"): TextDecoder {
  try {
    return new TextDecoder(encoding, { fatal: true, ignoreBOM: true });
  } catch {
    throw badOption("encoding", "a known encoding, such as windows-1252 or utf-16le", encoding);
  }
}

/** A file's text in pieces, with its byte-order mark if it has one. */
export async function* textOf(file: InputFile): AsyncGenerator<string> {
  const { content, options } = file;
  if (typeof content === "string") return yield content;
  const decoder = decoderFor(options?.encoding);
  const decode = (bytes?: Uint8Array) => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      if (!text.includes("\0")) return text;
    } catch {
      // Reported below, together with binary files.
    }
    const flag = `--encoding ${viewName(file)}=`;
    throw fileError(
      file,
      undefined,
      `this is not ${decoder.encoding} text. Save it as CSV in UTF-8, or name its encoding, as in ${flag}windows-1252 or ${flag}utf-16le.`,
      "ambiguous-file",
    );
  };
  for await (const bytes of typeof content === "function" ? content() : [content]) yield decode(bytes);
  yield decode();
}

const HEAD_LENGTH = 2 ** 17;

/** The first whole lines of a file: enough to tell its form. */
export async function headOf(file: InputFile): Promise<string> {
  let text = "";
  for await (const piece of textOf(file)) {
    text += piece;
    for (let length = HEAD_LENGTH; length < text.length; length *= 2) {
      const lines = text.slice(0, length).match(/[^\r\n]*(\r\n|\n|\r)|[^\r\n]+$/g) ?? [];
      if (lines.length > 20) return lines.slice(0, -1).join("");
    }
    if (text.length > 2 ** 27)
      throw fileError(
        file,
        undefined,
        "its first lines are longer than 128 MiB. Save it with one row per line.",
        "limit",
      );
  }
  return text;
}
