// Hidden ratings that were high decide how much a view's ranking heeds what its rows would choose: see model/choice.ts.
import { affinitiesOf, logChance } from "../../model/choice.js";
import type { Choice } from "../../model/fitted.js";
import { countsOf, lineOf } from "../../model/lines.js";
import { scoreColumns } from "../../model/score.js";
import { trainedSubject } from "../../model/subject.js";
import { observationOf } from "../../observe/kinds.js";
import type { Validation } from "../stacking/entrants.js";
import type { Trial } from "../validation/hidden-rows.js";
import { VALIDATION } from "../validation/plan.js";
import { byPopularity, chooseAmong, type PairOutcome, placesOf } from "./pairs.js";

const TASTES = [0, 0.98];

/** The first heeds nothing. */
const CHOICES: Choice[] = [
  { weight: 0, taste: 0 },
  ...TASTES.flatMap((taste) => [0.3, 0.8, 1.4, 2.5].map((weight) => ({ weight, taste }))),
];

/** Each row takes a score for every column. A busy row's pairs go together, so only a few count. */
const FEWEST_ROWS = 60;
const MOST_SCORES = 1e6;
const MOST_PAIRS = 10;

function choiceOutcomes({ fitted, hidden }: Trial, index: number): PairOutcome[] {
  const view = fitted.views[index];
  const [{ length: rows }, counts] = countsOf(view, fitted);
  const order = byPopularity(counts);
  const discounts = Float64Array.from(counts, (count) => observationOf(view).discount(view.spread, count));
  return [...hidden[index]].slice(0, Math.max(FEWEST_ROWS, MOST_SCORES / counts.length)).flatMap(([row, cells]) => {
    const { neighbours } = lineOf(fitted, view, 0, row);
    const scores = scoreColumns(fitted, view, trainedSubject(fitted, view.placements[0].set, row));
    const affinities = affinitiesOf(fitted, view, neighbours);
    const chances = TASTES.map((taste) =>
      scores.map((_, column) => logChance(taste, counts[column], rows, affinities?.[column])),
    );
    for (const seen of neighbours) scores[seen] = Number.NaN;
    const liked = cells.filter((cell) => view.values[cell] >= view.schema.units.centres[0]).slice(0, MOST_PAIRS);
    const candidates = CHOICES.map(({ weight, taste }) => ({
      weights: [1, weight, -1],
      signals: [scores, chances[TASTES.indexOf(taste)], discounts],
    }));
    return liked.map((cell) => placesOf(view.columns[cell], order, candidates));
  });
}

export function chooseChoice({ trials, index }: Validation): Choice | undefined {
  const outcomes = trials.flatMap((trial) => choiceOutcomes(trial, index));
  return outcomes.length < VALIDATION.enoughToScore ? undefined : chooseAmong(CHOICES, outcomes).chosen;
}
