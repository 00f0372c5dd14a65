import { columnFromArray, type Schema, Table, tableToIPC } from "@uwdata/flechette";
import { type FileMetaData, type KeyValue, parquetSchema, type SchemaElement, type SchemaTree } from "hyparquet";
import { ByteWriter, ParquetWriter } from "hyparquet-writer";
import { writeDataPageV2 } from "hyparquet-writer/src/datapage.js";
import { writeDictionaryPage } from "hyparquet-writer/src/dictionary.js";
import { unconvertDecimal } from "hyparquet-writer/src/unconvert.js";
import { buildable, schemaWith } from "./arrow.js";
import type { Column, Rounding, StoredType } from "./columnar.js";
import { pandasWith, withoutRanges } from "./pandas.js";
import { annotationOf, bareElement, leafOf, writableElement } from "./parquet-schema.js";
import { inferredValues, typeNameOf, withFills } from "./stored.js";

/** The writer has its own copy of the reader, and so of this type. */
type WriterElement = ParquetWriter["schema"][number];

/** The file that the columns came from. */
interface Origin {
  metadata: FileMetaData;
  arrowSchema?: Schema;
  types: Map<string, StoredType>;
  stored: Map<string, unknown[]>;
  round: Rounding;
}

interface Written {
  data: unknown[];
  /** The column's own, then those below it. */
  elements: SchemaElement[];
}

const TIMESTAMP = { type: "TIMESTAMP", isAdjustedToUTC: false } as const;

/** The old INT96 timestamps cannot be written. */
function elementsOf({ element, children }: SchemaTree): SchemaElement[] {
  const modern = { type: "INT64", logical_type: { ...TIMESTAMP, unit: "NANOS" } } as const;
  return [element.type === "INT96" ? { ...element, ...modern } : element, ...children.flatMap(elementsOf)];
}

function newColumn(column: Column): Written {
  const data = inferredValues(column);
  const type = ({ string: "BYTE_ARRAY", bigint: "INT64", boolean: "BOOLEAN" } as const)[typeNameOf(data) as "string"];
  const converted_type = type === "BYTE_ARRAY" ? "UTF8" : undefined;
  return {
    data,
    elements: [{ name: column.name, repetition_type: "OPTIONAL", type: type ?? "DOUBLE", converted_type }],
  };
}

/** A map is read as the group that it is stored in, since an object's keys would be text. The writer takes only its entries. */
function withEntries(value: unknown, tree: SchemaTree): unknown {
  const { element, children } = tree;
  if (value === null || value === undefined || children.length === 0) return value;
  const [inner] = children;
  if (Array.isArray(value))
    return value.map((item) =>
      withEntries(item, annotationOf(element) === "LIST" ? (inner.children[0] ?? inner) : tree),
    );
  const fields = children.map((child) => [
    child.element.name,
    withEntries(Reflect.get(value, child.element.name), child),
  ]);
  return annotationOf(element) === "MAP" ? fields[0][1] : Object.fromEntries(fields);
}

function patchedColumn(column: Column, tree: SchemaTree, { types, stored, round }: Origin): Written | undefined {
  const leaf = leafOf(tree) ?? tree.element;
  const adapt = (value: unknown) =>
    typeof value === "bigint" && leaf.type !== "INT96" ? unconvertDecimal(leaf as WriterElement, value) : value;
  const values = stored.get(column.name)?.map((value) => (leafOf(tree) ? value : withEntries(value, tree)));
  const data = withFills(values ?? [], column, types.get(column.name) as StoredType, round, adapt);
  if (!data) return undefined;
  const [top, ...below] = elementsOf(tree);
  // Nanoseconds in 64 bits end in 2262, and INT96 does not.
  if (tree.element.type === "INT96" && data.some((count) => count && BigInt.asIntN(64, count as bigint) !== count)) {
    const elements = [{ ...top, logical_type: { ...TIMESTAMP, unit: "MICROS" } } as const];
    return { data: data.map((count) => count && (count as bigint) / 1000n), elements };
  }
  const needsNulls = top.repetition_type === "REQUIRED" && data.includes(null);
  return { data, elements: [needsNulls ? { ...top, repetition_type: "OPTIONAL" } : top, ...below] };
}

