import type { Cells, Values } from "../data/cells.js";
import type { Unit, Units } from "../data/units.js";
import type { ViewData } from "../data/view.js";
import type { Pause } from "../engine/pause.js";
import type { Noise, NoiseGroups } from "./noise.js";

/** How a fit wants a view's values prepared. */
export interface Preparation {
  /** Whether values are centred, and get offsets. */
  offsets: boolean;
  /** Whether every view is brought to unit variance, as a table that has offsets always is, and wild cells are tamed: see wild.ts. */
  standardised: boolean;
  /** The mean extra weight of an implicit view's cells. */
  confidence: number;
  /** A further divisor of all values, for data too large or small for float32. */
  divisor: number;
}

/** A view's units, and the size of the numbers that they give. */
export interface Scaling {
  units: Units;
  /** The root mean square of the numbers that are fitted. */
  spread: number;
  /** The mean over cells of weight × squared error, when every prediction is zero. */
  nullError: number;
  /** The size of one cell's weight × residual if the cells were all noise, which sets the scale of a ridge. */
  noiseLevel: number;
  /** For a table. */
  noiseGroups?: NoiseGroups;
}

/** What the half-step is given for each cell. An array that is left out is 1 throughout. */
export interface Encoded {
  values?: Values;
  weights?: Values;
}

/** One kind of view: how its values become the half-step's numbers, and the way back. */
export interface Observation {
  /** Whether each column is a variable with its own type, unit and noise. */
  hasVariables: boolean;
  /** Whether an absent cell is a zero of weight 1. Otherwise it is unknown. */
  absentIsZero: boolean;
  /** Whether cells are measurements, with errors to learn noise from, to score and to give intervals for. */
  isMeasured: boolean;
  /** Which sides have offsets. */
  offsets: readonly [rows: boolean, columns: boolean];
  /** Refuses values that this kind cannot hold, and gives NaN for those that say no more than an absent cell. */
  admit(values: Values, placeOf: (cell: number) => string): Values;
  /** `out` has room for one float per cell, and becomes one of the arrays returned. */
  encode(units: Units, cells: Pick<Cells, "columns" | "values" | "weights">, out: Float32Array): Encoded;
  /** The unit in which a column's predictions are given. */
  unitOf(units: Units, column: number): Unit;
  /** What to take off the fitted number of an entity with `count` cells when ranking it. */
  discount(spread: number, count: number): number;
}

/** What only a fit needs of a kind of view: its units and its noise. It is apart so that pcmf/serve can leave it out. */
export interface Learner {
  scale(view: ViewData, preparation: Preparation, pause: Pause): Scaling | Promise<Scaling>;
  /** `counts` holds the cells per row, then per column. */
  startNoise(scaling: Scaling, counts: Int32Array[]): Noise;
  /** From each column's cells and summed squared error. The noise variance found is divided by `deflation`. */
  learnNoise(noise: Noise, counts: Int32Array, errors: Float32Array, deflation: number, groups?: NoiseGroups): Noise;
}
