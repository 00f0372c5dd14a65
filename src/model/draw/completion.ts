// The tables with a value in every gap, and the features of those values.
import type { RuleBook } from "../rules/rules.js";
import type { DrawnColumn } from "./columns.js";
import type { Feature } from "./features.js";

/** What all the draws of one set's tables have in common. */
export interface Setting {
  book: RuleBook;
  columns: DrawnColumn[];
  features: Feature[];
  /** The places of the features that are scores. Each is a weighted sum of other features, and stands in for the many weak columns of a wide table. */
  scores: number[];
}

function addScaled(target: Float32Array, scale: number, source: Float32Array): void {
  for (let row = 0; row < target.length; row++) target[row] += scale * source[row];
}

export class Completion {
  /** By feature, then by row. */
  readonly inputs: Float32Array[];
  readonly rows: Int32Array;
  /** By column: the places of its features. */
  readonly #features: number[][];

  /** `values` is by column, then by row. */
  constructor(
    readonly setting: Setting,
    readonly values: Float64Array[],
  ) {
    this.rows = new Int32Array(values[0].length).map((_, row) => row);
    this.#features = values.map(() => []);
    this.inputs = setting.features.map(({ column, of, fixed }, feature) => {
      this.#features[column]?.push(feature);
      return fixed ?? new Float32Array(this.rows.length).map((_, row) => of?.(values[column][row]) ?? 0);
    });
    for (const place of values.keys()) this.addToScores(place, 1);
  }

  /** A column is taken out of the scores while it is drawn, or it would predict itself. */
  addToScores(place: number, sign: number): void {
    const { features, scores } = this.setting;
    for (const feature of this.#features[place])
      for (const [k, loading] of features[feature].loadings?.entries() ?? [])
        if (loading !== 0) addScaled(this.inputs[scores[k]], sign * loading, this.inputs[feature]);
  }

  /** For a column that is out of the scores. */
  set(place: number, row: number, value: number): void {
    this.values[place][row] = value;
    for (const feature of this.#features[place])
      this.inputs[feature][row] = this.setting.features[feature].of?.(value) ?? 0;
  }
}
