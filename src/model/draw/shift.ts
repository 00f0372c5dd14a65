// For a sensitivity analysis: what if the missing values were higher or lower than those of like rows?
import { clamp } from "../../arrays.js";
import { badOption, isRecord } from "../../checks.js";
import { PcmfError, show } from "../../errors.js";
import { DAY } from "../../observe/date.js";
import { allowanceOf, demandedOf, narrowed } from "../rules/allowance.js";
import { findColumnName, keyOf, type NamedVariables, nameOf } from "../table-columns.js";
import { balanceRows } from "./balance.js";
import type { Setting } from "./completion.js";

/** A shifted cell counts as this many times as uncertain, so it gives way to an equation only where no other can. */
const HELD = 1e-6;

/** By the key of a column's name: its shift, in the column's own numbers. */
export function shiftsOf(
  tables: readonly NamedVariables[],
  shift: Readonly<Record<string, number>> = {},
): Map<string, number> {
  if (!isRecord(shift)) throw badOption("shift", "an object with an amount for each column", shift);
  return new Map(
    Object.entries(shift).map(([text, amount]) => {
      const { variable, ...name } = findColumnName(tables, text, "shift");
      if (!Number.isFinite(amount)) throw badOption(`The shift of ${show(text)}`, "a number", amount);
      if (variable.levels || variable.numberType === "binary")
        throw new PcmfError(
          "bad-option",
          `\`shift\`: ${show(text)} has levels, and no amount can be added to those. Leave it out.`,
        );
      return [keyOf(name), variable.type === "date" ? DAY * amount : amount];
    }),
  );
}

/** A copy in which the drawn cells have moved, as far as the bounds and the rules allow. */
export function shifted(setting: Setting, drawn: Float64Array[], shifts: Map<string, number>): Float64Array[] {
  const { book, columns } = setting;
  const amounts = columns.map((column) => shifts.get(keyOf(nameOf(column))) ?? 0);
  const moved = [...amounts.keys()].filter((place) => amounts[place] !== 0);
  if (moved.length === 0) return drawn;
  const values = drawn.map((column) => column.slice());
  const freeRows = (place: number) =>
    columns[place].gaps.filter((row) => demandedOf(book, place, (other) => drawn[other][row]) === undefined);
  for (const place of moved) for (const row of freeRows(place)) values[place][row] += amounts[place];
  for (const place of moved)
    for (const row of freeRows(place)) {
      const allowed = narrowed(
        columns[place],
        allowanceOf(book, place, (other) => values[other][row]),
      );
      const { low, high } = narrowed(allowed, columns[place].censored.get(row) ?? allowed);
      values[place][row] = clamp(values[place][row], low, high);
    }
  const domainAt = (place: number) => {
    const { low, high, deviation } = columns[place];
    return { low, high, step: 0, deviation: moved.includes(place) ? HELD * deviation : deviation };
  };
  balanceRows(setting, values, domainAt, (place, row, value) => {
    values[place][row] = value;
  });
  return values;
}
