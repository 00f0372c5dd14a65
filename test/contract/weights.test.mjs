import { expect, test } from "vitest";
import { cells, fit, load, table } from "../../src/index.ts";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { largestGap, mean, range } from "../support/reference.mjs";

const ratings = plantRatings();
const weighted = (list, weightOf, kind) => ({
  a: cells(
    list.map((own, n) => ({ weight: weightOf(n), ...own })),
    { ...RATING_FIELDS, cellWeight: "weight", kind },
  ),
});
const expectSameBytes = (first, second) => expect(Buffer.compare(first.save(), second.save())).toBe(0);
const filled = (model) => model.fill("a").values.flat();

test.each([
  [0.1, "matrix"],
  [100, "matrix"],
  [100, "table"],
])("a weight of %d on every cell of a %s gives the unweighted automatic fit", async (weight, kind) => {
  const plain = await fit({ a: cells(ratings, { ...RATING_FIELDS, kind }) });
  expect(plain.structure.factors.length).toBeGreaterThan(0);
  expectSameBytes(await fit(weighted(ratings, () => weight, kind)), plain);
});

test.each([{}, { ranks: { private: 2 }, offsets: false }])(
  "only the ratios of uneven weights matter, with %j",
  async (options) => {
    const [light, heavy] = await Promise.all(
      [1 / 64, 64].map((scale) =>
        fit(
          weighted(ratings, (n) => scale * (1 + (n % 3))),
          options,
        ),
      ),
    );
    // The default λ follows the weights, so the factors' sizes differ only by rounding.
    expect(largestGap(filled(light), filled(heavy))).toBeLessThan(1e-3);
  },
);

test("weights that say which cells are noisy give a better fit", async () => {
  const random = randomSource("noisy");
  const { truth, seen, gapError } = plant();
  const list = seen[0].flatMap((row, user) =>
    row.flatMap((value, item) => {
      const noise = random.pick([0, 2]);
      return value === null
        ? []
        : [{ user, item, rating: truth[0][user][item] + noise * random.normal(), weight: 1 / (0.09 + noise ** 2) }];
    }),
  );
  const [plain, informed] = [await fit({ a: cells(list, RATING_FIELDS) }), await fit(weighted(list, () => 1))];
  expect(gapError(informed)).toBeLessThan(0.8 * gapError(plain));
});

test.each([
  [{}, "matrix"],
  [{}, "table"],
  [{ ranks: { private: 2 } }, "matrix"],
  [{ ranks: { private: 2 } }, "implicit"],
])("a cell of weight 0 is absent, with %j in a view of kind %s", async (options, kind) => {
  const [first, ...rest] = ratings;
  const withWild = [{ ...first, rating: 9999, weight: 0 }, ...rest];
  expectSameBytes(
    await fit(
      weighted(withWild, () => 1, kind),
      options,
    ),
    await fit(
      weighted(rest, () => 1, kind),
      options,
    ),
  );
});

test("a wild cell of nearly no weight nearly is", async () => {
  const [first, ...rest] = ratings;
  const model = await fit(weighted([{ ...first, rating: 9999, weight: 1e-9 }, ...rest], () => 1));
  const plain = await fit(weighted(rest, () => 1));
  const errors = rest.map(({ user, item }) =>
    Math.abs(model.predict("a", user, item) - plain.predict("a", user, item)),
  );
  expect(mean(errors)).toBeLessThan(0.02);
});

test("a cell weight multiplies an implicit view's count", async () => {
  const fitWith = async (cellOf, fields) =>
    (
      await fit(
        {
          a: cells(
            ratings.map((own, n) => ({ ...own, ...cellOf(1 + (n % 3)) })),
            { ...RATING_FIELDS, kind: "implicit", ...fields },
          ),
        },
        { maxFactors: 4 },
      )
    ).save();
  const weighed = await fitWith((weight) => ({ rating: 2, weight }), { cellWeight: "weight" });
  expect(load(weighed).recommend("a", "u1")).toEqual(
    load(await fitWith((weight) => ({ rating: 2 * weight }))).recommend("a", "u1"),
  );
});

test.each([0.01, 2, 50])("a weight of %d on every view changes nothing in an automatic fit", async (weight) => {
  const { seen, views } = plant({ columns: [30], factors: [..."aaa"] });
  expectSameBytes(await fit({ a: table(seen[0], { weight }) }), await fit(views));
});

test.each([1, 2, 5, 100])("a table of weight %d beside another is no worse than alone", async (weight) => {
  const ratios = [];
  for (const seed of range(4)) {
    const { seen, views, gapError } = plant({ seed, factors: ["ab", "ab", "a", "b"], noise: 0.5, observed: 0.4 });
    ratios.push(gapError(await fit({ ...views, a: table(seen[0], { weight }) })) / gapError(await fit({ a: views.a })));
  }
  expect(mean(ratios)).toBeLessThan(1.002);
});
