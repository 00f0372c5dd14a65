// What an implicit view ranks by, beside its factors: companions, popularity and recency.
import { cells, fit, load } from "pcmf";
import { load as serve } from "pcmf/serve";
import { expect, test } from "vitest";
import { learnCompanions } from "../../src/fit/ranking/companions.ts";
import { chooseAmong } from "../../src/fit/ranking/pairs.ts";
import { randomSource } from "../support/planted.mjs";
import { dot, invert, mean, range } from "../support/reference.mjs";

const FIELDS = { row: "user", column: "item" };

test("each column's slopes are those of its ridge regression on the others", async () => {
  const random = randomSource("slopes");
  const dense = range(300).map(() => range(6).map(() => Number(random.uniform() < 0.4)));
  const lists = dense.map((row) => range(6).filter((column) => row[column]));
  const starts = Int32Array.from(range(301), (row) => lists.slice(0, row).flat().length);
  const slopes = await learnCompanions({ starts, columns: Int32Array.from(lists.flat()) }, 6, async () => {});
  const columns = range(6).map((column) => dense.map((row) => row[column]));
  for (const target of range(6)) {
    const others = range(6).filter((column) => column !== target);
    const inverse = invert(others.map((a) => others.map((b) => dot(columns[a], columns[b]) + 100 * (a === b))));
    const products = others.map((other) => dot(columns[other], columns[target]));
    for (const [n, source] of others.entries())
      expect(slopes.values[slopes.columns.indexOf(target, slopes.starts[source])]).toBeCloseTo(
        dot(inverse[n], products),
        6,
      );
  }
});

test("each of 150 devices leads to its own refill, which 8 factors often miss, wherever the model is asked", async () => {
  const random = randomSource("refills");
  const pairs = range(2000).flatMap((user) =>
    random
      .shuffle(range(150))
      .slice(0, 2)
      .flatMap((n) => [`device ${n}`, `refill ${n}`].map((item) => ({ user, item }))),
  );
  const views = { buys: cells([...pairs, { user: "half", item: "device 7" }], FIELDS) };
  const first = await fit(views, { maxFactors: 8 });
  for (const model of [serve(first.save()), await fit(views, { start: first })]) {
    const visitors = range(150).map((n) => model.foldIn("user", { buys: [`device ${n}`] }));
    const hits = (options) =>
      mean(visitors.map((own, n) => Number(model.recommend("buys", own, options)[0].id === `refill ${n}`)));
    expect(hits({})).toBeGreaterThan(0.95);
    expect(hits({ raw: true })).toBeLessThan(0.8);
    const [[known], [folded]] = ["half", visitors[7]].map((who) => model.recommend("buys", who));
    expect(known.score).toBeCloseTo(folded.score, 4);
    const visitor = model.foldIn("user", { buys: ["device 3", "device 4", "device 5"] });
    const reasons = model.explain("buys", visitor, "refill 4");
    expect(reasons[0].id).toBe("device 4");
    expect(reasons[0].contribution).toBeGreaterThan(5 * Math.abs(reasons[1].contribution));
  }
});

test("with times, the latest items lead if tastes move, and count like the rest if they stay", async () => {
  const shareFrom = async (moves, time) => {
    const random = randomSource("tastes");
    const phases = range(600).map(() => random.shuffle(range(12)).slice(0, 2));
    const events = phases.flatMap((tastes, user) => {
      const items = tastes.flatMap((taste) =>
        random
          .shuffle(range(20))
          .slice(0, 6)
          .map((n) => 20 * taste + n),
      );
      return (moves ? items : random.shuffle(items)).map((item, at) => ({ user, item, at }));
    });
    const model = load((await fit({ seen: cells(events, { ...FIELDS, time }) }, { maxFactors: 16 })).save());
    return mean(
      phases.flatMap(([, last], user) =>
        model.recommend("seen", user).map(({ id }) => Number(Math.floor(id / 20) === last)),
      ),
    );
  };
  expect(await shareFrom(true, "at")).toBeGreaterThan(0.9);
  expect(await shareFrom(true)).toBeCloseTo(0.5, 1);
  expect(await shareFrom(false, "at")).toBeCloseTo(0.5, 1);
});

