import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { join, resolve } from "node:path";
import { describe, expect, test } from "vitest";
import { runLeagueTask } from "../../bench/league.mjs";
import { fillLoss, rankingGain } from "../../bench/league-score.mjs";
import { scratchFolder } from "../support/command.mjs";

const DATA = resolve(process.env.PCMF_DATA ?? "../shared/data");
const { folder, run, write } = scratchFolder();

test("the league's scores match a count by hand", () => {
  write("task/given/t.csv", "id,x,kind\na,0,p\nb,2,p\nc,,\nd,,\n");
  write("task/truth/t.csv", "id,x,kind\na,0,p\nb,2,p\nc,5,q\nd,,r\n");
  write("filled/t.csv", "id,x,kind\na,0,p\nb,2,p\nc,4,q\nd,9,p\n");
  expect(fillLoss(join(folder, "task"), join(folder, "filled"), false)).toBeCloseTo((1 / 4 + 2 * (1 / 2)) / 3, 12);
  write("clicks/given/clicks.csv", "user,item\nu,1\n");
  write("clicks/truth/clicks.csv", "user,item\nu,2\nu,3\nnew,2\n");
  write("lists.csv", "user,item,score\nu,4,1\nu,2,0\n");
  const second = 1 / Math.log2(3);
  expect(rankingGain(join(folder, "clicks"), join(folder, "lists.csv"))).toBeCloseTo(second / (1 + second), 12);
});

const hasReference = existsSync(`${DATA}/league`) && spawnSync("python3", ["-c", "import numpy"]).status === 0;

describe.skipIf(!hasReference)("the league's own scorer (needs PCMF_DATA, and Python with numpy)", () => {
  test.each(["absent/aravo", "mixed/cars", "counts/mite", "clicks/groceries", "ratings/drugs"])(
    "agrees on %s",
    (name) => {
      const output = join(folder, name.replace("/", "-"));
      const score = runLeagueTask(DATA, name, output);
      const { stdout } = run("python3", `${DATA}/league/score.py`, `${DATA}/league/${name}`, output);
      expect(score).toBeCloseTo(Number.parseFloat(stdout), 4);
    },
  );
});
