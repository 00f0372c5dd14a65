import { execFileSync, spawnSync } from "node:child_process";
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { fit } from "pcmf";
import { realTasks } from "../test/support/real-tasks.mjs";
import { fewestSweeps, fitTriplets, interleave, modelRmse, ratings, seconds, withDetail } from "./measure.mjs";

function hasPackage(name) {
  return spawnSync("Rscript", ["-e", `library(${name})`]).status === 0;
}

function runR(script, ...parameters) {
  const env = { ...process.env, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1" };
  const output = execFileSync(
    "Rscript",
    [fileURLToPath(new URL(`peers/${script}`, import.meta.url)), ...parameters.map(String)],
    { env, encoding: "utf8" },
  );
  return output
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" ").map(Number));
}

async function* sweepTimes(rsparse, train) {
  for (const [rank, least] of [
    [16, 3],
    [48, 1.2],
  ]) {
    const theirs = () => {
      const [, short, long] = rsparse("explicit", "cholesky", rank, 15, [1, 1, 6]);
      return (long.time - short.time) / 5;
    };
    const ours = async () => {
      const times = [];
      await fitTriplets(train, {
        ranks: { private: rank },
        lambda: 15,
        solver: "cholesky",
        maxSweeps: 6,
        tolerance: 0,
        onProgress: () => times.push(performance.now()),
      });
      return (times[5] - times[0]) / 5000;
    };
    yield { measure: `Cholesky sweep against rsparse's, rank ${rank}`, least, ...(await interleave(theirs, ours)) };
  }
}

/** The error to reach is within 0.3% of rsparse's after 10 sweeps at its best ridge. Each side takes its fewest sweeps. */
async function timeToEqualError(rsparse, { train, test }, feedback, rank) {
  const explicit = feedback === "explicit";
  const [best] = rsparse(feedback, "conjugate_gradient", rank, explicit ? [10, 17, 28] : 30, 10).sort(
    (a, b) => a.error - b.error,
  );
  const goal = 1.003 * best.error;
  const solvers = rank > 48 ? ["conjugate_gradient"] : ["conjugate_gradient", "cholesky"];
  const runs = solvers.flatMap((solver) =>
    rsparse(feedback, solver, rank, best.lambda, [2, 3, 4, 6, 10]).map((run) => ({ ...run, solver })),
  );
  const [quickest] = runs.filter(({ error }) => error <= goal).sort((a, b) => a.time - b.time);
  const triplets = explicit ? train : { rows: train.rows, columns: train.columns };
  const good = (model) => (explicit ? modelRmse(model, test) : model.report.objective) <= goal;
  const options = await fewestSweeps(triplets, { ranks: { private: rank } }, [best.lambda], good);
  if (!options) return { value: 0, detail: "not reached" };
  const timed = await interleave(
    () => rsparse(feedback, quickest.solver, rank, best.lambda, [1, quickest.sweeps])[1].time,
    () => seconds(() => fitTriplets(triplets, options)),
  );
  return withDetail(timed, `${quickest.sweeps} sweeps of ${quickest.solver}, against ${options.maxSweeps}`);
}

export async function* againstRsparse() {
  if (!hasPackage("rsparse"))
    return yield { measure: "Against rsparse", skipped: "Rscript with rsparse is not installed" };
  const data = ratings("1M");
  const folder = mkdtempSync(join(tmpdir(), "pcmf-bench-"));
  try {
    for (const part of ["train", "test"])
      for (const [key, array] of Object.entries(data[part])) writeFileSync(join(folder, `${part}-${key}`), array);
    const rsparse = (...parameters) =>
      runR("rsparse.R", folder, ...parameters).map(([lambda, sweeps, time, error]) => ({
        lambda,
        sweeps,
        time,
        error,
      }));
    yield* sweepTimes(rsparse, data.train);
    for (const feedback of ["explicit", "implicit"]) {
      for (const rank of [16, 48, 128])
        yield {
          measure: `Time to rsparse's error, ${feedback}, rank ${rank}`,
          least: 2,
          ...(await timeToEqualError(rsparse, data, feedback, rank)),
        };
    }
  } finally {
    rmSync(folder, { recursive: true });
  }
}

export async function* againstSoftImpute({ data }) {
  const measure = "Automatic fit of digits against tuning softImpute";
  if (!data || !hasPackage("softImpute"))
    return yield { measure, skipped: "needs --data, and Rscript with softImpute" };
  const views = await realTasks(data)["digits, scattered"].views();
  yield {
    measure,
    least: 5,
    ...(await interleave(
      () => runR("softimpute.R", join(data, "digits/scattered"))[0][0],
      () => seconds(() => fit(views, { threads: 1 })),
    )),
  };
}
