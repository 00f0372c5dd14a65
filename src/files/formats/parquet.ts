import { type AsyncBuffer, type FileMetaData, parquetMetadataAsync, parquetScan, parquetSchema } from "hyparquet";
import {
  decompressBrotli,
  decompressGzip,
  decompressLz4,
  decompressLz4Raw,
  decompressZstd,
} from "hyparquet-compressors";
import { range, sum } from "../../arrays.js";
import { decoding } from "../base/errors.js";
import type { InputFile } from "../base/options.js";
import { isGzipped } from "../base/options.js";
import { checkHeldSize, wholeBytes } from "../text/bytes.js";
import type { Columnar, StoredType } from "./columnar.js";
import { checkedGroup, checkRowCount } from "./columnar.js";
import { withIndexFirst } from "./pandas.js";
import type { Rows } from "./parquet-doubles.js";
import { doublesReader } from "./parquet-doubles.js";
import { checkPages, dictionaryOf } from "./parquet-pages.js";
import { bareElement, storedTypeOf } from "./parquet-schema.js";
import { plainValues } from "./stored.js";

const compressors = {
  BROTLI: decompressBrotli,
  GZIP: decompressGzip,
  LZ4: decompressLz4,
  LZ4_RAW: decompressLz4Raw,
  ZSTD: (bytes: Uint8Array) => decompressZstd(bytes),
};

/** The library takes INT96 for a time whatever its annotation. */
const AS_STORED = { utf8: false, parsers: { timestampFromNanoseconds: (count: bigint) => count } };

function entryOf({ key_value_metadata }: FileMetaData, wanted: string): string | undefined {
  return key_value_metadata?.find(({ key }) => key === wanted)?.value;
}

/** Arrow's writers keep their own schema in the file, with what Parquet has no words for: categoricals, zones and durations. */
async function arrowSchemaOf(file: InputFile, metadata: FileMetaData) {
  const text = entryOf(metadata, "ARROW:schema");
  if (!text) return undefined;
  const { decodeArrow } = await import("./arrow.js");
  return decodeArrow(
    file,
    Uint8Array.from(atob(text), (character) => character.charCodeAt(0)),
  ).schema;
}

function chunksOf({ columns }: FileMetaData["row_groups"][number], names: string[]) {
  return columns.flatMap(({ meta_data }) =>
    meta_data && names.includes(meta_data.path_in_schema[0]) ? meta_data : [],
  );
}

async function typesOf(file: InputFile, buffer: AsyncBuffer, metadata: FileMetaData): Promise<Map<string, StoredType>> {
  const types = new Map(parquetSchema(metadata).children.map((tree) => [tree.element.name ?? "", storedTypeOf(tree)]));
  // The file is whole without a schema that cannot be read.
  for (const { name, type } of (await arrowSchemaOf(file, metadata).catch(() => undefined))?.fields ?? []) {
    if (!("dictionary" in type) || types.get(name)?.form !== "text") continue;
    const [chunk] = metadata.row_groups.slice(0, 1).flatMap((group) => chunksOf(group, [name]));
    const levels = chunk ? await dictionaryOf(buffer, chunk, compressors) : [];
    types.set(name, { form: "text", categorical: { levels, isOrdered: type.ordered } });
  }
  return types;
}

export async function openParquet(file: InputFile): Promise<Columnar> {
  const buffer =
    (!isGzipped(file) && file.ranges?.byteLength ? file.ranges : undefined) ?? (await wholeBytes(file)).buffer;
  const guarded = <T>(work: () => T | Promise<T>) => decoding(file, "Parquet", work);
  const metadata = await guarded(() => parquetMetadataAsync(buffer));
  for (const group of metadata.row_groups) {
    checkRowCount(file, Number(group.num_rows));
    checkHeldSize(file, Number(group.total_byte_size));
  }
  const types = await guarded(() => typesOf(file, buffer, metadata));
  const names = parquetSchema(metadata).children.map(({ element }) => element.name ?? "");
  const source = { file: buffer, metadata, compressors };
  // These keep the first group, which is read several times. They are held weakly, since a stack may have thousands of parts.
  const startReaders = async () => ({
    stored: await parquetScan({
      ...source,
      ...AS_STORED,
      metadata: { ...metadata, schema: metadata.schema.map(bareElement) },
    }),
    converted: await parquetScan(source),
    doublesOf: doublesReader(source),
  });
  let last: WeakRef<Awaited<ReturnType<typeof startReaders>>> | undefined;
  const checked = new Set<object>();

  async function* groups(columns: number[], isPlain = true) {
    const readers = last?.deref() ?? (await guarded(startReaders));
    last = new WeakRef(readers);
    const { stored, converted, doublesOf } = readers;
    const wanted = columns.map((column) => names[column]);
    const read = async (column: string, rows: Rows) => {
      const type = types.get(column) as StoredType;
      if (!isPlain) return stored.readColumn({ column, ...rows });
      if (type.form === "other") return converted.readColumn({ column, ...rows });
      return (await doublesOf(column, rows)) ?? plainValues(await stored.readColumn({ column, ...rows }), type);
    };
    const occupied = metadata.row_groups.filter(({ num_rows }) => num_rows > 0);
    for (const [group, rows] of stored.ranges.filter(({ rowStart, rowEnd }) => rowEnd > rowStart).entries())
      yield await guarded(async () => {
        for (const chunk of chunksOf(occupied[group], wanted).filter((each) => !checked.has(each))) {
          await checkPages(buffer, chunk);
          checked.add(chunk);
        }
        return checkedGroup(await Promise.all(wanted.map((name) => read(name, rows))), rows.rowEnd - rows.rowStart);
      });
  }

  const columnar: Columnar = {
    names,
    types,
    rows: Math.max(Number(metadata.num_rows), sum(metadata.row_groups.map(({ num_rows }) => Number(num_rows)))),
    groups,
    async patched(columns, round) {
      const all: ArrayLike<unknown>[][] = [];
      for await (const group of groups(range(names.length), false)) all.push(group);
      const stored = new Map(names.map((name, column) => [name, all.flatMap((group) => Array.from(group[column]))]));
      const arrowSchema = await arrowSchemaOf(file, metadata).catch(() => undefined);
      return (await import("./parquet-write.js")).writeParquet(columns, {
        metadata,
        arrowSchema,
        types,
        stored,
        round,
      });
    },
  };
  return guarded(() => withIndexFirst(columnar, entryOf(metadata, "pandas")));
}
