import {
  binary,
  bool,
  CompressionType,
  columnFromArray,
  type DataType,
  dictionaryContext,
  float64,
  IntervalUnit,
  int64,
  list,
  type Schema,
  setCompressionCodec,
  Table,
  Type,
  tableFromIPC,
  tableToIPC,
  utf8,
} from "@uwdata/flechette";
import { decompressZstd } from "hyparquet-compressors";
import lz4 from "lz4js";
import { decoding, fileError } from "../base/errors.js";
import type { InputFile } from "../base/options.js";
import { checkUnpacked, wholeBytes } from "../text/bytes.js";
import { BigEndian, checkedMessages } from "./arrow-check.js";
import type { Column, Columnar, Rounding, StoredType } from "./columnar.js";
import { checkedGroup, checkRowCount } from "./columnar.js";
import { pandasWith, withIndexFirst, withoutRanges } from "./pandas.js";
import { decimalType, inferredValues, integerType, MILLISECOND, plainValues, typeNameOf, withFills } from "./stored.js";

/** Nothing is rounded: decimals and timestamps are counts of their unit. */
const EXACT = { useBigInt: true, useDecimalInt: true, useBigIntTimestamp: true };

/** lz4js looks for a block's checksum before the block, and trusts its size. So it is given one block at a time. */
function decompressLz4(frame: Uint8Array, length: number): Uint8Array {
  const view = new DataView(frame.buffer, frame.byteOffset, frame.length);
  const checksumBytes = frame[4] & 0x10 ? 4 : 0;
  const plain = new Uint8Array(length);
  let written = 0;
  for (let at = frame[4] & 0x08 ? 15 : 7; view.getUint32(at, true) > 0; ) {
    const size = view.getUint32(at, true) & 0x7fffffff;
    const block = frame.subarray(at + 4, at + 4 + size);
    const isPlain = view.getInt32(at, true) < 0;
    if (isPlain) plain.set(block, written);
    written = isPlain ? written + size : lz4.decompressBlock(block, plain, 0, block.length, written);
    at += 4 + size + checksumBytes;
  }
  if (written !== length) throw new Error("a buffer has the wrong length");
  return plain;
}

interface Lengths {
  length: number;
  children?: Lengths[];
  dictionary?: { data: readonly Lengths[] };
}

/** The library keeps its codecs globally, and decodes a whole file in one call. */
export function decodeArrow(file: InputFile, bytes: Uint8Array<ArrayBuffer>): Table {
  let unpacked = 0;
  const codecs = [
    [CompressionType.LZ4_FRAME, decompressLz4],
    [CompressionType.ZSTD, (packed: Uint8Array, length: number) => decompressZstd(packed, new Uint8Array(length))],
  ] as const;
  for (const [type, unpack] of codecs)
    setCompressionCodec(type, {
      encode: (plain) => plain,
      decode(packed, length) {
        unpacked += length;
        checkUnpacked(file, bytes.length, unpacked, "save it without compression");
        return unpack(packed, length);
      },
    });
  const table = tableFromIPC(checkedMessages(bytes), EXACT);
  if (table.numCols === 0) throw new Error("it has no columns");
  // The library takes lengths on trust, and a value needs at least a bit.
  const isTooLong = ({ length, children = [], dictionary }: Lengths): boolean =>
    length > 8 * (bytes.length + unpacked) || [...children, ...(dictionary?.data ?? [])].some(isTooLong);
  if (table.children.some(({ data }) => data.some(isTooLong))) throw new Error("it has more values than bytes");
  checkedGroup(table.children, table.numRows);
  return table;
}

function storedTypeOf(type: DataType): StoredType {
  switch (type.typeId) {
    case Type.Int:
      return integerType(type.bitWidth, type.signed);
    case Type.Time:
    case Type.Duration:
      return integerType(8 * type.values.BYTES_PER_ELEMENT, true);
    case Type.Interval:
      return type.unit === IntervalUnit.YEAR_MONTH ? integerType(32, true) : { form: "other" };
    case Type.Decimal:
      return decimalType(type.precision, type.scale);
    case Type.Date:
      return { form: "time", nanoseconds: MILLISECOND };
    case Type.Timestamp:
      return { form: "time", nanoseconds: 1000n ** BigInt(3 - type.unit) };
    case Type.Dictionary:
      return storedTypeOf(type.dictionary);
    case Type.RunEndEncoded:
      return storedTypeOf(type.children[1].type);
  }
  const name = Object.keys(Type).find((key) => Type[key as keyof typeof Type] === type.typeId) as string;
  if (/List/.test(name) && "children" in type) return { form: "list", item: storedTypeOf(type.children[0].type) };
  const forms = { Utf8: "text", Binary: "bytes", Bool: "boolean", Float: "float" } as const;
  return { form: Object.entries(forms).find(([part]) => name.includes(part))?.[1] ?? "other" };
}

