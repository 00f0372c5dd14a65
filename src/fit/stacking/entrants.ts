// Trains candidates in each trial, and takes their guesses at the hidden cells.
import { mapWithPauses } from "../../engine/pause.js";
import type { Members } from "../../model/fitted.js";
import type { Context, RowPrediction } from "../../predictors/predictor.js";
import { PREDICTORS } from "../../predictors/predictors.js";
import type { Candidate } from "../../predictors/trainer.js";
import { TRAINERS } from "../../predictors/trainers.js";
import type { Gauge } from "../gauge.js";
import type { Setup } from "../job.js";
import type { Guess, HiddenRow, Trial } from "../validation/hidden-rows.js";

/** One view's trials, with the rows that they hid. */
export interface Validation {
  setup: Setup;
  index: number;
  trials: Trial[];
  rows: HiddenRow[];
  gauge: Gauge;
}

export interface Entrant extends Candidate {
  member: string;
  isCorrection?: boolean;
  /** By trial. */
  states: unknown[];
  /** For the rows that it serves. It has NaN where it leaves a cell to the factors. */
  guesses: Map<HiddenRow, Guess>;
}

function statesOf(entrants: Entrant[], trial: number): Members {
  return Object.fromEntries(entrants.map(({ member, states }) => [member, states[trial]]));
}

/** The last trial's model and states, from which the final ones start. */
export function lastTrial({ trials, index }: Validation, entrants: Entrant[]): Context | undefined {
  const fitted = trials.at(-1)?.fitted;
  return fitted && { fitted, view: fitted.views[index], members: statesOf(entrants, trials.length - 1) };
}

function guessOf({ columns, truths }: HiddenRow, prediction: RowPrediction): Guess {
  const isMany = prediction.allMeans && columns.length > 32;
  const all = isMany ? prediction.allMeans?.() : undefined;
  return {
    means: truths.map((_, n) => all?.[columns[n]] ?? prediction.meanAt(columns[n])),
    deviations: truths.map((_, n) => prediction.deviationAt(columns[n])),
  };
}

/** It may build on the entrants that have been `chosen`, and start from an `earlier` model's state. */
export async function enter(
  { setup, index, trials, rows }: Validation,
  member: string,
  candidate: Candidate,
  chosen: Entrant[],
  earlier?: Context,
): Promise<Entrant> {
  const { isCorrection, predict } = PREDICTORS[member];
  const entrant: Entrant = { ...candidate, member, isCorrection, states: [], guesses: new Map() };
  const serves = ({ situation }: HiddenRow) =>
    candidate.situations.includes(situation === "lone" ? "present" : situation);
  for (const [trial, { fitted, hidden }] of trials.entries()) {
    const context = { fitted, view: fitted.views[index], members: statesOf(chosen, trial) };
    const training = { ...context, setup, hidden: hidden[index] };
    const state = candidate.leftOut ?? (await TRAINERS[member].train(training, candidate.config, earlier));
    entrant.states.push(state);
    const served = rows.filter((row) => row.trial === trial && serves(row));
    await mapWithPauses(setup.pause, served, (row) => {
      // What a trial's cells did not bear out is left to the factors.
      const prediction = candidate.leftOut
        ? candidate.leftOut.predict(row.place)
        : (state ? predict : PREDICTORS.factors.predict)(state, context, row.subject);
      if (prediction) entrant.guesses.set(row, guessOf(row, prediction));
    });
  }
  return entrant;
}
