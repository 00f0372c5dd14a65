import { readFileSync } from "node:fs";
import { fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { scratchFolder, toCsv } from "./support/command.mjs";
import { failure, randomSource } from "./support/planted.mjs";
import { mean, range, sum } from "./support/reference.mjs";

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
