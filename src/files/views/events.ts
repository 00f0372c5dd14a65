// An event log is a long file whose lines are counts: each event has a weight by its kind.

import { badOption, isRecord, nonNegative } from "../../checks.js";
import { show, showAll } from "../../errors.js";
import { columnName } from "../base/columns.js";
import { fileError } from "../base/errors.js";
import { textOfValue } from "../formats/columnar.js";
import type { Sheet } from "../sheets/sheet.js";
import { cleanField } from "../text/csv.js";
import { type LineOf, Stretches } from "./long-columns.js";

/** Reads each line's weight from its kind of event. */
export class EventColumn {
  readonly numbers = new Stretches(Float64Array);
  readonly #weights?: Map<string, number>;

  constructor(
    readonly sheet: Sheet,
    readonly column: number,
  ) {
    const { eventWeights } = sheet.file.options ?? {};
    if (eventWeights === undefined) return;
    if (!isRecord(eventWeights)) throw badOption("eventWeights", "an object with a weight for each kind", eventWeights);
    this.#weights = new Map(
      Object.entries(eventWeights).map(([kind, weight]) => [kind, nonNegative(`The weight of ${show(kind)}`, weight)]),
    );
  }

  add(values: ArrayLike<unknown>, lineOf: LineOf): void {
    const weights = this.numbers.next(values.length);
    for (let n = 0; n < weights.length; n++) weights[n] = this.#weightOf(values[n], lineOf(n));
  }

  #weightOf(value: unknown, line: number | undefined): number {
    const kind = cleanField(textOfValue(value));
    const weight = this.#weights ? (this.#weights.get(kind) ?? this.#weights.get(kind.toLowerCase())) : 1;
    if (weight !== undefined) return weight;
    const problem = `column ${show(columnName(this.sheet, this.column))}: ${show(kind)} has no weight`;
    const wayOut = `Add it to \`eventWeights\` beside ${showAll([...(this.#weights?.keys() ?? [])])}. A weight of 0 leaves it out.`;
    throw fileError(this.sheet.file, line, `${problem}. ${wayOut}`);
  }
}
