import type { Id } from "../../src/data/ids.js";
import type { ViewInfo } from "../../src/model/model.js";
import { observationOf } from "../../src/observe/kinds.js";
import type { Entities } from "../../src/page/controls.js";
import { rounded } from "../../src/words.js";
import { held } from "./fitted.js";

const REASONS = 3;

function nameOf(set: string, id: Id): string {
  return held.names.get(set)?.get(String(id)) || String(id);
}

export function entitiesOf(set: string): Entities {
  const [ids, names] = [held.model.ids(set), held.names.get(set)];
  return { ids, names: names && ids.map((id) => names.get(String(id)) || null) };
}

/** A row's best columns, each with the cells of the row that raised it most, and the row's own highest cells. */
export function recommendations({ view, id }: { view: ViewInfo; id: Id }) {
  const { model } = held;
  const views = new Map(model.views.map((own) => [own.name, own]));
  const cellText = (name: string, across: Id, value: number | string) => {
    const own = views.get(name) as ViewInfo;
    const text = nameOf(own.rowSet === view.rowSet ? own.columnSet : own.rowSet, across);
    return observationOf(own).isMeasured ? `${text}: ${rounded(Number(value))}` : text;
  };
  const items = model.recommend(view.name, id).map(({ id: item, score }) => ({
    id: item,
    name: nameOf(view.columnSet, item),
    score: observationOf(view).isMeasured ? model.predict(view.name, id, item) : score,
    reasons: model
      .explain(view.name, id, item, { count: REASONS })
      .filter(({ contribution }) => contribution > 0)
      .map((own) => cellText(own.view, own.id, own.value)),
  }));
  const cells = model.cellsOf(view.rowSet, id)[view.name].sort((a, b) => Number(b[1]) - Number(a[1]));
  return {
    items,
    cells: cells.length,
    highest: cells.slice(0, 5).map(([item, value]) => cellText(view.name, item, value)),
  };
}

/** The columns nearest to one, each with the number of rows that have both. */
export function similarItems({ view, id }: { view: ViewInfo; id: Id }) {
  const rowsOf = (item: Id) => held.model.cellsOf(view.columnSet, item)[view.name].map(([row]) => row);
  const own = new Set(rowsOf(id));
  return held.model.similar(view.columnSet, id).map(({ id: item, score }) => ({
    id: item,
    name: nameOf(view.columnSet, item),
    score,
    common: rowsOf(item).filter((row) => own.has(row)).length,
  }));
}
