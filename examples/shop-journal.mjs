// What has happened to a live model since the data of its fit were taken, so that it can happen to the next model too.
// It is kept in memory here. A real shop keeps it in its database.
import { cells, remove } from "pcmf";

const EVENT_FIELDS = { row: "user", column: "item", value: "count", kind: "implicit", duplicates: "sum" };

export function withEvents(model, events) {
  return model.update({ [model.views[0].name]: cells(events, EVENT_FIELDS) });
}

export class Journal {
  /** The number of events so far. Each event has its own position, from 1. */
  position = 0;
  /** The events up to this position are in the model's fit, and have been dropped. */
  start = 0;
  #entries = [];
  /** Kept for good, since a later export may still have them. */
  #deleted = new Set();

  addEvents(events) {
    for (const event of events) this.#entries.push({ event, position: ++this.position });
  }

  addDeletion(user) {
    this.#deleted.add(user);
    this.#entries = this.#entries.filter(({ event }) => String(event.user) !== user);
  }

  /** Brings up to date a model whose fit had the events up to the position `since`. */
  applyTo(model, since) {
    const [{ rowSet }] = model.views;
    const gone = [...this.#deleted].filter((user) => model.has(rowSet, user));
    const rest = gone.length > 0 ? remove(model, rowSet, gone) : model;
    const events = this.#after(since).map(({ event }) => event);
    return events.length > 0 ? withEvents(rest, events) : rest;
  }

  /** Someone who has come back since their deletion is removed from each new model, and so needs all their new events. */
  #after(since) {
    return this.#entries.filter(({ event, position }) => position > since || this.#deleted.has(String(event.user)));
  }

  dropUpTo(since) {
    this.#entries = this.#after(since);
    this.start = since;
  }
}
