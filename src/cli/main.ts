#!/usr/bin/env node
import { Command } from "commander";
import manifest from "../../package.json" with { type: "json" };
import { PcmfError } from "../errors.js";
import { addEvaluateCommands } from "./commands/evaluate.js";
import { addFitCommands } from "./commands/fit.js";
import { addInfoCommands } from "./commands/info.js";
import { addPaperCommands } from "./commands/paper.js";
import { addPredictCommand } from "./commands/predict.js";
import { addRecommendCommands } from "./commands/recommend.js";
import { remark } from "./output.js";

function fail(error: unknown): never {
  const { message } = error as Error;
  const memory = error instanceof RangeError && /alloc|memory/i.test(message);
  remark(
    `pcmf: ${error instanceof PcmfError ? message : memory ? `Out of memory (${message}). Fit fewer cells, or allow more memory.` : `Unexpected failure: ${message}`}`,
  );
  process.exit(1);
}

// A reader such as `head` may stop early, which is no error.
process.stdout.on("error", (error: NodeJS.ErrnoException) =>
  error.code === "EPIPE"
    ? process.exit(0)
    : fail(new PcmfError("bad-input", `Cannot write the output: ${error.message}`)),
);
process.stderr.on("error", () => undefined);

const program = new Command("pcmf")
  .description(
    "Partial collective matrix factorization: find what linked tables share, fill their gaps and rank items.",
  )
  .version(manifest.version)
  .showHelpAfterError("Add --help for the options and an example.")
  .addHelpText("after", "\nExample:\n  pcmf fill genes.csv lipids.csv -o filled");

for (const add of [
  addFitCommands,
  addPredictCommand,
  addRecommendCommands,
  addInfoCommands,
  addEvaluateCommands,
  addPaperCommands,
])
  add(program);

await program.parseAsync().catch(fail);
