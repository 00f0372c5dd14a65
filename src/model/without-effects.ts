// A filled table with its known effects taken out.
import { shiftAt } from "../data/effects.js";
import { fromScale, toScale, unitAt } from "../data/units.js";
import { PcmfError, show } from "../errors.js";
import type { PlacedVariable } from "../observe/variables.js";
import type { Fitted, FittedView } from "./fitted.js";
import { lineOf } from "./lines.js";
import type { Guess } from "./predict.js";

export function hasEffectsRemoved({ type, numberType }: Pick<PlacedVariable, "type" | "numberType">): boolean {
  return type === "number" && numberType !== "binary";
}

export function noEffectsError(subject = "The tables have"): PcmfError {
  return new PcmfError(
    "bad-option",
    `${subject} no known effects to remove. Fit with \`adjust\`, or leave out \`removeEffects\`.`,
  );
}

/** Gives a function that takes one row's effects out of its guesses. Each column keeps its mean, and levels and dates stay as they are. */
export function effectRemover(fitted: Fitted, view: FittedView, variables: PlacedVariable[]) {
  const { effects, schema } = view;
  if (!effects) throw noEffectsError(`View ${show(view.name)} has`);
  return <Found extends Guess | undefined>(guesses: Found[], place: number): Found[] => {
    const parts = lineOf(fitted, view, 0, place).effects ?? [];
    return guesses.map((guess, n) => {
      if (!guess || !hasEffectsRemoved(variables[n])) return guess;
      const [column] = variables[n].places;
      const { scale, pivot } = unitAt(schema.units, column);
      const less = (value?: number) =>
        value === undefined
          ? undefined
          : Math.max(
              fromScale(pivot, toScale(pivot, value) - scale * shiftAt(effects, parts, column)),
              pivot > 0 ? 0 : -Infinity,
            );
      return { ...guess, value: less(guess.value as number), lower: less(guess.lower), upper: less(guess.upper) };
    });
  };
}