/** The library builds these from numbers, and other counts from BigInts. */
function adapterOf(type: DataType): (value: unknown) => unknown {
  if (type.typeId === Type.Dictionary) return adapterOf(type.dictionary);
  if ("children" in type && type.children.length > 0) return adapterOf(type.children[type.children.length - 1].type);
  const isNarrow = type.typeId !== Type.Decimal && "values" in type && (type.values?.BYTES_PER_ELEMENT ?? 8) < 8;
  return isNarrow || type.typeId === Type.Date ? Number : (value) => value;
}

function newType(values: unknown[]): DataType {
  return { string: utf8(), bigint: int64(), boolean: bool() }[typeNameOf(values)] ?? float64();
}

/** The library reads views, which Polars writes, but does not build them. */
export function buildable(type: DataType): DataType {
  if (type.typeId === Type.Dictionary) return { ...type, dictionary: buildable(type.dictionary) };
  if (type.typeId === Type.Utf8View) return utf8();
  if (type.typeId === Type.BinaryView) return binary();
  if (!("children" in type)) return type;
  const children = type.children.map((child) => ({ ...child, type: buildable(child.type) }));
  const isView = type.typeId === Type.ListView || type.typeId === Type.LargeListView;
  return isView ? list(children[0]) : ({ ...type, children } as DataType);
}

/** With the columns of `added` as fields, in the place of any of their names. */
export function schemaWith(schema: Schema, added: Map<string, unknown[]>): Schema {
  const fields = new Map(schema.fields.map((field) => [field.name, field]));
  for (const [name, values] of added)
    fields.set(name, { name, type: newType(values), nullable: true, metadata: new Map() });
  const metadata = new Map(schema.metadata ?? []);
  const pandas = metadata.get("pandas");
  if (pandas) metadata.set("pandas", pandasWith(pandas, [...added.keys()]));
  return { ...schema, fields: [...fields.values()], metadata };
}

export function writeArrow(columns: Column[], origin?: Table, round: Rounding = Math.round): Uint8Array {
  const earlier = origin?.schema ?? { fields: [] };
  const patched = new Map<string, unknown[]>();
  const added = new Map<string, unknown[]>();
  for (const column of withoutRanges(columns, origin?.numRows, earlier.metadata?.get("pandas"))) {
    const stored = earlier.fields.some(({ name }) => name === column.name) && origin?.getChild(column.name);
    // The library reads these as numbers, but writes only a BigInt unchanged.
    const isCount =
      stored && (stored.type.typeId === Type.Decimal || (stored.type.typeId === Type.Date && stored.type.unit));
    const exact = stored && Array.from(stored, (n) => (isCount && n !== null ? BigInt(n) : n));
    const values = exact && withFills(exact, column, storedTypeOf(stored.type), round, adapterOf(stored.type));
    (values ? patched : added).set(column.name, values || inferredValues(column));
  }
  const schema = schemaWith(earlier, added);
  const dictionaries = dictionaryContext();
  const children = schema.fields.map(({ name, type }) => {
    const build = (values: unknown[]) => columnFromArray(values, buildable(type), EXACT, dictionaries);
    // A categorical keeps its levels, used or not, and their order.
    if (origin && type.typeId === Type.Dictionary) build(levelsIn(origin, name));
    return build(patched.get(name) ?? added.get(name) ?? []);
  });
  dictionaries.finish(EXACT);
  const fields = schema.fields.map((field, n) => {
    const { type, nullCount } = children[n];
    return { ...field, type, nullable: field.nullable || nullCount > 0 };
  });
  return tableToIPC(new Table({ ...schema, fields }, children), { format: "file" }) as Uint8Array;
}

function levelsIn(table: Table, name: string): unknown[] {
  const last = table.getChild(name).data.at(-1) as { dictionary?: Iterable<unknown> } | undefined;
  return [...(last?.dictionary ?? [])];
}

export async function openArrow(file: InputFile): Promise<Columnar> {
  const bytes = await wholeBytes(file);
  const guarded = <T>(work: () => T) => decoding(file, "Arrow", work);
  const table = await guarded(() => {
    try {
      return decodeArrow(file, bytes);
    } catch (error) {
      throw error instanceof BigEndian
        ? fileError(file, undefined, "it is big-endian, which is not read. Save it as Parquet.")
        : error;
    }
  });
  checkRowCount(file, table.numRows);
  const names = table.names as string[];
  const typeOf = ({ name, type }: Schema["fields"][number]): StoredType => {
    const stored = storedTypeOf(type);
    if (type.typeId !== Type.Dictionary) return stored;
    const levels = Array.from(plainValues(levelsIn(table, name), stored));
    return { ...stored, categorical: { levels, isOrdered: type.ordered } };
  };
  const types = await guarded(() => table.schema.fields.map(typeOf));
  const columnar: Columnar = {
    names,
    rows: table.numRows,
    types: new Map(names.map((name, column) => [name, types[column]])),
    async *groups(columns) {
      for (const [batch, { length }] of table.children[0].data.entries()) {
        const read = (column: number) =>
          plainValues(table.children[column].data[batch].slice(0, length), types[column]);
        yield await guarded(() => checkedGroup(columns.map(read), length));
      }
    },
    patched: async (columns, round) => writeArrow(columns, table, round),
  };
  return guarded(() => withIndexFirst(columnar, table.schema.metadata?.get("pandas")));
}
