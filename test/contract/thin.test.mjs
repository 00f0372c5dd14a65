// Columns with few cells, and fits that have nothing to show.
import { fit, table } from "pcmf";
import { describe, expect, test } from "vitest";
import { studentCriticalValue } from "../../src/model/critical-values.ts";
import { scratchFolder, wideCsv } from "../support/command.mjs";
import { plant } from "../support/planted.mjs";
import { mean, range } from "../support/reference.mjs";

test.each([
  [0.9, 1, 6.3138],
  [0.95, 2, 4.3027],
  [0.5, 3, 0.7649],
  [0.99, 8, 3.3554],
])("Student's critical value for %d and %i degrees of freedom is the tabulated %d", (level, freedom, expected) => {
  expect(studentCriticalValue(level, freedom)).toBeCloseTo(expected, 3);
});

test("90% intervals cover in columns of 2, 3 and 5 cells", async () => {
  const counts = [2, 3, 5];
  const covered = counts.map(() => []);
  for (const seed of range(25)) {
    const [truth] = plant({ seed, rows: 40, columns: [24], factors: ["a", "a"], noise: 0.5 }).truth;
    const isGap = (i, j) => j < 9 && i >= counts[j % 3];
    const model = await fit({ a: table(truth.map((row, i) => row.map((value, j) => (isGap(i, j) ? null : value)))) });
    const { lower, upper } = model.fill("a", { interval: 0.9 });
    for (const [i, row] of truth.entries())
      for (const [j, value] of row.entries())
        if (isGap(i, j)) covered[j % 3].push(+(lower[i][j] <= value && value <= upper[i][j]));
    expect(model.estimate("a", 30, 1, { interval: 0.9 }).upper).toBeCloseTo(upper[30][1], 3);
  }
  for (const own of covered) expect(Math.abs(mean(own) - 0.9)).toBeLessThan(0.06);
});

describe("what cannot be learned is said", () => {
  const { pcmf, read, write } = scratchFolder();
  const [truth] = plant({ rows: 30, columns: [5], factors: ["a"] }).truth;
  const withLoneCell = truth.map((row, i) => [i === 0 ? 7.5 : null, ...row]);

  test("a column of one value gets no interval", async () => {
    const model = await fit({ a: table(withLoneCell) });
    expect(model.estimate("a", 4, 0, { interval: 0.9 })).toEqual({ value: 7.5, unseenRow: false, unseenColumn: false });
    expect(model.fill("a", { interval: 0.9 }).lower[4][0]).toBeNull();
    write("lone.csv", wideCsv(withLoneCell, "c"));
    write("pairs.csv", "id,column\nr1,c0\n");
    expect(pcmf("fill lone.csv -o out --interval 0.9").stderr).toContain(
      'too few different values to give an interval: "c0"',
    );
    expect(read("out/lone.csv")).toContain("\nr1,7.5,");
    expect(read("out/lone.lower.csv")).toContain("\nr1,,");
    pcmf("fit lone.csv -o lone.pcmf");
    expect(pcmf("predict lone.pcmf pairs.csv --interval 0.9").stdout).toContain("r1,c0,7.5,,");
  });

  test("noise gives no factors, and whole tables nothing to fill", () => {
    write("noise.csv", wideCsv(plant({ rows: 100, columns: [20], factors: [] }).truth[0], "c"));
    write("gappy.csv", wideCsv(withLoneCell, "c"));
    const [noise, gappy] = ["noise", "gappy"].map((name) => pcmf(`fill ${name}.csv -o filled`).stderr);
    for (const said of ["found no factors", "Nothing was filled"]) {
      expect(noise).toContain(said);
      expect(gappy).not.toContain(said);
    }
  });
});
