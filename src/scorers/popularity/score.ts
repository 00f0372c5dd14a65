// How many rows have a column.
import { likesOf, sizeOf } from "../../model/lines.js";
import { lineIn } from "../../model/subject.js";
import { observationOf } from "../../observe/kinds.js";
import type { Context, Scorer, Signal } from "../scorer.js";

/** A signal that is some function of a column's likes. */
export function byLikes({ fitted, view }: Context, valueAt: (likes: number) => number): () => Signal {
  const { absentIsZero } = observationOf(view);
  return () => ({
    values: new Float32Array(likesOf(view, fitted)).map(valueAt),
    ofFolded(column) {
      const { values = new Float64Array() } = lineIn(fitted, column, view, 1) ?? {};
      return valueAt([...values].reduce((likes, value) => likes + (absentIsZero ? Math.sign(value) : 1), 0));
    },
  });
}

export function signedLog(count: number): number {
  return Math.sign(count) * Math.log1p(Math.abs(count));
}

export const popularity: Scorer<object> = {
  ofColumns(_, context) {
    const { fitted, view } = context;
    const rows = sizeOf(fitted, view, 0);
    return {
      popularity: byLikes(context, (likes) => likes / rows),
      "popularity log": byLikes(context, signedLog),
      "popularity discount": byLikes(context, (count) => -observationOf(view).discount(view.spread, count)),
      // It sets late and new columns beside the known ones.
      "popularity level": byLikes(context, () => 1),
    };
  },

  isValid: () => true,
};
