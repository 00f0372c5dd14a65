// A fit's progress in words, for the command line and the playground.
import { count } from "../words.js";
import type { Stage } from "./gauge.js";
import type { Progress } from "./progress.js";

const TITLES: Record<Stage["name"], string> = {
  preparing: "Preparing",
  factors: "Finding factors",
  predictors: "Testing predictors",
  ranking: "Learning to rank",
  finishing: "Finishing",
};

/** An estimate of the time that is left waits for this share of the fit, and this many seconds. */
const SETTLED = { share: 0.1, seconds: 2 };

function roughly(seconds: number): string {
  return seconds < 90 ? `${5 * Math.ceil(seconds / 5)} s` : `${Math.round(seconds / 60)} min`;
}

/** Make it when the fit starts, and give the fit its `onProgress`. */
export function stageDescriber(now = Date.now) {
  const start = now();
  let last: Progress | undefined;
  return {
    onProgress(progress: Progress): void {
      last = progress;
    },
    textOf({ name, share }: Stage): string {
      const seconds = (now() - start) / 1000;
      const isSettled = share >= SETTLED.share && share < 1 && seconds >= SETTLED.seconds;
      const doing =
        name === "factors" && last
          ? `Sweep ${last.sweep}: ${count(last.factors, "factor")}, error ${last.error.toFixed(3)}`
          : TITLES[name];
      return isSettled ? `${doing}, about ${roughly((seconds * (1 - share)) / share)} left` : doing;
    },
  };
}
