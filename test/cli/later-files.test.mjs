// Files that are read for a saved model: which column is which, and how old their events are.
import { load } from "pcmf";
import { beforeAll, describe, expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { plantRatings } from "../support/planted.mjs";

const { pcmf, read, write } = scratchFolder();
const ratings = plantRatings({ users: 60 });

function succeed(line) {
  const { status, stderr } = pcmf(line);
  expect(status, stderr).toBe(0);
}

/** Updates a model with a file, and gives the new model or the error. */
function updated(model, content, flags = "") {
  write("later.csv", content);
  const { status, stderr } = pcmf(`update ${model} later.csv -o next${flags}`);
  return status === 0 ? load(read("next", null)) : stderr;
}

describe("columns", () => {
  beforeAll(() => {
    const lines = ratings.map(({ user, item, rating }) => [user, item, rating]);
    write("stars.csv", toCsv([["user", "item", "rating"], ...lines]));
    write("clicks.csv", toCsv([["user", "item"], ...lines.map(([user, item]) => [user.slice(1), `p${item}`])]));
    write("items.csv", "item,price,weight\np1,2,3\np2,4,1\np3,1,1\n");
    for (const name of ["stars", "clicks", "items"]) succeed(`fit ${name}.csv --private 2 -o ${name}`);
  });

  test.each([
    ["product_id,customer_id,stars\n4,u1,2\n4,ann,5\n"],
    ["what,who,rating\n4,u1,2\n4,ann,5\n"],
    ["itemId,user_id,votes,rating\n4,ann,1,5\n"],
    ["ann,4,5\n", " --headerless later"],
    ["4,u1,2\n4,ann,5\n"],
  ])("are matched by their names or their ids in %j", (content, flags) => {
    const model = updated("stars", content, flags);
    expect([model.cellsOf("user", "ann"), model.views[0].columns]).toEqual([{ stars: [["4", 5]] }, 90]);
  });

  test.each([
    ["clicks", "item,title\np4,Red lamp\n", /no column is named "user" .* name it with --row\.\n$/],
    ["clicks", "item,stock\np4,12\np5,3\n", /no column is named "user"/],
    ["clicks", "user,artist\n4,Queen\n", /no column is named "item" .* name it with --column/],
    ["clicks", "user,item\np4,7\np5,8\n", /rows and columns swapped/],
    ["items", "title,price\nRed lamp,3\n", /no column is named "item"/],
    ["stars", "user,item,rating\nann,4,5\nann,5,80\n", /row "ann", column "5": 80 is far outside .* from 1 to 5/],
  ])("are refused for %s in %j", (model, content, message) => expect(updated(model, content)).toMatch(message));

  test("that hold only new ids are taken on the user's word", () => {
    const content = "product_id,customer_id\np4,ann\n";
    const [, advice] = /Try:(.*)/.exec(updated("clicks", content));
    expect(updated("clicks", content, advice).cellsOf("user", "ann")).toEqual({ clicks: [["p4", 1]] });
  });

  test("are not swapped against their names because their numbers happen to be known that way", () => {
    write("numbers.csv", toCsv([["user", "item"], ...ratings.map(({ user, item }) => [user.slice(1), 500 + item])]));
    succeed("fit numbers.csv --private 2 -o numbers");
    expect(updated("numbers", "product_id,customer_id\n5,504\n")).toMatch(
      /--row later=customer_id --column later=product_id/,
    );
  });

  test("are matched alike for predictions", () => {
    write("wanted.csv", "product_id,customer_id\n4,u1\n");
    const [, , prediction] = pcmf("predict stars wanted.csv").stdout.split("\n")[1].split(",");
    expect(Number(prediction)).toBeCloseTo(load(read("stars", null)).predict("stars", "u1", 4), 4);
  });
});

describe("with a half-life", () => {
  const day = (days) => new Date(Date.UTC(2024, 0, 1 + days)).toISOString().slice(0, 10);
  const logOf = (lines) => toCsv([["user", "item", "event", "time"], ...lines]);
  const events = ratings.map(({ user, item }, line) => [user, item, "view", day(line % 101)]);
  const FIT = "--half-life 10d --private 2";
  const countOf = (model, user) => model.cellsOf("user", user).log[0][1];

  beforeAll(() => {
    write("log.csv", logOf(events));
    succeed(`fit log.csv ${FIT} -o log`);
  });

  test.each(["", " --memory-limit 0.07"])("a mistyped year is named and refused%s", (flags) => {
    const many = [...events, ...events, ...events, ...events];
    write("typo.csv", logOf(many.toSpliced(20, 0, ["u1", 1, "view", "2025-02-03"])));
    expect(pcmf(`fit typo.csv ${FIT} -o typo${flags}`)).toMatchObject({
      status: 1,
      stderr: expect.stringMatching(
        /line 22: column "time": 2025-02-03 is 30 half-lives after the rest, which end at 2024-04-10/,
      ),
    });
  });

  test("an update gives the counts of a fit of all the events, in whatever order they come", () => {
    const [old, recent] = [
      [["ann", 1, "view", day(80)]],
      [
        ["bob", 1, "view", day(110)],
        ["u1", 2, "view", day(105)],
      ],
    ];
    write("all/log.csv", logOf([...events, ...old, ...recent]));
    succeed(`fit all/log.csv ${FIT} -o whole`);
    const whole = load(read("whole", null));
    expect(countOf(updated("log", logOf(old)), "ann")).toBeCloseTo(1 / 4, 12);
    for (const [first, second] of [
      [old, recent],
      [recent, old],
    ]) {
      updated("log", logOf(first));
      const model = updated("next", logOf(second));
      for (const user of ["ann", "bob", "u1", "u2"])
        expect(model.cellsOf("user", user).log).toEqual(
          whole.cellsOf("user", user).log.map(([item, count]) => [item, expect.closeTo(count, 9)]),
        );
    }
  });

  test("a later file may have Unix times where the first had dates", () => {
    expect(countOf(updated("log", logOf([["ann", 1, "view", Date.parse(day(90)) / 1000]])), "ann")).toBeCloseTo(
      1 / 2,
      12,
    );
  });

  test("an update far ahead of the model is refused, unless the time is stated", () => {
    const content = logOf([["ann", 1, "view", day(400)]]);
    expect(updated("log", content)).toMatch(/2025-02-04 is 30 half-lives after the model's events.*--as-of/);
    expect(updated("log", content, ` --as-of ${day(399)}`)).toMatch(/line 2: .* is after --as-of/);
    expect(countOf(updated("log", content, ` --as-of ${day(410)}`), "ann")).toBeCloseTo(1 / 2, 12);
  });
});
