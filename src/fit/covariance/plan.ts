import { evenlySpaced, range, sum } from "../../arrays.js";
import { type Cells, countOccupied, countPerRow } from "../../data/cells.js";
import type { Dataset, JoinedView } from "../../data/dataset.js";
import type { Graph } from "../../data/graph.js";
import type { Variable } from "../../data/schema.js";
import type { Mixture } from "../../model/fitted.js";
import { NORMAL, sizeNormal } from "../../model/normal.js";
import { observationOf } from "../../observe/kinds.js";
import { type PlacedVariable, placeVariables } from "../../observe/variables.js";
import { ABSENT, COVARIANCE, MIXTURE, OTHER_ROWS } from "../automatic/constants.js";

/** Some tables of one set, whose columns get one covariance. */
export interface CovariancePlan {
  tables: number[];
  /** The rows to learn from. */
  rows: number[];
  /** The multiply-adds of a pass over them. */
  stepWork: number;
}

function widthOf({ views }: Dataset, tables: number[]): number {
  return sum(tables.map((table) => views[table].columnIds.length));
}

/** For tables of `width` columns in all. Undefined if that is 1, or if they would cost too much. */
export function planRows(tables: Pick<Cells, "starts">[], width: number): Omit<CovariancePlan, "tables"> | undefined {
  const size = width > 1 ? sizeNormal(tables, width) : undefined;
  return size && { rows: evenlySpaced(size.occupied, size.sampled), stepWork: size.stepWork };
}

export function planCovariance(dataset: Dataset, tables: number[]): CovariancePlan | undefined {
  const views = tables.map((table) => dataset.views[table]);
  const rows = planRows(views, widthOf(dataset, tables));
  return rows && { tables, ...rows };
}

/** Only the factors can give cells different weights. */
function isPlainTable(view: JoinedView): boolean {
  return observationOf(view).hasVariables && view.columns.length > 0 && !view.weights && view.weight === 1;
}

/** One for all of a set's tables and, unless they are very few columns together, one for each. */
export function planCovariances(dataset: Dataset, { sides }: Graph): CovariancePlan[] {
  return sides.flatMap((own) => {
    const tables = own
      .filter(({ view, side }) => side === 0 && isPlainTable(dataset.views[view]))
      .map(({ view }) => view);
    if (tables.length > ABSENT.trustedTables) return [];
    const isApart = tables.length > 1 && widthOf(dataset, tables) > COVARIANCE.alwaysJoinedColumns;
    const groups = isApart ? [tables, ...tables.map((table) => [table])] : [tables];
    return groups.flatMap((group) => planCovariance(dataset, group) ?? []);
  });
}

/** Whether a table is one whose rows may be regressed on each other: see model/other-rows.ts. */
export function suitsOtherRows(view: JoinedView): boolean {
  if (!isPlainTable(view) || view.columnIds.length <= NORMAL.mostColumns) return false;
  const rows = countOccupied(countPerRow(view.starts));
  return rows <= OTHER_ROWS.mostRows && rows * view.columnIds.length <= OTHER_ROWS.mostCells;
}

export interface MixturePlan extends CovariancePlan, Pick<Mixture, "levels" | "columns"> {}

/** For a table's category of most levels, if those are many. Any other that is too wide for a normal is left to the factors. */
export function planMixture({ views }: Dataset, table: number): MixturePlan | undefined {
  const view = views[table];
  const hasMany = ({ type, levels = [] }: Variable) => type === "category" && levels.length >= MIXTURE.fewestLevels;
  if (!isPlainTable(view) || !view.variables.some(hasMany)) return undefined;
  const variables = placeVariables(view.variables, view.columnIds).sort((a, b) => b.places.length - a.places.length);
  const category = variables.find(hasMany) as PlacedVariable;
  const columns = variables.flatMap((own) =>
    own === category || own.places.length > MIXTURE.mostOtherLevels ? [] : own.places,
  );
  const [levels, counts] = [category.places, countPerRow(view.starts)];
  if (columns.length === 0 || levels.length * columns.length ** 2 > MIXTURE.mostRowWork) return undefined;
  const occupied = range(counts.length).filter((row) => counts[row] > 0);
  const rows = evenlySpaced(occupied, Math.ceil(MIXTURE.mostCells / view.columnIds.length));
  return { tables: [table], rows, stepWork: rows.length * columns.length ** 2, levels, columns };
}
