import type { Id } from "./ids.js";
import type { Unit, Units } from "./units.js";

export type VariableType = "number" | "category" | "list" | "ordered" | "date" | "text" | "design";

/** What a column of a study's design is for: see design.ts. */
export type DesignRole = "adjust" | "group" | "time";

/** A `quantity` was declared a number. Other whole numbers may turn out to be the codes of levels. */
export type DesignType = "level" | "number" | "quantity" | "date";

/** How a column of numbers is fitted: as it is, on a log scale, or by the probability of the higher of its two values. */
export const NUMBER_TYPES = ["number", "count", "positive", "binary"] as const;
export type NumberType = (typeof NUMBER_TYPES)[number];

/** A column's type, as users see it. */
export type ColumnType = NumberType | Exclude<VariableType, "design"> | DesignRole | "embedding";

/** What a column of the type `text` holds, if not words. */
export type TextForm = "tags" | "embedding";

/** A normal law on a scale: see `Unit`. */
export type Law = Pick<Unit, "centre" | "scale" | "pivot">;

/** A reading that is only known to lie beyond a limit. */
export interface Censored {
  limit: number;
  /** −1 below the limit, and 1 above it. */
  side: number;
}

/** A column of a table as the user knows it. It is fitted as any number of columns: see observe/variables.ts. */
export interface Variable {
  id: Id;
  type: VariableType;
  /** Those of a category or a list, sorted, or of an ordered variable, from the lowest on. */
  levels?: Id[];
  /** Of a number, if it was declared or is not "number". */
  numberType?: NumberType;
  /** Of a number that had censored readings: see observe/censored.ts. */
  law?: Law;
  /** With a law: each different reading, and the value that its cells hold. */
  censored?: (Censored & { standIn: number })[];
  /** Of a number whose gaps are readings below this limit. */
  detectionLimit?: number;
  /** Of a number or a date: the bounds that were declared. JSON has no infinity, so the largest double stands for that. */
  range?: { low?: number; high?: number };
  /** Of a date: its ISO 8601 form with zeros for digits. */
  dateFormat?: string;
  /** Of text. */
  form?: TextForm;
  /** Of text: whether rows are compared by it. See observe/content.ts. */
  isUsed?: boolean;
  /** Of a design's column, as in `DesignColumn`. */
  roles?: DesignRole[];
  holds?: DesignType;
  isImplied?: boolean;
}

/** What a view's values mean. It is decided when the view is first fitted, and saved in the model. */
export interface Schema {
  /** A table's variables. Other kinds of view have none. */
  variables: Variable[];
  units: Units;
}

export function columnTypeOf({ type, levels, numberType, form, roles = [] }: Variable): ColumnType {
  if (type === "design") return roles[roles.length - 1];
  if (form === "embedding") return form;
  return numberType ?? (type === "category" && levels?.length === 2 ? "binary" : type);
}

export function isFitted({ type }: Pick<Variable, "type">): boolean {
  return type !== "text" && type !== "design";
}

export function isLogarithmic(type: ColumnType | undefined): boolean {
  return type === "count" || type === "positive";
}

export function numberVariables(ids: readonly Id[]): Variable[] {
  return ids.map((id) => ({ id, type: "number" }));
}

export function variablesById<T extends Variable>(variables: readonly T[]): Map<string, T> {
  return new Map(variables.map((variable) => [String(variable.id), variable]));
}

export function hasLevels({ variables }: Schema): boolean {
  return variables.some(({ levels }) => levels);
}

/** The variables that have levels, as reports give them. */
export function categoriesOf(variables: readonly Variable[]): { column: Id; levels: Id[]; list: boolean }[] {
  return variables.flatMap(({ id, type, levels }) =>
    levels ? [{ column: id, levels: [...levels], list: type === "list" }] : [],
  );
}

export function unusedOf(variables: readonly Variable[]): Id[] {
  return variables.filter(({ type, isUsed }) => type === "text" && !isUsed).map(({ id }) => id);
}
