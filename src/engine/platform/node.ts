import { availableParallelism } from "node:os";
import { setImmediate } from "node:timers/promises";
import { Worker } from "node:worker_threads";
import { createThreading } from "./helper.js";
import type { Threading } from "./types.js";

export { fitModules } from "./fit-modules.js";

export function nextTurn(): Promise<void> {
  return setImmediate();
}

export function threading(): Threading | undefined {
  return createThreading(availableParallelism(), (done, fail) =>
    new Worker(new URL("./worker.js", import.meta.url), { execArgv: [] })
      .on("message", done)
      .on("error", (error) => fail(error.message))
      .on("exit", (code) => fail(`exit code ${code}`)),
  );
}
