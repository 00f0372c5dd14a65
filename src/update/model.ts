import type { View, Views } from "../data/view.js";
import { readAsFitted } from "../input/read-views.js";
import { type ByView, fittedOf, type LoadOptions, open, ReadOnlyModel } from "../model/model.js";
import { update } from "./update.js";

/** A fitted model, made by `fit` or `load`. It never changes: an update gives a new one. */
export class Model<Name extends string = string> extends ReadOnlyModel<Name> {
  /**
   * A new model with more cells, in some of its views. They may bring new ids. Counts add up, and other values replace the earlier ones.
   *
   * @example
   * const next = model.update({ clicks: cells(events, { row: "user", column: "item", duplicates: "sum" }) });
   */
  update(views: ByView<Name, View>): Model<Name> {
    const fitted = fittedOf(this);
    return new Model(update(fitted, readAsFitted(fitted, views as Views)));
  }
}

/** Opens a saved model. Throws `bad-model` if it is damaged, and `newer-model` if a later pcmf wrote it. */
export function load<Name extends string = string>(
  bytes: Uint8Array | ArrayBuffer,
  options: LoadOptions = {},
): Model<Name> {
  return new Model(open(bytes, options));
}
