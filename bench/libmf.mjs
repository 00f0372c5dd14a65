import { readFileSync } from "node:fs";
import { join } from "node:path";
import Papa from "papaparse";
import { fitTriplets, interleave, modelRmse, ratings, seconds, withDetail } from "./measure.mjs";
import { byError, grid, quickest, runPeer, withFiles } from "./peer-files.mjs";

const EPOCHS = 20;

/** The ranks to try on each side, and the targets of the fixed and the automatic fit. */
const MATRICES = {
  "1M": { theirs: [8, 16, 32], ours: [11, 15], targets: [6, 1.5] },
  "10M": { theirs: [16, 32], ours: [11, 15], targets: [4, 1] },
  "1M of high rank": { theirs: [8, 16, 32], ours: [15, 31], targets: [] },
};

function movieLens(folder) {
  const [train, test] = ["train", "test"].map((part) => {
    const text = readFileSync(join(folder, `movielens/ratings-${part}.csv`), "utf8");
    return Papa.parse(text.trim(), { dynamicTyping: true }).data.slice(1);
  });
  // libmf holds a vector for every number up to the largest id.
  const places = [0, 1].map(
    (side) => new Map([...new Set([...train, ...test].map((own) => own[side]))].map((id, n) => [id, n])),
  );
  const triplets = (lines) => ({
    rows: Int32Array.from(lines, ([id]) => places[0].get(id)),
    columns: Int32Array.from(lines, ([, id]) => places[1].get(id)),
    values: Float32Array.from(lines, ([, , value]) => value),
  });
  return { train: triplets(train), test: triplets(test) };
}

/** libmf is tuned for 20 epochs on the very cells that it is scored on. Each side then takes its quickest way to that error. */
async function* compareOn(name, { train, test }, { theirs, ours, targets }, libmf) {
  const isLarge = train.rows.length > 2e6;
  const lambda = isLarge ? [0.02, 0.04] : [0.02, 0.04, 0.07, 0.12];
  const tuned = libmf(
    grid({ rank: theirs, lambda, eta: isLarge ? [0.1] : [0.1, 0.2], bins: [20], passes: [EPOCHS] }),
  ).sort(byError);
  const goal = tuned[0].error;
  // Its runs repeat exactly, so fewer epochs or fewer factors count only if they do as well.
  const near = tuned.filter(({ error }) => error < 1.005 * goal).slice(0, 3);
  const others = libmf(
    near.flatMap((own) =>
      grid({ passes: [10, 14, 17, EPOCHS], bins: [4, 20] })
        .slice(isLarge ? 3 : 0, -1)
        .map((more) => ({ ...own, ...more })),
    ),
  );
  const [rival] = [...tuned, ...others].filter(({ error }) => error <= goal).sort((a, b) => a.time - b.time);
  const reached = `libmf rank ${rival.rank}, ${rival.passes} epochs, RMSE ${goal.toFixed(4)}`;
  const against = (options) =>
    interleave(
      () => libmf([rival])[0].time,
      () => seconds(() => fitTriplets(train, options)),
      isLarge ? 3 : 7,
    );
  const optionsOf = ({ rank, lambda, passes }) => ({ ranks: { private: rank }, lambda, maxSweeps: passes });
  const fixed = async (run) => {
    let model;
    const time = await seconds(async () => (model = await fitTriplets(train, optionsOf(run))));
    return { ...run, time, error: modelRmse(model, test) };
  };
  const best = await quickest(fixed, grid({ rank: ours, lambda: [10, 14, 18] }), goal, 8);
  const timed =
    best && withDetail(await against(optionsOf(best)), `${reached}; rank ${best.rank}, ${best.passes} sweeps`);
  if (ours.length > 0)
    yield {
      measure: `Time to libmf's tuned RMSE, ${name}`,
      least: targets[0],
      ...(timed ?? { value: 0, detail: `not reached; ${reached}` }),
    };
  const error = modelRmse(await fitTriplets(train), test);
  const automatic = withDetail(await against(), `${reached}; pcmf ${error.toFixed(4)}`);
  yield {
    measure: `The automatic fit against that time, ${name}`,
    least: targets[1],
    ...automatic,
    ...(error > goal && { value: 0 }),
  };
}

export async function* againstLibmf({ libmf: library, python, data }) {
  if (!library || !python) return yield { measure: "Against libmf", skipped: "needs --libmf and --python" };
  const tasks = Object.entries(MATRICES).map(([name, plan]) => [name, () => ratings(name), plan]);
  if (data)
    tasks.push(["MovieLens", () => movieLens(data), { theirs: [8, 16, 32], ours: [], targets: [undefined, 0.07] }]);
  for (const [name, make, plan] of tasks) {
    const own = make();
    yield* withFiles(own, (folder) =>
      compareOn(name, own, plan, (runs) =>
        JSON.parse(runPeer(python, "time_libmf.py", folder, library, JSON.stringify(runs))),
      ),
    );
  }
}
