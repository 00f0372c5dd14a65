import { seriesOf } from "../../model/design.js";
import { setOn } from "../../model/lookup.js";
import { observationOf } from "../../observe/kinds.js";
import type { Trainer } from "../trainer.js";
import type { Nearby } from "./predict.js";
import { smootherOf } from "./train-smoother.js";

export const nearbyTrainer: Trainer<Nearby> = {
  candidates: ({ fitted, view }) =>
    seriesOf(setOn(fitted, view, 0)) && observationOf(view).hasVariables
      ? [{ config: {}, isLinked: false, situations: ["present", "absent", "empty"] }]
      : [],

  train: async (training) => ({
    ofNumbers: await smootherOf(training, false),
    ofResiduals: await smootherOf(training, true),
  }),
};
