// Runs the examples, and every js block and pcmf line of the manual, page by page.
import { execFileSync } from "node:child_process";
import { existsSync, mkdirSync, readdirSync, readFileSync, symlinkSync } from "node:fs";
import { dirname, join, resolve } from "node:path";
import { beforeAll, expect, test } from "vitest";
import { CLI, ratingsCsv, scratchFolder, toCsv, wideCsv } from "../support/command.mjs";
import { plantVisits, withGaps } from "../support/designs.mjs";
import { plant, plantRatings } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";

const { folder, run, write } = scratchFolder();
const pages = [
  "README.md",
  "CHANGELOG.md",
  "CONTRIBUTING.md",
  ...readdirSync("docs", { recursive: true })
    .filter((name) => name.endsWith(".md"))
    .map((name) => `docs/${name}`),
];

beforeAll(() => {
  const ratings = plantRatings();
  const { seen } = plant({ rows: 60, columns: [16, 8] });
  write("ratings.csv", ratingsCsv(ratings.filter((_, n) => n % 9)));
  write("ratings-test.csv", ratingsCsv(ratings.filter((_, n) => n % 9 === 0)));
  write("plays.csv", ratingsCsv([...ratings, ratings[0]]));
  write(
    "events.csv",
    toCsv([
      ["user", "item", "event", "time"],
      ...ratings.map(({ user, item }, n) => [user, item, n % 5 ? "view" : "buy", n]),
    ]),
  );
  write("today.csv", "user,item,event,time\nu1,4,buy,9000\nv,4,view,9001\n");
  write("visitors.csv", "userId,movieId,rating\nv,1,5\n");
  write(
    "movies.csv",
    toCsv([
      ["movieId", "title", "genres"],
      ...range(90).map((item) => [item, `Film ${item}`, ["Comedy|Drama", "Action", "Drama"][item % 3]]),
    ]),
  );
  for (const [view, name] of ["genes", "lipids"].entries()) {
    write(`${name}.csv`, wideCsv(seen[view].slice(0, 50), name));
    write(`cohort/${name}.csv`, wideCsv(seen[view].slice(50), name, 50));
  }
  write(
    "patients.csv",
    toCsv([["id", "arm", "age"], ...range(50).map((row) => [`r${row}`, row % 2 ? "drug" : "placebo", 30 + row])]),
  );
  write(
    "visits.csv",
    toCsv([
      ["patient", "day", "sex", "v0"],
      ...withGaps(plantVisits(0), 0.1).map(({ patient, day, sex, v0 }) => [patient, day, sex, v0]),
    ]),
  );
  mkdirSync(join(folder, "node_modules"));
  symlinkSync(resolve("node_modules/linkedom"), join(folder, "node_modules/linkedom"));
  symlinkSync(resolve("."), join(folder, "node_modules/pcmf"));
});

test.each(pages)("%s: its examples run and its links lead somewhere", (page) => {
  const text = readFileSync(page, "utf8");
  for (const [, target] of text.matchAll(/\]\((?!http)([^)#]+)/g))
    expect(existsSync(join(dirname(page), target)), target).toBe(true);
  for (const [, language, code] of text.matchAll(/```(js|sh)\n(.*?)```/gs)) {
    write("block.mjs", code);
    // The whole protocol takes minutes, so one sample of one shared rank stands in for it, and two folds for twenty.
    const lines = code
      .split("\n")
      .map((line) => line.replace(/^npx /, "").replace(/^pcmf experiment.*/, "$& --trials 1 --shared 6"))
      .map((line) => line.replace(/^pcmf compare.*/, "$& --folds 2"))
      .filter((line) => line.startsWith("pcmf "));
    const { status, stderr } =
      language === "js"
        ? run(process.execPath, "block.mjs")
        : run("sh", "-ec", `pcmf() { "${process.execPath}" "${CLI}" "$@"; }\n${lines.join("\n")}`);
    expect(status, `${code}${stderr}`).toBe(0);
  }
  expect(text).toMatch(/^# /);
});

test.each([
  ["fill-gaps", /life +pcmf 0\.[0-4]\d+ +column means 1\./],
  ["explore-study", /shared1 life \d\d%/],
  ["second-source", /Sharing helps life/],
  ["shop", /For c0: tea-.*\nFor a new visitor: cocoa-/],
])("examples/%s.mjs gives its answer", (name, answer) => {
  expect(execFileSync(process.execPath, [`examples/${name}.mjs`], { encoding: "utf8" })).toMatch(answer);
});
