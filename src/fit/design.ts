// What a fit makes of the designs that it is given.
import { cellsIn } from "../data/cells.js";
import type { Dataset } from "../data/dataset.js";
import type { DesignColumn } from "../data/design.js";
import { PcmfError, show } from "../errors.js";
import { observationOf } from "../observe/kinds.js";

/** Refuses a role that could have no effect. One that is only implied is dropped instead. */
export function checkedDesigns({ sets, views }: Dataset, isAutomatic: boolean): Dataset {
  const checked = sets.map(({ design, ...set }, index) => {
    const tables = views.filter(
      (view) => view.sets[0] === index && observationOf(view).hasVariables && cellsIn(view) > 0,
    );
    const obstacleTo = ({ holds, values }: DesignColumn) => {
      if (!isAutomatic) return "needs an automatic fit. Leave it out, or leave out the ranks and lambda";
      if (tables.length === 0) return "is for tables, and no table of these rows has anything to fit. Leave it out";
      if (values.length === 0) return "names a column that is empty. Give it values, or leave it out";
      const areAllDifferent = holds === "level" && new Set(values).size === values.length;
      return areAllDifferent && "names a column in which no two rows agree. Name another, or leave it out";
    };
    const kept = design?.filter((column) => {
      const obstacle = obstacleTo(column);
      if (obstacle && !column.isImplied)
        throw new PcmfError("bad-option", `\`${column.role}\` ${show(column.id)} ${obstacle}.`);
      return !obstacle;
    });
    return kept?.length ? { ...set, design: kept } : set;
  });
  return { sets: checked, views };
}
