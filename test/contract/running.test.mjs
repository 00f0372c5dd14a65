import { cells, fit, table } from "pcmf";
import { afterEach, expect, test, vi } from "vitest";
import { generate, generateTable } from "../../bench/generate.mjs";
import { cpuQuota } from "../../src/engine/platform/cpu-quota.ts";
import { stageDescriber } from "../../src/fit/describe-stage.ts";
import { scratchFolder } from "../support/command.mjs";
import { failure, plant } from "../support/planted.mjs";

const large = { ratings: cells(generate([3000, 1500, 320_000]).train) };
const FIXED = { ranks: { private: 24 }, lambda: 10, maxSweeps: 15, tolerance: 0 };

/** Runs `work`, and gives it the workers that are started meanwhile. */
async function watchingWorkers(work) {
  const workers = [];
  const note = (worker) => workers.push(worker);
  process.on("worker", note);
  try {
    await work(workers);
  } finally {
    process.off("worker", note);
  }
  return workers;
}

test.each([FIXED, { ...FIXED, solver: "cholesky" }, {}])(
  "any number of threads gives the same bytes, with %j",
  async (options) => {
    const single = (await fit(large, { ...options, threads: 1 })).save();
    const workers = await watchingWorkers(async () =>
      expect(Buffer.compare((await fit(large, { ...options, threads: 3 })).save(), single)).toBe(0),
    );
    expect(workers.map(({ threadId }) => threadId)).toEqual([-1, -1]);
  },
);

test("a small job starts no workers", async () => {
  expect(await watchingWorkers(() => fit(plant().views, { threads: 4 }))).toEqual([]);
});

test("a worker that dies rejects the fit", async () => {
  const workers = await watchingWorkers(async (started) => {
    const onProgress = ({ sweep }) => sweep === 60 && started[0].terminate();
    expect(await failure(() => fit(large, { ...FIXED, maxSweeps: 500, threads: 3, onProgress }))).toMatch(
      /^worker-failed/,
    );
  });
  expect(workers.map(({ threadId }) => threadId)).toEqual([-1, -1]);
});

test.each([1, 2])("a timer can cancel a fit on %i threads, and nothing is left running", async (threads) => {
  const workers = await watchingWorkers(() =>
    expect(fit(large, { ...FIXED, maxSweeps: 1e6, threads, signal: AbortSignal.timeout(300) })).rejects.toMatchObject({
      name: "TimeoutError",
    }),
  );
  expect(workers.filter(({ threadId }) => threadId !== -1)).toEqual([]);
  await expect(fit(large, { signal: AbortSignal.abort("early") })).rejects.toBe("early");
});

afterEach(() => {
  vi.restoreAllMocks();
  vi.unstubAllGlobals();
});

test("a timer can cancel a fit while the clock stands still", async () => {
  vi.spyOn(Date, "now").mockReturnValue(0);
  await expect(
    fit(large, { ...FIXED, maxSweeps: 2000, threads: 1, signal: AbortSignal.timeout(50) }),
  ).rejects.toMatchObject({ name: "TimeoutError" });
});

test("a timer gets its turn while wide tables are read, before a bad last column is met", async () => {
  vi.spyOn(Date, "now").mockReturnValue(0);
  const [bad, stop] = [generateTable(5, 2000), new AbortController()];
  bad.values[bad.values.length - 1] = Infinity;
  const views = { a: table(generateTable(5, 2000)), b: table(bad) };
  expect(await failure(() => fit(views))).toMatch(/^bad-input.*1999/);
  setImmediate(() => stop.abort("stopped"));
  await expect(fit(views, { signal: stop.signal })).rejects.toBe("stopped");
});

test("data and options may be changed as soon as fit has returned its promise", async () => {
  const given = () => {
    const [flat, { train }] = [generateTable(30, 200), generate([30, 2000, 500])];
    const records = Array.from({ length: 30 }, (_, id) => ({ id, level: "abc"[id % 3], size: flat.values[id] }));
    const views = { a: table(flat), b: table(records, { row: "id", rowSet: "rows" }), c: cells(train) };
    return { flat, train, records, views, options: { seed: 1, maxSweeps: 5 } };
  };
  const [kept, changed] = [given(), given()];
  const fitting = fit(changed.views, changed.options);
  for (const values of [changed.flat.values, changed.train.values, changed.train.rows]) values.fill(0);
  for (const record of changed.records) Object.assign(record, { id: 0, level: "z", size: 0 });
  Object.assign(changed.options, { seed: 2, maxSweeps: 1 });
  expect(Buffer.compare((await fitting).save(), (await fit(kept.views, kept.options)).save())).toBe(0);
});

test("a fit asks for the shared memory that it needs, and goes on alone with a warning if that is refused", async () => {
  const [asked, warn] = [[], vi.spyOn(console, "warn").mockImplementation(() => undefined)];
  class Memory extends WebAssembly.Memory {
    constructor(limits) {
      if (limits.shared) throw new RangeError(`refused ${asked.push(limits.maximum * 2 ** 16)}`);
      super(limits);
    }
  }
  // A memory of another size cannot be the one that an earlier fit left.
  const options = { ...FIXED, memoryLimit: 2 ** 24 - 2 ** 16 };
  vi.stubGlobal("WebAssembly", Object.create(WebAssembly, { Memory: { value: Memory } }));
  const [single, refused] = [
    await fit(large, { ...options, threads: 1 }),
    await fit(large, { ...options, threads: 2 }),
  ];
  await fit(large, { ...FIXED, threads: 2 });
  expect([Buffer.compare(single.save(), refused.save()), warn.mock.calls]).toEqual([
    0,
    [[expect.stringMatching(/one thread.*refused/)]],
  ]);
  expect([asked.length, asked[1] <= 2 ** 25]).toEqual([2, true]);
});

