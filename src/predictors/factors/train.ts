import { isLinked } from "../../model/lookup.js";
import type { Trainer } from "../trainer.js";

/** The fit has learned them already, in every trial. */
export const factorsTrainer: Trainer = {
  candidates: ({ fitted, view }) => [
    { config: {}, isLinked: isLinked(fitted, view), family: "factors", situations: ["present", "absent", "empty"] },
  ],
  train: async () => ({}),
};
