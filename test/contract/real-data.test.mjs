import { existsSync, readdirSync, readFileSync } from "node:fs";
import { resolve } from "node:path";
import { compare, fit, table } from "pcmf";
import { readFiles } from "pcmf/files";
import { describe, expect, test } from "vitest";
import { randomSource } from "../support/planted.mjs";
import { readRows, realTasks, runTask, scoreLikedMovies } from "../support/real-tasks.mjs";
import { mean, range } from "../support/reference.mjs";

const DATA = resolve(process.env.PCMF_DATA ?? "../shared/data");
const tasks = realTasks(DATA);

describe.skipIf(!existsSync(DATA))("real data (set PCMF_DATA to its folder)", () => {
  test.each(Object.keys(tasks))("%s reaches its target with no settings", async (name) => {
    const { score, coverage = 0.9 } = await runTask(tasks[name]);
    expect(score).toBeLessThanOrEqual((tasks[name].most ?? 1) + (tasks[name].seedNoise ?? 0));
    expect(score).toBeGreaterThanOrEqual(tasks[name].least ?? 0);
    expect(Math.abs(coverage - 0.9)).toBeLessThanOrEqual(0.03);
  });

  test("linking friends keeps the factors of the plays, and their lists", async () => {
    const [alone, linked] = [await runTask(tasks.lastfm), await runTask(tasks["lastfm with friends"])];
    expect(linked.model.structure.factors.length).toBeGreaterThan(alone.model.structure.factors.length / 2);
    expect(linked.score / alone.score).toBeGreaterThanOrEqual(0.99);
  });

  test("ratings recommend liked movies nearly as well as an implicit fit", async () => {
    const [ratings, implicit] = await scoreLikedMovies(DATA);
    expect(ratings / implicit).toBeGreaterThanOrEqual(0.9);
  });

  test("the two tables of nutrimouse share a factor, though half of their cells are missing", async () => {
    expect((await runTask(tasks.nutrimouse)).model.structure.shared).toBeGreaterThan(0);
  });

  const study = (name, files) =>
    files.map((file) =>
      readRows(`${DATA}/league/absent/${name}/truth/${file}.csv`)
        .slice(1)
        .map(([, ...fields]) => fields),
    );

  test("multidrug with one table's rows permuted has no shared factor", async () => {
    const [compound, transporter] = study("multidrug", ["compound", "transporter"]);
    for (const seed of range(5)) {
      const model = await fit({
        compound: table(compound),
        transporter: table(randomSource(seed).shuffle(transporter)),
      });
      expect(model.structure.shared).toBe(0);
    }
  });

  test("each shared factor of TCGA explains 1% of two tables", async () => {
    const [mirna, mrna, protein] = study("tcga", ["mirna", "mrna", "protein"]).map((rows) => table(rows));
    const shared = (await fit({ mirna, mrna, protein })).structure.factors.filter((factor) => factor.shared);
    expect(shared.length).toBeGreaterThan(1);
    for (const { explains } of shared) expect(explains.filter((share) => share >= 0.01).length).toBeGreaterThan(1);
  });

  // The settings with genres are the best of `pcmf search` on the training files.
  test.each([
    ["movielens, ratings alone", { ranks: { private: 50 }, lambda: 12 }, 0.878],
    ["movielens with genres", { ranks: { shared: 40 }, lambda: 12 }, 0.871],
    ["digits, scattered", { ranks: { shared: 60, private: 2 }, lambda: 7 }, 0.66],
  ])("%s with %j scores at most %d", async (name, options, most) => {
    expect((await runTask(tasks[name], options)).score).toBeLessThanOrEqual(most);
  });

  test("half of the digits' labels are filled in from the tables", async () => {
    const [header, ...labels] = readRows(`${DATA}/digits/labels.csv`);
    const tables = readdirSync(`${DATA}/digits/complete`).map((path) => ({
      path,
      content: readFileSync(`${DATA}/digits/complete/${path}`),
    }));
    const content = [header, ...labels.map(([id, digit], n) => [id, n % 2 ? digit : ""])].join("\n");
    const model = await fit((await readFiles([...tables, { path: "labels.csv", content }])).views);
    expect(
      mean(
        labels
          .filter((_, n) => n % 2 === 0)
          .map(([id, digit]) => Number(model.estimate("labels", id, "digit").value === Number(digit))),
      ),
    ).toBeGreaterThanOrEqual(0.96);
  });

  test("for movies held out entirely, genres alone beat the offsets", async () => {
    const [header, ...ratings] = readRows(`${DATA}/movielens/ratings-train.csv`);
    const [genres, ...movies] = readRows(`${DATA}/movielens/genres.csv`);
    const isHeld = (movie) => movie % 10 === 0;
    const csv = (path, rows) => ({ path, content: rows.join("\n") });
    const { views } = await readFiles([
      csv("r", [header, ...ratings.filter(([, movie]) => !isHeld(movie))]),
      csv("g", [genres, ...movies.filter(([movie]) => !isHeld(movie))]),
    ]);
    const [model, offsets] = [await fit(views), await fit({ r: views.r }, { ranks: {}, lambda: 12 })];
    const folded = new Map(
      movies
        .filter(([movie]) => isHeld(movie))
        .map(([movie, ...values]) => [
          movie,
          model.foldIn("movieId", { g: values.map((value, j) => [genres[j + 1], value]) }),
        ]),
    );
    const squares = (predict) =>
      mean(
        ratings
          .filter(([, movie]) => isHeld(movie))
          .map(([user, movie, rating]) => (predict(user, movie) - rating) ** 2),
      );
    expect(squares((user, movie) => model.predict("r", user, folded.get(movie)))).toBeLessThan(
      squares((user, movie) => offsets.predict("r", user, movie)),
    );
  });

  test("compare says that sharing helps on digits", async () => {
    const files = readdirSync(`${DATA}/digits/scattered`).map((path) => ({
      path,
      content: readRows(`${DATA}/digits/scattered/${path}`)
        .filter((_, line) => line % 4 === 0)
        .join("\n"),
    }));
    const results = await compare((await readFiles(files)).views, { maxFactors: 32, fraction: 0.2 });
    expect(results.filter(({ verdict }) => verdict === "helps").length).toBeGreaterThanOrEqual(5);
  });
});
