import { readFileSync } from "node:fs";
import { fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { failure, randomSource } from "../support/planted.mjs";
import { mean, range, sum } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();

/** Three overlapping kinds. Every second row's is hidden. */
function plantKinds(count) {
  const random = randomSource("kinds");
  return range(count).map((id) => {
    const kind = random.below(3);
    const [x, y] = [0, 1].map((axis) => 2 * Number(kind === axis) + random.normal());
    return { kind: `k${kind}`, row: { id, x, y, kind: id % 2 ? `k${kind}` : null } };
  });
}

test("a category's probabilities sum to 1, come true as often as they say, and agree between queries", async () => {
  const planted = plantKinds(6000);
  const model = load(
    (
      await fit({
        t: table(
          planted.map(({ row }) => row),
          { row: "id" },
        ),
      })
    ).save(),
  );
  const { rows, columns, values, probabilities } = model.fill("t", { probabilities: true });
  const column = columns.indexOf("kind");
  const claims = rows.flatMap((id, place) =>
    (probabilities[place][column] ?? []).map(({ level, probability }) => [
      probability,
      Number(level === planted[id].kind),
    ]),
  );
  expect(sum(claims.map(([probability]) => probability))).toBeCloseTo(3000, 6);
  for (const [from, to] of [
    [0.1, 0.3],
    [0.5, 0.7],
    [0.7, 0.9],
    [0.9, 1],
  ]) {
    const near = claims.filter(([probability]) => probability >= from && probability < to);
    expect(Math.abs(mean(near.map(([probability, hit]) => probability - hit)))).toBeLessThan(0.05);
  }
  const { x, y } = planted[4].row;
  for (const who of [4, model.foldIn("id", { t: { x, y } })]) {
    const own = model.estimate("t", who, "kind").probabilities;
    expect(own).toEqual(
      probabilities[4][column].map(({ level, probability }) => ({
        level,
        probability: expect.closeTo(probability, 3),
      })),
    );
    expect(own.toSorted((a, b) => b.probability - a.probability)[0].level).toBe(values[4][column]);
  }
  expect([probabilities[5][column], probabilities[4][columns.indexOf("x")]]).toEqual([null, null]);
});

test("models without probabilities refuse to give any", async () => {
  const fixed = await fit(
    {
      t: table(
        plantKinds(40).map(({ row }) => row),
        { row: "id" },
      ),
    },
    { ranks: { private: 1 } },
  );
  const old = load(readFileSync("test/fixtures/format-1/automatic.pcmf"));
  for (const [model, view] of [
    [fixed, "t"],
    [old, "items"],
  ])
    expect(await failure(() => model.fill(view, { probabilities: true }))).toMatch(/^bad-option: .*Fit again/);
});

test("fill --probabilities writes a line for each level of each gap", () => {
  write("t.csv", toCsv([["id", "x", "y", "kind"], ...plantKinds(40).map(({ row }) => Object.values(row))]));
  expect(pcmf("fill t.csv -o out --probabilities").status).toBe(0);
  const [header, ...lines] = read("out/t.probabilities.csv").trim().split("\n");
  expect([header, lines.length, lines[0]]).toEqual([
    "id,column,level,probability",
    60,
    expect.stringMatching(/^0,kind,k0,0\.\d+$/),
  ]);
  expect(pcmf("fill t.csv -o out --probabilities --private 1").stderr).toMatch(/--probabilities needs/);
});

test("unrelated categories give no factors", async () => {
  const random = randomSource("unrelated");
  const rows = range(500).map(() => [2, 2, 2, 3, 3, 5, 8].map((levels) => `level ${random.below(levels)}`));
  const model = await fit({ t: table(rows) });
  expect(model.factors("rows", { weak: true }).factors).toEqual([]);
});

test("a column of 0 and 1 is binary: it is filled with the probability of a 1, and gives both", async () => {
  const rows = plantKinds(600).map(({ kind, row }) => ({
    ...row,
    kind: row.kind && Number(kind === "k0"),
    word: row.x > 1 ? "y" : "n",
  }));
  const model = await fit({ t: table(rows, { row: "id" }) });
  expect(
    model
      .types("t")
      .filter(({ type }) => type === "binary")
      .map(({ column }) => column),
  ).toEqual(["kind", "word"]);
  const { value, probabilities } = model.estimate("t", 0, "kind");
  expect(probabilities).toEqual([
    { level: 0, probability: 1 - value },
    { level: 1, probability: value },
  ]);
  const filled = model.fill("t", { probabilities: true });
  expect(filled.probabilities[0][filled.columns.indexOf("kind")][1].probability).toBeCloseTo(value, 4);
  await expect(fit({ t: table([[1], [2], [2], [3]], { types: { 0: "binary" } }) })).rejects.toThrow(
    /row 3, column 0: a binary column has two levels/,
  );
});

test("hundreds of levels are told apart, with probabilities that hold, and each gives its own mean", async () => {
  const random = randomSource("towns");
  const centres = range(200).map(() => range(4).map(random.normal));
  const truth = range(2400)
    .map(() => random.below(200))
    .map((town) => [`town ${town}`, ...centres[town].map((own) => own + 0.15 * random.normal())]);
  const given = truth.map((row) => row.map((value) => (random.uniform() < 0.15 ? null : value)));
  const first = await fit({ t: table(given) });
  for (const model of [load(first.save()), await fit({ t: table(given) }, { start: first })]) {
    const { values, probabilities } = model.fill("t", { probabilities: true });
    const unlabelled = range(2400).filter((row) => given[row][0] === null);
    const accuracy = mean(unlabelled.map((row) => Number(values[row][0] === truth[row][0])));
    const claimed = mean(unlabelled.map((row) => Math.max(...probabilities[row][0].map((own) => own.probability))));
    expect(accuracy).toBeGreaterThan(0.75);
    expect(Math.abs(claimed - accuracy)).toBeLessThan(0.06);
    const gaps = range(2400).filter((row) => given[row][0] !== null && given[row][1] === null);
    expect(Math.sqrt(mean(gaps.map((row) => (values[row][1] - truth[row][1]) ** 2)))).toBeLessThan(0.18);
  }
});
