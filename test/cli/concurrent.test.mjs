// Commands that meet at one model, and commands that are killed.
import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { copyFileSync, readdirSync } from "node:fs";
import { open } from "node:fs/promises";
import { join } from "node:path";
import { text } from "node:stream/consumers";
import { load } from "pcmf";
import { beforeAll, beforeEach, describe, expect, test } from "vitest";
import { CLI, ratingsCsv, scratchFolder } from "../support/command.mjs";
import { plantRatings } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { folder, pcmf, read, run, write } = scratchFolder();
const RATINGS = ratingsCsv(plantRatings());
const has = (user) => load(read("m", null)).has("userId", user);
const drafts = () => readdirSync(folder).filter((name) => name.startsWith("."));

/** A command that runs `code` just before the rename which replaces its output. */
function interruptedBy(name, code) {
  write(
    `${name}.cjs`,
    `const files = require("node:fs/promises");
    const { rename } = files;
    files.rename = (...paths) => { files.rename = rename; require("node:module").syncBuiltinESMExports(); ${code}; return rename(...paths); };`,
  );
  return (line) => run(process.execPath, "--require", `./${name}.cjs`, CLI, ...line.split(" "));
}

async function start(line) {
  const child = spawn(process.execPath, [CLI, ...line.split(" ")], {
    cwd: folder,
    stdio: ["ignore", "ignore", "pipe"],
  });
  const [stderr, [status]] = await Promise.all([text(child.stderr), once(child, "exit")]);
  return { status, stderr };
}

beforeAll(() => {
  write("ratings.csv", RATINGS);
  for (const user of range(6)) write(`new${user}.csv`, `userId,movieId,rating\nnew${user},1,5\n`);
  expect(pcmf("fit ratings.csv --private 3 -o first").status).toBe(0);
});
beforeEach(() => copyFileSync(join(folder, "first"), join(folder, "m")));

test("six updates and a removal at once all stand", async () => {
  const lines = [...range(6).map((user) => `update m new${user}.csv -o m`), "remove m u1 -o ./m"];
  for (const { status, stderr } of await Promise.all(lines.map(start))) expect(status, stderr).toBe(0);
  expect([range(6).map((user) => has(`new${user}`)), has("u1"), drafts()]).toEqual([
    range(6).map(() => true),
    false,
    [],
  ]);
});

test("a removal at the last moment before an update is saved stands too", () => {
  const removal = `require("node:child_process").execFileSync(process.execPath, ${JSON.stringify([CLI, "remove", "m", "u1", "-o", "m"])})`;
  const { status, stderr } = interruptedBy("late", removal)("update m new0.csv -o m");
  expect([status, has("new0"), has("u1")], stderr).toEqual([0, true, false]);
  expect(stderr).toContain("starts again");
});

describe.skipIf(process.platform === "win32")("with pipes and signals", () => {
  test("a warm start in place does not undo a removal that came meanwhile", async () => {
    execFileSync("mkfifo", [join(folder, "slow.csv")]);
    const fitting = start("fit slow.csv --name ratings --start m -o m");
    // The pipe opens once the command has read the model, and asks for its data.
    const pipe = await open(join(folder, "slow.csv"), "w");
    expect(pcmf("remove m u1 -o m").status).toBe(0);
    await pipe.writeFile(RATINGS);
    await pipe.close();
    expect(await fitting).toEqual({
      status: 1,
      stderr: expect.stringMatching(/Another command changed m .* Nothing was saved/),
    });
    expect([has("u1"), drafts()]).toEqual([false, []]);
  });

  test("killed writes leave the model whole, block nobody, and are cleared by the next", () => {
    const killed = interruptedBy("kill", 'process.kill(process.pid, "SIGKILL")');
    for (const output of ["m", "other", "m"]) {
      expect(killed(`update m new0.csv -o ${output}`).signal).toBe("SIGKILL");
      expect([has("new0"), drafts().length]).toEqual([false, 1]);
    }
    expect([pcmf("update m new1.csv -o m").status, has("new1"), drafts()]).toEqual([0, true, []]);
  });
});
