import { fit, load, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { lawOf } from "../../src/input/law.ts";
import { tailOf } from "../../src/observe/censored.ts";
import { drawRecords, fitRecords, regress } from "../support/analyses.mjs";
import { scratchFolder, toCsv } from "../support/command.mjs";
import { randomSource } from "../support/planted.mjs";
import { mean, range } from "../support/reference.mjs";

const { pcmf, read, write } = scratchFolder();

test("a normal tail has its known mass, mean and variance", () => {
  const law = { centre: 0, scale: 1, pivot: 0 };
  const half = tailOf(law, { limit: 0, side: -1 });
  expect(Math.exp(half.logMass) / Math.sqrt(2 * Math.PI)).toBeCloseTo(0.5, 4);
  expect(half.mean).toBeCloseTo(-Math.sqrt(2 / Math.PI), 3);
  expect(half.variance).toBeCloseTo(1 - 2 / Math.PI, 3);
  expect(tailOf(law, { limit: 100, side: 1 }).mean).toBeCloseTo(100.01, 3);
  expect(tailOf(law, { limit: -100, side: 1 }).mean).toBeCloseTo(0, 4);
});

test("a column's law is found though half of it is censored", () => {
  const random = randomSource("law");
  const numbers = range(4000).map(random.normal);
  const straight = lawOf(numbers.map((z) => (z > 0 ? "50+" : 50 + 12 * z)));
  expect([straight.pivot, Math.round(straight.centre), Math.round(straight.scale)]).toEqual([0, 50, 12]);
  const logarithmic = lawOf(numbers.map((z) => (z < 0 ? "<1" : Math.exp(1.5 * z))));
  expect(logarithmic.pivot * Math.exp(logarithmic.centre)).toBeCloseTo(1, 1);
  expect(logarithmic.scale).toBeCloseTo(1.5, 1);
});

/** Two fifths of the lead readings lie below the limit. Every fourth row lacks its reading, and the next one x. */
function plantReadings(count, below) {
  const random = randomSource("lead");
  return range(count).map((id) => {
    const x = random.normal();
    const lead = 0.013 * Math.exp(x + 0.3 * random.normal());
    return { x, lead, row: { id, x: id % 4 === 1 ? null : x, lead: id % 4 ? (lead < 0.01 ? below : lead) : null } };
  });
}

test("readings below a limit fill gaps better than the limit itself, or a gap, would", async () => {
  const errorsWith = async (below) => {
    const planted = plantReadings(2000, below);
    const views = {
      t: table(
        planted.map(({ row }) => row),
        { row: "id", types: { lead: "positive" } },
      ),
    };
    const model = load((await fit(views)).save());
    const over = (rest, errorOf) =>
      Math.sqrt(mean(planted.filter(({ row }) => row.id % 4 === rest).map((own) => errorOf(own) ** 2)));
    const typical = (id) => model.estimate("t", id, "lead", { typical: true }).value;
    return {
      model,
      lead: over(0, ({ lead, row }) => Math.log(typical(row.id) / lead)),
      x: over(1, ({ x, row }) => model.predict("t", row.id, "x") - x),
    };
  };
  const [own, limit, gap] = [await errorsWith("<0.01"), await errorsWith(0.01), await errorsWith(null)];
  expect(own.lead).toBeLessThan(0.95 * Math.min(limit.lead, gap.lead));
  expect(own.x).toBeLessThan(Math.min(1.02 * limit.x, 0.9 * gap.x));
  const { row } = plantReadings(2000, "<0.01").find((each) => each.row.x === null && each.row.lead === "<0.01");
  const { model } = own;
  expect(model.predict("t", model.foldIn("id", { t: { lead: "≤ 0.01" } }), "x")).toBeCloseTo(
    model.predict("t", row.id, "x"),
    3,
  );
  const { values, columns } = model.fill("t");
  expect(values[row.id][columns.indexOf("lead")]).toSatisfy((value) => value > 0 && value < 0.01);
});

test("a file keeps its readings as typed, with either decimal mark", () => {
  const text = toCsv([["id", "x", "lead"], ...plantReadings(200, "<0.01").map(({ row }) => Object.values(row))]);
  write("point.csv", text);
  write("comma.csv", text.replaceAll(",", ";").replaceAll(".", ","));
  for (const name of ["point", "comma"])
    expect(pcmf(`fill ${name}.csv -o out`).stdout).toContain('positive (log scale): "lead"');
  expect(read("out/point.csv").match(/<0\.01/g)).toEqual(text.match(/<0\.01/g));
  expect(read("out/comma.csv").replaceAll(",", ".").replaceAll(";", ",")).toBe(read("out/point.csv"));
  write("mixed.csv", read("comma.csv").replace("<0,01", "<0.01"));
  expect(pcmf("fill mixed.csv -o out").stderr).toMatch(/"<0.01" has a decimal point/);
});

describe("in draws, a low reading becomes a value below its limit that follows its row", () => {
  const planted = plantReadings(1500, "<0.01").filter(({ row }) => row.lead !== null);
  const isLow = ({ lead }) => lead < 0.01;
  const check = (model) => {
    for (const rows of drawRecords(model, 3)) {
      const low = rows.filter((_, n) => isLow(planted[n]));
      expect(low.filter(({ lead }) => !(lead > 0 && lead < 0.01))).toEqual([]);
      expect(mean(low.map(({ lead }) => Math.log(lead)))).toBeCloseTo(
        mean(planted.filter(isLow).map(({ lead }) => Math.log(lead))),
        1,
      );
      expect(regress(rows.map(({ x, lead }) => [Math.log(lead), x])).slope).toBeCloseTo(1, 1);
    }
  };
  const rowsWith = (low) => planted.map(({ x, lead }) => ({ x, lead: lead < 0.01 ? low : lead }));

  test("where it was typed", async () => check(load((await fitRecords(rowsWith("<0.01"))).save())));

  test("where it came by an update", async () => {
    const rows = rowsWith("<0.01");
    const more = rows.map((row, id) => ({ id, ...row, lead: row.lead === "<0.01" ? "<0.0099" : row.lead })).slice(1000);
    check((await fitRecords(rows.slice(0, 1000))).update({ t: table(more, { row: "id" }) }));
  });

  test.each([0.01, true])("where gaps stand for it, with the limit %s", async (lead) => {
    const model = await fitRecords(rowsWith(null), { belowLimit: { lead } });
    check(model);
    const { values, observed, columns } = model.fill("t");
    const [row, column] = [planted.findIndex(isLow), columns.indexOf("lead")];
    expect([values[row][column] < 0.01, observed[row][column]]).toEqual([true, false]);
  });
});