/** Readers take a categorical's levels and their order from its dictionary, which the library would make in the order met. */
function writeCategorical(file: ParquetWriter, place: number, { data, elements }: Written, known: unknown[]): void {
  const { writer, compressors, codec, schema } = file;
  const places = new Map(
    [...new Set([...known, ...data])].filter((level) => level !== null).map((level, n) => [level, n]),
  );
  const [element] = elements;
  const column = {
    columnName: element.name,
    element,
    schemaPath: [schema[0], element],
    codec,
    compressors,
    stats: false,
  };
  const start = writer.offset;
  const dictionary = Array.from(places.keys(), (level) => new TextEncoder().encode(level as string));
  let bytes = writeDictionaryPage(writer, column as never, dictionary);
  const dataStart = writer.offset;
  const maxDefinitionLevel = Number(element.repetition_type !== "REQUIRED");
  const definitionLevels = maxDefinitionLevel ? data.map((level) => Number(level !== null)) : [];
  const values = data.map((level) => places.get(level as string));
  const pageData = { values, definitionLevels, repetitionLevels: [], maxDefinitionLevel };
  bytes += writeDataPageV2({ writer, column: column as never, encoding: "RLE_DICTIONARY", pageData });
  Object.assign(file.row_groups[0].columns[place].meta_data as object, {
    encodings: ["PLAIN", "RLE_DICTIONARY"],
    dictionary_page_offset: BigInt(start),
    data_page_offset: BigInt(dataStart),
    total_compressed_size: BigInt(writer.offset - start),
    total_uncompressed_size: BigInt(bytes),
  });
}

/** The origin's entries, once the `added` columns are new or have new types. */
function entriesWith({ metadata, arrowSchema }: Origin, added: Map<string, unknown[]>): KeyValue[] | undefined {
  if (added.size === 0) return metadata.key_value_metadata;
  return metadata.key_value_metadata?.flatMap(({ key, value = "" }) => {
    if (key === "pandas") return { key, value: pandasWith(value, [...added.keys()]) };
    // Other writers' entries may describe the old columns.
    if (key !== "ARROW:schema" || !arrowSchema) return [];
    const schema = schemaWith(arrowSchema, added);
    const table = new Table(
      schema,
      schema.fields.map(({ type }) => columnFromArray([], buildable(type))),
    );
    const bytes = tableToIPC(table, { format: "stream" }) as Uint8Array;
    return { key, value: btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join("")) };
  });
}

export function writeParquet(given: Column[], origin?: Origin): Uint8Array {
  const trees = new Map(origin && parquetSchema(origin.metadata).children.map((tree) => [tree.element.name, tree]));
  const pandas = origin?.metadata.key_value_metadata?.find(({ key }) => key === "pandas")?.value;
  const byName = new Map<string, Written | undefined>(Array.from(trees.keys(), (name) => [name, undefined]));
  const added = new Map<string, unknown[]>();
  for (const column of withoutRanges(given, Number(origin?.metadata.num_rows), pandas)) {
    const tree = trees.get(column.name);
    const patched = origin && tree && patchedColumn(column, tree, origin);
    byName.set(column.name, patched ?? newColumn(column));
    if (!patched) added.set(column.name, (byName.get(column.name) as Written).data);
  }
  const columns = [...byName] as [string, Written][];
  const schema = [{ name: "schema", num_children: columns.length }, ...columns.flatMap(([, { elements }]) => elements)];
  const writer = new ByteWriter();
  const kvMetadata = origin && entriesWith(origin, added);
  // Statistics would be those of the stored bytes, which sort otherwise than decimals do.
  const file = new ParquetWriter({
    writer,
    schema: schema.map((element) =>
      annotationOf(element) === "MAP" ? element : bareElement(element),
    ) as WriterElement[],
    statistics: !origin,
    kvMetadata,
  });
  // A dictionary would not tell 0 from −0.
  const encodingOf = (data: unknown[]) => (data.some((value) => Object.is(value, -0)) ? "PLAIN" : undefined);
  const columnData = columns.map(
    ([name, { data }]) => ({ name, data, encoding: encodingOf(data), offsetIndex: false }) as const,
  );
  file.write({ columnData, rowGroupSize: given[0].fields.length || 1 });
  for (const [name, column] of columns) {
    const levels = origin?.types.get(name)?.categorical?.levels;
    const place = file.row_groups[0]?.columns.findIndex(({ meta_data }) => meta_data?.path_in_schema[0] === name);
    if (levels) writeCategorical(file, place, column, levels);
  }
  file.schema = schema.map(writableElement) as WriterElement[];
  file.finish();
  return new Uint8Array(writer.getBuffer());
}
