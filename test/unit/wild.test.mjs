import { fit, load, table } from "pcmf";
import { expect, test } from "vitest";
import { plant } from "../support/planted.mjs";
import { largestGap } from "../support/reference.mjs";

const { seen, views, gapError } = plant({ rows: 5000, columns: [8], factors: ["a", "a"], observed: 0.8 });
const row = seen[0].findIndex((own) => own[2] !== null && own.includes(null));
const spoiled = (value) => ({ a: table(seen[0].with(row, seen[0][row].with(2, value))) });

test.each([1e6, -999])("one cell of %d costs under 1% of accuracy, is named, and is kept", async (value) => {
  const [clean, model] = [await fit(views), load((await fit(spoiled(value))).save())];
  expect(gapError(model) / gapError(clean)).toBeLessThan(1.01);
  expect([clean.report.remarks, model.report.remarks]).toEqual([
    [],
    [expect.stringContaining(`wild cells: row ${row}, column 2 (${value}). `)],
  ]);
  expect(model.report.heldOut[0].scatteredGaps).toBeCloseTo(clean.report.heldOut[0].scatteredGaps, 1);
  expect(model.fill("a").values[row][2]).toBe(value);
  const folded = model.foldIn("rows", { a: seen[0][row].with(2, value).entries() });
  expect(largestGap(folded.factors, model.factorsOf("rows", row))).toBeLessThan(1e-3);
});

test("fixed ranks take a wild cell as it is", async () => {
  const model = await fit(spoiled(1e6), { ranks: { private: 2 } });
  expect([model.report.remarks, gapError(model) > 10]).toEqual([[], true]);
});
