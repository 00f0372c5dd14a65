// How far a fit has come. Nothing that it learns depends on this.
import type { Dataset } from "../data/dataset.js";
import { isAllImplicit, isOneMatrix } from "../observe/kinds.js";
import type { FitPlan } from "./plan.js";

/** Sent whenever a fit has made headway. */
export interface Stage {
  name: "preparing" | "factors" | "predictors" | "ranking" | "finishing";
  /** An estimate of the share of the fit's time that has passed. It never falls, and is 1 at the end. */
  share: number;
}

/** The shares of a fit at which its factors start, and at which it is finishing. */
const [PREPARED, LEARNED] = [0.05, 0.98];

/** Some stretch of a fit, to which shares are relative. */
export class Gauge {
  constructor(readonly report: (name: Stage["name"], share: number) => void = () => {}) {}

  part(from: number, to: number): Gauge {
    return new Gauge((name, share) => this.report(name, from + share * (to - from)));
  }
}

export function startGauge(listener?: (stage: Stage) => void): Gauge {
  let reached = 0;
  return new Gauge((name, share) => {
    reached = Math.max(reached, share);
    listener?.({ name, share: reached });
  });
}

/** The sweeps that such a fit usually takes, and their share of its time. */
function usualOf(plan: FitPlan, dataset: Dataset): { sweeps: number; share: number } {
  if (plan.path === "fixed") return { sweeps: 25, share: 1 };
  const isLarge = plan.path === "large";
  if (isAllImplicit(dataset)) return { sweeps: 12, share: isLarge ? 0.6 : 0.3 };
  return { sweeps: isLarge ? 15 : 60, share: isOneMatrix(dataset) ? 0.8 : 0.4 };
}

/** Gives what to call after each sweep, and the gauge of what follows the sweeps. */
export function divideGauge(whole: Gauge, plan: FitPlan, dataset: Dataset, maxSweeps: number) {
  const usual = usualOf(plan, dataset);
  const middle = PREPARED + usual.share * (LEARNED - PREPARED);
  const factors = whole.part(PREPARED, middle);
  // A fit that outlasts the usual is taken to need a quarter more.
  const afterSweep = (sweep: number) =>
    factors.report("factors", sweep / Math.min(maxSweeps, Math.max(usual.sweeps, 1.25 * sweep)));
  return { afterSweep, rest: whole.part(middle, LEARNED) };
}
