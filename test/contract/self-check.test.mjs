// The fit's check on hidden cells, and the candidates that it chooses among.
import { cells, evaluate, fit, load, split, table } from "pcmf";
import { expect, test } from "vitest";
import { joinViews } from "../../src/data/dataset.ts";
import { createPause } from "../../src/engine/pause.ts";
import { Runner } from "../../src/engine/runner.ts";
import { Workspace } from "../../src/engine/workspace.ts";
import { fitAlong } from "../../src/fit/fit.ts";
import { prepare } from "../../src/fit/prepare.ts";
import { cells as sourceCells } from "../../src/input/cells.ts";
import { readViews } from "../../src/input/read-views.ts";
import { allocateDense, floatsOf, putSmall } from "../../src/linalg/dense.ts";
import { memoryExecutor } from "../../src/solve/memory-executor.ts";
import { projectPattern } from "../../src/solve/residuals.ts";
import { scratchFolder } from "../support/command.mjs";
import { plant, plantRatings, RATING_FIELDS, randomSource } from "../support/planted.mjs";
import { dot, invert, largestGap, mean, range, sum } from "../support/reference.mjs";

const { pcmf, write, read } = scratchFolder();

test.each([
  [5, ""],
  [10, "f,60,120\ng,70,140.2\nh,80,159.8\ni,90,180\nj,100,200\n"],
])("a price that follows from the litres is filled from %i rows", (_, more) => {
  write("fuel.csv", `id,litres,price\na,10,20\nb,20,\nc,30,60\nd,,80\ne,50,100.5\n${more}`);
  expect(pcmf("fill fuel.csv -o filled").stdout).toMatch(/fuel: 9\d% better than column means/);
  const lines = read("filled/fuel.csv")
    .split("\n")
    .map((line) => line.split(","));
  expect(largestGap([Number(lines[2][2]), Number(lines[4][1])], [40, 40])).toBeLessThan(1);
});

test("a covariance serves new rows, rankings, loaded models and warm starts alike", async () => {
  const rows = range(12).map((id) => ({
    id,
    x: id,
    y: id === 5 ? null : 3 * id + (id % 2) / 10,
    z: id === 5 ? null : 20 - id,
  }));
  const views = { t: table(rows, { row: "id" }) };
  const model = load((await fit(views)).save());
  const filled = model.predict("t", 5, "y");
  expect(filled).toBeCloseTo(15, 0);
  expect(model.predict("t", model.foldIn("id", { t: { x: 5 } }), "y")).toBeCloseTo(filled, 3);
  expect(model.recommend("t", 5).find(({ id }) => id === "y").score).toBeCloseTo(filled, 3);
  const widened = rows.map((row) => ({ ...row, ...range(200).map((j) => row.id % (j + 2)) }));
  expect(
    load((await fit({ t: table(widened, { row: "id" }) }, { start: model })).save()).predict("t", 5, "y"),
  ).toBeGreaterThan(0);
  expect((await fit(views, { start: model })).predict("t", 5, "y")).toBeCloseTo(15, 0);
});

test("the kernel's conditional normal matches the partitioned formula", () => {
  const [random, workspace] = [randomSource("normal"), new Workspace()];
  for (const width of [1, 2, 5, 8]) {
    const roots = range(width).map(() => range(width + 2).map(random.normal));
    const covariance = roots.map((a) => roots.map((b) => dot(a, b)));
    const [means, row] = [
      range(width).map(random.normal),
      range(width).map((j) => (j % 3 === 1 ? random.normal() : Number.NaN)),
    ];
    const seen = range(width).filter((j) => !Number.isNaN(row[j]));
    const inverse = invert(seen.map((a) => seen.map((b) => covariance[a][b])));
    const slopes = covariance.map((own) =>
      inverse.map((line) =>
        dot(
          line,
          seen.map((j) => own[j]),
        ),
      ),
    );
    const expected = slopes.map((own) =>
      dot(
        own,
        seen.map((j) => row[j] - means[j]),
      ),
    );
    const left = (a, b) =>
      covariance[a][b] -
      dot(
        slopes[a],
        seen.map((j) => covariance[b][j]),
      );
    const [precision, centre, given] = [invert(covariance).flat(), means, row].map((own) => workspace.putDoubles(own));
    const [centred, total, scatter, variances] = [1, 1, width, 1].map((count) => workspace.allocate(8 * count * width));
    const scratch = workspace.allocate(workspace.kernels.conditionBytes(width));
    workspace.kernels.conditionRows(precision, centre, width, given, 1, centred, total, scatter, scratch);
    workspace.kernels.conditionRows(precision, centre, width, given, 1, centred, 0, variances, scratch);
    const triangle = range(width).flatMap((a) =>
      range(width).map((b) => (b > a ? 0 : left(a, b) + expected[a] * expected[b])),
    );
    const wanted = [expected, expected, triangle, range(width).map((a) => left(a, a))];
    for (const [n, address] of [centred, total, scatter, variances].entries())
      expect(largestGap([...workspace.doubles(address, wanted[n].length)], wanted[n])).toBeLessThan(1e-9);
  }
});

