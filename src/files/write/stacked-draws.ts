import { LIMITS, withinLimit } from "../../limits.js";
import type { Filled } from "../../model/fill.js";
import type { ReadOnlyModel, ViewInfo } from "../../model/model.js";
import { columnName } from "../base/columns.js";
import type { FileFormat } from "../base/options.js";
import type { Column } from "../formats/columnar.js";
import { encodeColumns } from "../formats/load.js";
import { cleanField, formatCsv } from "../text/csv.js";
import { formatNumber } from "../text/numbers.js";
import type { Reading, TypedTable } from "../views/reading.js";

/** One column of one table. Unless it was fitted, its texts are carried through. */
interface Source {
  reading: Reading;
  name: string;
  textOf(id: string): string;
}

/** R reads an empty field among words as a level. */
const MISSING = "NA";

function sourcesOf(reading: Reading): Source[] {
  const table = reading.table as TypedTable;
  const records = new Map(table.ids.map((id, record) => [id, table.records[record]]));
  const key = reading.file.options?.transpose ? [0] : table.layout.key;
  return [...table.names.keys()]
    .filter((column) => key.length > 1 || column !== key[0])
    .map((column) => ({
      reading,
      name: columnName(table, column),
      textOf: (id) => cleanField(records.get(id)?.[column] ?? ""),
    }));
}

export class DrawStack {
  readonly #sources: Source[];
  readonly #ids: string[];
  readonly #columns: Column[];

  constructor(
    readonly name: string,
    readings: Reading[],
    ids: string[],
    draws: number,
  ) {
    this.#sources = readings.flatMap(sourcesOf);
    this.#ids = [...new Set([...readings.flatMap(({ table }) => table?.ids ?? []), ...ids])];
    const cells = (draws + 1) * this.#ids.length * this.#sources.length;
    withinLimit(
      "Too many cells for one file",
      cells,
      LIMITS.filledCells,
      "Leave out `oneFile`, or ask for fewer draws.",
    );
    const uses = new Map<string, number>();
    for (const used of [".imp", ".id", ...this.#sources.map((source) => source.name)])
      uses.set(used, (uses.get(used) ?? 0) + 1);
    const names = this.#sources.map((source) =>
      uses.get(source.name) === 1 ? source.name : `${source.reading.data.name}.${source.name}`,
    );
    this.#columns = [".imp", ".id", ...names].map((each) => ({ name: each, fields: [] }));
    this.#columns[0].holds = { decimal: "." };
  }

  #append(draw: number, fills: Map<Reading, Filled>): void {
    const [numbers, ids, ...columns] = this.#columns;
    for (const id of this.#ids) {
      numbers.fields.push(String(draw));
      ids.fields.push(id);
    }
    const placesIn = (list: Filled["rows"]) => new Map(list.map((id, place) => [String(id), place]));
    const places = new Map(
      [...fills].map(([reading, filled]) => [reading, [filled.rows, filled.columns].map(placesIn)]),
    );
    for (const [n, { reading, name, textOf }] of this.#sources.entries()) {
      const { values, observed } = fills.get(reading) as Filled;
      const [rows, fitted] = places.get(reading) as Map<string, number>[];
      const column = fitted.get(name);
      for (const id of this.#ids) {
        const row = rows.get(id) as number;
        const isObserved = column !== undefined && observed[row][column];
        const value = column === undefined ? textOf(id) : isObserved || draw > 0 ? (values[row][column] ?? "") : "";
        if (typeof value === "number") columns[n].holds = { decimal: "." };
        columns[n].fields.push(typeof value === "number" && !isObserved ? formatNumber(value) : String(value));
      }
    }
  }

  add(draw: number, fills: Map<Reading, Filled>): void {
    if (draw === 1) this.#append(0, fills);
    this.#append(draw, fills);
  }

  async encode(format: FileFormat, verbatim?: boolean): Promise<{ view: string; name: string; bytes: Uint8Array }> {
    const columns = this.#columns;
    const file = { view: this.#sources[0].reading.data.name, name: `${this.name}.${format}` };
    if (format !== "csv") return { ...file, bytes: await encodeColumns(format, columns) };
    const records = columns[0].fields.map((_, line) =>
      columns.map(({ fields }) => (fields[line] as string) || MISSING),
    );
    const text = formatCsv([columns.map(({ name }) => name), ...records], { verbatim });
    return { ...file, bytes: new TextEncoder().encode(text) };
  }
}

/** One for each set of rows. It is called `draws`, after its first table's name if there are several. */
export function stacksOf(
  tables: Reading[],
  views: ViewInfo[],
  source: Pick<ReadOnlyModel, "ids">,
  draws: number,
): DrawStack[] {
  const setOf = ({ data }: Reading) => views.find(({ name }) => name === data.name)?.rowSet ?? data.rowSet;
  const sets = [...new Set(tables.map(setOf))];
  return sets.map((set) => {
    const readings = tables.filter((reading) => setOf(reading) === set);
    const name = sets.length > 1 ? `${readings[0].data.name.replace(/[\\/]/g, "-")}.draws` : "draws";
    return new DrawStack(name, readings, source.ids(set).map(String), draws);
  });
}
