// The linked factors are the model's sets. Queries score those in bulk, and they stand in wherever a member gives NaN.
import type { Predictor } from "../predictor.js";

export const factors: Predictor = {
  predict: () => ({ meanAt: () => Number.NaN, deviationAt: () => Number.NaN }),
  isValid: () => true,
};
