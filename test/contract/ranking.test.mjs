// What an implicit view ranks by, beside its factors: neighbours, popularity and recency.
import { cells, fit, load } from "pcmf";
import { load as serve } from "pcmf/serve";
import { expect, test } from "vitest";
import { isClearlyBetter } from "../../src/fit/ranking/gains.ts";
import { regress } from "../../src/fit/ranking/softmax.ts";
import { effortFor, regressOnNeighbours } from "../../src/scorers/neighbours/train-regression.ts";
import { randomSource } from "../support/planted.mjs";
import { dot, invert, mean, range } from "../support/reference.mjs";

const FIELDS = { row: "user", column: "item" };

test("each column's slopes are those of its ridge regression on the others", async () => {
  const random = randomSource("slopes");
  const dense = range(300).map(() => range(6).map(() => Number(random.uniform() < 0.4)));
  const lists = dense.map((row) => range(6).filter((column) => row[column]));
  const starts = Int32Array.from(range(301), (row) => lists.slice(0, row).flat().length);
  const pairs = { starts, columns: Int32Array.from(lists.flat()) };
  const effort = effortFor({ kind: "implicit" });
  const slopes = await regressOnNeighbours(pairs, new Int32Array(6).fill(120), effort, {
    pause: async () => {},
    threads: 1,
  });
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

test("softmax regression finds planted weights, and holds at 0 one that may not subtract", async () => {
  const random = randomSource("softmax");
  const planted = [1.5, -0.7, -0.7];
  const lists = range(4000).map(() => {
    const candidates = range(10).map(() => planted.map(random.normal));
    // With Gumbel noise, the highest utility is a draw from the softmax.
    const utilities = candidates.map((features) => dot(features, planted) - Math.log(-Math.log(random.uniform())));
    const labels = Float32Array.from(utilities, (utility) => Number(utility === Math.max(...utilities)));
    return { features: Float32Array.from(candidates.flat()), labels };
  });
  const weightsWith = async (maySubtract) =>
    (
      await regress(
        lists,
        range(3).map((column) => ({ column, maySubtract: column < 2 || maySubtract })),
        async () => {},
      )
    ).weights;
  expect([...(await weightsWith(true))]).toEqual(planted.map((weight) => expect.closeTo(weight, 1)));
  expect((await weightsWith(false))[2]).toBe(0);
});

test("a ranking whose lead is clear only in long lists still beats popularity, unless its short lists are worse", () => {
  const gains = (shortHits, longHits) => ({
    reported: range(600).map((n) => Number(n < shortHits)),
    long: range(600).map((n) => Number(n < longHits)),
  });
  expect([gains(12, 70), gains(9, 70), gains(12, 12)].map((some) => isClearlyBetter(some, gains(10, 10)))).toEqual([
    true,
    false,
    false,
  ]);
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

test("ratings that are all alike are pointed to the kind implicit", async () => {
  const ones = range(40).map((n) => ({ user: n % 8, item: n % 5, stars: 1 }));
  const remarksOf = async (kind) =>
    (await fit({ a: cells(ones, { ...FIELDS, value: "stars", kind }) })).report.remarks.join();
  expect(await remarksOf()).toContain("give it the kind implicit");
  expect(await remarksOf("implicit")).not.toContain("the kind implicit");
});
