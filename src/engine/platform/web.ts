import { createThreading } from "./helper.js";
import type { Threading } from "./types.js";

export { crc32 } from "@foxglove/crc";
export { fitModules } from "./fit-modules.js";

/** Some engines collect a port that only its own listener refers to, and its message with it. */
const openChannels = new Set<MessageChannel>();

/** A message is not slowed down as nested and background timers are. Edge runtimes have only timers. */
export function nextTurn(): Promise<void> {
  return new Promise((resolve) => {
    if (typeof Worker === "undefined") return void setTimeout(resolve);
    const channel = new MessageChannel();
    openChannels.add(channel);
    channel.port1.onmessage = () => {
      openChannels.delete(channel);
      resolve(channel.port1.close());
    };
    channel.port2.postMessage(null);
  });
}

/** Firefox collects a worker that only its own listeners refer to, even while its reply is awaited. */
const runningWorkers = new Set<Worker>();

/** Only a cross-origin-isolated page may share memory. Where a bundler does not copy the worker, its name keeps it from being the app's. */
export function threading(): Threading | undefined {
  if (!globalThis.crossOriginIsolated || typeof Worker === "undefined") return undefined;
  return createThreading(navigator.hardwareConcurrency, (done, fail) => {
    const worker = new Worker(new URL("./pcmf-worker.js", import.meta.url), { type: "module" });
    worker.onmessage = done;
    worker.onerror = (event) => {
      event.preventDefault();
      fail(event.message ?? "pcmf-worker.js did not load");
    };
    runningWorkers.add(worker);
    return {
      postMessage: (request) => worker.postMessage(request),
      terminate() {
        runningWorkers.delete(worker);
        worker.terminate();
      },
    };
  });
}
