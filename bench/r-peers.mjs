import { spawnSync } from "node:child_process";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { fit } from "pcmf";
import { encodeFilled, readFiles } from "pcmf/files";
import { realTasks } from "../test/support/real-tasks.mjs";
import { fitTriplets, interleave, modelRmse, ratings, seconds, withDetail } from "./measure.mjs";
import { byError, runPeer, withFiles } from "./peer-files.mjs";

export function hasPackage(name) {
  return spawnSync("Rscript", ["-e", `library(${name})`]).status === 0;
}

export function runR(script, ...parameters) {
  return runPeer("Rscript", script, ...parameters)
    .trim()
    .split("\n")
    .map((line) => line.trim().split(" ").map(Number));
}

const SWEEPS = [2, 3, 4, 5, 6, 8, 10];

/** Tries every ridge at the most sweeps, then the best two at fewer. Returns the runs, best first. */
async function tune(run, lambdas) {
  const longest = (await run(lambdas, SWEEPS.slice(-1))).sort(byError);
  const best = longest.slice(0, 2).map(({ lambda }) => lambda);
  return [...longest, ...(await run(best, SWEEPS.slice(0, -1)))].sort(byError);
}

/** The error to reach is 0.3% above the worse of the two sides' best. Each takes its fewest sweeps to there. */
async function timeToEqualError(rsparse, { train, test }, task, rank) {
  const explicit = task === "explicit";
  const [triplets, lambdas] = explicit
    ? [train, [10, 14, 20, 28]]
    : [{ rows: train.rows, columns: train.columns }, [30]];
  const fitOurs = ({ lambda, sweeps }) =>
    fitTriplets(triplets, { ranks: { private: rank }, lambda, maxSweeps: sweeps });
  const ours = await tune(async (ridges, counts) => {
    const runs = ridges.flatMap((lambda) => counts.map((sweeps) => ({ lambda, sweeps })));
    for (const run of runs) {
      const model = await fitOurs(run);
      run.error = explicit ? modelRmse(model, test) : model.report.objective;
    }
    return runs;
  }, lambdas);
  const theirs = [];
  // At rank 128, one Cholesky sweep takes about as long as a whole fit by conjugate gradient.
  for (const solver of rank > 48 ? ["conjugate_gradient"] : ["conjugate_gradient", "cholesky"])
    theirs.push(await tune((ridges, counts) => rsparse(task, solver, rank, ridges, counts), lambdas));
  const errors = [Math.min(...theirs.map(([best]) => best.error)), ours[0].error];
  const quickest = (runs) =>
    runs.filter(({ error }) => error <= 1.003 * Math.max(...errors)).sort((a, b) => a.sweeps - b.sweeps)[0];
  const timeOf = ({ solver, lambda, sweeps }) => rsparse(task, solver, rank, lambda, [1, sweeps])[1].time;
  const [rival] = theirs
    .flatMap((runs) => quickest(runs) ?? [])
    .map((run) => ({ ...run, time: Math.min(run.time, timeOf(run)) }))
    .sort((a, b) => a.time - b.time);
  const timed = await interleave(
    () => timeOf(rival),
    () => seconds(() => fitOurs(quickest(ours))),
    5,
  );
  const best = errors.map((error) => error.toPrecision(4)).join(" / ");
  return withDetail(timed, `sweeps ${rival.sweeps} (${rival.solver}) / ${quickest(ours).sweeps}; best error ${best}`);
}

export async function* againstRsparse() {
  if (!hasPackage("rsparse"))
    return yield { measure: "Against rsparse", skipped: "Rscript with rsparse is not installed" };
  const data = ratings("1M");
  yield* withFiles(data, async function* (folder) {
    const rsparse = (task, solver, ...parameters) =>
      runR("rsparse.R", folder, task, solver, ...parameters).map(([lambda, sweeps, time, error]) => ({
        solver,
        lambda,
        sweeps,
        time,
        error,
      }));
    for (const task of ["explicit", "implicit"]) {
      for (const rank of [16, 48, 128])
        yield {
          measure: `Time to equal error against rsparse, ${task}, rank ${rank}`,
          least: 2,
          ...(await timeToEqualError(rsparse, data, task, rank)),
        };
    }
  });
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

export function mixedTables(data) {
  const folder = join(data, "league/mixed");
  return readdirSync(folder, { recursive: true })
    .filter((name) => /given.+csv$/.test(name))
    .map((name) => join(folder, name));
}

/** pcmf's time includes reading the files and filling them. */
export async function* againstMissForest({ data }) {
  const measure = "Filling the league's mixed tasks against missForest";
  if (!data || !hasPackage("missForest"))
    return yield { measure, skipped: "needs --data, and Rscript with missForest" };
  const paths = mixedTables(data);
  const fillAll = async () => {
    for (const path of paths) {
      const read = await readFiles([{ path, content: readFileSync(path) }]);
      await encodeFilled(read, await fit(read.views, { threads: 1 }));
    }
  };
  yield {
    measure,
    least: 3,
    ...(await interleave(
      () => runR("missforest.R", ...paths)[0][0],
      () => seconds(fillAll),
    )),
  };
}
