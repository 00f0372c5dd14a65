import { isSelfView } from "../../model/self-view.js";
import { observationOf } from "../../observe/kinds.js";
import { viewsDescribing } from "../content/train.js";
import { RELATIVE, ROOT } from "../forms.js";
import type { ScorerTrainer } from "../trainer.js";

export const friendsTrainer: ScorerTrainer<{ view: string }> = {
  train({ fitted, view }) {
    const graph = viewsDescribing(fitted, view, 0).find(
      (other) => !observationOf(other).hasVariables && isSelfView(other, fitted),
    );
    return graph && !view.census && !observationOf(view).isMeasured ? { view: graph.name } : undefined;
  },
  formsOf: () => [ROOT, RELATIVE],
  isLinked: true,
};
