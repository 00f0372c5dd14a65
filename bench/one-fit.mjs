// usage: one-fit.mjs SPECIFICATION. Runs one fit in a fresh process and prints its seconds and added peak memory.
import { readFileSync, writeFileSync } from "node:fs";
import { cells, fit } from "pcmf";
import { generate } from "./generate.mjs";
import { seconds } from "./measure.mjs";

const { size, views: count = 1, options } = JSON.parse(process.argv[2]);
const views = Object.fromEntries(
  Array.from({ length: count }, (_, view) => [`view${view}`, cells(generate(size, `view${view}`).train)]),
);
await fit({ small: cells(generate([200, 100, 4000]).train) }, { ...options, maxSweeps: 2 });
globalThis.gc();
// Linux can reset the peak, so that making the data does not count.
writeFileSync("/proc/self/clear_refs", "5");
const before = process.memoryUsage.rss();
const time = await seconds(() => fit(views, options));
const peak = 1024 * Number(/VmHWM:\s+(\d+)/.exec(readFileSync("/proc/self/status", "utf8"))[1]);
console.log(JSON.stringify({ time, bytes: peak - before }));
