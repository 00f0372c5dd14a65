import { badOption } from "../../checks.js";
import { show } from "../../errors.js";
import { ambiguous, type FileError, fileError, limitError, propose } from "../base/errors.js";
import type { FileOptions } from "../base/options.js";
import { extensionOf, type InputFile } from "../base/options.js";
import { bytesOf } from "./bytes.js";

/** Runtimes' own decoders differ outside UTF-8, and none of them encodes. */
async function decoderFor(encoding?: string): Promise<TextDecoder> {
  const Decoder = encoding === undefined ? TextDecoder : (await import("@exodus/bytes/encoding.js")).TextDecoder;
  try {
    return new Decoder(encoding, { fatal: true, ignoreBOM: true });
  } catch {
    throw badOption("encoding", "a known encoding, such as windows-1252 or utf-16le", encoding);
  }
}

const MULTIBYTE = /^(gbk|gb18030|big5|euc-..|iso-2022-jp|shift_jis)$/;

/** Undefined if the encoding cannot hold all of the text. */
export async function encodeText(text: string, label?: string): Promise<Uint8Array | undefined> {
  const { encoding } = await decoderFor(label);
  if (encoding === "utf-8") return new TextEncoder().encode(text);
  if (encoding.startsWith("utf-16")) {
    const { utf16fromStringLoose: encode } = await import("@exodus/bytes/utf16.js");
    return encoding === "utf-16le" ? encode(text, "uint8-le") : encode(text, "uint8-be");
  }
  const encode = MULTIBYTE.test(encoding)
    ? (await import("@exodus/bytes/multi-byte.js")).createMultibyteEncoder(encoding)
    : (await import("@exodus/bytes/single-byte.js")).createSinglebyteEncoder(encoding);
  try {
    return encode(text);
  } catch {
    return undefined;
  }
}

/** By extension: formats that are not read, and what converts them. */
const FOREIGN: Record<string, [format: string, converter: string]> = {
  dta: ["Stata", "Stata's export delimited, or pandas' read_stata"],
  "sav|zsav|por": ["SPSS", "SPSS's Export, or R's haven::read_spss"],
  "sas7bdat|xpt": ["SAS", "PROC EXPORT, or pandas' read_sas"],
  "rds|rdata|rda": ["R", "R's write.csv"],
  arff: ["Weka", "R's foreign::read.arff, or scipy.io.arff"],
  "xls|xlsb|ods|numbers": ["spreadsheet", "Save As"],
  "h5|h5ad|hdf5|loom|mat|npy|npz|pkl|pickle|orc|avro|db|sqlite|duckdb": ["binary", "the program that wrote it"],
  "zip|bz2|xz|zst|7z|tar|tgz": ["archive", "a program that unpacks it"],
};

/** For a file whose extension is that of a format which is not read. */
export function foreignError(file: InputFile): FileError | undefined {
  const extension = extensionOf(file.path);
  const [, found] = Object.entries(FOREIGN).find(([extensions]) => extensions.split("|").includes(extension)) ?? [];
  const wayOut = `Convert it to CSV or Parquet, with ${found?.[1]}.`;
  return found && fileError(file, undefined, `${found[0]} files (.${extension}) are not read. ${wayOut}`);
}

/** How files begin, as windows-1252. */
const SIGNATURES: [start: RegExp, condition: string, options: FileOptions][] = [
  [/^(ÿþ|[^\0]\0[^\0]\0)/, "it is in UTF-16", { encoding: "utf-16le" }],
  [/^(þÿ|\0[^\0]\0[^\0])/, "it is in UTF-16", { encoding: "utf-16be" }],
  [/^.‹/, "it is gzipped", { gzip: true }],
  [/^PAR1/, "it is Parquet", { format: "parquet" }],
  [/^(ARROW1|ÿÿÿÿ)/, "it is Arrow", { format: "arrow" }],
  [/^PK/, "it is a workbook", { format: "xlsx" }],
];

/** Any bytes read as windows-1252, so that is suggested only where it gives words with an accent or two, and one is shown. */
async function notText(file: InputFile, encoding: string, bytes?: Uint8Array): Promise<FileError> {
  const western = (await import("@exodus/bytes/single-byte.js")).windows1252toString(bytes ?? new Uint8Array());
  const problem = `this is not ${encoding} text. Save it as CSV in UTF-8, or name its encoding or its format.`;
  const error = ambiguous(file, undefined, problem);
  const signature = SIGNATURES.find(([start]) => start.test(western));
  const foreign = foreignError(file);
  if (foreign && (signature ? !signature[2].encoding : western.includes("\0"))) return foreign;
  if (signature) return error.suggesting(propose(file, signature[1], signature[2]));
  const word = /\p{L}{0,20}\P{ASCII}\p{L}{0,20}/u.exec(western)?.[0];
  const condition = word ? `${show(word)} is spelled rightly` : "it is Western European";
  return error.suggesting(!/\0|\P{ASCII}{3}/u.test(western) && propose(file, condition, { encoding: "windows-1252" }));
}

/** A file's text in pieces, with its byte-order mark if it has one. */
export async function* textOf(file: InputFile): AsyncGenerator<string> {
  if (typeof file.content === "string") return yield file.content;
  const decoder = await decoderFor(file.options?.encoding);
  const decode = async (bytes?: Uint8Array) => {
    try {
      const text = decoder.decode(bytes, { stream: bytes !== undefined });
      if (!text.includes("\0")) return text;
    } catch {
      // Reported below, together with binary files.
    }
    throw await notText(file, decoder.encoding, bytes);
  };
  for await (const bytes of bytesOf(file)) yield await decode(bytes);
  yield await decode();
}

const HEAD_LENGTH = 2 ** 17;

/** The first whole lines of a file: enough to tell its form. */
export async function headOf(file: InputFile): Promise<string> {
  let [text, length] = ["", HEAD_LENGTH];
  for await (const piece of textOf(file)) {
    text += piece;
    for (; length < text.length; length *= 2) {
      const lines = text.slice(0, length).match(/[^\r\n]*(\r\n|\n|\r)|[^\r\n]+$/g) ?? [];
      if (lines.length > 20) return lines.slice(0, -1).join("");
    }
    if (text.length > 2 ** 27)
      throw limitError(file, "its first lines are longer than 128 MiB. Save it with one row per line.");
  }
  return text;
}
