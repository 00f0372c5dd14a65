import type { Runner } from "../engine/runner.js";

/** Sent after every sweep. */
export interface Progress {
  /** Sweeps done so far. */
  sweep: number;
  maxSweeps: number;
  /** `start` covers first guesses and, in an automatic fit, the search for factors. */
  stage: "start" | "fit";
  factors: number;
  /** The root mean squared error on the observed cells, relative to their spread. */
  error: number;
  /** As in the model's report. It can rise only while the stage is `start`. */
  objective: number;
}

/** Counts sweeps against their budget, reports them, and lets a cancellation through. */
export class Tracker {
  sweeps = 0;
  objective = 0;

  constructor(
    readonly maxSweeps: number,
    readonly runner: Runner,
    readonly listener?: (progress: Progress) => void,
  ) {}

  get left(): number {
    return this.maxSweeps - this.sweeps;
  }

  async record(progress: Omit<Progress, "sweep" | "maxSweeps">): Promise<void> {
    this.objective = progress.objective;
    this.sweeps++;
    this.listener?.({ sweep: this.sweeps, maxSweeps: this.maxSweeps, ...progress });
    await this.runner.pause();
  }
}
