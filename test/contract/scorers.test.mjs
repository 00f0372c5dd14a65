// One contract for every scorer. Each is made the only one of a ranker.
import { cells, fit, table } from "pcmf";
import { load as serve } from "pcmf/serve";
import { beforeAll, describe, expect, test } from "vitest";
import { joinViews } from "../../src/data/dataset.ts";
import { trainRanker } from "../../src/fit/ranking/run.ts";
import { readViews } from "../../src/input/read-views.ts";
import { lineOf } from "../../src/model/lines.ts";
import { fittedOf } from "../../src/model/model.ts";
import { columnSignals, rowSignals } from "../../src/model/ranker.ts";
import { trainedSubject } from "../../src/model/subject.ts";
import { remove, removeAll } from "../../src/remove/remove.ts";
import { SCORERS } from "../../src/scorers/scorers.ts";
import { SCORER_TRAINERS } from "../../src/scorers/trainers.ts";
import { load, Model } from "../../src/update/model.ts";
import { aisleOf, ITEMS, itemsBy, logOf, PAIRS, purchases, titleOf } from "../support/catalogue.mjs";
import { range } from "../support/reference.mjs";

const events = purchases(200);
const sides = {
  items: itemsBy((item) => ({ title: titleOf(item) })),
  people: table(
    range(200).map((user) => ({ user: `u${user}`, town: `t${aisleOf(user)}` })),
    { row: "user" },
  ),
  friends: cells(
    range(200).flatMap((user) => [6, 12].map((step) => ({ user: `u${user}`, friend: `u${(user + step) % 198}` }))),
    { row: "user", column: "friend", columnSet: "user" },
  ),
};
const rated = events.map((event) => ({ ...event, stars: 1 + (event.item % 5) }));
const VIEWS = {
  clicks: { log: logOf(events, { time: "at" }), ...sides },
  ratings: { log: cells(rated, { ...PAIRS, value: "stars", duplicates: "mean" }) },
};

/** These read the vectors, which an update moves. */
const OF_FACTORS = ["factors", "alone"];
const saved = {};

beforeAll(async () => {
  saved.clicks = (await fit(VIEWS.clicks, { maxFactors: 8, members: ["alone"] })).save();
  saved.ratings = (await fit(VIEWS.ratings)).save();
});

async function rankedOnlyBy(kind) {
  const source = kind === "choice" ? "ratings" : "clicks";
  const fitted = fittedOf(load(saved[source]));
  const context = { fitted, view: fitted.views[0] };
  const [given] = joinViews(readViews(VIEWS[source])).views;
  const known = { [kind]: [1] };
  await trainRanker(context, given, { history: { known }, linked: { known } }, { pause: async () => {}, threads: 1 });
  const { scorers } = context.view.ranker;
  const row = { subject: trainedSubject(fitted, 0, 0), line: lineOf(fitted, context.view, 0, 0) };
  const ofRow = Object.keys(rowSignals(scorers, context, row));
  for (const signal of [...Object.keys(columnSignals(scorers, context)), ...ofRow])
    known[signal] = OF_FACTORS.includes(kind) || kind === "choice" ? [1] : [1, 0.5, 0.25];
  return { model: load(new Model(fitted).save()), isPersonal: ofRow.length > 0 && kind !== "choice" };
}

const ALL = { count: 2 * ITEMS, includeSeen: true };
const scoresOf = (model, who) =>
  Object.fromEntries(model.recommend("log", who, ALL).map(({ id, score }) => [id, score]));
const near = (scores) =>
  Object.fromEntries(Object.entries(scores).map(([id, score]) => [id, expect.closeTo(score, 3)]));

test("every scorer has a trainer", () => {
  expect(Object.keys(SCORER_TRAINERS)).toEqual(Object.keys(SCORERS));
});

describe.each(Object.keys(SCORERS))("the scorer %s", (kind) => {
  let model;
  let isPersonal;
  beforeAll(async () => {
    ({ model, isPersonal } = await rankedOnlyBy(kind));
  });

  test("tells columns apart, alike in pcmf/serve and in a batch", () => {
    expect(Object.keys(fittedOf(model).views[0].ranker.scorers)).toEqual([kind]);
    expect(new Set(Object.values(scoresOf(model, "u7"))).size).toBeGreaterThan(1);
    const users = model.ids("user");
    expect(serve(model.save()).recommendMany("log", users)).toEqual(users.map((user) => model.recommend("log", user)));
  });

  test("serves unknown ids, empty rows and new columns", () => {
    const item = model.foldIn("item", { log: { u1: 1 } });
    for (const who of ["nobody", model.foldIn("user", {}), model.foldIn("user", { log: { nothing: 1 } }), "u7"]) {
      const list = model.recommend("log", who, { allow: [item, 1, 2], includeSeen: true });
      expect(list.map(({ score }) => Number.isFinite(score))).toEqual([true, true, true]);
    }
  });

  test.skipIf(OF_FACTORS.includes(kind) || kind === "choice")("scores a folded-in row as it does a trained one", () => {
    const visitor = model.foldIn("user", model.cellsOf("user", "u7", { order: true }));
    expect(scoresOf(model, visitor)).toEqual(near(scoresOf(model, "u7")));
  });

  test("follows its columns through an update and a removal", () => {
    const value = kind === "choice" ? { value: "stars" } : {};
    const next = model.update({ log: cells([{ user: "a", item: -1, stars: 3 }], { ...PAIRS, ...value }) });
    const [best] = model.recommend("log", "u7", ALL);
    const worst = model.recommend("log", "u7", ALL).findLast(({ id }) => id !== -1).id;
    for (const changed of [next, load(next.save()), load(remove(next, "item", [worst]).save())]) {
      const scores = scoresOf(changed, "u7");
      expect(Object.values(scores).every(Number.isFinite)).toBe(true);
      expect(scores[best.id] / best.score).toBeCloseTo(1, 1);
    }
    const anonymous = load(removeAll(model, "user").save());
    expect(anonymous.recommend("log", anonymous.foldIn("user", { log: { 1: 1, 7: 1 } }))).toHaveLength(10);
  });

  test("explains a score by the cells that it comes from", () => {
    const [best] = model.recommend("log", "u7", ALL);
    const reasons = model.explain("log", "u7", best.id, { includeSeen: true });
    expect(reasons.length > 0 && reasons[0].contribution > 0).toBe(isPersonal);
    for (const { scorer } of reasons) expect(scorer).toBe(kind);
  });

  test("is refused if its state does not fit the model", () => {
    const fitted = fittedOf(load(model.save()));
    const { scorers } = fitted.views[0].ranker;
    if (Object.keys(scorers[kind]).length === 0) fitted.views[0].ranker.isKnown = new Uint8Array(3);
    else scorers[kind] = Object.fromEntries(Object.keys(scorers[kind]).map((key) => [key, -1]));
    expect(() => load(new Model(fitted).save())).toThrow(/inconsistent/);
  });
});

test("a model's size follows its cells and its columns, not the columns squared", async () => {
  const bytesFor = async (items) => {
    const log = range(6 * items).map((n) => ({ user: n >> 3, item: ((n >> 3) * 7 + (n & 7) * 3) % items, at: n }));
    return (await fit({ log: logOf(log, { time: "at" }) }, { maxFactors: 4 })).save().length;
  };
  expect((await bytesFor(2000)) / (await bytesFor(500))).toBeLessThan(6);
});
