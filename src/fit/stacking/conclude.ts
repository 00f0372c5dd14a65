// Turns a view's chosen entrants into its stacks, and scores them.
import { mean, sum } from "../../arrays.js";
import type { FittedView, Situation } from "../../model/fitted.js";
import { TRAINERS } from "../../predictors/trainers.js";
import type { Guess, HiddenRow } from "../validation/hidden-rows.js";
import { VALIDATION } from "../validation/plan.js";
import type { Entrant, Validation } from "./entrants.js";
import { allows, serving } from "./select.js";
import { learnStack, lossOf, stackedGuess, type Weighted } from "./stacker.js";

/** From this score on, the gain rounds to 0%. Even noise gains that much, since its units were measured on the hidden cells too. */
const NO_BETTER = 0.995;

/** Where every value was hidden in turn, this many give a score, since no better one can be had. A row's errors go together, so it takes several rows. */
const ENOUGH_OF_ALL = 4;
const ENOUGH_ROWS = 3;

export interface Conclusion extends Weighted {
  situation: Situation;
  /** The RMSE over the means', if enough cells were hidden. */
  score?: number;
  /** What the errors are multiplied by to stand for all rows. */
  errorScale?: number;
  /** Whether the means stand in for the entrants. */
  givesMeans?: boolean;
}

export function scoreOf(
  { setup }: Validation,
  { rows, guesses }: Pick<Weighted, "rows" | "guesses">,
): number | undefined {
  const { validation } = setup;
  const fewest = validation?.trials === validation?.folds ? ENOUGH_OF_ALL : VALIDATION.enoughToScore;
  const baseline = lossOf({ rows, guesses: rows.map((row) => row.baseline) });
  const isEnough = sum(rows.map(({ weights }) => sum(weights))) >= fewest && rows.length >= ENOUGH_ROWS;
  return isEnough && baseline > 0 ? Math.sqrt(lossOf({ rows, guesses }) / baseline) : undefined;
}

/**
 * An entrant that has left out every row knows its score far better than the few hidden rows do. The stack's is then
 * that score, times the stack's error over the entrant's on those rows.
 */
function scored(validation: Validation, view: FittedView, weighted: Weighted): Omit<Conclusion, "situation"> {
  const { rows, entrants } = weighted;
  const known = entrants.find(({ leftOut }) => leftOut);
  if (!known?.leftOut) return { ...weighted, score: scoreOf(validation, weighted) };
  const byItself = lossOf({ rows, guesses: rows.map((row) => stackedGuess(view, row, [known], [1])) });
  const cells = sum(rows.map(({ weights }) => sum(weights)));
  // Its score is over the deviation of what any known effects leave.
  const score = known.leftOut.score * (view.effects ? Math.sqrt(mean(view.effects.variances)) : 1);
  return {
    ...weighted,
    score: score * (Math.sqrt(lossOf(weighted) / byItself) || 1),
    errorScale: (score * view.spread) / Math.sqrt(byItself / cells) || 1,
  };
}

function factorsAlone(view: FittedView, rows: HiddenRow[]): Weighted {
  return { rows, entrants: [], weights: [], guesses: rows.map((row): Guess => stackedGuess(view, row, [], [])) };
}

/** The first of the options that beats the means, or else those. */
function firstToGain(validation: Validation, view: FittedView, situation: Situation, options: Weighted[]): Conclusion {
  const all = options.map((option) => scored(validation, view, option));
  const { settings } = validation.setup;
  const givesOnlyMeans = Object.keys(TRAINERS).every((member) => !allows(settings, member));
  const gaining = all.find(({ score = 0 }) => score < NO_BETTER) ?? (allows(settings, "means") ? undefined : all[0]);
  if (gaining && !givesOnlyMeans) return { ...gaining, situation };
  const { rows } = options[0];
  const guesses = rows.map(({ baseline, shifts }) => ({ ...baseline, means: shifts ?? baseline.means }));
  const score = view.effects ? scoreOf(validation, { rows, guesses }) : 1;
  return { situation, rows, entrants: [], weights: [], guesses, score, givesMeans: true };
}

/** `conclusions` are in the order in which a row tries them. Those `ofSeries` are for rows of new groups and for empty rows. `unlinkedScore` is that of scattered gaps without the other views. */
export function conclude(
  validation: Validation,
  view: FittedView,
  options: Entrant[][],
): { conclusions: Conclusion[]; ofSeries: Conclusion[]; entrants: Entrant[]; unlinkedScore?: number } {
  const [present, absent] = ["present", "absent"].map((wanted) =>
    validation.rows.filter(({ situation }) => situation === wanted),
  );
  const stackOf = (entrants: Entrant[], rows: HiddenRow[]) => {
    const used = serving(entrants, rows);
    return used.length > 0 ? learnStack(view, rows, used) : factorsAlone(view, rows);
  };
  const bestOf = (pick: (option: Entrant[]) => Entrant[]) =>
    options
      .map((option) => ({ option, stack: stackOf(pick(option), present) }))
      .reduce((best, next) => (lossOf(next.stack) < lossOf(best.stack) ? next : best));
  const linked = bestOf((option) => option);
  const isFittedAlone = options[0].some(({ member }) => member === "alone");
  const unlinked = isFittedAlone ? bestOf((option) => option.filter(({ isLinked }) => !isLinked)) : undefined;
  const { option: entrants, stack } = unlinked && lossOf(unlinked.stack) < lossOf(linked.stack) ? unlinked : linked;
  const conclusions = [firstToGain(validation, view, "present", [stack])];
  const unlinkedScore = unlinked && firstToGain(validation, view, "present", [unlinked.stack]).score;
  const ofSeries = (["lone", "empty"] as const).flatMap((situation) => {
    const rows = validation.rows.filter((row) => row.situation === situation);
    const weighted = stackOf(entrants, rows);
    return scoreOf(validation, weighted) === undefined ? [] : firstToGain(validation, view, situation, [weighted]);
  });
  // One that leaves rows out serves only those that are like its own, and the rest need a stack without it.
  const partial = entrants.filter(({ leftOut }) => leftOut);
  const served = absent.filter((row) => partial.length > 0 && partial.every(({ guesses }) => guesses.has(row)));
  if (served.length > 0) {
    const first = firstToGain(validation, view, "absent", [stackOf(entrants, served), stackOf(partial, served)]);
    conclusions.push(first);
    if (!first.entrants.some(({ leftOut }) => leftOut)) return { conclusions, ofSeries, entrants, unlinkedScore };
  }
  const general = entrants.filter(({ leftOut }) => !leftOut);
  const last = firstToGain(validation, view, "absent", [stackOf(general, absent)]);
  if (last.score !== undefined || conclusions.length > 1) conclusions.push(last);
  return { conclusions, ofSeries, entrants, unlinkedScore };
}
