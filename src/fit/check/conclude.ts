// Turns the outcomes on hidden cells into each view's blends, calibration and scores.
import { deviation, range, sum } from "../../arrays.js";
import { hasLevels } from "../../data/schema.js";
import type { Blend, Fitted, FittedView, HeldOutScores } from "../../model/fitted.js";
import { COVARIANCE, HOLD_OUT } from "../automatic/constants.js";
import { chooseBlend, partsServed, squaredError } from "./choose.js";
import type { Guesses, RowOutcome } from "./outcomes.js";
import type { Rival } from "./rivals.js";
import { chooseSharpening } from "./sharpening.js";

/** The hidden cells of one view, in the rows that kept others or in those that did not. */
interface Part {
  view: FittedView;
  presence: "present" | "absent";
  rows: RowOutcome[];
  /** By row: what the model will be held to. */
  guesses: Guesses[];
  blend?: Blend;
  score?: number;
}

export const BASELINE: Blend = { factorShare: 0, other: "baseline" };

export function quantilesOf(ratios: number[]): Float32Array {
  const sorted = Float32Array.from(ratios).sort();
  return Float32Array.from(
    range(HOLD_OUT.quantiles),
    (step) => sorted[Math.min(sorted.length - 1, Math.floor((step / (HOLD_OUT.quantiles - 1)) * (sorted.length + 1)))],
  );
}

function partsOf(view: FittedView, outcomes: RowOutcome[]): Part[] {
  return (["present", "absent"] as const).map((presence) => {
    const rows = outcomes.filter(({ isAbsent }) => isAbsent === (presence === "absent"));
    return { view, presence, rows, guesses: rows.map(({ factors }) => factors) };
  });
}

/** Returns the rival that it chose. */
function blendWithRival(parts: Part[], rows: RowOutcome[], rivals: Rival[]): Rival {
  const { rival, factorShares, guesses } = chooseBlend(partsServed(rows, rivals), rivals.length);
  const { covariance, mixture } = rivals[rival].kept;
  const other = covariance ? "covariance" : mixture ? "mixture" : "rows";
  parts.slice(0, guesses.length).forEach((part, n) => {
    const errorsOf = (own: Guesses[]) => part.rows.map((row, at) => squaredError([row], () => own[at].errors));
    const [factors, blended] = [part.guesses, guesses[n]].map(errorsOf);
    const gains = factors.map((error, row) => error - blended[row]);
    // A rival that is far worse alone has little to add, and much to lose if it wins by chance.
    const isWeak = sum(errorsOf(part.rows.map((row) => row.rivals[rival][0]))) > COVARIANCE.weakRival * sum(factors);
    if (sum(gains) > (isWeak ? deviation(gains) * Math.sqrt(gains.length) : 0))
      Object.assign(part, { guesses: guesses[n], blend: { factorShare: factorShares[n], other } });
  });
  return rivals[rival];
}

/** Scores a part that has `fewest` values, and gives it the baseline if it is no better. */
function score(part: Part, fewest: number): void {
  const { view, rows, guesses } = part;
  const baseline = squaredError(rows, (row) => row.baseline);
  if (sum(rows.flatMap(({ weights }) => weights)) < fewest || rows.length < HOLD_OUT.enoughRows || !(baseline > 0))
    return;
  part.score = Math.sqrt(squaredError(rows, (_, n) => guesses[n].errors) / baseline);
  if (part.score < HOLD_OUT.noBetter) return;
  Object.assign(part, { score: 1, blend: BASELINE });
  part.guesses = rows.map((row) => ({ errors: row.baseline, deviations: row.baseline.map(() => view.spread) }));
}

function calibrate(parts: Part[]): void {
  const ratios = parts.map(({ rows, guesses }) =>
    guesses.flatMap(({ errors, deviations }, n) =>
      errors.map((error, cell) => Math.abs(error) / deviations[cell]).filter((_, cell) => rows[n].calibrates[cell]),
    ),
  );
  const together = ratios.flat();
  const pooled = together.length >= HOLD_OUT.enoughTogether ? quantilesOf(together) : undefined;
  parts.forEach(({ view, presence }, n) => {
    view.calibration = {
      ...view.calibration,
      [presence]: ratios[n].length >= HOLD_OUT.enoughAlone ? quantilesOf(ratios[n]) : pooled,
    };
  });
}

/** By view: its `outcomes` and `rivals`, then its scores and the rival chosen. `isExhaustive` says whether every value was hidden once. */
export function concludeChecks(
  fitted: Fitted,
  outcomes: RowOutcome[][],
  rivals: Rival[][],
  isExhaustive: boolean,
): { scores: HeldOutScores[]; chosen: (Rival | undefined)[] } {
  const parts = fitted.views.map((view, index) => partsOf(view, outcomes[index]));
  const chosen = rivals.map((own, index) =>
    own.length > 0 ? blendWithRival(parts[index], outcomes[index], own) : undefined,
  );
  const scores = fitted.views.map((view, index): HeldOutScores => {
    const [present, absent] = parts[index];
    for (const part of parts[index]) score(part, isExhaustive ? HOLD_OUT.enoughOfAll : HOLD_OUT.enoughToScore);
    if (hasLevels(view.schema))
      view.sharpening = chooseSharpening(
        fitted,
        view,
        [...present.rows, ...absent.rows],
        [...present.guesses, ...absent.guesses],
      );
    if (absent.score === undefined) absent.blend = present.blend;
    for (const { presence, blend } of parts[index]) if (blend) view.blends = { ...view.blends, [presence]: blend };
    return {
      view: view.name,
      scatteredGaps: present.score,
      absentRows: absent.score,
    };
  });
  for (const presence of [0, 1]) calibrate(parts.map((own) => own[presence]));
  return { scores, chosen };
}
