// Levels of one column at which another is always blank, or always has one value.
import type { Pause } from "../../engine/pause.js";
import type { Condition } from "../../model/rules/rules.js";
import { nameOf } from "../../model/table-columns.js";
import { FALSE_RULES, type Sampled } from "./sampled.js";

/** The fewest rows at a level. A value needs more, since strong tendencies are common and would be taken for rules. */
const FEWEST = { blanks: 10, values: 30 };

/** Whole numbers may be the codes of levels if there are no more than this many different ones. */
const MOST_CODES = 12;

/** By level: its rows. It is empty for a column that has no levels or codes. */
function rowsByLevel({ variable: { type, numberType }, values, step, isQuantity }: Sampled): Map<number, number[]> {
  const groups = new Map<number, number[]>();
  const isCoded = type === "number" && isQuantity && (step === 1 || numberType === "binary");
  for (const [row, value] of isCoded || type === "category" || type === "ordered" ? values.entries() : []) {
    if (Number.isNaN(value)) continue;
    if (!groups.has(value)) groups.set(value, []);
    groups.get(value)?.push(row);
    if (isCoded && groups.size > MOST_CODES) return new Map();
  }
  return groups;
}

/** The chance that `drawn` of `all` rows, taken at random, are all among those that are `alike`. */
function chanceAlike(drawn: number, alike: number, all: number): number {
  let chance = 1;
  for (let n = 0; n < drawn && chance > 0; n++) chance *= (alike - n) / (all - n);
  return chance;
}

/** The one value that a column has in some rows: NaN if it has none, and undefined if it has several. */
function onlyValue(values: Float64Array, rows: number[]): number | undefined {
  let only = Number.NaN;
  for (const row of rows) {
    if (Number.isNaN(only)) only = values[row];
    else if (values[row] !== only && !Number.isNaN(values[row])) return undefined;
  }
  return only;
}

/** A row that lacks a whole table has answered none of it, so it shows no blank. */
function isRule(deciding: Sampled, rows: number[], dependent: Sampled, value: number, searched: number): boolean {
  const { values, hasTable, variable, isQuantity } = dependent;
  const isBlank = Number.isNaN(value);
  if (!isBlank && !(variable.type === "number" ? isQuantity : ["category", "ordered"].includes(variable.type)))
    return false;
  const counts = (row: number) => (isBlank ? hasTable[row] === 1 : !Number.isNaN(values[row]));
  const drawn = rows.filter(counts).length;
  if (drawn < (isBlank ? FEWEST.blanks : FEWEST.values)) return false;
  let all = 0;
  let alike = 0;
  for (let row = 0; row < values.length; row++) {
    if (Number.isNaN(deciding.values[row]) || !counts(row)) continue;
    all++;
    if (isBlank ? Number.isNaN(values[row]) : values[row] === value) alike++;
  }
  return searched * chanceAlike(drawn, alike, all) < FALSE_RULES;
}

export async function findConditions(columns: Sampled[], pause: Pause): Promise<Condition[]> {
  const groups = columns.map(rowsByLevel);
  const searched = columns.length * groups.reduce((total, { size }) => total + size, 0);
  // A list's levels are blank together, so its first stands for all.
  const dependents = columns.filter(({ variable }, n) => variable !== columns[n - 1]?.variable);
  const conditions: Condition[] = [];
  for (const [n, deciding] of columns.entries()) {
    const levels = [...groups[n]].filter(([, rows]) => rows.length >= FEWEST.blanks).sort(([a], [b]) => a - b);
    for (const dependent of levels.length > 0 ? dependents.filter((other) => other !== deciding) : []) {
      const byValue = new Map<number, Condition>();
      for (const [level, rows] of levels) {
        const number = onlyValue(dependent.values, rows);
        if (number === undefined || !isRule(deciding, rows, dependent, number, searched)) continue;
        const value = Number.isNaN(number) ? null : (dependent.variable.levels?.[number] ?? number);
        const condition = byValue.get(number) ?? { columns: [nameOf(deciding), nameOf(dependent)], levels: [], value };
        condition.levels.push(deciding.variable.levels?.[level] ?? level);
        byValue.set(number, condition);
      }
      conditions.push(...byValue.values());
    }
    await pause();
  }
  return conditions;
}