const { folder, write } = scratchFolder();

test.each([
  ["v2", "0::/pods/one\n", { "pods/cpu.max": "150000 100000\n", "pods/one/cpu.max": "max 100000\n" }, 1.5],
  ["v2 in a namespace", "0::/\n", { "cpu.max": "300000 100000\n" }, 3],
  [
    "v1",
    "3:cpuset:/x\n2:cpu,cpuacct:/docker/abc\n",
    { "cpu/cpu.cfs_quota_us": "200000\n", "cpu/cpu.cfs_period_us": "100000\n" },
    2,
  ],
  ["v1 without one", "1:cpu:/\n", { "cpu/cpu.cfs_quota_us": "-1\n", "cpu/cpu.cfs_period_us": "100000\n" }, Infinity],
  ["no Linux", "", {}, Infinity],
])("the CPU quota is read from %s", (name, groups, files, cores) => {
  write(`${name}/proc/self/cgroup`, groups);
  for (const [path, text] of Object.entries(files)) write(`${name}/sys/fs/cgroup/${path}`, text);
  expect(cpuQuota(`${folder}/${name}`)).toBe(cores);
});

test("the links of a log are the same on any number of threads", async () => {
  const { rows, columns } = generate([300, 4000, 240_000]).train;
  const views = { log: cells({ rows, columns }) };
  const one = await fit(views, { maxFactors: 4, threads: 1 });
  let three;
  // The factors are too few to be worth a thread.
  const workers = await watchingWorkers(async () => (three = await fit(views, { maxFactors: 4, threads: 3 })));
  expect([workers.length > 0, Buffer.compare(one.save(), three.save())]).toEqual([true, 0]);
});

test("every sweep is reported", async () => {
  const events = [];
  const { report } = await fit(plant().views, { onProgress: (event) => events.push(event) });
  expect(events.map(({ sweep }) => sweep)).toEqual(Array.from({ length: report.sweeps }, (_, n) => n + 1));
  expect([report.converged, events.at(-1).factors, events.at(-1).error < events[0].error / 2]).toEqual([true, 3, true]);
});

test.each([
  ["tables", () => plant().views, {}, ["predictors"]],
  ["clicks", () => ({ a: cells({ ...generate([500, 300, 10_000]).train, values: undefined }) }), {}, ["ranking"]],
  ["fixed ranks", () => large, FIXED, []],
])("a fit of %s names its stages, and its share rises from 0 to 1", async (_, viewsOf, options, later) => {
  const stages = [];
  await fit(viewsOf(), { ...options, onStage: (stage) => stages.push(stage) });
  expect([...new Set(stages.map(({ name }) => name))]).toEqual(["preparing", "factors", ...later, "finishing"]);
  const shares = stages.map(({ share }) => share);
  expect([shares[0], shares.at(-1), shares]).toEqual([0, 1, shares.toSorted((a, b) => a - b)]);
});

test("progress is put in words, with the time that is left once that can be told", () => {
  let time = 0;
  const { onProgress, textOf } = stageDescriber(() => time);
  expect(textOf({ name: "preparing", share: 0 })).toBe("Preparing");
  time = 10_000;
  onProgress({ sweep: 3, factors: 16, error: 0.5 });
  expect(textOf({ name: "factors", share: 0.25 })).toBe("Sweep 3: 16 factors, error 0.500, about 30 s left");
  time = 600_000;
  expect(textOf({ name: "ranking", share: 0.5 })).toBe("Learning to rank, about 10 min left");
});

test("two fits at once do not disturb each other", async () => {
  const jobs = [() => fit(large, FIXED), () => fit(plant().views)];
  const together = await Promise.all(jobs.map((job) => job()));
  for (const [index, job] of jobs.entries())
    expect(Buffer.compare(together[index].save(), (await job()).save())).toBe(0);
});

const sparse = { ratings: cells(generate([20_000, 5000, 60_000]).train) };
const linked = { ...sparse, more: cells(generate([20_000, 300, 40_000], "more").train) };

const { train } = generate([20_000, 5000, 60_000], "twins");
const twins = {
  rated: cells(train, { columnSet: "item" }),
  seen: cells({ ...train, values: undefined }, { columnSet: "item" }),
};

test.each([
  [sparse, { ranks: { private: 64 } }],
  [sparse, { ranks: { shared: 64 } }],
  [linked, { ranks: { shared: 32, private: 16 }, maxSweeps: 6 }],
  [plant().views, { ranks: { shared: 300 }, solver: "cholesky", maxSweeps: 1 }],
  [linked, { maxFactors: 16, maxSweeps: 20 }],
  [plant({ rows: 2000 }).views, { maxFactors: 16, maxSweeps: 20 }],
  [large, { maxFactors: 16, maxSweeps: 20 }],
  [twins, { maxFactors: 24, maxSweeps: 30 }],
  [
    { ...twins, ...linked },
    { maxFactors: 8, maxSweeps: 100 },
  ],
  [plant({ rows: 20_000, columns: [3] }).views, { maxSweeps: 100 }],
])("the memory that a refusal asks for is enough, case %#", async (views, options) => {
  const within = (memoryLimit) => fit(views, { maxSweeps: 3, ...options, memoryLimit });
  const [, needed] = /needs about (\d+) MiB/.exec(await failure(() => within(2 ** 16)));
  expect((await within(needed * 2 ** 20)).report.sweeps).toBeGreaterThan(0);
});