test("cells that are set aside are gone from both sides, and come back as they were", async () => {
  const ratings = plantRatings({ users: 40, items: 30 });
  const { dataset, scalings } = await prepare(
    joinViews(readViews({ r: sourceCells(ratings, RATING_FIELDS) })),
    { mode: "automatic", offsets: true },
    createPause(),
  );
  const [{ starts, columns, rowIds, columnIds }] = dataset.views;
  const runner = new Runner({ threads: 1, memoryLimit: 2 ** 26 });
  const executor = await memoryExecutor(runner, dataset, [scalings[0].units]);
  const all = range(columns.length).map((cell) => [starts.findLastIndex((start) => start <= cell), columns[cell]]);
  const expectCells = async (own, isShown) => {
    for (const side of [0, 1]) {
      const [near, far] = side ? [columnIds, rowIds] : [rowIds, columnIds];
      const operand = putSmall(
        own.workspace,
        far.map((_, place) => [place + 1]),
        1,
      );
      const product = allocateDense(own.workspace, near.length, 1);
      await projectPattern(own, { view: 0, side }, operand, product);
      const expected = near.map((_, entity) =>
        sum(all.filter((pair, cell) => pair[side] === entity && isShown(cell)).map((pair) => pair[1 - side] + 1)),
      );
      expect([...floatsOf(own.workspace, product).filter((_, at) => at % 4 === 0)]).toEqual(expected);
    }
  };
  const isHidden = (cell) => cell < 3 || cell % 7 === 0 || cell === columns.length - 1;
  // The neighbours and values of both sides come first in the workspace.
  const cellBytes = () => runner.workspace.bytes(0, 16 * columns.length).slice();
  const before = cellBytes();
  await executor.without([Int32Array.from(range(columns.length).filter(isHidden))], (shown) =>
    expectCells(shown, (cell) => !isHidden(cell)),
  );
  await expectCells(executor, () => true);
  expect(cellBytes()).toEqual(before);
  await runner.close();
});

test.each(["small", "medium", "large"])(
  "on the %s path, the reported score is near that of new cells",
  async (path) => {
    const { train, test: held } = split({ r: cells(plantRatings({ users: 600 }), RATING_FIELDS) }, { fraction: 0.1 });
    const [{ model, baseline }] = evaluate(await fit(train), held);
    const [{ scatteredGaps }] = (await fitAlong({ path }, train, {})).report.heldOut;
    expect(Math.abs(scatteredGaps - model.rmse / baseline.rmse)).toBeLessThan(0.04);
  },
);

test("where nothing beats column means, they are given and the remarks say so", async () => {
  let fallbacks = 0;
  for (const seed of range(10)) {
    const { views, seen } = plant({ seed, rows: 60, columns: [6], factors: [], observed: 0.8 });
    const model = await fit(views);
    const { heldOut, remarks } = model.report;
    expect(heldOut[0].scatteredGaps).toBeGreaterThan(0.97);
    expect(remarks.some((remark) => /"a" gives column means for scattered gaps/.test(remark))).toBe(
      heldOut[0].scatteredGaps === 1,
    );
    if (heldOut[0].scatteredGaps < 1) continue;
    fallbacks++;
    const column = seen[0].map(([value]) => value);
    expect(model.predict("a", column.indexOf(null), 0)).toBeCloseTo(mean(column.filter((value) => value !== null)), 9);
  }
  expect(fallbacks).toBeGreaterThanOrEqual(6);
});

test("clicks are scored beside popularity, which takes over where they follow nothing else", async () => {
  const fields = { row: "user", column: "item" };
  const grouped = (await fit({ clicks: cells(plantRatings(), fields) })).report;
  expect(grouped.heldOut[0].ranking.ndcg).toBeGreaterThan(1.5 * grouped.heldOut[0].ranking.popularity);
  expect(grouped.remarks).toEqual([]);
  const random = randomSource("clicks");
  const clicks = range(400).flatMap((user) =>
    range(60).flatMap((item) => (random.uniform() < 0.6 / (1 + item) ? [{ user, item }] : [])),
  );
  const model = await fit({ clicks: cells(clicks, fields) });
  expect(model.report.remarks).toContain(
    'View "clicks" is ranked by popularity, since nothing did better on hidden pairs.',
  );
  expect(model.recommend("clicks", clicks[0].user, { includeSeen: true })).toEqual(model.recommend("clicks", "nobody"));
});
