// The web build has its own platform code and its own copies of the parsers, so it is held to the answers of the Node build.
import { readFileSync } from "node:fs";
import { parseHTML } from "linkedom";
import { expect, test } from "vitest";
import { answersOf } from "../support/answers.mjs";
import { linkedShop } from "../support/linked-shop.mjs";
import { plant, plantRatings, RATING_FIELDS } from "../support/planted.mjs";
import { range } from "../support/reference.mjs";
import { SAVED_MODELS, SAVED_WITH_CELLS } from "../support/saved-models.mjs";
import { plantStudy } from "../support/study.mjs";

const builds = await Promise.all(
  ["node", "web"].map(async (build) => {
    const entries = ["index", "files", "report", "plots"].map((name) => import(`../../dist/${build}/${name}.js`));
    return Object.assign({}, ...(await Promise.all(entries)));
  }),
);

async function expectAlike(work) {
  expect(await work(builds[1])).toEqual(await work(builds[0]));
}

const bytesOf = (model) => Buffer.from(model.save()).toString("base64");

test.each(SAVED_MODELS)("%s answers and saves alike", (path) =>
  expectAlike(({ load }) => {
    const model = load(readFileSync(path));
    return [answersOf(model), bytesOf(model)];
  }),
);

test.each(SAVED_WITH_CELLS)("%s changes alike", (path) =>
  expectAlike(({ cells, load, remove }) => {
    const model = load(readFileSync(path));
    const ratings = cells([{ user: "new", item: 1, rating: 4 }], { ...RATING_FIELDS, kind: model.views[0].kind });
    const next = model.update({ ratings });
    return [answersOf(next), bytesOf(next), bytesOf(remove(next, "user", ["u3"]))];
  }),
);

test.each([{ maxFactors: 12 }, { ranks: { shared: 2, private: 1 } }])("linked views fit alike with %j", (options) =>
  expectAlike(async (pcmf) => {
    const { linked } = linkedShop(pcmf);
    const model = await pcmf.fit(linked, options);
    return [bytesOf(model), bytesOf(await pcmf.fit(linked, { ...options, start: model }))];
  }),
);

test("a log that is large enough to tune fits alike", () =>
  expectAlike(async ({ fit, readFiles }) => {
    const lines = plantRatings({ users: 600 }).map(({ user, item }, n) => [user, item, n % 5 ? "view" : "buy", n]);
    const options = { eventWeights: { view: 1, buy: 5 }, halfLife: 5000 };
    const content = ["user,item,event,time", ...lines].join("\n");
    return bytesOf(await fit((await readFiles([{ path: "log.csv", content, options }])).views, { maxFactors: 16 }));
  }));

test("tables of all types are read, fitted, drawn and written alike", () =>
  expectAlike(async ({ encodeFilled, fit, readFiles }) => {
    const { seen } = plant({ rows: 150, columns: [8, 140], observed: 0.85 });
    const forms = [
      (x) => (x > 0 ? "yes" : "no"),
      (x) => `level ${Math.round(9 * x) % 20}`,
      (x) => Math.round(Math.exp(1 + x)),
      (x) => new Date(1.7e12 + 1e10 * x).toISOString().slice(0, 10),
      (x) => (x < -1 ? "<0.37" : Math.exp(x)),
      (x) => Math.abs(x),
    ];
    const csv = (rows, stem) =>
      [["id", ...rows[0].map((_, j) => stem + j)], ...rows.map((row, i) => [`r${i}`, ...row])].join("\n");
    const read = await readFiles([
      {
        path: "a.csv",
        content: csv(
          seen[0].map((row) => row.map((x, j) => (x === null ? x : (forms[j]?.(x) ?? x)))),
          "a",
        ),
      },
      { path: "b.csv", content: csv(seen[1].slice(0, 110), "b") },
    ]);
    const model = await fit(read.views);
    const filled = await Promise.all(
      [{ interval: 0.9, probabilities: true }, { draws: 1 }].map((options) => encodeFilled(read, model, options)),
    );
    return [read.files, read.links, bytesOf(model), model.structure, filled];
  }));

test("splits, searches and comparisons come out alike", () =>
  expectAlike(async ({ compare, evaluate, fit, search, split, table }) => {
    const { seen } = plant({ rows: 40, columns: [8, 6] });
    const views = Object.fromEntries(range(2).map((view) => ["ab"[view], table(seen[view])]));
    const { train, test: held } = split(views);
    return [
      evaluate(await fit(train), held),
      await search(views, { shared: [1, 2], private: [0], lambda: [1] }),
      await compare(views, { folds: 2 }),
    ];
  }));

test("a study and its figures come out alike", () =>
  expectAlike(async ({ describeStudy, fit, plotStudy, studyPage, table }) => {
    const [genes, lipids, patients] = ["genes", "lipids", "patients"].map((name) =>
      table(plantStudy()[name], { row: "patient" }),
    );
    const study = describeStudy(await fit({ genes, lipids }), { covariates: { patients } });
    const figures = [
      { figure: "coverage" },
      { figure: "associations" },
      { figure: "loadings", factor: "shared1", view: "genes" },
      { figure: "scores", factor: "shared1", by: "kind" },
      { figure: "rows", across: "shared1", up: "genes1", colour: "age", marked: ["p1"] },
    ];
    const { document } = parseHTML("<html></html>");
    return [studyPage(study), ...figures.map((own) => plotStudy(study, own, { document }).outerHTML)];
  }));
