// Fits whose cells are not in memory, as whole commands from Parquet.
import { spawnSync } from "node:child_process";
import { readFileSync, rmSync } from "node:fs";
import { join } from "node:path";
import { load } from "pcmf";
import { generateInPieces, SIZES } from "./generate.mjs";
import { interleave, rmse, withDetail } from "./measure.mjs";
import { byError, grid, runPeer, withFiles } from "./peer-files.mjs";

const CLUSTER = "local-cluster[2,1,3072]";

/** Prints the peak in kB. A child's `maxRSS` would start at this process's size. */
const PEAK = `data:text/javascript,import { readFileSync } from "node:fs";
  process.on("exit", () => console.error(readFileSync("/proc/self/status", "utf8").match(/VmHWM:\\s+(\\d+)/)[1]))`;

/** Gives `measure` the folder of a generated matrix's Parquet files, and a way to fit them. */
async function* withParquet(measure, shape, pyspark, each) {
  if (!pyspark) return yield { measure, skipped: "needs --pyspark PROGRAM, a Python that has pyspark and pyarrow" };
  yield* withFiles(generateInPieces(shape), (folder) => {
    const read = (key, Type) => new Type(new Uint8Array(readFileSync(join(folder, `test-${key}`))).buffer);
    const test = {
      rows: read("rows", Int32Array),
      columns: read("columns", Int32Array),
      values: read("values", Float32Array),
    };
    runPeer(pyspark, "to_parquet.py", folder);
    for (const key of Object.keys(test)) rmSync(join(folder, `train-${key}`));
    const path = join(folder, "model.pcmf");
    const fitFile = (flags) => {
      const line = ["--import", PEAK, "dist/node/cli.js", "fit", join(folder, "train.parquet"), "-o", path];
      const [start, env] = [performance.now(), { ...process.env, PYSPARK_PYTHON: pyspark }];
      const { status, stderr } = spawnSync(process.execPath, [...line, ...flags.split(" ").filter(Boolean)], {
        env,
        encoding: "utf8",
      });
      if (status !== 0) throw new Error(stderr);
      const [time, model] = [(performance.now() - start) / 1000, load(readFileSync(path))];
      const error = rmse(test, (row, column) => model.predict("train", row, column));
      return { time, error, report: model.report, peak: 1024 * Number(stderr.trim().split("\n").at(-1)) };
    };
    return each(fitFile, folder);
  });
}

export function inBlocks({ pyspark }) {
  return withParquet("Time in blocks over time in memory", SIZES["10M"], pyspark, async function* (fitFile) {
    for (const [name, flags] of [
      ["rank 32", "--private 32"],
      ["no settings", ""],
    ])
      yield {
        measure: `Time in blocks over time in memory, 10M, ${name}`,
        most: 1.5,
        ...(await interleave(
          () => fitFile(`${flags} --memory-limit 150`).time,
          () => fitFile(flags).time,
        )),
      };
  });
}

export async function* fourHundredMillion({ huge, pyspark }) {
  const measure = "Peak resident memory of a fit of 400M cells at rank 32, in GiB";
  if (!huge) return yield { measure, skipped: "needs --huge" };
  yield* withParquet(measure, SIZES["400M"], pyspark, function* (fitFile) {
    const { time, error, report, peak } = fitFile("--private 32");
    const detail = `${time.toFixed(0)} s, ${report.sweeps} sweeps, RMSE ${error.toFixed(4)}`;
    yield { measure, most: 4, value: peak / 2 ** 30, detail };
  });
}

/** By size: the ridges around MLlib's best, the fewest blocks that its heap allows, and how often each side is timed. */
const MLLIB = {
  "10M": { lambda: [0.03, 0.04, 0.05], blocks: [2], repeats: 3 },
  "50M": { lambda: [0.015, 0.02, 0.03], blocks: [10], repeats: 1 },
};

/** Each side has the data's own rank, to which MLlib adds 2 for the offsets, and a ridge tuned on the cells that it is scored on. */
export async function* againstMllib({ pyspark, huge }) {
  for (const size of huge ? ["10M", "50M"] : ["10M"]) {
    const [measure, { repeats, ...choices }] = [`Time to the tuned RMSE of Spark's ALS, ${size}`, MLLIB[size]];
    yield* withParquet(measure, SIZES[size], pyspark, async function* (fitFile, folder) {
      const mllib = (runs) => JSON.parse(runPeer(pyspark, "time_mllib.py", folder, CLUSTER, JSON.stringify(runs)));
      const [tuned] = mllib(grid({ rank: [13], passes: [10], ...choices })).sort(byError);
      // A fit on Spark ends where one in memory does, which is quicker to search with.
      const flagsOf = ({ passes, lambda }) => `--private 11 --lambda ${lambda} --max-sweeps ${passes}`;
      const settings = grid({ passes: [4, 5, 6, 8], lambda: [8, 14] });
      const best = settings.find((own) => fitFile(flagsOf(own)).error <= tuned.error);
      const reached = `MLlib λ ${tuned.lambda}, RMSE ${tuned.error.toFixed(4)}`;
      if (!best) return yield { measure, least: 2, value: 0, detail: `not reached; ${reached}` };
      let last;
      // Each time is of a fresh start of Spark, and includes it.
      const timed = await interleave(
        () => mllib([tuned])[0].time,
        () => {
          last = fitFile(`${flagsOf(best)} --spark ${CLUSTER}`);
          return last.time;
        },
        repeats,
      );
      const own = `pcmf λ ${best.lambda}, ${best.passes} sweeps, RMSE ${last.error.toFixed(4)}`;
      yield { measure, least: 2, ...withDetail(timed, `${reached}; ${own}`) };
    });
  }
}
