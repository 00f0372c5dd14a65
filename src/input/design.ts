// Reads the columns of a table that are its design: see data/design.ts.
import { badOption } from "../checks.js";
import { type DesignColumn, withValues } from "../data/design.js";
import { type GivenId, type Id, toId } from "../data/ids.js";
import type { DesignRole, Variable } from "../data/schema.js";
import { badInput, PcmfError, show } from "../errors.js";
import { toTime } from "../observe/date.js";
import { designValueOf } from "../observe/design.js";
import { noSuchField } from "./arrow.js";
import { classifyColumn, type DeclaredType } from "./classify.js";
import type { Grid } from "./grid.js";

export interface DesignOptions {
  /** Columns whose effects are known, such as a batch or an age. The factors of all the tables of these rows describe the rest. */
  adjust?: readonly GivenId[];
  /** The column that says which rows belong together, such as the visits of one patient. */
  group?: GivenId;
  /** The column of numbers or dates by which a row borrows from its neighbours. Default: the ids, if they are dates. */
  time?: GivenId;
  /** @internal Those of the above that nobody asked for. */
  impliedRoles?: readonly DesignRole[];
}

export const DESIGN_OPTIONS = ["adjust", "group", "time"] as const;

/** What the ids are called if they have no field. */
const IDS = "id";

function columnsIn(role: DesignRole, options: DesignOptions): string[] {
  const given = options[role];
  if (given === undefined) return [];
  const columns = role === "adjust" ? given : [given];
  if (Array.isArray(columns) && columns.every((column) => toId(column) !== undefined)) return columns.map(String);
  throw badOption(role, role === "adjust" ? "an array of column ids" : "the id of one column", given);
}

type Roles = Pick<Variable, "roles" | "isImplied">;

/** The grid, with its ids as one more column if they have a role, and the roles of its columns by id. */
export function designedGrid(
  grid: Grid,
  options: DesignOptions & { row?: string },
  view: string,
  known: readonly Variable[],
): { grid: Grid; roles: Map<string, Roles> } {
  const { row = IDS, impliedRoles = [] } = options;
  const names = grid.columnIds.map(String);
  const roles = new Map<string, Roles>();
  for (const role of DESIGN_OPTIONS)
    for (const column of columnsIn(role, options)) {
      if (!names.includes(column) && column !== options.row) throw noSuchField(view, column, grid.columnIds, "column");
      const earlier = roles.get(column)?.roles ?? [];
      roles.set(column, { roles: [...earlier, role], ...(impliedRoles.includes(role) && { isImplied: true }) });
    }
  const isOverruled = ({ roles: own = [] }: Variable) => own.some((role) => options[role] !== undefined);
  for (const variable of known.filter((each) => each.roles && !isOverruled(each)))
    if (!roles.has(String(variable.id))) roles.set(String(variable.id), variable);
  const hasTime = [...roles.values()].some((each) => each.roles?.includes("time"));
  const areDates = grid.rowIds.length > 0 && grid.rowIds.every((id) => typeof id === "string" && toTime(id));
  if (areDates && !hasTime && !names.includes(row)) roles.set(row, { roles: ["time"], isImplied: true });
  if (names.includes(row) || !roles.has(row)) return { grid, roles };
  const column = (index: number) => (index < names.length ? grid.column(index) : grid.rowIds);
  return { grid: { ...grid, columnIds: [...grid.columnIds, row], column }, roles };
}

export function designVariable(
  id: Id,
  values: readonly unknown[],
  { roles = [], isImplied }: Roles,
  declared?: DeclaredType,
  known?: Variable,
): Variable {
  const { type, numberType } = roles.includes("group")
    ? { type: "category", numberType: undefined }
    : classifyColumn(id, values, declared);
  const found = type === "date" ? type : type === "number" ? (numberType ? "quantity" : type) : "level";
  const holds = known?.holds ?? (found === "level" && roles.includes("time") ? "number" : found);
  return { id, type: "design", roles, holds, ...(isImplied && { isImplied }) };
}

/** One for each of the variable's roles. */
export function designColumnsOf(
  variable: Variable,
  given: readonly unknown[],
  rowIds: Id[],
  view: string,
): DesignColumn[] {
  const { id, roles = [], holds = "level", isImplied } = variable;
  if (roles.includes("group") && roles.includes("time"))
    throw new PcmfError(
      "bad-option",
      `View ${show(view)}: ${show(id)} cannot be both \`group\` and \`time\`. Leave one out.`,
    );
  const all = given.map((value, row) =>
    designValueOf(variable, value, () => `View ${show(view)}, row ${show(rowIds[row])}`),
  );
  const rows = {
    ids: rowIds.filter((_, row) => all[row] !== undefined),
    values: all.filter((value) => value !== undefined),
  };
  return roles.map((role) =>
    withValues({ id, role, holds, ...(isImplied && { isImplied }), ids: [], values: [] }, rows, (row) => {
      throw badInput(
        `View ${show(view)}: the lines of row ${show(row)} differ in ${show(id)}. Give them different ids.`,
      );
    }),
  );
}
