// Parts of a column's unit are set by its least or its largest value, and so give that value away.
import { clamp } from "../arrays.js";
import type { Values } from "../data/cells.js";
import type { Schema } from "../data/schema.js";
import { valuesByColumn } from "../data/summary.js";
import { inverseScale, packUnits, toScale, type Unit, unboundedUnit, unitAt } from "../data/units.js";
import type { Fitted, FittedView } from "../model/fitted.js";
import { setOn } from "../model/lookup.js";
import { leastPositive } from "../observe/skewed.js";
import { summariseColumn, withRange } from "../observe/table.js";
import { placeVariables } from "../observe/variables.js";
import { tameRange } from "../observe/wild.js";

/** A pivot that no remaining value accounts for moves to the nearest of this many steps in each doubling: by 2% at most. */
const PIVOT_STEPS = 16;

/** The pivot of counts is 1. That of amounts is the least value above 0, times a power of 2. */
function anonymousPivot({ pivot }: Unit, values: Values): number {
  if (pivot === 0 || Number.isInteger(Math.log2(pivot / leastPositive(values)))) return pivot;
  return 2 ** (Math.round(PIVOT_STEPS * Math.log2(pivot)) / PIVOT_STEPS);
}

function remainingUnit(unit: Unit, values: Values): Unit {
  if (values.length === 0) return unboundedUnit(0, 0);
  const pivot = anonymousPivot(unit, values);
  // Far above the pivot, ln(1 + value / pivot) only shifts with it.
  const centre = unit.centre + (pivot === unit.pivot ? 0 : Math.log(unit.pivot / pivot));
  const tame = unit.limit > 0 ? tameRange(values.map((value) => toScale(pivot, value))) : undefined;
  const reach = tame ? Math.max(centre - tame[0], tame[1] - centre) : 0;
  const isTelling = (bound: number) => Number.isFinite(bound) && bound !== 0 && !values.includes(bound);
  const bounds = [unit.low, unit.high].some(isTelling) ? summariseColumn({ values }, pivot, unit.limit > 0) : unit;
  const low = isTelling(unit.low) ? bounds.low : unit.low;
  const high = isTelling(unit.high) ? bounds.high : unit.high;
  return { ...unit, centre, pivot, limit: reach * inverseScale(unit.scale), low, high: clamp(high, low, Infinity) };
}

/** A table's schema, with nothing in it that only a removed cell could have set. Means and deviations stay as they were fitted. */
export function schemaOfRemainingCells(fitted: Fitted, view: FittedView): Schema {
  const columns = valuesByColumn(view, view.schema.units.centres.length);
  const units = columns.map((values, column) => remainingUnit(unitAt(view.schema.units, column), values));
  const placed = placeVariables(view.schema.variables, setOn(fitted, view, 1).ids);
  const variables = view.schema.variables.map((variable, index) => {
    const [column] = placed[index].places;
    if (variable.range) units[column] = withRange(units[column], variable.range);
    if (!variable.censored) return variable;
    const held = new Set(columns[column]);
    return { ...variable, censored: variable.censored.filter(({ standIn }) => held.has(standIn)) };
  });
  return { variables, units: packUnits(units) };
}
