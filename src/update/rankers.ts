import { findId, type Id } from "../data/ids.js";
import type { Fitted } from "../model/fitted.js";
import { setOn } from "../model/lookup.js";
import type { Change } from "../scorers/scorer.js";
import { SCORERS } from "../scorers/scorers.js";
import type { AgedView } from "./ageing.js";

function eventsIn({ columnIds, columns, values, events, freshness }: AgedView, ids: Id[]): Change["events"] {
  const places = columnIds.map((id) => findId(ids, id));
  return Array.from(columns).flatMap((column, cell) => {
    const amounts = events?.values.subarray(events.starts[cell], events.starts[cell + 1]) ?? [values[cell]];
    return Array.from(amounts, (amount): Change["events"][number] => [
      places[column],
      Math.sign(amount) * (freshness?.[cell] ?? 1),
    ]);
  });
}

/** Gives the views of a `changed` model, which is still being made, their rankers. An update gives its `views`. */
export function changeRankers(earlier: Fitted, changed: Fitted, views?: AgedView[]): void {
  for (const [index, before] of earlier.views.entries()) {
    if (!before.ranker) continue;
    const view = changed.views[index];
    const given = views?.find(({ name }) => name === view.name);
    const events = given ? eventsIn(given, setOn(changed, view, 1).ids) : [];
    const change = {
      fitted: changed,
      view,
      earlier: { fitted: earlier, view: before },
      events,
      added: views?.map(({ name }) => name),
    };
    const scorers = Object.entries(before.ranker.scorers).map(([kind, state]) => [
      kind,
      SCORERS[kind].afterChange?.(state, change) ?? state,
    ]);
    view.ranker = { ...before.ranker, scorers: Object.fromEntries(scorers) };
  }
}
