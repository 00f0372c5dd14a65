import { execSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fewestSweeps, fitTriplets, interleave, modelRmse, ratings, rmse, seconds, withDetail } from "./measure.mjs";

const peers = new URL("peers/", import.meta.url);

async function loadLibmf() {
  if (!existsSync(new URL("node_modules/libmf", peers))) execSync("npm ci", { cwd: peers, stdio: ["ignore", 2, 2] });
  return import(new URL("node_modules/libmf/src/index.js", peers));
}

/** libmf is tuned on the very cells that it is scored on, and building its list of cells is not timed. */
export async function* againstLibmf() {
  const { Matrix, Model } = await loadLibmf();
  let grid = [12, 24].flatMap((factors) => [0.02, 0.04, 0.07].map((lambda) => ({ factors, lambda })));
  for (const size of ["1M", "10M"]) {
    const { train, test } = ratings(size);
    const matrix = new Matrix();
    for (let cell = 0; cell < train.values.length; cell++)
      matrix.push(train.rows[cell], train.columns[cell], train.values[cell]);
    const run = async ({ factors, lambda }) => {
      const model = new Model({ factors, lambdaP2: lambda, lambdaQ2: lambda, iterations: 20, threads: 1, quiet: true });
      const time = await seconds(() => model.fit(matrix));
      const error = rmse(test, (row, column) => model.predict(row, column));
      model.destroy();
      return { factors, lambda, time, error };
    };
    const trials = [];
    for (const settings of grid) trials.push(await run(settings));
    grid = trials.sort((a, b) => a.error - b.error).slice(0, 2);
    const [best] = grid;
    const theirs = async () => (await run(best)).time;
    const reached = `libmf rank ${best.factors}, RMSE ${best.error.toFixed(4)}`;
    const fixed = await fewestSweeps(
      train,
      { ranks: { private: 12 } },
      [10, 15],
      (model) => modelRmse(model, test) <= best.error,
    );
    const timed =
      fixed &&
      withDetail(
        await interleave(theirs, () => seconds(() => fitTriplets(train, fixed))),
        `${reached}; ${fixed.maxSweeps} sweeps`,
      );
    yield {
      measure: `Time to libmf's tuned RMSE, ${size}`,
      least: 5,
      ...(timed ?? { value: 0, detail: `not reached; ${reached}` }),
    };
    const error = modelRmse(await fitTriplets(train, { threads: undefined }), test);
    const automatic = withDetail(
      await interleave(theirs, () => seconds(() => fitTriplets(train))),
      `whole fit, RMSE ${error.toFixed(4)}`,
    );
    yield {
      measure: `The same with no settings, ${size}`,
      least: 2,
      ...automatic,
      ...(error > best.error && { value: 0 }),
    };
  }
}
