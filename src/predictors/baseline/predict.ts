// Fitted numbers are centred, so 0 stands for a column's mean, or a matrix's. An implicit view is then ranked by popularity.
import type { Predictor } from "../predictor.js";

export const means: Predictor = {
  predict: (_, { view }) => ({ meanAt: () => 0, deviationAt: () => view.spread }),
  isValid: () => true,
};
