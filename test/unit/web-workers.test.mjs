import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { afterEach, expect, test, vi } from "vitest";
import { threading } from "../../src/engine/platform/web.ts";

setFlagsFromString("--expose-gc");
const collectGarbage = runInNewContext("gc");

afterEach(() => vi.unstubAllGlobals());

test("a web worker is held until it is ended, though nothing else refers to it", async () => {
  const workers = [];
  class Worker {
    constructor() {
      workers.push(new WeakRef(this));
    }
    postMessage() {}
    terminate() {}
  }
  for (const [name, value] of Object.entries({
    Worker,
    crossOriginIsolated: true,
    navigator: { hardwareConcurrency: 2 },
  }))
    vi.stubGlobal(name, value);
  void threading().startHelper().ask({});
  await threading().startHelper().stop();
  await setImmediate();
  collectGarbage();
  expect(workers.map((worker) => worker.deref() !== undefined)).toEqual([true, false]);
});
