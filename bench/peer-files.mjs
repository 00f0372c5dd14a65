// Runs the peers, which live in other processes.
import { execFileSync } from "node:child_process";
import { appendFileSync, mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";

/** Runs a script of bench/peers on one thread, with OpenBLAS free to pick its kernels. */
export function runPeer(program, script, ...parameters) {
  const { OPENBLAS_CORETYPE, OPENBLAS_L2_SIZE, ...rest } = process.env;
  const env = { ...rest, OMP_NUM_THREADS: "1", OPENBLAS_NUM_THREADS: "1", PYTHONDONTWRITEBYTECODE: "1" };
  const path = fileURLToPath(new URL(`peers/${script}`, import.meta.url));
  return execFileSync(program, [path, ...parameters.map(String)], { env, encoding: "utf8" });
}

/** Gives `measure` a folder that holds the arrays of the training and the test cells, which may come in `pieces`. */
export async function* withFiles(pieces, measure) {
  const folder = mkdtempSync(join(tmpdir(), "pcmf-bench-"));
  try {
    for (const data of pieces.train ? [pieces] : pieces)
      for (const part of ["train", "test"])
        for (const [key, array] of Object.entries(data[part])) appendFileSync(join(folder, `${part}-${key}`), array);
    yield* measure(folder);
  } finally {
    rmSync(folder, { recursive: true });
  }
}

/** Every combination of the listed values. */
export function grid(lists) {
  return Object.entries(lists).reduce(
    (runs, [key, values]) => runs.flatMap((run) => values.map((value) => ({ ...run, [key]: value }))),
    [{}],
  );
}

export const byError = (a, b) => a.error - b.error;

/**
 * The quickest run that reaches the `goal`: each of the `settings` gets its fewest passes, up to `most`.
 * `run` adds the time and the error. A setting is given up once it is slower than the best so far.
 */
export async function quickest(run, settings, goal, most) {
  let best;
  for (const own of settings)
    for (let passes = 1; passes <= most; passes += passes < 10 ? 1 : 2) {
      const result = await run({ ...own, passes });
      if (result.time > (best?.time ?? Infinity)) break;
      if (result.error > goal) continue;
      best = result;
      break;
    }
  return best;
}
