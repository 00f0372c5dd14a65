import { evaluate, fit, load, split, table } from "pcmf";
import { expect, test } from "vitest";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { mean, range, sum } from "../support/reference.mjs";

const { pcmf, read, shell, write } = scratchFolder();
const ANSWERS = ["never", "rarely", "sometimes", "often", "always"];

/** The answer is the band in which x + noise lies. Every fifth row's is hidden. */
function plantAnswers(count, noise, levels = ANSWERS, cuts = [-1.2, -0.4, 0.4, 1.2]) {
  const random = randomSource("answers");
  return range(count).map((id) => {
    const x = 4 * random.uniform() - 2;
    const hidden = x + noise * random.normal();
    const answer = levels[cuts.filter((cut) => hidden > cut).length];
    return { answer, row: { id, x, answer: id % 5 ? answer : null } };
  });
}

const rowsOf = (planted) => planted.map(({ row }) => row);
const gapsOf = (planted) => planted.filter(({ row }) => row.answer === null);
const viewsOf = (planted, types) => ({ t: table(rowsOf(planted), { row: "id", types }) });

test.each([
  ["the user", ANSWERS, { answer: ANSWERS }],
  ["numbers", [-1, 2.5, 5, 10, 30], { answer: "ordered" }],
  ["ranges", ["<1", "1-3", "4-10", "11-20", ">20"], { answer: "ordered" }],
  ["a last level with a plus", [1, 2, 3, 4, "5+"], {}],
])("every level is predicted when the order comes from %s", async (_, levels, types) => {
  const planted = plantAnswers(100, 0, levels);
  const model = load((await fit(viewsOf(planted, types))).save());
  expect(model.types("t")).toContainEqual({ column: "answer", type: "ordered" });
  expect(model.views[0].categories[0].levels).toEqual(levels);
  const { values, columns } = model.fill("t");
  const guesses = gapsOf(planted).map(({ row }) => values[row.id][columns.indexOf("answer")]);
  expect(new Set(guesses)).toEqual(new Set(levels));
  expect(sum(gapsOf(planted).map(({ answer }, n) => Number(answer === guesses[n])))).toBeGreaterThanOrEqual(18);
  const predictX = (answer) => model.predict("t", model.foldIn("id", { t: { answer } }), "x");
  expect(levels.map(predictX).map((x) => Math.round(x / 0.8) + 0)).toEqual([-2, -1, 0, 1, 2]);
  expect(model.foldIn("id", { t: { answer: 77 } }).ignored).toEqual([{ view: "t", id: "answer=77" }]);
});

test("the probabilities of uneven levels come true, and draws have their frequencies", async () => {
  const planted = plantAnswers(10_000, 0.7, ANSWERS, [0.2, 0.6, 1.5, 1.9]);
  const model = await fit(viewsOf(planted, { answer: ANSWERS }));
  const [gaps, filled] = [gapsOf(planted), model.fill("t", { probabilities: true })];
  const column = filled.columns.indexOf("answer");
  const cases = gaps.flatMap(({ answer, row }) =>
    filled.probabilities[row.id][column].map(({ level, probability }) => [probability, Number(level === answer)]),
  );
  expect(sum(cases.map(([probability]) => probability))).toBeCloseTo(gaps.length, 6);
  for (const near of [0.2, 0.6, 0.8, 0.95]) {
    const own = cases.filter(([probability]) => Math.abs(probability - near) < 0.1);
    expect(Math.abs(mean(own.map(([probability, right]) => probability - right)))).toBeLessThan(0.05);
  }
  const { probabilities } = model.estimate("t", 0, "answer");
  for (const [n, own] of probabilities.entries())
    expect(own.probability).toBeCloseTo(filled.probabilities[0][column][n].probability, 4);
  const { values } = model.fill("t", { draw: 1 });
  for (const level of ANSWERS)
    expect(
      Math.abs(mean(gaps.map(({ answer, row }) => (values[row.id][column] === level) - (answer === level)))),
    ).toBeLessThan(0.05);
});

test("an ordered column is scored as levels, keeps its order in a warm start, and works with fixed ranks", async () => {
  const planted = plantAnswers(300, 0);
  const { train, test: held } = split(viewsOf(planted, { answer: ANSWERS }));
  const model = await fit(train);
  const [{ model: own, baseline }] = evaluate(model, held);
  expect(own.accuracy).toBeGreaterThan(baseline.accuracy + 0.4);
  expect(() => evaluate(model, viewsOf(planted, { answer: ANSWERS.toReversed() }))).toThrow(/column "answer" has/);
  expect((await fit(viewsOf(planted), { start: model })).views[0].categories[0].levels).toEqual(ANSWERS);
  const fixed = await fit(train, { ranks: { private: 1 }, lambda: 0.1 });
  expect(ANSWERS).toContain(fixed.estimate("t", 0, "answer").value);
});

test("the command line asks for the order, and its advice leads there", () => {
  const levels = ["no, never", "<=1", "often", "very often", "always"];
  const planted = plantAnswers(100, 0, levels);
  write(
    "survey.csv",
    toCsv([["id", "x", "answer"], ...rowsOf(planted).map(({ id, x, answer }) => [id, x, answer && `"${answer}"`])]),
  );
  expect(pcmf("fill survey.csv -o out --type answer=ordered").stderr).toMatch(
    /line 3: .*column "answer": .* show no order.*--order COLUMN=LEVEL,LEVEL/,
  );
  expect(pcmf("fill survey.csv -o out --order answer=often,always").stderr).toMatch(/is none of the levels "often"/);
  expect(
    shell(`pcmf fill survey.csv -o out --order 'survey=answer="no, never",<=1,often,very often,always'`).stdout,
  ).toContain('ordered: "answer"');
  const lines = read("out/survey.csv").split("\n");
  expect(gapsOf(planted).filter(({ answer, row }) => lines[row.id + 1].includes(answer)).length).toBeGreaterThan(17);
});
