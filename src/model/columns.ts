import leven from "leven";
import type { GivenId, Id } from "../data/ids.js";
import { isFitted, type Variable, variablesById } from "../data/schema.js";
import { type Unit, unboundedUnit } from "../data/units.js";
import type { ViewData } from "../data/view.js";
import { badInput, PcmfError, show, showAll } from "../errors.js";
import { observationOf } from "../observe/kinds.js";
import type { Fitted, FittedView } from "./fitted.js";
import { isEmptyVariable } from "./lines.js";
import { variablesOf } from "./lookup.js";
import { type Entity, lineIn, type Subject } from "./subject.js";

/** What turns a column's fitted numbers into values. */
export interface ColumnDescription {
  unit: Unit;
  /** In fitted numbers. */
  noiseVariance: number;
}

export function noiseVarianceOf({ noise }: FittedView, column: number): number {
  return 1 / (noise.precision * (noise.columnPrecisions?.[column] || 1));
}

export function trainedColumn(view: FittedView, column: number): ColumnDescription {
  return { unit: observationOf(view).unitOf(view.schema.units, column), noiseVariance: noiseVarianceOf(view, column) };
}

/** Whether a column of a table is unknown or has no cells. Nothing can be said of its values then. */
export function lacksUnit(fitted: Fitted, view: FittedView, column: Subject): boolean {
  if (!observationOf(view).hasVariables) return false;
  if (column.place >= 0) return isEmptyVariable(fitted, view, column.place);
  return !lineIn(fitted, column, view, 1)?.values.length;
}

/** The id that a name is likeliest to stand for, if any is near. */
export function nearestName(ids: Id[], name: string): Id | undefined {
  const plain = (id: Id) => String(id).trim().toLowerCase();
  const mostEdits = Math.ceil(name.length / 3);
  const distances = ids.map((id) => leven(plain(id), plain(name), { maxDistance: mostEdits + 1 }));
  const least = distances.reduce((found, distance) => Math.min(found, distance), Infinity);
  return least <= mostEdits ? ids[distances.indexOf(least)] : undefined;
}

export function unknownColumn(view: FittedView, column: GivenId | Entity): PcmfError {
  const { variables } = view.schema;
  const known = variablesById(variables).get(String(column));
  if (known || typeof column === "object") {
    const reason = known?.roles ? "is a part of the design" : known?.type === "text" ? "is free text" : "has no cells";
    const name = known ? `Column ${show(column)}` : "The new column";
    return new PcmfError("unknown-id", `${name} of view ${show(view.name)} ${reason}, so it cannot be predicted.`);
  }
  const ids = variables.map(({ id }) => id);
  const nearest = nearestName(ids, String(column));
  const wayOut = nearest === undefined ? `It has ${showAll(ids)}.` : `Did you mean ${show(nearest)}?`;
  return new PcmfError("unknown-id", `View ${show(view.name)} has no column ${show(column)}. ${wayOut}`);
}

export function describeColumn(fitted: Fitted, view: FittedView, column: Subject): ColumnDescription {
  if (!observationOf(view).hasVariables) return trainedColumn(view, 0);
  if (column.place >= 0 && !isEmptyVariable(fitted, view, column.place)) return trainedColumn(view, column.place);
  const line = lineIn(fitted, column, view, 1);
  if (line?.unit && line.values.length > 0) return { unit: line.unit, noiseVariance: 1 / (line.precision ?? 1) };
  return { unit: unboundedUnit(0, 1), noiseVariance: 1 };
}

/** The variables whose types the model has decided. One without cells could have been of any type. */
export function typedVariables(fitted: Fitted, view: FittedView): Variable[] {
  const placed = variablesOf(view, fitted);
  return view.schema.variables.filter(({ id }) => {
    const places = placed.get(String(id))?.places ?? [];
    return !isEmptyVariable(fitted, view, places[0]);
  });
}

/** A column that was read as another type than the model's has other cells, which would be passed over in silence. */
export function checkTypes(fitted: Fitted, view: FittedView, given: ViewData): void {
  const trained = variablesById(typedVariables(fitted, view));
  for (const { id, type, levels } of given.variables) {
    const known = trained.get(String(id));
    const areRanks = [type, known?.type].includes("ordered");
    const agrees = areRanks
      ? String([type, levels]) === String([known?.type, known?.levels])
      : !levels === !known?.levels;
    if (!known || !isFitted(known) || (isFitted({ type }) && agrees)) continue;
    const wayOut = "Give the rows as a table, without declaring that column's type.";
    throw badInput(
      `View ${show(given.name)}, column ${show(id)} has type ${type} in the new data and ${known.type} in the model. ${wayOut}`,
    );
  }
}
