import { evenlySpaced, sum } from "../../arrays.js";
import { countOccupied, countPerRow } from "../../data/cells.js";
import type { Dataset, JoinedView } from "../../data/dataset.js";
import type { Graph } from "../../data/graph.js";
import { NORMAL, sizeNormal } from "../../model/normal.js";
import { observationOf } from "../../observe/kinds.js";
import { ABSENT, COVARIANCE, OTHER_ROWS } from "../automatic/constants.js";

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

/** Undefined if the tables have a single column, or would cost too much. */
export function planCovariance(dataset: Dataset, tables: number[]): CovariancePlan | undefined {
  const [views, width] = [tables.map((table) => dataset.views[table]), widthOf(dataset, tables)];
  const size = width > 1 ? sizeNormal(views, width) : undefined;
  return size && { tables, rows: evenlySpaced(size.occupied, size.sampled), stepWork: size.stepWork };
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
