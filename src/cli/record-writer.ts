import { formatOf, isGzipped } from "../files/base/options.js";
import { encodeColumns } from "../files/formats/load.js";
import { gzipped } from "../files/text/bytes.js";
import { formatCsv } from "../files/text/csv.js";
import { print } from "./standard-output.js";
import { checkOutput, writeFiles } from "./write-files.js";

type Records = (string | number)[][];

export interface RecordFlags {
  output?: string;
  verbatim?: boolean;
}

/** Takes a command's records, the header first. It streams CSV to standard output, or gathers them for a file. */
export interface RecordWriter {
  write(records: Records): Promise<void>;
  end(): Promise<void>;
}

export async function recordWriter({ output: path, verbatim }: RecordFlags, inputs: string[]): Promise<RecordWriter> {
  if (path === undefined || path === "-")
    return { write: (records) => print(formatCsv(records, { verbatim })), end: async () => undefined };
  const format = formatOf({ path });
  await checkOutput(path, inputs);
  const save = async (bytes: Uint8Array) =>
    writeFiles([{ path, content: isGzipped({ path }) ? await gzipped(bytes) : bytes }]);
  if (format !== "csv") {
    const pieces: Records[] = [];
    return {
      write: async (records) => void pieces.push(records),
      async end() {
        const [header, ...records] = pieces.flat();
        const fieldsIn = (column: number) => records.map((fields) => String(fields[column]));
        await save(
          await encodeColumns(
            format,
            header.map((name, n) => ({ name: String(name), fields: fieldsIn(n) })),
          ),
        );
      },
    };
  }
  // As bytes, records take less memory, and none of the heap.
  const [pieces, delimiter] = [[] as Buffer[], /\.tsv(\.gz)?$/i.test(path) ? "\t" : ","];
  return {
    write: async (records) => void pieces.push(Buffer.from(formatCsv(records, { verbatim, delimiter }))),
    end: () => save(Buffer.concat(pieces)),
  };
}

export async function writeRecords(records: Records, flags: RecordFlags, inputs: string[]): Promise<void> {
  const writer = await recordWriter(flags, inputs);
  await writer.write(records);
  await writer.end();
}
