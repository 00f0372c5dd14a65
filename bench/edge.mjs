import { execFileSync } from "node:child_process";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { cells, fit } from "pcmf";
import { runtimesInstalled } from "../test/support/browser.mjs";
import { realTasks } from "../test/support/real-tasks.mjs";
import { bundleWorker } from "../test/support/workerd.mjs";
import { generate } from "./generate.mjs";
import { median, seconds } from "./measure.mjs";

/** The resident megabytes of the workerd process that this one started. */
function workerdMegabytes() {
  const lines = execFileSync("ps", ["-o", "rss=,comm=", "--ppid", String(process.pid)], { encoding: "utf8" }).split(
    "\n",
  );
  return (
    (Number.parseInt(
      lines.findLast((line) => line.includes("workerd")),
      10,
    ) *
      1024) /
    1e6
  );
}

async function measure(model) {
  const folder = mkdtempSync(join(tmpdir(), "pcmf-bench-"));
  const [{ rowSet, columnSet }] = model.views;
  const [users, items, bytes] = [model.ids(rowSet), model.ids(columnSet), model.save()];
  const start = await bundleWorker("examples/edge/worker.mjs", folder, bytes);
  let worker;
  const ask = async (query, body) => {
    const response = await worker.dispatchFetch(
      `http://localhost/recommend${query}`,
      body && { method: "POST", body: JSON.stringify(body) },
    );
    if ((await response.json()).error) throw new Error(`The worker answered ${response.status}.`);
  };
  const cold = await seconds(() => {
    worker = start();
    return ask(`?user=${users[0]}`);
  });
  const [known, visitor] = [[], []];
  for (let n = 0; n < 200; n++) {
    known.push(await seconds(() => ask(`?user=${users[n % users.length]}`)));
    visitor.push(await seconds(() => ask("", { clicks: items.slice(n % 10, (n % 10) + 10) })));
  }
  const megabytes = workerdMegabytes();
  await worker.dispose();
  rmSync(folder, { recursive: true });
  return {
    cold: 1000 * cold,
    known: 1000 * median(known),
    visitor: 1000 * median(visitor),
    megabytes,
    size: bytes.length / 1e6,
  };
}

/** Memory and start-up are counted beyond those of the same worker with a tiny model, which are mostly workerd's own. */
export async function* edge({ data }) {
  if (!runtimesInstalled || process.platform !== "linux")
    return yield { measure: "The edge example", skipped: "needs Linux, and npm ci --prefix test/runtimes" };
  const fitted = (size, options) => fit({ ratings: cells(generate(size).train) }, options);
  const tinyModel = await fitted([50, 40, 500], { ranks: { private: 2 } });
  await measure(tinyModel);
  const tiny = await measure(tinyModel);
  const models = {
    "100,000 × 20,000, rank 32, 3M cells": await fitted([100_000, 20_000, 3e6], {
      ranks: { private: 32 },
      maxSweeps: 3,
    }),
  };
  if (data) models.movielens = await fit(await realTasks(data)["movielens, ratings alone"].views());
  for (const [name, model] of Object.entries(models)) {
    const { cold, known, visitor, megabytes, size } = await measure(model);
    const times = `cold start ${cold.toFixed(0)} ms (tiny model ${tiny.cold.toFixed(0)}), user ${known.toFixed(1)} ms, visitor ${visitor.toFixed(1)} ms`;
    yield {
      measure: `Added MB in workerd, ${name}`,
      most: 128,
      value: megabytes - tiny.megabytes,
      detail: `file ${size.toFixed(1)} MB, process ${megabytes.toFixed(0)} MB; ${times}`,
    };
  }
}
