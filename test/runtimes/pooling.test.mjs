// The guide's lines of R and of Python, from a data frame to a pooled estimate.
import { spawnSync } from "node:child_process";
import { chmodSync, readFileSync } from "node:fs";
import { delimiter, join } from "node:path";
import { expect, test } from "vitest";
import { ANALYSES } from "../support/analyses.mjs";
import { CLI, scratchFolder, toCsv } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { folder, write } = scratchFolder();
const PATH = [folder, process.env.PCMF_STATISTICS_PATH, process.env.PATH].filter(Boolean).join(delimiter);
const run = (program, ...parameters) =>
  spawnSync(program, parameters, { cwd: folder, encoding: "utf8", env: { ...process.env, PATH } });

write("pcmf", `#!/bin/sh\nexec "${process.execPath}" "${CLI}" "$@" >&2\n`);
chmodSync(join(folder, "pcmf"), 0o755);
const rows = range(8).flatMap((seed) => ANALYSES["a product, with gaps in the covariate"].study(randomSource(seed)));
write("trial.csv", toCsv([["score", "age", "arm"], ...rows.map(({ y, x, t }) => [y, x, t ? "drug" : "control"])]));

const LANGUAGES = [
  { language: "r", program: "Rscript", probe: ["-e", "library(mice)"] },
  { language: "python", program: "python3", probe: ["-c", "import pandas, statsmodels"] },
];

for (const { language, program, probe } of LANGUAGES)
  test.skipIf(run(program, ...probe).status !== 0)(
    `the guide's ${language} finds the planted product (needs ${probe[1]})`,
    () => {
      const [, code] = new RegExp(`\`\`\`${language}\\n(.*?)\`\`\``, "s").exec(
        readFileSync("docs/guides/draws.md", "utf8"),
      );
      write(`analysis.${language}`, code);
      const { status, stdout, stderr } = run(program, `analysis.${language}`);
      expect(status, stderr).toBe(0);
      const [estimate, error] = /:age +(\S+) +(\S+)/.exec(stdout).slice(1).map(Number);
      expect(error).toSatisfy((size) => size > 0.03 && size < 0.08);
      expect(Math.abs(estimate - 0.7)).toBeLessThan(3 * error);
    },
  );
