import { fitModules, threading } from "#platform";
import { PcmfError } from "../errors.js";
import { runChunk, type Task } from "./instantiate.js";
import type { RangeKernel } from "./kernels.js";
import { createPause, type Pause } from "./pause.js";
import type { Helper } from "./platform/types.js";
import { Workspace } from "./workspace.js";

/** Fewer chunks than this are done before a message would reach another thread. */
const FEWEST_SHARED_CHUNKS = 4;

export interface RunnerOptions {
  threads: number;
  memoryLimit: number;
  /** Default: one that is never cancelled. */
  pause?: Pause;
}

/**
 * The garbage collector does not feel the size of a shared memory, so unused ones would pile up between
 * its runs. The last one is used again if it has not been collected, and the weak reference lets it go.
 */
let spare: WeakRef<Workspace> | undefined;

function sharedWorkspace(limit: number): Workspace {
  const last = spare?.deref();
  spare = undefined;
  return new Workspace(limit, fitModules(true), true, last && last.reserved >= limit ? last : undefined);
}

let hasWarned = false;

/** Not a remark of the model's, whose bytes never depend on the threads. */
function warnOfThreads(reason: unknown): void {
  if (!hasWarned) console.warn(`pcmf fits on one thread, since others could not start: ${reason}`);
  hasWarned = true;
}

export function availableThreads(): number {
  return threading()?.cores ?? 1;
}

/** Runs range kernels in a workspace of its own, on this thread and on any helpers. Call `close` when done. */
export class Runner {
  readonly workspace: Workspace;
  readonly pause: Pause;
  readonly #helpers: Helper[] = [];
  /** Helpers join in as they come up, and one that fails to start is never waited for. */
  readonly #ready: Helper[] = [];
  /** A task was cut off, so a worker may write to the memory for a moment after it is told to stop. */
  #unfinished = false;
  #isClosed = false;

  constructor({ threads, memoryLimit, pause = createPause() }: RunnerOptions) {
    const support = threads > 1 ? threading() : undefined;
    let shared: Workspace | undefined;
    this.pause = pause;
    try {
      for (let count = 1; support && count < threads; count++) {
        shared ??= sharedWorkspace(memoryLimit);
        const helper = support.startHelper();
        this.#helpers.push(helper);
        helper.ask({ modules: fitModules(true), memory: shared.memory }).then(
          () => this.#ready.push(helper),
          (reason) => this.#isClosed || warnOfThreads(reason),
        );
      }
    } catch (error) {
      warnOfThreads(error);
    }
    this.workspace = shared ?? new Workspace(memoryLimit, fitModules(false));
  }

  /** Runs a kernel's `job` over the entities that `bounds` cuts into chunks. Each thread gets its own scratch space. */
  run(kernel: RangeKernel, job: number, bounds: number[], scratchBytes = 0): Promise<void> {
    return this.workspace.scopedAsync(() => this.#share(kernel, job, bounds, scratchBytes));
  }

  async #share(kernel: RangeKernel, job: number, bounds: number[], scratchBytes: number): Promise<void> {
    const { workspace } = this;
    // Helpers that have come up can only say so in a turn of the event loop.
    await this.pause();
    const helpers = bounds.length > FEWEST_SHARED_CHUNKS ? [...this.#ready] : [];
    const counter = workspace.allocate(4);
    const newTask = (): Task => ({ kernel, job, bounds, counter, scratch: workspace.allocate(scratchBytes) });
    const [own, tasks] = [newTask(), helpers.map(newTask)];
    this.#unfinished = true;
    const answers = Promise.allSettled(helpers.map((helper, index) => helper.ask(tasks[index])));
    while (runChunk(workspace.kernels, workspace.memory, own)) await this.pause();
    for (const answer of await answers) {
      if (answer.status === "fulfilled") continue;
      throw new PcmfError("worker-failed", `A worker thread stopped: ${answer.reason}. Try again with one thread.`);
    }
    this.#unfinished = false;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all(this.#helpers.map((helper) => helper.stop()));
    if (this.#helpers.length === 0 || this.#unfinished) return;
    spare = new WeakRef(this.workspace);
  }
}
