import type { FileFormat, InputFile } from "../base/options.js";
import type { Column, Columnar, ColumnarName } from "./columnar.js";

// Each format's library is loaded on its first use.

export async function openColumnar(file: InputFile, format: ColumnarName): Promise<Columnar> {
  if (format === "parquet") return (await import("./parquet.js")).openParquet(file);
  if (format === "arrow") return (await import("./arrow.js")).openArrow(file);
  return (await import("./json.js")).openJson(file, format === "ndjson");
}

/** A new file, whose columns get their types from their fields. */
export async function encodeColumns(format: Exclude<FileFormat, "csv">, columns: Column[]): Promise<Uint8Array> {
  if (format === "parquet") return (await import("./parquet-write.js")).writeParquet(columns);
  if (format === "arrow") return (await import("./arrow.js")).writeArrow(columns);
  if (format === "xlsx") return (await import("./excel.js")).writeWorkbook(columns);
  return (await import("./json.js")).writeJson(columns, format === "ndjson");
}
