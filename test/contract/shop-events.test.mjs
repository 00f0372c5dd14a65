// New users, order and time, baskets, repeats and dislikes.
import { cells, evaluate, fit, load, split, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { aisleOf, logOf, PAIRS, purchases, shareInAisle } from "../support/catalogue.mjs";
import { randomSource } from "../support/planted.mjs";
import { mean, range } from "../support/reference.mjs";

const QUICK = { maxFactors: 8 };
const NEW_USERS = range(60).map((n) => 400 + n);
const idsOf = (list) => list.map(({ id }) => id);

describe("a user without purchases", () => {
  const log = logOf(purchases());
  const profilesBy = (townOf) =>
    table(
      range(460).map((user) => ({ user: `u${user}`, town: `t${townOf(user)}` })),
      { row: "user" },
    );

  test("gets the aisle that a profile points to", async () => {
    const model = await fit({ log, people: profilesBy(aisleOf) }, QUICK);
    expect(shareInAisle((user) => model.recommend("log", `u${user}`), NEW_USERS)).toBeGreaterThan(0.9);
    const { newRows } = model.report.heldOut[0];
    expect(newRows.ndcg).toBeGreaterThan(2 * newRows.popularity);
    expect(model.explain("log", "u400", 4)[0]).toMatchObject({ view: "people", id: "town=t4" });
  });

  test("gets the bestsellers if the profile says nothing", async () => {
    const random = randomSource("towns");
    const model = await fit({ log, people: profilesBy(() => random.below(6)) }, QUICK);
    for (const user of ["u400", "u401"]) expect(model.recommend("log", user)).toEqual(model.recommend("log", "nobody"));
  });

  test("gets from another catalogue at least what one pooled view gives", async () => {
    const here = purchases(460);
    const there = purchases(460, "there").map(({ user, item }) => ({ user, film: `f${item}` }));
    const isOld = ({ user }) => Number(user.slice(1)) < 400;
    const linked = await fit({ log: logOf(here.filter(isOld)), films: logOf(there, { column: "film" }) }, QUICK);
    const pooled = await fit(
      { log: logOf([...here.filter(isOld), ...there.map(({ user, film }) => ({ user, item: film }))]) },
      QUICK,
    );
    const [fromLinked, fromPooled] = [linked, pooled].map((model) =>
      shareInAisle((user) => model.recommend("log", `u${user}`, { allow: range(180) }), NEW_USERS),
    );
    expect(fromLinked).toBeGreaterThan(Math.max(0.9, fromPooled - 0.01));
    const [{ model, newRows }] = evaluate(linked, { log: logOf(here.filter((event) => !isOld(event))) });
    expect([model, newRows.rows]).toEqual([{}, 60]);
    expect(newRows.model.ndcg).toBeGreaterThan(2 * newRows.baseline.ndcg);
  });
});

test("the next episode follows the last one seen, and not the one before", async () => {
  const random = randomSource("episodes");
  const events = range(800).flatMap((user) => {
    const firsts = [random.below(200), random.below(200)];
    return range(4 + (user % 4)).map((at) => ({ user, item: (firsts[Number(at > 2)] + at) % 200, at }));
  });
  const model = load((await fit({ log: cells(events, { ...PAIRS, time: "at" }) }, QUICK)).save());
  const nextOf = (history) => model.recommend("log", model.foldIn("user", { log: history }))[0].id;
  expect(
    nextOf([
      [50, 1, "2024-01-02"],
      [120, 1, new Date("2024-01-01")],
    ]),
  ).toBe(51);
  expect(
    nextOf([
      [50, 1, 1],
      [120, 1, 2],
    ]),
  ).toBe(121);
  expect(() => nextOf([[50, 1, 1], 120])).toThrow(/column 120: its time must be/);
  const visitor = model.foldIn("user", { log: [[50, 1, 1]] });
  const seen = (item) => ({ log: cells([{ user: "new", item }], PAIRS) });
  const next = model.update(seen(120)).update(seen(-1)).update(seen(77));
  expect([next.recommend("log", "new")[0].id, next.recommend("log", visitor)[0].id]).toEqual([78, 51]);
  expect(() => load(model.save()).recommend("log", visitor)).toThrow(/folded into another model/);
});

describe("a shop with seasons, staples and things that are bought together", async () => {
  const random = randomSource("seasons");
  const SEASONAL = 200;
  const day = (at) => new Date(Date.UTC(2024, 0, 1 + at)).toISOString().slice(0, 10);
  const events = range(1500).flatMap((user) => {
    const staple = 300 + random.below(100);
    return range(6).flatMap(() => {
      const at = random.below(360);
      const device = 2 * random.below(100);
      const ofSeason = SEASONAL + 10 * Math.floor(at / 90) + random.below(at < 270 ? 5 : 10);
      return [staple, device, device + 1, ofSeason].map((item) => ({ user, item, at: day(at) }));
    });
  });
  const views = { log: cells(events.values(), { ...PAIRS, time: "at" }) };
  const model = await fit(views, QUICK);

  test("a stranger gets what is popular now, which updates move", () => {
    expect(idsOf(model.recommend("log", "nobody")).sort()).toEqual(range(10).map((n) => 230 + n));
    const craze = range(800).map((user) => ({ user, item: "craze" }));
    expect(model.update({ log: cells(craze, PAIRS) }).recommend("log", "nobody")[0].id).toBe("craze");
  });

  test("a list with repeats leads with the staple, and the report says that they are common", () => {
    const firsts = range(50).map((user) => model.recommend("log", user, { includeSeen: true })[0].id);
    expect(mean(firsts.map((id) => Number(id >= 300)))).toBeGreaterThan(0.9);
    expect(model.report.heldOut[0].withRepeats.share).toBeGreaterThan(0.25);
  });

  test("a basket gives what is bought with it", () => {
    const firsts = range(50).map((n) => model.recommend("log", model.foldIn("user", { log: [2 * n] }))[0].id);
    expect(firsts).toEqual(range(50).map((n) => 2 * n + 1));
  });

  test("the report's lead over the bestsellers is that of the time to come", async () => {
    const { train, test: later } = split(views, { by: "time", fraction: 0.1 });
    const earlier = await fit(train, QUICK);
    const { ranking, withRepeats } = earlier.report.heldOut[0];
    for (const [claimed, includeSeen] of [
      [ranking, false],
      [withRepeats, true],
    ]) {
      const [{ model: scores, baseline }] = evaluate(earlier, later, { includeSeen });
      expect(claimed.ndcg / claimed.popularity / (scores.ndcg / baseline.ndcg)).toBeCloseTo(1, 0);
    }
  });
});

describe("events", () => {
  const EVENTS = { ...PAIRS, event: "kind" };
  const logged = (lines, options) => ({
    log: cells(
      lines.map(([user, item, kind, at]) => ({ user, item, kind, at })),
      { ...EVENTS, ...options },
    ),
  });
  const fixed = { ranks: { shared: 1 } };

  test("a refund takes a purchase back, in a fit or in an update", async () => {
    const eventWeights = { view: 1, buy: 10, refund: -10 };
    const lines = [
      ["a", 1, "view"],
      ["a", 1, "buy"],
      ["a", 2, "buy"],
      ["b", 3, "buy"],
    ];
    const refunds = [
      ["a", 1, "refund"],
      ["a", 2, "refund"],
    ];
    const updated = (await fit(logged(lines, { eventWeights }), fixed)).update(logged(refunds, { eventWeights }));
    for (const model of [
      await fit(logged([...lines, ...refunds], { eventWeights }), fixed),
      updated,
      load(updated.save()),
    ])
      expect([model.cellsOf("user", "a").log, model.views[0].cells]).toEqual([[[1, 1]], 2]);
  });

  test("an update that lacks the weights of the model's events is refused", async () => {
    const model = await fit(logged([["a", 1, "buy"]], { eventWeights: { buy: 10 } }), fixed);
    expect(() => model.update(logged([["a", 2, "buy"]]))).toThrow(/Give \{"buy":10\}/);
  });

  test("a return in an update takes back a quantity, and makes no dislike", async () => {
    const sold = (lines) => ({
      log: cells(
        lines.map(([item, count]) => ({ user: "a", item, count })),
        { ...PAIRS, value: "count", kind: "implicit", duplicates: "net" },
      ),
    });
    const model = (
      await fit(
        sold([
          [1, 3],
          [2, 1],
          [3, 1],
        ]),
        fixed,
      )
    ).update(
      sold([
        [1, -1],
        [2, -5],
        [4, -1],
      ]),
    );
    expect(model.cellsOf("user", "a").log).toEqual([
      [1, 2],
      [3, 1],
    ]);
  });

  test("a half-life ages events by ISO times", async () => {
    const lines = [
      ["a", 1, "buy", "2024-01-01"],
      ["a", 2, "buy", "2024-01-11"],
      ["a", 2, "buy", "2024-01-21T00:00Z"],
    ];
    const model = await fit(logged(lines, { time: "at", halfLife: "10d" }), fixed);
    expect(model.cellsOf("user", "a").log).toEqual([
      [1, 0.25],
      [2, 1.5],
    ]);
  });

  test.each([
    [{ eventWeights: { buy: 1 } }, /entry 1: "view" has no weight/],
    [{}, /entry 2: "dislike" counts against an item, but by how much/],
    [{ event: undefined, eventWeights: { buy: 1 } }, /`eventWeights` needs events/],
    [{ halfLife: 3 }, /a half-life needs times/],
    [{ kind: "matrix" }, /its kind must be implicit/],
  ])("%j is refused", async (options, message) => {
    await expect(
      fit(
        logged(
          [
            ["a", 1, "buy"],
            ["a", 2, "view"],
            ["a", 3, "dislike"],
          ],
          options,
        ),
      ),
    ).rejects.toThrow(message);
  });

  test("dislikes count against an item and its like, and a disliked item is never offered", async () => {
    // Everyone has an opinion of their own aisle and of the next, so only the signs tell the two apart.
    const lines = [
      ...purchases(300).map(({ user, item }) => [user, item, "like"]),
      ...purchases(300, "disliked").map(({ user, item }) => [user, (item + 1) % 180, "Dislike"]),
      ...range(300).map((user) => [`u${user}`, "dud", "Dislike"]),
    ];
    const model = load((await fit(logged(lines), { maxFactors: 12 })).save());
    expect(shareInAisle((user) => model.recommend("log", `u${user}`))).toBeGreaterThan(0.85);
    const disliked = model.cellsOf("user", "u0").log.flatMap(([item, count]) => (count < 0 ? item : []));
    const everything = idsOf(model.recommend("log", "u0", { includeSeen: true, count: 200 }));
    expect([disliked.length > 3, everything.filter((id) => disliked.includes(id))]).toEqual([true, []]);
    expect(model.recommend("log", "nobody", { count: 200 }).at(-1).id).toBe("dud");
    const scoreOfLike = (cells) =>
      model.recommend("log", model.foldIn("user", { log: cells }), { allow: [6] })[0].score;
    expect(scoreOfLike({ 1: 1, 0: -1 })).toBeLessThan(scoreOfLike({ 1: 1 }));
  });
});