test("random clicks give no factors", async () => {
  const random = randomSource("random");
  const pairs = range(500).flatMap((user) =>
    range(100).flatMap((item) => (random.uniform() < 0.1 ? { user, item } : [])),
  );
  const { structure } = await fit({ clicks: cells(pairs, FIELDS) });
  expect([structure.factors, structure.views[0].explained]).toEqual([[], 0]);
});

test("a mix whose lead is clear only in long lists still beats popularity, unless its short lists are worse", () => {
  const chosen = (firstWins, secondWins) => {
    const half = [
      ...Array(firstWins).fill([3, 30]),
      ...Array(secondWins).fill([30, 3]),
      ...Array(60).fill([30, 15]),
      ...Array(500).fill([30, 30]),
    ];
    return chooseAmong([{ factors: 0 }, { factors: 1 }], [...half, ...half]).chosen?.factors;
  };
  expect(chosen(10, 12)).toBeCloseTo(1);
  expect(chosen(12, 10)).toBeUndefined();
});

test("ratings are ranked by what would be chosen too, unless cells are missing at random", async () => {
  const random = randomSource("choice");
  const quality = range(120).map(random.normal);
  const modelOf = (chanceOf) => {
    const ratings = range(400).flatMap((user) =>
      range(120).flatMap((item) =>
        random.uniform() < chanceOf(user, item) ? { user, item, stars: 3 + 0.5 * quality[item] + random.normal() } : [],
      ),
    );
    return fit({ ratings: cells(ratings, { ...FIELDS, value: "stars" }) });
  };
  const shareOf = (model, isWanted, options) =>
    mean(
      range(100).flatMap((user) =>
        model.recommend("ratings", user, { count: 5, ...options }).map(({ id }) => Number(isWanted(user, id))),
      ),
    );
  const isOwn = (user, item) => user % 4 === item % 4;
  const picky = load((await modelOf((user, item) => (isOwn(user, item) ? 0.4 : 0.02))).save());
  expect(shareOf(picky, isOwn)).toBeGreaterThan(0.9);
  expect(shareOf(picky, isOwn, { raw: true })).toBeLessThan(0.4);
  expect(shareOf(picky, (_, item) => quality[item] > 0)).toBeGreaterThan(0.65);
  const blind = await modelOf(() => 0.12);
  for (const { id, score } of blind.recommend("ratings", 0))
    expect(score).toBeCloseTo(blind.predict("ratings", 0, id), 0);
});

test("hidden pairs choose the confidence, unless it is given or they are too few", async () => {
  const random = randomSource("tuning");
  const pairs = range(1500).flatMap((user) =>
    range(480).flatMap((item) => (random.uniform() < (item % 4 === user % 4 ? 0.1 : 0.002) ? { user, item } : [])),
  );
  const views = { clicks: cells(pairs, FIELDS) };
  const model = await fit(views);
  const hits = range(200).flatMap((user) =>
    model.recommend("clicks", user).map(({ id }) => Number(id % 4 === user % 4)),
  );
  expect(mean(hits)).toBeGreaterThan(0.95);
  const others = [
    await fit(views, { start: model }),
    await fit(views, { confidence: 3, maxFactors: 10 }),
    await fit({ clicks: cells(pairs.slice(0, 5000), FIELDS) }, { maxFactors: 10 }),
  ];
  expect(model.settings.confidence).not.toBe(8);
  expect(others.map(({ settings }) => settings.confidence)).toEqual([model.settings.confidence, 3, 8]);
});

test("ratings that are all alike are pointed to the kind implicit", async () => {
  const ones = range(40).map((n) => ({ user: n % 8, item: n % 5, stars: 1 }));
  const remarksOf = async (kind) =>
    (await fit({ a: cells(ones, { ...FIELDS, value: "stars", kind }) })).report.remarks.join();
  expect(await remarksOf()).toContain("give it the kind implicit");
  expect(await remarksOf("implicit")).not.toContain("the kind implicit");
});
