// Linking helps where it can, and does no harm where it cannot.
import { cells, evaluate, fit, split, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { scratchFolder, wideCsv } from "../support/command.mjs";
import { plant, randomSource } from "../support/planted.mjs";
import { deviation, dot, mean, range } from "../support/reference.mjs";

const SETS = { rowSet: "user", columnSet: "item" };
const FIELDS = { row: "row", column: "column", value: "value" };

/** The cells of a matrix of rank 3 with noise, of which each row has about `perRow`. As clicks, it has its highest. */
function planted(random, [rows, columns, perRow], kind) {
  const vectors = range(columns).map(() => range(3).map(random.normal));
  return range(rows).flatMap((row) => {
    const vector = range(3).map(random.normal);
    const all = vectors.map((across, column) => ({ row, column, value: dot(vector, across) + random.normal() }));
    if (kind !== "implicit") return all.filter(() => random.uniform() < perRow / columns);
    const highest = all.sort((a, b) => b.value - a.value).slice(0, perRow);
    return highest.map((cell) => ({ ...cell, value: 1 }));
  });
}

const SHAPES = { table: [120, 12, 9], matrix: [120, 80, 24], implicit: [120, 80, 10] };

/** Each id has five neighbours in a community that nothing else knows of. */
function graph(random, count, set) {
  const order = random.shuffle(range(count));
  const edges = order.flatMap((row, n) =>
    range(5).map(() => ({ row, column: order[n - (n % 12) + random.below(12)] ?? row })),
  );
  return cells(edges, { row: "row", column: "column", rowSet: set, columnSet: set, duplicates: "last" });
}

const HOSTILE = {
  noise: (random) => ({
    noise: table(
      range(120).map(() => range(40).map(random.normal)),
      { rowSet: "user" },
    ),
  }),
  "a permuted copy": (random, kind, given) => {
    const order = random.shuffle(range(120));
    const copy = given.map((cell) => ({ ...cell, row: order[cell.row] }));
    return { copy: cells(copy, { ...FIELDS, ...SETS, kind, ...(kind === "table" && { columnSet: "other" }) }) };
  },
  graphs: (random, kind) => ({
    friends: graph(random, 120, "user"),
    ...(kind !== "table" && { similar: graph(random, 80, "item") }),
  }),
  "a view a hundred times as large": (random, kind) => {
    const [rows, , perRow] = SHAPES[kind];
    const large = planted(random, [20 * rows, 120, 5 * perRow]);
    return { large: cells(large, { ...FIELDS, rowSet: "user", columnSet: "other" }) };
  },
};

describe.each(Object.keys(SHAPES))("a %s view", (kind) => {
  test.each(Object.keys(HOSTILE))("is no worse for being linked to %s", async (name) => {
    const losses = [];
    for (const seed of range(4)) {
      const random = randomSource(`${kind} ${name} ${seed}`);
      const given = planted(random, SHAPES[kind], kind);
      const { train, test: held } = split({ v: cells(given, { ...FIELDS, ...SETS, kind }) }, { seed });
      const lossOf = async (views) => {
        const [{ model }] = evaluate(await fit(views, { maxFactors: 16 }), held);
        return Math.log(kind === "implicit" ? 1 / model.ndcg : model.rmse);
      };
      losses.push((await lossOf({ ...train, ...HOSTILE[name](random, kind, given) })) - (await lossOf(train)));
    }
    // Chance is two standard errors, up to a limit that a wild spread cannot stretch.
    const chance = (2 * deviation(losses)) / Math.sqrt(losses.length);
    expect(mean(losses)).toBeLessThan(Math.min(0.003 + chance, kind === "implicit" ? 0.04 : 0.02));
  });
});

test("the factors of two graphs are not imposed on the ratings between them", async () => {
  const random = randomSource("between");
  const { train, test: held } = split({ v: cells(planted(random, [400, 400, 12]), { ...FIELDS, ...SETS }) });
  const graphs = { friends: graph(random, 400, "user"), similar: graph(random, 400, "item") };
  const errorOf = async (views) => evaluate(await fit(views, { members: ["factors"] }), held)[0].model.rmse;
  expect((await errorOf({ ...train, ...graphs })) / (await errorOf(train))).toBeLessThan(1.02);
});

describe("what linking gained", () => {
  const shape = { rows: 300, columns: [30, 6], observed: 0.5 };

  test.each([
    ["related", ["ab", "ab", "ab"]],
    ["unrelated", ["a", "a", "b", "b"]],
  ])("is reported as new cells bear it out, for %s tables", async (_, factors) => {
    const { views, gapError } = plant({ ...shape, factors });
    const model = await fit(views);
    const gain = 1 - gapError(model, 1) / gapError(await fit({ b: views.b }), 1);
    expect(Math.abs(model.report.heldOut[1].linkingGain - gain)).toBeLessThan(0.03 + 0.2 * Math.abs(gain));
  });

  const { pcmf, write } = scratchFolder();

  test("is printed with the members' weights, and --members picks them", () => {
    const { seen } = plant({ ...shape, factors: ["ab", "ab", "ab"] });
    write("a.csv", wideCsv(seen[0], "a"));
    write("b.csv", wideCsv(seen[1], "b"));
    expect(pcmf("fit a.csv b.csv -o m").stdout).toMatch(
      /^b: .*\n {2}linking: \d+\.\d% better than this view alone\n {2}weights: factors [01]\.\d\d/m,
    );
    expect(pcmf("fit a.csv b.csv -o m --members factors").stdout).toMatch(/^b: .*\n {2}weights: factors 1\.00\n/m);
  });
});
