// A column that is constant within groups, such as a patient's sex, has one value in all of a group's rows.
import { sum } from "../../arrays.js";
import { positionOf, type Series, seriesOf } from "../design.js";
import type { Fitted } from "../fitted.js";
import { remembered } from "../lookup.js";
import { type Subject, trainedSubject } from "../subject.js";
import { type TableColumn, valueIn } from "../table-columns.js";

/** What a group's rows have in a column. */
export interface GroupValues {
  values: Set<number>;
  /** The place of the row with the most cells, which is predicted for all if none has a value. */
  fullest: number;
}

const byGroup = remembered((_: TableColumn): GroupValues[] => []);

/** Undefined for a row whose group the model does not know. */
export function groupValuesOf(fitted: Fitted, row: Subject, column: TableColumn): GroupValues | undefined {
  const { set } = column.view.placements[0];
  const { group } = positionOf(fitted.sets[set], row);
  if (group < 0) return undefined;
  const known = byGroup(column, fitted);
  if (known[group]) return known[group];
  const rows = Array.from((seriesOf(fitted.sets[set]) as Series).members[group], (place) =>
    trainedSubject(fitted, set, place),
  );
  const cells = rows.map((each) => sum(each.lines().map(({ values }) => values.length)));
  known[group] = {
    values: new Set(rows.flatMap((each) => valueIn(fitted, each, column) ?? [])),
    fullest: rows[cells.indexOf(cells.reduce((most, count) => Math.max(most, count)))].place,
  };
  return known[group];
}
