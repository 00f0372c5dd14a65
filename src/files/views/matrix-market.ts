import { range } from "../../arrays.js";
import { Growing } from "../../data/growing.js";
import { checkEntityCount } from "../../data/ids.js";
import { cellProblem, isUsable, toNumber } from "../../data/values.js";
import { show } from "../../errors.js";
import { cells } from "../../input/cells.js";
import { checkCellCount } from "../../input/compress.js";
import { observationOf } from "../../observe/kinds.js";
import { fileError, optionError } from "../base/errors.js";
import { CELL_ROLES, type InputFile, viewName } from "../base/options.js";
import { readIdList } from "../sheets/ten-x.js";
import { PLAIN_CSV } from "../text/dialect.js";
import { headOf } from "../text/encoding.js";
import { batchesOf } from "../text/records.js";
import type { Reading } from "./reading.js";

const BANNER =
  /^\uFEFF?%%MatrixMarket\s+matrix\s+(coordinate|array)\s+(real|double|integer|unsigned-integer|pattern)\s+(general|symmetric|skew-symmetric)/i;

/** Settings of the dialect are harmless, since one flag can give them to every file. */
const FOREIGN_OPTIONS = [
  ...CELL_ROLES,
  ...([
    "row",
    "viewColumn",
    "keep",
    "ignore",
    "categories",
    "numbers",
    "types",
    "ranges",
    "belowLimit",
    "noId",
    "byPosition",
  ] as const),
  ...(["eventWeights", "halfLife", "asOf", "missing", "notMissing"] as const),
];

async function idsOf(file: InputFile, side: number, count: number): Promise<string[]> {
  const list = file.idLists?.[side];
  if (!list) return range(count, 1).map(String);
  const ids = await readIdList(list);
  if (ids.length === count && new Set(ids).size === count) return ids;
  const problem = `it lists ${new Set(ids).size} distinct ids on ${ids.length} lines, but ${file.path} has ${count} ${side ? "columns" : "rows"}.`;
  throw fileError(list, undefined, `${problem} Are they of the same run?`);
}

/** Each line that is no comment, split at white space. */
async function* entriesOf(file: InputFile, head: string): AsyncGenerator<[fields: string[], line: number][]> {
  const dialect = { ...PLAIN_CSV, delimiter: "\0", newline: head.includes("\n") ? "\n" : "\r" };
  for await (const { records, lines } of batchesOf(file, dialect)) {
    yield records.flatMap(([text], index): [string[], number][] =>
      text.startsWith("%") ? [] : [[text.trim().split(/\s+/), lines[index]]],
    );
  }
}

/** Rows and columns get the ids "1", "2", …, as the file numbers them, unless lists name them. A cell that is not listed is missing. */
export async function readMatrixMarket(file: InputFile): Promise<Reading> {
  const foreign = FOREIGN_OPTIONS.find((key) => file.options?.[key] !== undefined);
  if (foreign)
    throw optionError(file, `a Matrix Market file has no use for \`${foreign}\`. Give that to another view.`);
  const head = await headOf(file);
  const banner = BANNER.exec(head)?.map((word) => word.toLowerCase());
  if (!banner)
    throw fileError(file, 1, "only matrices of real, integer or pattern values are read. Save it as one of those.");
  const dense = banner[1] === "array";
  const pattern = banner[2] === "pattern";
  const mirror = { symmetric: 1, "skew-symmetric": -1 }[banner[3]] ?? 0;
  const [rows, columns, values] = [new Growing(Int32Array), new Growing(Int32Array), new Growing(Float64Array)];
  const add = (row: number, column: number, value: number) => {
    rows.push(row);
    columns.push(column);
    values.push(value);
  };
  let size: number[] | undefined;
  // A dense file runs down each column, from the diagonal if it is symmetric.
  let [count, next] = [0, [mirror < 0 ? 1 : 0, 0]];
  for await (const entries of entriesOf(file, head)) {
    for (const [fields, line] of entries) {
      if (!size) {
        size = readSize(file, fields, line, dense, mirror);
        continue;
      }
      const [row, column] = dense ? next : fields.slice(0, 2).map((field) => Number(field) - 1);
      const inside = row >>> 0 === row && column >>> 0 === column && row < size[0] && column < size[1];
      if (!inside || fields.length !== (dense ? 0 : 2) + Number(!pattern))
        throw fileError(file, line, `${show(fields.join(" "))} is no cell of a ${size[0]} × ${size[1]} matrix.`);
      const value = pattern ? 1 : toNumber(fields.at(-1));
      if (!isUsable(value)) throw fileError(file, line, `${cellProblem(fields.at(-1))} Correct it.`);
      add(row, column, value);
      if (mirror && row !== column) add(column, row, mirror * value);
      next = row + 1 < size[0] ? [row + 1, column] : [mirror ? column + (mirror < 0 ? 2 : 1) : 0, column + 1];
      count++;
    }
  }
  const problem = `expected ${size?.[2] ?? "some"} cells but found ${count}. Is the file cut short?`;
  if (!size || count !== size[2]) throw fileError(file, undefined, problem);
  const { kind = pattern ? "implicit" : "matrix", weight, duplicates, transpose, zeros } = file.options ?? {};
  const sides = [
    { codes: rows.finish(), ids: await idsOf(file, 0, size[0]), name: file.idLists && "feature" },
    { codes: columns.finish(), ids: await idsOf(file, 1, size[1]), name: file.idLists && "barcode" },
  ];
  const [first, second] = transpose ? sides.reverse() : sides;
  const data = cells(
    { rows: first.codes, columns: second.codes, values: values.finish() },
    { rowIds: first.ids, columnIds: second.ids, kind, weight, duplicates },
  ).read(viewName(file));
  const unlisted = zeros || observationOf(data).absentIsZero ? 0 : size[0] * size[1] - data.columns.length;
  const notes = [
    transpose && "transposed",
    file.idLists && `ids from ${file.idLists.map(({ path }) => path).join(" and ")}`,
    unlisted > 0 && `${unlisted.toLocaleString("en-US")} unlisted cells taken as missing (see \`zeros\`)`,
  ];
  const idNames: Reading["idNames"] = [first.name, second.name];
  return {
    file,
    layout: "matrix market",
    data,
    idNames,
    unused: [],
    notes: notes.filter((note) => typeof note === "string"),
  };
}

/** Rows, columns and the number of lines to come. */
function readSize(file: InputFile, fields: string[], line: number, dense: boolean, mirror: number): number[] {
  const [rows, columns, listed] = fields.map(Number);
  if (
    fields.length !== (dense ? 2 : 3) ||
    !fields.every((field) => /^\d+$/.test(field)) ||
    (mirror && rows !== columns)
  ) {
    throw fileError(file, line, `${show(fields.join(" "))} is not the size of this kind of matrix.`);
  }
  const count = dense ? (mirror ? (rows * (rows + mirror)) / 2 : rows * columns) : listed;
  checkEntityCount(Math.max(rows, columns), file.path);
  checkCellCount(count, viewName(file));
  return [rows, columns, count];
}
