// A table's columns as a report holds them.
import type { Cells } from "../data/cells.js";
import { twoValuesOf } from "../data/summary.js";
import { gatherColumns } from "../model/table-columns.js";
import type { PlacedVariable } from "../observe/variables.js";
import type { StudyVariable } from "./study.js";

/** A variable before its values are gathered. */
export interface Column extends Omit<StudyVariable, "values"> {
  variable: PlacedVariable;
  /** Its fitted columns: one for each level of a category, and otherwise one. */
  places: number[];
}

export type Gathered = Omit<StudyVariable, "values"> & { values: Float64Array };

export function columnsOf(variable: PlacedVariable): Column[] {
  const { id, type, numberType, levels, places, codec } = variable;
  const name = String(id);
  if (type === "text" || type === "design" || places.length === 0) return [];
  if (type === "list")
    return places.map((place, n) => ({
      name: String(codec.columns[n]),
      type: "category",
      levels: ["no", "yes"],
      variable,
      places: [place],
    }));
  if (numberType === "binary") return [{ name, type: "category", levels: ["0", "1"], variable, places }];
  return [{ name, type, ...(levels && { levels: levels.map(String) }), variable, places }];
}

/** Row n's values go to place `placeOf(n)` of arrays of this `length`, unless that is −1. Gaps are NaN. */
export function gather(
  cells: Pick<Cells, "starts" | "columns" | "values">,
  wanted: Column[],
  length: number,
  placeOf?: (row: number) => number,
): Gathered[] {
  return gatherColumns(cells, wanted, length, placeOf).map((values, n) => {
    const { variable, places, ...described } = wanted[n];
    if (variable.numberType !== "binary") return { ...described, values };
    const codes = twoValuesOf(values.filter(Number.isFinite));
    if (!codes) return { ...described, type: "number", levels: undefined, values };
    const levels = values.map((value) => (Number.isNaN(value) ? value : codes.indexOf(value)));
    return { ...described, levels: codes.map(String), values: levels };
  });
}
