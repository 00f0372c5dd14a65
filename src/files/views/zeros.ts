import type { ViewData } from "../../data/view.js";
import { checkCellCount } from "../../input/compress.js";
import { observationOf } from "../../observe/kinds.js";
import { optionError } from "../base/errors.js";
import type { Reading } from "./reading.js";

/** A list's cells, with a zero for each pair that it does not have. */
export function withZeros({ file, data, table }: Reading): ViewData {
  if (table || data.weights || data.times || observationOf(data).absentIsZero) {
    const problem = "only a list of plain values can have zeros added: no table, implicit view, weights or times.";
    throw optionError(file, `${problem} Leave out \`zeros\`.`);
  }
  const [height, width] = [data.rowIds.length, data.columnIds.length];
  checkCellCount(height * width, data.name);
  const values = new (data.values instanceof Float32Array ? Float32Array : Float64Array)(height * width);
  for (let row = 0; row < height; row++)
    for (let cell = data.starts[row]; cell < data.starts[row + 1]; cell++)
      values[row * width + data.columns[cell]] = data.values[cell];
  const [starts, columns] = [
    data.starts.map((_, row) => row * width),
    new Int32Array(values.length).map((_, cell) => cell % width),
  ];
  return { ...data, starts, columns, values };
}
