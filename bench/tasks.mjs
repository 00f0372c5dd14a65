// What users wait for beside the fit itself.
import { execFileSync } from "node:child_process";
import { mkdtempSync, readFileSync, rmSync, statSync, writeFileSync } from "node:fs";
import { readFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fit, load, table } from "pcmf";
import { timeImplicit } from "./defaults.mjs";
import { generate, generateTable } from "./generate.mjs";
import { fitTriplets, interleave, seconds, withDetail } from "./measure.mjs";
import { withFiles } from "./peer-files.mjs";

async function* inFolder(measure) {
  const folder = mkdtempSync(join(tmpdir(), "pcmf-bench-"));
  try {
    yield await measure(join(folder, "model.pcmf"), folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function* filling() {
  const views = { a: table(generateTable(500_000, 8)) };
  let model = await fit(views, { threads: 1 });
  const timed = await interleave(
    () => seconds(() => model.fill("a", { interval: 0.9 })),
    () => seconds(async () => (model = await fit(views, { threads: 1 }))),
  );
  yield { measure: "Filling 500,000 × 8 with intervals, over the fit", most: 0.5, ...timed };
}

export function opening() {
  return inFolder(async (path) => {
    writeFileSync(
      path,
      (await fitTriplets(generate([350_000, 20_000, 1e7]).train, { ranks: { private: 39 }, maxSweeps: 1 })).save(),
    );
    const timed = await interleave(
      () => seconds(async () => load(await readFile(path), { borrow: true })),
      () => seconds(() => readFile(path)),
      7,
    );
    return {
      measure: "Opening a model, over reading its file",
      most: 3,
      ...withDetail(timed, `${Math.round(statSync(path).size / 1e6)} MB`),
    };
  });
}

/** The command's time includes starting Node, opening the model and writing the lists. The queries' includes none of that. */
export async function* rankingAll() {
  for (const items of [20_000, 200_000]) {
    const { train } = generate([10_000, items, 1e6]);
    for (const [kind, triplets] of [
      ["ratings", train],
      ["clicks", { ...train, values: undefined }],
    ])
      yield* inFolder(async (path, folder) => {
        writeFileSync(path, (await fitTriplets(triplets, { threads: undefined })).save());
        const model = load(readFileSync(path));
        const line = ["dist/node/cli.js", "recommend", path, "--all", "-o", join(folder, "lists.csv")];
        const timed = await interleave(
          () => seconds(() => model.ids("rows").forEach((id) => void model.recommend("ratings", id))),
          () => seconds(() => execFileSync(process.execPath, line, { stdio: "ignore" })),
        );
        const shape = `${kind} of ${items.toLocaleString("en-US")} items`;
        return { measure: `recommend --all against one query per user, ${shape}`, least: 3, ...timed };
      });
  }
}

export async function* blocking() {
  const views = { a: table(generateTable(50, 20_000)) };
  let [last, longest] = [performance.now(), 0];
  const note = () => ([last, longest] = [performance.now(), Math.max(longest, performance.now() - last)]);
  const timer = setInterval(note, 1);
  const time = await seconds(() => fit(views, { threads: 1 }));
  note();
  clearInterval(timer);
  const detail = `of a fit of ${time.toFixed(1)} s`;
  yield {
    measure: "Longest block of the event loop in a fit of 50 × 20,000, in ms",
    most: 100,
    value: longest,
    detail,
  };
}

/** pcmf's time is the whole command's. implicit's is one call, on a model in memory with its default 100 factors. */
export async function* rankingAllAgainstImplicit({ python }) {
  const measure = "recommend --all against implicit's batch, 10,000 users and 20,000 items";
  if (!python) return yield { measure, skipped: "needs --python" };
  const { train } = generate([10_000, 20_000, 1e6]);
  yield* withFiles({ train, test: {} }, async function* (folder) {
    const path = join(folder, "model.pcmf");
    writeFileSync(path, (await fitTriplets({ ...train, values: undefined }, { threads: undefined })).save());
    const line = ["dist/node/cli.js", "recommend", path, "--all", "-o", join(folder, "lists.csv")];
    const timed = await interleave(
      () => timeImplicit(python, folder, "--lists").lists,
      () => seconds(() => execFileSync(process.execPath, line, { stdio: "ignore" })),
    );
    yield { measure, least: 1, ...timed };
  });
}
