// A shop's files, from the fit to its lists.
import { beforeAll, expect, test } from "vitest";
import { aisleOf, ITEMS, purchases, SOLD, titleOf } from "../support/catalogue.mjs";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { range } from "../support/reference.mjs";

const { pcmf, write } = scratchFolder();
const listOf = (line) => JSON.parse(pcmf(`recommend shop.pcmf ${line} --json`).stdout)[0].list;
let summary;

beforeAll(() => {
  write("log.csv", toCsv([["user", "item", "time"], ...purchases().map(Object.values)]));
  write(
    "items.csv",
    toCsv([["item", "title", "shelf"], ...range(ITEMS).map((item) => [item, `"${titleOf(item)}"`, `s${item % 4}`])]),
  );
  summary = pcmf("fit log.csv items.csv --max-factors 8 -o shop.pcmf");
});

test("the summary names the content, and scores new items and repeats apart", () => {
  expect(summary.stderr).toContain('Content: "title".');
  expect(summary.stdout).toMatch(
    /log: NDCG@10 of .*\n {2}among columns known only from their content: .*\n.* were repeats\. With --include-seen/,
  );
});

test("a file of titles alone adds an item, which is then recommended and explained", () => {
  write("new.csv", "item,title\nnovelty,Red tea\n");
  expect(pcmf("update shop.pcmf new.csv -o next.pcmf").status).toBe(0);
  const [{ list }] = JSON.parse(pcmf("recommend next.pcmf u0 --allow novelty,181,182 --explain --json").stdout);
  expect([list[0].id, list[0].scorer, aisleOf(list[0].because)]).toEqual(["novelty", "content", 0]);
  expect(pcmf("fold-in shop.pcmf new.csv").stderr).not.toContain("Left out");
});

test("--boost, --cap and --reserve shape a list, or say what is wrong", () => {
  expect(listOf("u0 --boost 1=50")[0].id).toBe("1");
  expect(new Set(listOf("u0 --cap shelf=1").map(({ id }) => id % 4)).size).toBe(4);
  expect(listOf("u0 --reserve 4").filter(({ id }) => id >= SOLD)).toHaveLength(4);
  expect(pcmf("recommend shop.pcmf u0 --cap title=1").stderr).toMatch(/--cap needs a category/);
  expect(pcmf("recommend shop.pcmf u0 --boost 1").stderr).toMatch(/--boost must be ID=AMOUNT/);
});

test("evaluate gives the coverage, and scores new rows and columns apart", () => {
  write("later.csv", `user,item\nu0,${SOLD}\nu1,175\nstranger,0\n`);
  expect(pcmf("evaluate shop.pcmf later.csv").stdout).toMatch(
    /coverage@10.*1 list for rows without training cells.*1 list of only columns without/s,
  );
});

test("a negative weight in --events takes purchases back", () => {
  write("refunds.csv", "user,item,event\na,1,buy\na,1,back\na,2,buy\nb,2,back\n");
  expect(pcmf("fit refunds.csv --events buy=10,back=-10 --shared 1 -o refunds.pcmf").status).toBe(0);
  expect(["a", "b"].map((user) => JSON.parse(pcmf(`cells refunds.pcmf ${user} --json`).stdout).refunds)).toEqual([
    [["2", 10]],
    [["2", -10]],
  ]);
});
